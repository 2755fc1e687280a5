"""What a platform tells us, in terms that all of them share."""

import msgspec


class File(msgspec.Struct):
    ref: str
    name: str
    media_type: str = ""
    size: int = 0


class _Heard(msgspec.Struct, kw_only=True, omit_defaults=True, tag=str.lower):
    # The same in a redelivery.
    key: str
    chat: str
    thread: str = ""
    # The ids that its sender goes by, the main one first.
    sender: list[str] = []
    name: str = ""
    # The platform's own id for it, for an answer or a sign of life.
    ref: str = ""
    # Orders what was sent in one thread.
    rank: float = 0


class Said(_Heard):
    text: str = ""
    files: list[File] = []
    direct: bool = False
    # It is meant for the agent. If not, it counts only in a thread that the agent is part of.
    addressed: bool = True
    # It is a command that cannot say which of its chat's threads it means.
    adrift: bool = False

    @property
    def command(self) -> str:
        text = self.text.strip().lower() or "/help" * (not self.files)
        return text[1:] if text in ("/stop", "/new", "/start", "/help") else ""


class Clicked(_Heard):
    button: str


class Bounced(_Heard):
    """The message `ref`, which the platform had taken, did not arrive."""

    error: str
    until_heard: bool = False


Heard = Said | Clicked | Bounced

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Heard).decode

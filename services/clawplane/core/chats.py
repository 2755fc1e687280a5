"""How a chat is named: `platform:connection:chat`, and `:thread` if it has one, as in Lobu."""

import base64
import re
from collections.abc import Collection
from typing import NamedTuple

from clawplane.core.errors import InvalidArgument, NotFound

WEBHOOK_PATH = "/api/v1/webhooks"
# The schedules that come from the config file have ids that start so.
FILE_SCHEDULE = "file_"

_WRITTEN = re.compile(r"(slack|telegram|whatsapp):[^:\s]+:[\w@.+-]{1,200}(:[\w.]{1,100})?", re.A)


class Chat(NamedTuple):
    platform: str
    connection: str
    chat: str
    thread: str = ""

    @classmethod
    def parse(cls, text: str) -> "Chat":
        return cls(*text.split(":", 3))

    def __str__(self) -> str:
        return ":".join(self).removesuffix(":")


def checked(text: str, known: Collection[str] | None, field: str) -> str:
    """`known` has `platform:connection` for each connection. None takes any on trust."""
    if not _WRITTEN.fullmatch(text):
        raise InvalidArgument(
            f"{field} must be platform:connection:chat, with any :thread after it.",
            remedy="Write it as in slack:depot-slack:C0123ABCD.",
            field=field,
        )
    chat = Chat.parse(text)
    if known is not None and (start := f"{chat.platform}:{chat.connection}") not in known:
        remedy = f"The config file has {', '.join(known) or 'no connection'}."
        raise NotFound(
            f"{field} names {start}, which is no connection.", remedy=remedy, field=field
        )
    return str(chat._replace(chat=chat.chat.removeprefix("+")))


def webhook_key(secret: str) -> bytes:
    """In Standard Webhooks, a secret with this prefix is in Base64."""
    if secret.startswith("whsec_"):
        return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    return secret.encode()

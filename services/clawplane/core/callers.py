"""Who made the call that is being served. The facade says so; a request never does."""

import hashlib
import re
from contextvars import ContextVar
from typing import NamedTuple

import msgspec

from clawplane.core.errors import Forbidden
from clawplane.core.fields import words_of
from clawplane.v1.options_pb2 import ROLE_ADMIN, Role

METADATA_KEY = "clawplane-caller-bin"

# An agent's main session, and those that the console starts.
_OPERATORS_SESSION = re.compile(r"main|chat-\d{4}-\d\d-\d\d-\d{6}")
_THREAD = re.compile(r"(~|:(thread|topic):).*")
# Ours, and a gateway's own.
_DIRECT = re.compile(r":@|(^|:)(direct|dm):")


class Caller(NamedTuple):
    name: str
    role: Role
    # The agent or the whole profile that it speaks for, and what is known of its run.
    agent: str = ""
    session_key: str = ""
    run_id: str = ""
    # The only space in which that agent may write. Empty is the default one.
    space: str = ""

    @classmethod
    def from_metadata(cls, value: bytes) -> "Caller":
        return cls(*msgspec.json.decode(value))

    def to_metadata(self) -> tuple[str, bytes]:
        return METADATA_KEY, msgspec.json.encode(self)

    @property
    def audience(self) -> str:
        """The user or channel that its agent is talking to. Empty if that is not known."""
        name = self.session_key.split(":", 2)[-1]
        return "main" if _OPERATORS_SESSION.fullmatch(name) else _THREAD.sub("", name)

    @property
    def is_in_private(self) -> bool:
        """Its agent is talking to one person alone."""
        return bool(_DIRECT.search(self.audience))

    def require(self, role: Role, deed: str) -> None:
        if self.role < role:
            words = words_of(Role.DESCRIPTOR)
            raise Forbidden(
                f"{deed} needs the {words[role]} role, and this token has {words[self.role]}."
            )


# The server's own token, and one service calling another. No named token can be called either.
ADMIN = Caller("admin", ROLE_ADMIN)
SYSTEM = Caller("system", ROLE_ADMIN)

current: ContextVar[Caller] = ContextVar("caller", default=SYSTEM)


def session_name(source: str, chat: str, direct: bool, thread: str) -> str:
    """In the form that a `Caller` reads its audience from."""
    return f"{source}:{'@' * direct}{chat}{'~' * bool(thread)}{thread}".lower()


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

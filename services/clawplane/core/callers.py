"""Who made the call that is being served. The facade says so; a request never does."""

import hashlib
from contextvars import ContextVar
from typing import NamedTuple

from clawplane.core.errors import Forbidden
from clawplane.core.fields import words_of
from clawplane.v1.options_pb2 import ROLE_ADMIN, Role

METADATA_KEY = "clawplane-caller"


class Caller(NamedTuple):
    name: str
    role: Role

    @classmethod
    def from_metadata(cls, value: str) -> "Caller":
        role, _, name = value.partition(":")
        return cls(name, int(role))  # type: ignore[arg-type]

    def to_metadata(self) -> tuple[str, str]:
        return METADATA_KEY, f"{self.role}:{self.name}"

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


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

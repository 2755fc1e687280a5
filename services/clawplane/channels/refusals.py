"""Why a platform did not do what it was asked.

Refusal
├── Later     nothing was sent, and it may work next time
├── Doubt     it may have been sent
└── Refused   nothing was sent, and asking again is of no use
"""

from collections.abc import Iterator
from contextlib import contextmanager

from clawplane.core.errors import PlaneError, as_plane_error


class Refusal(Exception):
    pass


class Later(Refusal):
    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        # How long the platform asked us to wait.
        self.seconds = seconds


class Doubt(Refusal):
    pass


class Refused(Refusal):
    def __init__(self, message: str, until_heard: bool = False) -> None:
        super().__init__(message)
        # It will work once the person has written to us again.
        self.until_heard = until_heard


@contextmanager
def repeatable() -> Iterator[None]:
    """For a call that does no harm if it is made twice."""
    try:
        yield
    except Doubt as doubt:
        raise Later(str(doubt)) from None


def explained(failure: Exception, operation: str) -> Refusal | PlaneError:
    """With words that can be shown. A fault of ours is logged."""
    return failure if isinstance(failure, Refusal) else as_plane_error(failure, operation)

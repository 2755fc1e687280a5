"""The id that follows one public call through the services, and into their logs."""

import re
import secrets
from contextvars import ContextVar

HEADER = "x-request-id"

_WELL_FORMED = re.compile(r"[A-Za-z0-9._:-]{1,100}")

current: ContextVar[str] = ContextVar("request_id", default="")


def begin(given: str) -> str:
    """A caller's own id is kept, unless it could garble a log."""
    current.set(id_ := given if _WELL_FORMED.fullmatch(given) else secrets.token_hex(8))
    return id_

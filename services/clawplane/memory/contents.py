"""Bounds on the texts and metadata of facts and entities."""

from clawplane.core import openclaw
from clawplane.core.errors import InvalidArgument, TooLarge
from clawplane.core.openclaw import Json

_MAX_LENGTH = 20_000
_MAX_OBJECT_BYTES = 16_000


def checked_text(text: str, field: str) -> str:
    if len(text) > _MAX_LENGTH:
        raise TooLarge(
            f"{field} must be at most {_MAX_LENGTH:,} characters.",
            remedy="Save it in parts.",
            field=field,
        )
    return text


def checked_object(data: bytes, field: str) -> Json:
    if len(data) > _MAX_OBJECT_BYTES:
        raise TooLarge(f"{field} must be at most {_MAX_OBJECT_BYTES:,} bytes.", field=field)
    if (found := openclaw.read(data or b"{}", Json)) is None:
        raise InvalidArgument(f"{field} must be an object.", field=field)
    return found

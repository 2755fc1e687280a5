"""The checks that every public request gets in its owning service, whichever door it came by."""

import re

from google.protobuf.message import Message

from clawplane.core.errors import InvalidArgument
from clawplane.core.fields import Field, Kind, fields_of

MAX_NAME_LENGTH = 1024

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


def validate(request: Message) -> None:
    """Trims the request's strings in place, and refuses it if it breaks its fields' options."""
    fields = fields_of(request.DESCRIPTOR)
    for field in fields:
        if value := getattr(request, field.name):
            _check(request, field, value)
    required = [field for field in fields if field.required]
    for field in required:
        value = getattr(request, field.name)
        if not value or (isinstance(value, str) and value.isspace()):
            raise InvalidArgument(_ask_for(required), field=field.json_name)


def page_size(asked: int, default: int, largest: int) -> int:
    return min(asked, largest) if asked > 0 else default


def _check(request: Message, field: Field, value: object) -> None:
    fault = ""
    if isinstance(value, Message):
        validate(value)
    elif isinstance(value, str) and not field.verbatim:
        text = value.strip()
        setattr(request, field.name, text)
        if len(text) > MAX_NAME_LENGTH:
            fault = f"must be at most {MAX_NAME_LENGTH:,} characters"
        elif _CONTROL_CHARACTER.search(text):
            fault = "must not hold control characters"
    elif isinstance(value, int):
        if field.kind is Kind.ENUM and value not in field.words:
            fault = "must be one of: " + ", ".join(field.words.values())
        elif value < 0 and not field.lenient:
            fault = "must not be negative"
    if fault:
        raise InvalidArgument(f"{field.json_name} {fault}.", field=field.json_name)


def _ask_for(fields: list[Field]) -> str:
    """In Studio's words, such as `id and valid decision are required.`"""
    *others, last = (f"valid {f.json_name}" if f.words else f.json_name for f in fields)
    if not others:
        return f"{last} is required."
    return f"{', '.join(others)}{',' if len(others) > 1 else ''} and {last} are required."

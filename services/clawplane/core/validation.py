"""The checks that every public request gets in its owning service, whichever door it came by."""

import re
from typing import Any

import msgspec
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from clawplane.core import clock
from clawplane.core.errors import InvalidArgument
from clawplane.core.fields import Field, Kind, fields_of

MAX_NAME_LENGTH = 1024

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


def validate(request: Message, path: str = "") -> None:
    """Trims the request's strings in place, and refuses it if it breaks its fields' options."""
    fields = fields_of(request.DESCRIPTOR)
    for field in fields:
        value, name = getattr(request, field.name), path + field.json_name
        if field.repeated:
            for n, item in enumerate(value):
                if (checked := _checked(field, item, f"{name}[{n}]")) is not item:
                    value[n] = checked
        elif field.inline:
            validate(value, path)
        elif field.has_presence and not request.HasField(field.name):
            continue
        elif value and (checked := _checked(field, value, name)) is not value:
            setattr(request, field.name, checked)
    required = [field for field in fields if field.required and not field.repeated]
    for field in required:
        value, name = getattr(request, field.name), path + field.json_name
        blank = not value or (isinstance(value, str) and value.isspace())
        if not request.HasField(field.name) if field.has_presence else blank:
            message = f"{name} is required." if path else _ask_for(required)
            raise InvalidArgument(message, remedy=_choices(field), field=name)


def require_each(request: Message, *names: str) -> None:
    """For the few requests whose missing fields Studio names one at a time."""
    for field in fields_of(request.DESCRIPTOR):
        if field.name in names and not getattr(request, field.name):
            raise InvalidArgument(_ask_for([field]), remedy=_choices(field), field=field.json_name)


def page_size(asked: int, default: int, largest: int) -> int:
    return min(asked, largest) if asked > 0 else default


def _checked(field: Field, value: object, name: str) -> object:
    fault = ""
    if field.kind is Kind.MESSAGE and isinstance(value, Message):
        validate(value, f"{name}.")
    elif isinstance(value, Timestamp):
        if not clock.EARLIEST_MS <= clock.from_timestamp(value) <= clock.LATEST_MS:
            fault = "must be in the years 1 to 9999"
    elif isinstance(value, bytes):
        try:
            msgspec.json.decode(value.decode(), type=dict[str, Any] if field.other_keys else Any)
        except (ValueError, RecursionError):
            fault = "must be JSON"
    elif isinstance(value, str) and not field.verbatim:
        value = value.strip()
        if len(value) > MAX_NAME_LENGTH:
            fault = f"must be at most {MAX_NAME_LENGTH:,} characters"
        elif _CONTROL_CHARACTER.search(value):
            fault = "must not hold control characters"
    elif isinstance(value, int):
        if field.kind is Kind.ENUM and value not in field.words:
            fault = "must be one of: " + ", ".join(field.words.values())
        elif value < 0 and field.kind is Kind.INTEGER and not field.lenient:
            fault = "must not be negative"
    if fault:
        raise InvalidArgument(f"{name} {fault}.", field=name)
    return value


def _choices(field: Field) -> str:
    """A misspelt word arrives as a missing one, so its sender needs to see the right ones."""
    return f"Use one of: {', '.join(field.words.values())}." if field.words else ""


def _ask_for(fields: list[Field]) -> str:
    """In Studio's words, such as `id and valid decision are required.`"""
    *others, last = (f"valid {f.json_name}" if f.words else f.json_name for f in fields)
    if not others:
        return f"{last} is required."
    return f"{', '.join(others)}{',' if len(others) > 1 else ''} and {last} are required."

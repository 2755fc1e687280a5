"""Protobuf messages to and from JSON, in OpenClaw Studio's conventions.

These differ from protobuf's own JSON mapping: 64-bit numbers are numbers, enums are lower-case
words, null is apart from absent, and a runtime's JSON appears in place. See options.proto.
"""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from clawplane.core import clock
from clawplane.core.errors import InvalidArgument
from clawplane.core.fields import Field, Kind, fields_of

M = TypeVar("M", bound=Message)

_BOOLEANS = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}
_EXPECTED = {
    Kind.STRING: "a string",
    Kind.BOOL: "true or false",
    Kind.INTEGER: "a number",
    Kind.TIME: "an ISO-8601 time",
    Kind.MESSAGE: "an object",
}


def to_json(message: Message) -> Any:
    """Returns a value for `msgspec.json.encode`: a dict, unless the message has a JSON form."""
    result: dict[str, Any] = {}
    for field in fields_of(message.DESCRIPTOR):
        value = getattr(message, field.name)
        if field.json_form:
            return msgspec.Raw(value or b"null")
        if field.repeated:
            result[field.json_name] = [_write(field, item) for item in value]
        elif field.has_presence and not message.HasField(field.name):
            if field.nullable:
                result[field.json_name] = None
        elif value or field.kind is not Kind.JSON:
            result[field.json_name] = _write(field, value)
    return result


def from_json(data: Mapping[str, Any], kind: type[M]) -> M:
    """Unknown keys are ignored, and null counts as absent."""
    return kind(**_read_fields(data, kind.DESCRIPTOR))


def from_query(query: Mapping[str, str], descriptor: Any) -> dict[str, Any]:
    """Gives query values their fields' types, for `from_json`. An empty value counts as absent."""
    return {
        field.json_name: _parse(field, text)
        for field in fields_of(descriptor)
        if (text := query.get(field.json_name))
    }


def _write(field: Field, value: Any) -> Any:
    match field.kind:
        case Kind.ENUM:
            return field.words.get(value)
        case Kind.JSON:
            return msgspec.Raw(value)
        case Kind.TIME:
            return clock.to_iso(clock.from_timestamp(value))
        case Kind.MESSAGE:
            return to_json(value)
    return value


def _parse(field: Field, text: str) -> object:
    """Text that does not parse is left as it is, for `_read` to refuse."""
    if field.kind is Kind.BOOL:
        return _BOOLEANS.get(text.strip().lower(), text)
    if field.kind is Kind.INTEGER:
        try:
            return float(text)
        except ValueError:
            return text
    return text


def _read_fields(data: Mapping[str, Any], descriptor: Any) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for field in fields_of(descriptor):
        value = data.get(field.json_name)
        if value is None:
            continue
        try:
            if not field.repeated:
                values[field.name] = _read(field, value)
            elif isinstance(value, list):
                values[field.name] = [_read(field, item) for item in value]
            else:
                raise InvalidArgument(f"{field.json_name} must be an array.", field=field.json_name)
        except InvalidArgument:
            # A required field stays unset, so that its service names all that the request needs.
            if not (field.lenient or field.required):
                raise
    return values


def _read(field: Field, value: object) -> object:
    match field.kind, value:
        case Kind.JSON, _:
            return msgspec.json.encode(value)
        case (Kind.STRING, str()) | (Kind.BOOL, bool()):
            return value
        case Kind.INTEGER, int() | float() as number if _is_finite(number):
            return max(-field.largest, min(math.floor(number), field.largest))
        case Kind.ENUM, str(word):
            for number, known in field.words.items():
                if known == word.strip():
                    return number
        case Kind.TIME, str(text):
            try:
                return clock.to_timestamp(clock.from_iso(text))
            except (ValueError, TypeError):
                pass
        case Kind.MESSAGE, dict(data):
            return _read_fields(data, field.message)
    expected = _EXPECTED.get(field.kind) or "one of: " + ", ".join(field.words.values())
    raise InvalidArgument(f"{field.json_name} must be {expected}.", field=field.json_name)


def _is_finite(number: float) -> bool:
    return math.isfinite(number) if isinstance(number, float) else not isinstance(number, bool)

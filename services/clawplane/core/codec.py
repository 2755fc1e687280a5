"""Protobuf messages to and from JSON, in OpenClaw Studio's conventions.

These differ from protobuf's own JSON mapping: 64-bit numbers are numbers, enums are lower-case
words, null is apart from absent, and a runtime's JSON appears in place. See options.proto.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from clawplane.core import clock
from clawplane.core.errors import InvalidArgument
from clawplane.core.fields import Field, Kind, fields_of, flat_fields_of

M = TypeVar("M", bound=Message)
_Write = Callable[[Any], Any]

_JSON = Kind.JSON  # looking a member up takes longer than writing a field
_BOOLEANS = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}
_EXPECTED = {
    Kind.STRING: "a string",
    Kind.BOOL: "boolean",
    Kind.INTEGER: "a number",
    Kind.NUMBER: "a number",
    Kind.TIME: "an ISO-8601 time",
    Kind.MESSAGE: "an object",
}


def to_json(message: Message) -> Any:
    """Returns a value for `msgspec.json.encode`: a dict, unless the message has a JSON form."""
    form, plan = _plan_of(message.DESCRIPTOR)
    if form:
        return msgspec.Raw(getattr(message, form) or b"null")
    result: dict[str, Any] = {}
    for field, usual, write in plan:
        if not usual:
            result = _add(result, field, getattr(message, field.name), write)
        elif not field.has_presence or message.HasField(field.name):
            value = getattr(message, field.name)
            if value or field.kind is not _JSON:
                result[field.json_name] = write(value) if write else value
        elif field.nullable:
            result[field.json_name] = None
    return result


def to_plain(message: Message) -> Any:
    """As `to_json`, with a runtime's JSON parsed too."""
    return msgspec.json.decode(msgspec.json.encode(to_json(message)))


def from_json(data: Mapping[str, Any], kind: type[M]) -> M:
    """Unknown keys are ignored, and null counts as absent, unless the message keeps them."""
    return kind(**_read_fields(data, kind.DESCRIPTOR, "", strict=True))


def view(payload: bytes, kind: type[M]) -> M:
    """A runtime's answer, with the message's typed fields filled from it as far as they fit."""
    data = msgspec.json.decode(payload)
    values = _read_fields(data, kind.DESCRIPTOR, "", strict=False) if isinstance(data, dict) else {}
    return kind(**values, **{_json_form(kind.DESCRIPTOR): payload})


def from_query(query: Mapping[str, str], descriptor: Any) -> dict[str, Any]:
    """Gives query values their fields' types, for `from_json`. An empty value counts as absent."""
    return {
        field.json_name: _parse(field, text)
        for field in flat_fields_of(descriptor)
        if (text := query.get(field.json_name))
    }


@cache
def _json_form(descriptor: Any) -> str:
    return next((field.name for field in fields_of(descriptor) if field.json_form), "")


@cache
def _plan_of(descriptor: Any) -> tuple[str, list[tuple[Field, bool, _Write | None]]]:
    """Its JSON form; and for each field, whether it is one value under one key, and its writer."""
    writers: dict[Kind, _Write] = {
        Kind.JSON: msgspec.Raw,
        Kind.TIME: lambda time: clock.to_iso(clock.from_timestamp(time)),
        Kind.MESSAGE: to_json,
    }
    return _json_form(descriptor), [
        (
            field,
            not (field.inline or field.other_keys or field.null_keys or field.repeated),
            field.words.get if field.kind is Kind.ENUM else writers.get(field.kind),
        )
        for field in fields_of(descriptor)
    ]


def _add(result: dict[str, Any], field: Field, value: Any, write: _Write | None) -> dict[str, Any]:
    if field.inline:
        result |= to_json(value)
    elif field.other_keys:
        result = msgspec.json.decode(value or b"{}", type=dict[str, msgspec.Raw]) | result
    elif field.null_keys:
        result |= dict.fromkeys(value)
    else:
        result[field.json_name] = list(map(write, value) if write else value)
    return result


def _parse(field: Field, text: str) -> object:
    """Text that does not parse is left as it is, for `_read` to refuse."""
    if field.kind is Kind.BOOL:
        return _BOOLEANS.get(text.strip().lower(), text)
    if field.kind in (Kind.INTEGER, Kind.NUMBER):
        try:
            return float(text)
        except ValueError:
            return text
    return text


def _read_fields(
    data: Mapping[str, Any], descriptor: Any, path: str, strict: bool
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    own = [field.json_name for field in fields_of(descriptor) if not field.inline]
    for field in fields_of(descriptor):
        if field.inline:
            inner = {key: value for key, value in data.items() if key not in own}
            values[field.name] = _read_fields(inner, field.message, path, strict)
        elif field.other_keys:
            if others := {key: value for key, value in data.items() if key not in own}:
                values[field.name] = msgspec.json.encode(others)
        elif field.null_keys:
            values[field.name] = [key for key in own if data.get(key, key) is None]
        elif not field.json_form:
            try:
                values[field.name] = _read_field(field, data.get(field.json_name), path, strict)
            except InvalidArgument:
                # A required field stays unset, so that its service names all that is needed.
                if strict and not (field.lenient or (field.required and not field.repeated)):
                    raise
    return values


def _read_field(field: Field, value: object, path: str, strict: bool) -> object:
    name = path + field.json_name
    if value is None and not (field.required and field.repeated):
        return None
    if not field.repeated:
        return _read(field, value, name, strict)
    if not isinstance(value, list):
        raise InvalidArgument(f"{name} must be an array.", field=name)
    return [_read(field, item, f"{name}[{n}]", strict) for n, item in enumerate(value)]


def _read(field: Field, value: object, name: str, strict: bool) -> object:
    match field.kind, value:
        case Kind.JSON, _:
            return msgspec.json.encode(value)
        case (Kind.STRING, str()) | (Kind.BOOL, bool()):
            return value
        case Kind.INTEGER, int() | float() as number if _is_finite(number):
            return max(-field.largest, min(math.floor(number), field.largest))
        case Kind.NUMBER, int() | float() as number if _is_finite(number):
            return number
        case Kind.ENUM, str(word):
            for number, known in field.words.items():
                if known == word.strip():
                    return number
        case Kind.TIME, str(text):
            with suppress(ValueError):
                return clock.to_timestamp(clock.from_iso(text.strip()))
        case Kind.MESSAGE, dict(data):
            return _read_fields(data, field.message, f"{name}.", strict)
    expected = _EXPECTED.get(field.kind) or "one of: " + ", ".join(field.words.values())
    raise InvalidArgument(f"{name} must be {expected}.", field=name)


def _is_finite(number: float) -> bool:
    return math.isfinite(number) if isinstance(number, float) else not isinstance(number, bool)

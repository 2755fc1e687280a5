"""A message's fields with their options, read from the descriptors once."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from clawplane.v1 import options_pb2


class Kind(Enum):
    STRING = auto()
    BOOL = auto()
    INTEGER = auto()
    NUMBER = auto()
    ENUM = auto()
    JSON = auto()
    TIME = auto()
    MESSAGE = auto()


_KINDS = {
    FieldDescriptor.TYPE_STRING: Kind.STRING,
    FieldDescriptor.TYPE_BOOL: Kind.BOOL,
    FieldDescriptor.TYPE_INT32: Kind.INTEGER,
    FieldDescriptor.TYPE_INT64: Kind.INTEGER,
    FieldDescriptor.TYPE_DOUBLE: Kind.NUMBER,
    FieldDescriptor.TYPE_ENUM: Kind.ENUM,
    FieldDescriptor.TYPE_BYTES: Kind.JSON,
    FieldDescriptor.TYPE_MESSAGE: Kind.MESSAGE,
}


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    json_name: str
    kind: Kind
    repeated: bool
    has_presence: bool
    message: Any  # the Descriptor, for Kind.MESSAGE
    words: Mapping[int, str]  # for Kind.ENUM
    largest: int  # for Kind.INTEGER
    required: bool
    verbatim: bool
    json_form: bool
    nullable: bool
    lenient: bool
    inline: bool
    other_keys: bool
    null_keys: bool


@cache
def fields_of(message: Any) -> tuple[Field, ...]:
    """Takes a message's DESCRIPTOR."""
    return tuple(map(_read, message.fields))


@cache
def flat_fields_of(message: Any) -> tuple[Field, ...]:
    """The fields that have keys of their own in the message's JSON."""
    found: list[Field] = []
    for field in fields_of(message):
        if field.inline:
            found += flat_fields_of(field.message)
        elif not (field.other_keys or field.null_keys):
            found.append(field)
    return tuple(found)


@cache
def words_of(enum: EnumDescriptor) -> Mapping[int, str]:
    """An enum's values as people write them: DECISION_ALLOW_ONCE is `allow-once`."""
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {
        value.number: value.name.removeprefix(prefix).lower().replace("_", "-")
        for value in enum.values
        if value.number
    }


def _read(field: FieldDescriptor) -> Field:
    options: Any = field.GetOptions().Extensions
    message: Descriptor | None = field.message_type
    is_time = message is not None and message.full_name == "google.protobuf.Timestamp"
    return Field(
        name=field.name,
        json_name=field.json_name,
        kind=Kind.TIME if is_time else _KINDS[field.type],
        repeated=field.is_repeated,
        has_presence=field.has_presence,
        message=message,
        words=words_of(field.enum_type) if field.enum_type else {},
        largest=2 ** (31 if field.type == FieldDescriptor.TYPE_INT32 else 63) - 1,
        required=options[options_pb2.required],
        verbatim=options[options_pb2.verbatim],
        json_form=options[options_pb2.json_form],
        nullable=options[options_pb2.nullable],
        lenient=options[options_pb2.lenient],
        inline=options[options_pb2.inline],
        other_keys=options[options_pb2.other_keys],
        null_keys=options[options_pb2.null_keys],
    )

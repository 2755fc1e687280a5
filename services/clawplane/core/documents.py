"""An event's document: the JSON that the log stores and the SSE stream sends, always one line.

It starts with `type`. Clawplane's own events are the members of `Event.body`, so each is declared
once, in event.proto.
"""

from typing import Any

import msgspec
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from clawplane.core import clock, codec
from clawplane.v1.event_pb2 import Event, ImportEventsRequest

GATEWAY_EVENT = "gateway.event"

BODIES: dict[str, type[Message]] = {
    field.name.replace("_", "."): GetMessageClass(field.message_type)  # type: ignore[arg-type]
    for field in Event.DESCRIPTOR.oneofs_by_name["body"].fields
}
_TYPES = {body: name for name, body in BODIES.items()}
_TYPE_STARTS = len(b'{"type":"')
_LF, _CR, _QUOTE = b'\n\r"'  # a number is found several times faster than bytes
_encode = msgspec.json.Encoder().encode


class _GatewayDocument(
    msgspec.Struct,
    tag_field="type",
    tag=GATEWAY_EVENT,
    rename="camel",
    omit_defaults=True,
    gc=False,
):
    event: str
    seq: int | None
    connection_epoch: str
    profile: str
    payload: Any
    as_of: str
    recovered: bool = False
    imported: bool = False


def gateway_document(
    profile: str, name: str, payload: object, seq: int | None, epoch: str, recovered: bool = False
) -> bytes:
    as_of = clock.to_iso(clock.now_ms())
    return _one_line(_GatewayDocument(name, seq, epoch, profile, payload, as_of, recovered))


def imported_document(profile: str, heard: ImportEventsRequest.Heard) -> bytes:
    seq, payload = (
        heard.seq if heard.HasField("seq") else None,
        msgspec.Raw(heard.payload or b"null"),
    )
    as_of = clock.to_iso(min(max(0, clock.from_timestamp(heard.time)), clock.now_ms()))
    return _one_line(
        _GatewayDocument(
            heard.name, seq, heard.connection_epoch, profile, payload, as_of, imported=True
        )
    )


def _one_line(fields: _GatewayDocument) -> bytes:
    document = _encode(fields)
    if _LF in document or _CR in document:
        # Only a raw payload has line breaks, and valid JSON has them only between tokens.
        return document.translate(None, b"\r\n")
    return document


def own_document(profile: str, body: Message, at_ms: int | None = None) -> bytes:
    as_of = clock.to_iso(clock.now_ms() if at_ms is None else at_ms)
    fields = codec.to_json(body)
    return _encode({"type": _TYPES[type(body)], **fields, "profile": profile, "asOf": as_of})


def body_of(document: bytes) -> Message:
    """The inverse of `own_document`."""
    data = msgspec.json.decode(document)
    return codec.from_json(data, BODIES[data["type"]])


def start_of(gateway_event: str) -> bytes:
    """What every document of that event starts with."""
    return _encode({"type": GATEWAY_EVENT, "event": gateway_event})[:-1]


def type_of(document: bytes) -> bytes:
    return document[_TYPE_STARTS : document.index(_QUOTE, _TYPE_STARTS)]

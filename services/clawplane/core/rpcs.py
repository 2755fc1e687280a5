"""The catalogue of RPCs, read from the protos."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from clawplane import v1
from clawplane.core.errors import InvalidArgument
from clawplane.v1 import options_pb2

# What a caller may send: an HTTP body or a public gRPC message.
MAX_REQUEST_BYTES = 8 * 2**20
# What services may send each other. It holds a gateway's largest frame with room to spare.
MAX_MESSAGE_BYTES = 128 * 2**20

_DEFAULT_DEADLINE_SECONDS = 20


@dataclass(frozen=True, slots=True, eq=False)
class Rpc:
    service: str
    name: str
    request: type[Message]
    response: type[Message]
    streams_requests: bool
    streams_responses: bool
    owner: options_pb2.Owner
    role: options_pb2.Role
    deadline_seconds: int
    # It can change something, so it is audited, and goes on even if its caller leaves.
    changes: bool
    for_workers: bool

    @property
    def path(self) -> str:
        return f"/{self.service}/{self.name}"

    @property
    def public(self) -> bool:
        return self.role != options_pb2.ROLE_UNSPECIFIED


def parse_request(rpc: Rpc, data: bytes) -> Message:
    try:
        return rpc.request.FromString(data)
    except DecodeError:
        raise InvalidArgument(f"The request is not a valid {rpc.name}Request.") from None


def _read() -> Iterator[Rpc]:
    for name in (m.name for m in iter_modules(v1.__path__) if m.name.endswith("_pb2")):
        for service in import_module(f"{v1.__name__}.{name}").DESCRIPTOR.services_by_name.values():
            for method in service.methods:
                options: Any = method.GetOptions().Extensions
                yield Rpc(
                    service=service.full_name,
                    name=method.name,
                    request=GetMessageClass(method.input_type),
                    response=GetMessageClass(method.output_type),
                    streams_requests=method.client_streaming,
                    streams_responses=method.server_streaming,
                    owner=options[options_pb2.owner],
                    role=options[options_pb2.role],
                    deadline_seconds=options[options_pb2.deadline_seconds]
                    or _DEFAULT_DEADLINE_SECONDS,
                    changes=options[options_pb2.role] > options_pb2.ROLE_VIEWER
                    and not method.GetOptions().idempotency_level,
                    for_workers=options[options_pb2.for_workers],
                )


# Every RPC has a request type of its own, so that type names it.
RPCS: dict[type[Message], Rpc] = {rpc.request: rpc for rpc in _read()}

"""Every failure that a caller can see, and its trip over gRPC.

PlaneError
├── InvalidArgument      ├── NotFound           ├── GatewayUnavailable
├── TooLarge             ├── Ambiguous          ├── GatewayTimeout
├── Unauthenticated      ├── Conflict           ├── GatewayDisconnected
├── TooManyAttempts      ├── HashConflict       ├── ServiceUnavailable
├── Forbidden            ├── Unsupported        └── RuntimeRefused
├── MethodNotAllowed     ├── Misconfigured
├── FleetPaused          ├── OverBudget
"""

import logging
from typing import ClassVar

import grpc
from google.protobuf import any_pb2
from google.rpc import status_pb2
from grpc import StatusCode

from clawplane.v1.error_pb2 import Error

logger = logging.getLogger(__name__)

_DETAILS_KEY = "grpc-status-details-bin"

# Errors travel in trailers, which gRPC clients limit to 8 kB by default.
_MAX_MESSAGE_BYTES = 700
_MAX_DETAILS_BYTES = 2500


class PlaneError(Exception):
    status: ClassVar[StatusCode] = StatusCode.INTERNAL
    code = "INTERNAL"
    temporary = False

    def __init__(self, message: str, *, remedy: str = "", field: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy
        self.field = field
        self.details = b""

    @property
    def explained(self) -> str:
        return f"{self.message} {self.remedy}".strip()

    def to_proto(self) -> Error:
        return Error(
            message=_clip(self.message),
            code=_clip(self.code),
            remedy=_clip(self.remedy) or None,
            field=self.field or None,
            temporary=self.temporary,
            details=self.details if len(self.details) <= _MAX_DETAILS_BYTES else b"",
        )

    def to_trailers(self) -> tuple[tuple[str, bytes]]:
        error = self.to_proto()
        detail = any_pb2.Any()
        detail.Pack(error)
        status = status_pb2.Status(
            code=self.status.value[0], message=error.message, details=[detail]
        )
        return ((_DETAILS_KEY, status.SerializeToString()),)


class InvalidArgument(PlaneError):
    status, code = StatusCode.INVALID_ARGUMENT, "INVALID_ARGUMENT"


class TooLarge(PlaneError):
    status, code = StatusCode.OUT_OF_RANGE, "TOO_LARGE"


class Unauthenticated(PlaneError):
    status, code = StatusCode.UNAUTHENTICATED, "UNAUTHENTICATED"


class TooManyAttempts(PlaneError):
    status, code, temporary = StatusCode.RESOURCE_EXHAUSTED, "TOO_MANY_ATTEMPTS", True


class Forbidden(PlaneError):
    status, code = StatusCode.PERMISSION_DENIED, "FORBIDDEN"


class MethodNotAllowed(PlaneError):
    """A gateway method that is not on the allowlist."""

    status, code = StatusCode.PERMISSION_DENIED, "METHOD_NOT_ALLOWED"


class NotFound(PlaneError):
    status, code = StatusCode.NOT_FOUND, "NOT_FOUND"


class Ambiguous(PlaneError):
    """A bare id that several profiles have."""

    status, code = StatusCode.ABORTED, "AMBIGUOUS"


class Conflict(PlaneError):
    status, code = StatusCode.ABORTED, "CONFLICT"


class HashConflict(PlaneError):
    """A gateway's config or approvals changed between our read and our write."""

    status, code = StatusCode.ABORTED, "INVALID_REQUEST"

    def to_proto(self) -> Error:
        error = super().to_proto()
        error.conflict = "base_hash_mismatch"
        return error


class FleetPaused(PlaneError):
    status, code, temporary = StatusCode.ABORTED, "FLEET_PAUSED", True


class OverBudget(PlaneError):
    status, code, temporary = StatusCode.RESOURCE_EXHAUSTED, "OVER_BUDGET", True


class Unsupported(PlaneError):
    """Something that this kind of runtime cannot do."""

    status, code = StatusCode.UNIMPLEMENTED, "UNSUPPORTED"


class Misconfigured(PlaneError):
    """A file, port or setting that stops a service from starting."""

    status, code = StatusCode.FAILED_PRECONDITION, "MISCONFIGURED"


class GatewayUnavailable(PlaneError):
    """The runtime is not connected, and nothing was sent to it."""

    status, code, temporary = StatusCode.UNAVAILABLE, "GATEWAY_UNAVAILABLE", True

    def __init__(self, message: str = "Gateway is unavailable.", *, remedy: str = "") -> None:
        super().__init__(message, remedy=remedy)


class GatewayTimeout(PlaneError):
    """The request was sent, and may yet take effect."""

    status, code, temporary = StatusCode.DEADLINE_EXCEEDED, "GATEWAY_TIMEOUT", True


class GatewayDisconnected(PlaneError):
    """The request was sent, and may have taken effect."""

    status, code, temporary = StatusCode.UNKNOWN, "GATEWAY_DISCONNECTED", True


class ServiceUnavailable(PlaneError):
    """One of Clawplane's own services cannot be reached, or cannot do its work."""

    status, code, temporary = StatusCode.UNAVAILABLE, "SERVICE_UNAVAILABLE", True


class RuntimeRefused(PlaneError):
    """The runtime said no. The code and details are its own."""

    status = StatusCode.FAILED_PRECONDITION
    # How long it asked us to wait, in seconds.
    retry_after = 0.0

    def __init__(
        self,
        message: str,
        code: str = "GATEWAY_REQUEST_FAILED",
        details: bytes = b"",
        temporary: bool = False,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.details = details
        self.temporary = temporary


_TREE: list[type[PlaneError]] = [PlaneError, *PlaneError.__subclasses__()]
_KINDS = {(kind.status, kind.code): kind for kind in _TREE}


def as_plane_error(error: Exception, operation: str) -> PlaneError:
    """A fault of ours is logged in full, and the caller is told only where to look."""
    if isinstance(error, PlaneError):
        return error
    logger.error("%s failed", operation, exc_info=error)
    return PlaneError(f"{operation} failed unexpectedly.", remedy="See the server's log.")


def from_trailers(failure: grpc.aio.AioRpcError) -> PlaneError | None:
    """What the service raised on its side. None if the call failed on the way."""
    packed = dict(iter(failure.trailing_metadata() or ())).get(_DETAILS_KEY)
    if packed is None:
        return None
    error = Error()
    status_pb2.Status.FromString(packed).details[0].Unpack(error)
    kind = _KINDS.get((failure.code(), error.code))
    if kind is None:
        return RuntimeRefused(error.message, error.code, error.details, error.temporary)
    raised = kind(error.message, remedy=error.remedy)
    raised.field = error.field
    return raised


def _clip(text: str) -> str:
    data = text.encode(errors="replace")
    if len(data) <= _MAX_MESSAGE_BYTES:
        return data.decode()
    return data[:_MAX_MESSAGE_BYTES].decode(errors="ignore") + "…"

"""JSON answers, and the one place where an error becomes an HTTP status."""

from collections.abc import Awaitable, Callable, Mapping

import msgspec
from grpc import StatusCode
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from clawplane.core import codec
from clawplane.core.errors import GatewayUnavailable, PlaneError, as_plane_error

Endpoint = Callable[[Request], Awaitable[ASGIApp]]

HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}

# Anything else is a 500, including a gateway's timeout, as in OpenClaw Studio.
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNIMPLEMENTED: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ABORTED: 409,
    StatusCode.OUT_OF_RANGE: 413,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
}


def json_response(
    body: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    data = body if isinstance(body, bytes) else msgspec.json.encode(body)
    return Response(data, status, {**HEADERS, **(headers or {})}, "application/json")


def status_of(error: PlaneError) -> int:
    return _STATUSES.get(error.status, 500)


def error_response(error: PlaneError) -> Response:
    body, status = {"ok": False, **codec.to_json(error.to_proto())}, status_of(error)
    if isinstance(error, GatewayUnavailable):
        body["reason"] = "gateway_unavailable"
    return json_response(body, status, {"www-authenticate": "Bearer"} if status == 401 else None)


def reporting(
    endpoint: Endpoint, respond: Callable[[PlaneError], Response] = error_response, name: str = ""
) -> Endpoint:
    """Answers a failure with `respond`. A fault is logged under `name`, or else under its path."""

    async def report(request: Request) -> ASGIApp:
        try:
            return await endpoint(request)
        except Exception as error:
            operation = name or f"{request.method} {request.scope['path']!r}"
            return respond(as_plane_error(error, operation))

    return report

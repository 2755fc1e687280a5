"""Turns an HTTP request into an RPC's request."""

from collections.abc import Coroutine
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive

from clawplane.core import codec
from clawplane.core.errors import InvalidArgument, ServiceUnavailable, TooLarge
from clawplane.core.rpcs import MAX_REQUEST_BYTES
from clawplane.core.server import parse_bearer
from clawplane.core.tasks import background
from clawplane.facade.routes import QUERY_ALIASES, Route

T = TypeVar("T")


def address_of(request: Request) -> str:
    return str((request.scope.get("client") or [""])[0])


def bearer_of(request: Request) -> str:
    return parse_bearer(request.headers.get("authorization", ""))


def is_secure(request: Request) -> bool:
    """Whether the proxy in front of us was reached over TLS."""
    return request.headers.get("x-forwarded-proto", "").startswith("https")


def query_of(request: Request) -> dict[str, str]:
    if not request.scope["query_string"]:
        return {}
    return {QUERY_ALIASES.get(name, name): value for name, value in request.query_params.items()}


async def read_request(request: Request, route: Route) -> Message:
    """Fields come from the path, and the body or else the query. `profile` may be in either."""
    query, kind = query_of(request), route.request
    if request.method in ("POST", "PUT"):
        try:
            fields = await read_body(request, route.body_name)
        except InvalidArgument:
            if not route.body_optional:
                raise
            fields = {}
        if profile := query.get("profile"):
            if fields.get("profile") not in (None, "", profile):
                raise InvalidArgument(
                    "The query and the body name different profiles.", field="profile"
                )
            fields["profile"] = profile
    else:
        fields = codec.from_query(query, kind.DESCRIPTOR)
    if request.path_params:
        fields |= codec.from_query(request.path_params, kind.DESCRIPTOR)
    return codec.from_json(fields, kind)


async def while_connected(receive: Receive, work: Coroutine[Any, Any, T]) -> T:
    """Cancels the work if the caller hangs up. Any of the body that is still unread is lost."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        raise ServiceUnavailable("The caller has left.")

    async with background(watch()):
        return await work


async def read_body(request: Request, name: str) -> dict[str, Any]:
    body = await read_bytes(request, MAX_REQUEST_BYTES)
    try:
        fields = msgspec.json.decode(body.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise InvalidArgument("Invalid JSON payload.", field="body") from None
    if not isinstance(fields, dict):
        raise InvalidArgument(f"Invalid {name} payload.", field="body")
    return fields


async def read_bytes(request: Request, most: int) -> bytes:
    too_large = TooLarge(f"The body must be at most {most // 2**20} MiB.", field="body")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise InvalidArgument("The body was cut short.", field="body") from None
    return bytes(body)

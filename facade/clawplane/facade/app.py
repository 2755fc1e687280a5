"""The FastAPI app: the route table behind the access checks, and the few routes that are no RPC."""

import asyncio
from functools import cache, partial
from itertools import groupby
from typing import Any

import msgspec
from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from clawplane.core import codec
from clawplane.core.chats import WEBHOOK_PATH
from clawplane.core.errors import ServiceUnavailable
from clawplane.core.rpcs import RPCS
from clawplane.core.sign_in import CALLBACK_PATH
from clawplane.facade import callbacks, console, metrics, openapi, signin, webhooks
from clawplane.facade.access import Access
from clawplane.facade.as_runtime import AsRuntime
from clawplane.facade.door import LONG_SECONDS, Door, admit
from clawplane.facade.hub import Hub
from clawplane.facade.lobu.routes import Lobu
from clawplane.facade.mcp.endpoint import Mcp
from clawplane.facade.requests import query_of, read_request, while_connected
from clawplane.facade.responses import HEADERS, Endpoint, json_response, reporting
from clawplane.facade.routes import ROUTES, STREAM_PATH, Envelope, Route
from clawplane.facade.shared_answers import SharedAnswers
from clawplane.facade.sse import EventStream, read_cursor
from clawplane.facade.tokens import Grant, Tokens
from clawplane.v1.event_pb2 import EventFilter, StreamEventsRequest
from clawplane.v1.job_pb2 import ListJobsRequest, ListJobsResponse
from clawplane.v1.log_pb2 import OpenCursorRequest, OpenCursorResponse
from clawplane.v1.options_pb2 import ROLE_VIEWER
from clawplane.v1.profile_pb2 import ListProfilesRequest, ListProfilesResponse
from clawplane.v1.status_pb2 import GetSummaryRequest, GetSummaryResponse


def create_app(
    door: Door, hub: Hub, access: Access, tokens: Tokens, mcp: Mcp, lobu: Lobu
) -> FastAPI:
    # FastAPI's own telemetry would record URLs, which can hold a token.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    endpoints = _Endpoints(door, hub, access, tokens)

    def add(verb: str, path: str, endpoint: Endpoint) -> None:
        app.router.add_route(path, reporting(endpoint), [verb])  # type: ignore[arg-type]

    for (verb, path), routes in groupby(ROUTES, lambda route: (route.verb, route.path)):
        add(verb, path, partial(endpoints.forward, list(routes)))
    add("GET", STREAM_PATH, endpoints.stream)
    add("GET", "/openapi.json", endpoints.openapi)
    add("GET", "/metrics", endpoints.metrics)
    add("GET", "/readyz", endpoints.ready)
    add("GET", "/healthz", _healthy)
    add("POST", "/mcp", mcp.post)
    add("POST", "/mcp/{space}", mcp.post)
    for verb in ("GET", "POST"):
        add(verb, WEBHOOK_PATH + "/{connection}", partial(webhooks.receive, door.client))
    for path in (CALLBACK_PATH, CALLBACK_PATH + "/{issuer}"):
        add("GET", path, partial(callbacks.finish_sign_in, door.client))
    add("POST", signin.PATH, partial(signin.sign_in, access))
    add("DELETE", signin.PATH, signin.sign_out)
    app.router.add_route("/", console.page)
    app.router.add_route("/assets/{name}", console.asset)
    for verb, path, endpoint in (*AsRuntime(door.client, access).routes(), *lobu.routes()):
        app.router.add_route(path, endpoint, [verb])  # type: ignore[arg-type]
    app.add_exception_handler(HTTPException, _no_such_route)
    app.add_middleware(signin.SignInLink, access=access)
    return app


class _Endpoints:
    def __init__(self, door: Door, hub: Hub, access: Access, tokens: Tokens) -> None:
        self._door = door
        self._client = door.client
        self._tokens = tokens
        self._hub = hub
        self._access = access
        self._shared = SharedAnswers(hub)

    async def forward(self, routes: list[Route], request: Request) -> Response:
        route = next(
            r for r in routes if not r.when or not query_of(request).keys().isdisjoint(r.when)
        )
        admit(route.rpc, grant := self._access.by_request(request))
        call = partial(self._call, route, request, grant)
        if route.shared:
            return await self._shared.get((route.path, request.scope["query_string"]), call)
        return await call()

    async def stream(self, request: Request) -> ASGIApp:
        admit(RPCS[StreamEventsRequest], grant := self._access.by_request(request))
        if request.method == "HEAD":
            return Response(media_type="text/event-stream")
        query = query_of(request)
        asked = OpenCursorRequest(
            filter=codec.from_json(query, EventFilter), after_id=read_cursor(request.headers, query)
        )
        return EventStream(self._hub, grant, await self._client.call(asked, OpenCursorResponse))

    async def openapi(self, request: Request) -> Response:
        self._access.by_request(request)
        return json_response(_openapi_document())

    async def metrics(self, request: Request) -> Response:
        self._access.by_request(request).caller.require(ROLE_VIEWER, "Reading the metrics")
        return Response(await metrics.exposition(self._client), 200, HEADERS, metrics.MEDIA_TYPE)

    async def ready(self, request: Request) -> Response:
        """Ready means that our services answer. Runs go on without memory, chats or a runtime."""
        try:
            async with asyncio.timeout(2):
                await self._client.call(ListProfilesRequest(), ListProfilesResponse)
                await self._client.call(ListJobsRequest(limit=1), ListJobsResponse)
                summary = await self._client.call(GetSummaryRequest(), GetSummaryResponse)
        except TimeoutError:
            raise ServiceUnavailable("A service did not answer in time.") from None
        if (
            not (self._hub.subscribed and self._tokens.current)
            or summary.summary.reason == "adapter_stopped"
            or not summary.profile
        ):
            raise ServiceUnavailable("The services have not found each other yet.")
        return json_response({"ok": True})

    async def _call(self, route: Route, request: Request, grant: Grant) -> Response:
        rpc = route.rpc
        call = self._door.call(rpc, (await read_request(request, route)).SerializeToString(), grant)
        if rpc.deadline_seconds > LONG_SECONDS:
            call = while_connected(request.receive, call)
        answer: Any = rpc.response.FromString(await call)
        if route.envelope is Envelope.FILE:
            return Response(answer.content, headers=HEADERS, media_type=answer.content_type)
        return json_response(route.envelope.wrap(answer))


@cache
def _openapi_document() -> bytes:
    return msgspec.json.encode(openapi.document())


async def _healthy(request: Request) -> Response:
    return json_response({"ok": True})


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code == 404 and request.scope["path"] != "/" and console.is_view(request):
        return await console.page(request)
    if error.status_code == 405:
        body = {"error": f"This route does not take {request.method}.", "code": "WRONG_VERB"}
    else:
        body = {"error": "There is no such route.", "code": "NOT_FOUND"}
    return json_response(body, error.status_code, error.headers)

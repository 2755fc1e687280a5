"""Gives each HTTP request its id, and times it."""

import logging
import time

from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clawplane.core import metrics, request_ids

logger = logging.getLogger(__name__)

_HEADER = request_ids.HEADER.encode()


def observed(app: Starlette) -> ASGIApp:
    # A request goes by its route's pattern, as a path can hold a token, and paths have no end.
    patterns = {route.endpoint: route.path for route in app.routes if isinstance(route, Route)}

    async def observe(scope: Scope, receive: Receive, send: Send) -> None:
        given = next((value for name, value in scope["headers"] if name == _HEADER), b"")
        id_, start = request_ids.begin(given.decode("latin-1")), time.perf_counter()

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (_HEADER, id_.encode())]
                pattern = message["status"] != 405 and patterns.get(scope.get("endpoint", app))
                route = f"{scope['method']} {pattern}" if pattern else "other"
                seconds = time.perf_counter() - start
                metrics.HTTP_SECONDS.labels(route, message["status"]).observe(seconds)
                logger.debug("%s: %d in %.1f ms", route, message["status"], seconds * 1000)
            await send(message)

        await app(scope, receive, answer)

    return observe

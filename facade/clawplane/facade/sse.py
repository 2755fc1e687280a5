"""One client's event stream: a cursor that writes all that it lacks in one piece."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from starlette.types import Receive, Scope, Send

from clawplane.core import metrics
from clawplane.core.errors import ServiceUnavailable, Unauthenticated
from clawplane.core.ring import Filter
from clawplane.core.tasks import background
from clawplane.facade.hub import Hub, render
from clawplane.facade.requests import while_connected
from clawplane.facade.tokens import Grant
from clawplane.v1.log_pb2 import OpenCursorResponse

Write = Callable[[bytes], Awaitable[None]]

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"connection", b"keep-alive"),
    (b"x-accel-buffering", b"no"),
]
HEARTBEAT = b": heartbeat\n\n"


async def begin(send: Send) -> Write:
    await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
    return lambda data: send({"type": "http.response.body", "body": data, "more_body": True})


async def end(send: Send, last: bytes = b"") -> None:
    await send({"type": "http.response.body", "body": last})


def read_cursor(headers: Mapping[str, str], query: Mapping[str, str]) -> int:
    """The larger of the two, as a browser that reconnects keeps its first URL. Junk means zero."""
    texts = (headers.get("last-event-id", "").strip(), query.get("lastEventId", "").strip())
    return max(int(text[:18]) if text.isascii() and text.isdigit() else 0 for text in texts)


class EventStream:
    """An ASGI response."""

    def __init__(self, hub: Hub, grant: Grant, opened: OpenCursorResponse) -> None:
        self._grant = grant
        self._hub = hub
        self._opened = opened

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        write = await begin(send)
        with suppress(ServiceUnavailable, Unauthenticated):  # the client left, or was revoked
            async with background(self._grant.fail_when_revoked()):
                with metrics.STREAM_CLIENTS.track_inprogress():
                    await while_connected(receive, self._follow(write))
        await end(send)

    async def _follow(self, write: Write) -> None:
        hub, opened = self._hub, self._opened
        wanted, cursor = Filter.of(opened.filter), opened.cursor
        era, heartbeats = hub.era, hub.heartbeats
        # Some proxies hold the headers back until there is a body.
        piece = render([cursor], [opened.reset])[0] if opened.reset else HEARTBEAT
        while era == hub.era:
            if piece:
                # This waits while the client's socket is full, and holds up nobody else.
                await write(piece)
                piece = b""
            elif heartbeats != hub.heartbeats:
                piece, heartbeats = HEARTBEAT, hub.heartbeats
            elif cursor >= hub.ring.head:
                await hub.ring.wait()
            else:
                try:
                    piece, cursor = await hub.read(wanted, cursor)
                except ServiceUnavailable:
                    await asyncio.sleep(0.5)

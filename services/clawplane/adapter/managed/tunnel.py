"""A sandbox's WebSocket, as its worker carries it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State

from clawplane.core.errors import PlaneError
from clawplane.v1.worker_pb2 import TunnelRequest


class Tunnel:
    def __init__(self) -> None:
        self.state = State.OPEN
        # Why it ended.
        self.reason = ""
        # An empty frame ends each.
        self.outgoing: asyncio.Queue[bytes] = asyncio.Queue()
        self._incoming: asyncio.Queue[bytes] = asyncio.Queue()

    async def listen(self, news: AsyncIterator[TunnelRequest]) -> None:
        with suppress(PlaneError):  # it sent what is no message
            async for item in news:
                if item.ended:
                    self.end(item.ended)
                elif item.frame:
                    self._incoming.put_nowait(item.frame)
                    await self._incoming.join()  # so a flood holds up only its sender
        self.end("Its worker was lost.")

    def end(self, reason: str) -> None:
        if self.state is State.OPEN:
            self.state, self.reason = State.CLOSED, reason
            self.outgoing.put_nowait(b"")
            self._incoming.put_nowait(b"")

    async def recv(self, decode: bool) -> bytes:
        frame = await self._incoming.get()
        self._incoming.task_done()
        if not frame:
            raise ConnectionClosed(None, None)
        return frame

    async def send(self, message: bytes, *, text: bool) -> None:
        self.outgoing.put_nowait(message)

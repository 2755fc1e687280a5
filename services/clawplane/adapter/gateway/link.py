"""One WebSocket to a gateway: matches answers to requests, and hands events on in order."""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal, Protocol

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.protocol import State

from clawplane.adapter.driver import CALL_SECONDS, Params
from clawplane.adapter.gateway import failures, frames
from clawplane.adapter.outbox import Outbox
from clawplane.core.allowlist import check_method
from clawplane.core.clock import now_ms
from clawplane.core.errors import GatewayDisconnected, GatewayTimeout, GatewayUnavailable, TooLarge
from clawplane.core.masking import Mask

logger = logging.getLogger(__name__)

_MAX_FRAME_BYTES = 32 * 2**20

# Masked, and as it came.
_Answer = tuple[frames.Frame, bytes]


class Socket(Protocol):
    """A WebSocket, or a worker's tunnel to one."""

    @property
    def state(self) -> State: ...

    async def recv(self, decode: Literal[False]) -> bytes: ...

    async def send(self, message: bytes, *, text: bool) -> None: ...


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # the token goes only to the URL that it was saved with


@asynccontextmanager
async def dial(url: str, secret: str) -> AsyncIterator["Link"]:
    try:
        socket = await _Connect(
            url,
            proxy=None,
            compression=None,
            max_size=_MAX_FRAME_BYTES,
            open_timeout=None,  # the driver times the whole handshake
            ping_interval=None,  # and watches for silence itself
            close_timeout=0.2,
        )
    except (OSError, InvalidHandshake) as error:
        raise failures.from_dialling(error, url) from None
    try:
        yield Link(socket, Mask(secret))
    finally:
        try:
            await socket.close()
        finally:
            socket.transport.abort()


class Link:
    def __init__(self, socket: Socket, mask: Mask) -> None:
        self.max_request_bytes = 0  # its hello says
        # Rises with everything that the gateway sends.
        self.pulses = 0
        self.mask = mask
        self._socket = socket
        self._ids = map(str, itertools.count(1))
        self._waiting: dict[str | None, asyncio.Future[_Answer | None]] = {}

    async def shake_hands(self, answer: Callable[[bytes], Params]) -> bytes:
        """Answers the gateway's challenge, and returns its hello."""
        try:
            while True:
                frame = frames.parse(self.mask(await self._socket.recv(decode=False)))
                if frame is None:
                    raise failures.not_a_gateway("it sent something that is no gateway frame")
                if frame.type == "res":
                    return frame.result()
                if frame.event == "connect.challenge":
                    data = frames.request(next(self._ids), "connect", answer(bytes(frame.payload)))
                    await self._socket.send(data, text=True)
        except ConnectionClosed:
            raise failures.closed() from None

    async def request(
        self, method: str, params: Params, timeout: float = CALL_SECONDS, masked: bool = True
    ) -> bytes:
        check_method(method, own=True)
        id_ = next(self._ids)
        data = frames.request(id_, method, params)
        if len(data) > self.max_request_bytes:
            raise TooLarge(f"The gateway takes at most {self.max_request_bytes:,} bytes at once.")
        if self._socket.state is not State.OPEN:
            raise GatewayUnavailable(remedy=failures.closed().error)
        self._waiting[id_] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(timeout):
                await self._socket.send(data, text=True)
                answer = await self._waiting[id_]
        except TimeoutError:
            raise GatewayTimeout(
                f"Gateway request timed out after {timeout * 1000:.0f}ms for method: {method}"
            ) from None
        except ConnectionClosed:
            answer = None
        finally:
            del self._waiting[id_]
        if answer is None:
            raise GatewayDisconnected("Control-plane gateway connection closed.")
        frame, original = answer
        payload = frame.result()
        return payload if masked else (frames.parse(original) or frame).result()

    async def listen(
        self,
        on_event: Callable[[frames.Frame], Awaitable[None] | None],
        on_gap: Callable[[int], None] | None,
        log: Outbox | None,
    ) -> None:
        """Reads until the socket closes. `on_gap` gets the time of the last event before a gap."""
        next_seq, heard_at = 1, now_ms()
        try:
            while True:
                data = await self._socket.recv(decode=False)
                frame = frames.parse(self.mask(data))
                self.pulses += 1
                if frame is None:
                    logger.warning("Skipped a malformed frame from a gateway")
                elif frame.type == "res":
                    if (waiting := self._waiting.get(frame.id)) and not waiting.done():
                        waiting.set_result((frame, data))
                elif frame.type == "event":
                    if frame.seq is not None and on_gap:
                        if frame.seq > next_seq:
                            on_gap(heard_at)
                        next_seq, heard_at = frame.seq + 1, now_ms()
                    if work := on_event(frame):
                        await work
                    if log and log.full:
                        await log.room()
        except ConnectionClosed:
            raise failures.closed() from None
        finally:
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_result(None)

    async def ping_forever(self, every: float) -> None:
        assert isinstance(self._socket, ClientConnection)  # a worker pings its own gateways
        with suppress(ConnectionClosed):  # `listen` reports that
            while True:
                await asyncio.sleep(every)
                await (await self._socket.ping())
                self.pulses += 1

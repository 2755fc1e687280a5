"""HTTP/1.1 on one connection from a sandbox."""

from collections import Counter
from collections.abc import Iterable
from http import HTTPStatus

import h11
import msgspec

from clawplane.core import sockets
from clawplane.core.errors import PlaneError, TooLarge

Headers = Iterable[tuple[bytes, bytes]]

# Of the bodies that one sandbox has under way.
_MAX_BYTES = 64 * 2**20


class Exchange:
    def __init__(self, streams: sockets.Streams, token: str, held: Counter[str]) -> None:
        """`held` has the bytes that each sandbox's requests take."""
        self.streams = self._reader, self._writer = streams
        self.http = h11.Connection(h11.SERVER)
        self._token = token
        self._held = held
        self._bytes = 0

    async def request(self) -> h11.Request | None:
        event = await self._next()
        return event if isinstance(event, h11.Request) else None

    async def body(self) -> bytes:
        if self.http.they_are_waiting_for_100_continue:
            self._write(h11.InformationalResponse(status_code=100, headers=[]))
        pieces = []
        while isinstance(event := await self._next(), h11.Data):
            pieces.append(event.data)
            self._bytes += len(event.data)
            self._held[self._token] += len(event.data)
            if self._held[self._token] > _MAX_BYTES:
                raise TooLarge(f"A sandbox can send {_MAX_BYTES // 2**20} MiB at once.")
        return b"".join(pieces)

    def release(self) -> None:
        self._held[self._token] -= self._bytes
        self._bytes = 0
        if not self._held[self._token]:
            del self._held[self._token]

    async def watch(self) -> None:
        """Raises once the sandbox has hung up. It may be called after the body has been read."""
        if not (data := await self._reader.read(sockets.PIECE_BYTES)):
            raise ConnectionResetError
        self.http.receive_data(data)

    def begin(self, status: int, headers: Headers = (), reason: str = "") -> None:
        words = " ".join(reason.split()).encode("ascii", "replace")[:200]
        self._write(h11.Response(status_code=status, headers=list(headers), reason=words))

    async def add(self, data: bytes) -> None:
        self._write(h11.Data(data))
        await self._writer.drain()

    def end(self) -> None:
        self._write(h11.EndOfMessage())

    def answer(
        self, status: int, body: bytes = b"", headers: Headers = (), reason: str = ""
    ) -> None:
        own = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        self.begin(status, [*own, *headers], reason)
        self._write(h11.Data(body))
        self.end()

    def refuse(self, status: HTTPStatus, error: PlaneError) -> None:
        """As a model's API words an error. Some programs show only the status line."""
        if self.http.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            words = error.explained
            body = {"type": "error", "error": {"type": "clawplane_refused", "message": words}}
            self.answer(status, msgspec.json.encode(body), [(b"connection", b"close")], words)

    def _write(self, event: h11.Event) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        self._writer.write(self.http.send(event) or b"")

    async def _next(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self._reader.read(sockets.PIECE_BYTES))
        return event

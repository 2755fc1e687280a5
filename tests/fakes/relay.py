"""A TCP relay that stands for the network between Clawplane and a gateway."""

import asyncio
import contextlib

from tests.waiting import fakes_host


class Relay:
    def __init__(self, port, header=""):
        """`header` is added to each HTTP request, as a reverse proxy would."""
        self.connections = 0
        self._port = port
        self._header = header
        self._pipes = set()
        self._blocked = False
        self._flowing = asyncio.Event()
        self._flowing.set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, fakes_host(), 0)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"ws://{fakes_host()}:{self.port}"
        return self

    async def __aexit__(self, *_):
        # asyncio leaks a connection that it is still accepting when its server closes.
        asyncio.get_running_loop().remove_reader(self._server.sockets[0].fileno())
        for _ in range(5):
            await asyncio.sleep(0)
        self._server.close()
        self.cut()
        await self._server.wait_closed()

    def cut(self):
        """Drops every connection, and new ones too until `mend`."""
        self._blocked = True
        self._flowing.set()
        for writer in self._pipes:
            writer.transport.abort()

    def freeze(self):
        self._flowing.clear()

    def mend(self):
        self._blocked = False
        self._flowing.set()

    async def _relay(self, near_reader, near_writer):
        self.connections += 1
        writers = {near_writer}
        self._pipes |= writers
        try:
            with contextlib.suppress(OSError, asyncio.IncompleteReadError):
                head = await near_reader.readuntil(b"\r\n\r\n")
                far_reader, far_writer = await asyncio.open_connection(fakes_host(), self._port)
                writers.add(far_writer)
                self._pipes |= writers
                if not self._blocked:
                    extra = f"{self._header}\r\n" if self._header else ""
                    far_writer.write(head[:-2] + extra.encode() + b"\r\n")
                    await asyncio.gather(
                        self._copy(near_reader, far_writer), self._copy(far_reader, near_writer)
                    )
        finally:
            self._pipes -= writers
            for writer in writers:
                writer.transport.abort()

    async def _copy(self, reader, writer):
        with contextlib.suppress(OSError):
            while data := await reader.read(2**16):
                await self._flowing.wait()
                if writer.is_closing():
                    break
                writer.write(data)
                await writer.drain()
        writer.close()

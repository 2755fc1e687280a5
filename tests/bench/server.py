"""The server under test, seen from outside: its process, its disk and its SSE stream."""

import asyncio
import json
import os
import re
import signal
import sqlite3
import tempfile
import time
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import aiohttp
import psutil
from websockets.asyncio.server import serve

from tests.bench.gateway import Gateway
from tests.waiting import free_port

TOKEN = "bench-gateway-token"
ACCESS = "bench-access-token-0123456789abcdef"
HEADERS = {"Authorization": f"Bearer {ACCESS}", "Cookie": f"studio_access={ACCESS}"}
MARK = re.compile(rb'"mark":\s*(\d+)')


def bytes_in_use(file):
    """A file's size; for SQLite, its live pages, wherever the write-ahead log has got to."""
    with (
        suppress(sqlite3.DatabaseError),
        closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db,
    ):
        size, total, free = (
            db.execute(f"pragma {p}").fetchone()[0]
            for p in ("page_size", "page_count", "freelist_count")
        )
        return size * (total - free)
    return file.stat().st_size


class Reader(asyncio.Protocol):
    """An SSE client that only stores bytes while timed; `marks` checks them afterwards."""

    def __init__(self, request, keep):
        self.request, self.keep = request, keep
        self.parts, self.tail, self.last = [], b"", 0
        self.arrivals = []
        self.opened, self.moved = asyncio.Event(), asyncio.Event()

    def connection_made(self, transport):
        self.transport = transport
        transport.write(self.request)

    def data_received(self, data):
        self.opened.set()
        if self.keep:
            self.parts.append(data)
        self.tail = (self.tail + data[-8192:])[-8192:]
        found = MARK.match(self.tail, max(0, self.tail.rfind(b'"mark"')))
        if found and int(found[1]) > self.last:
            self.last = int(found[1])
            self.arrivals.append((self.last, time.perf_counter()))
            self.moved.set()

    async def until(self, mark):
        while self.last < mark:
            self.moved.clear()
            await self.moved.wait()

    def check(self, first, last):
        got = [m for m in map(int, MARK.findall(b"".join(self.parts))) if first <= m <= last]
        if got != list(range(first, last + 1)):
            raise SystemExit(
                f"FAILED: wanted events {first}..{last} once and in order, got {len(got)}"
            )


class Server:
    def __init__(self, process, port, state, gateway, http):
        self.process, self.port, self.state, self.gateway, self.http = (
            process,
            port,
            state,
            gateway,
            http,
        )

    def tree(self):
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def pss_mb(self):
        return sum(p.memory_full_info().pss for p in self.tree()) / 1e6

    def cpu_s(self):
        return sum(sum(p.cpu_times()[:2]) for p in self.tree())

    def disk(self):
        files = (
            f
            for f in self.state.rglob("*")
            if f.is_file() and not f.name.endswith(("-wal", "-shm"))
        )
        return sum(map(bytes_in_use, files))

    async def summary(self):
        async with self.http.get("/api/runtime/summary") as response:
            return (await response.json())["summary"]

    async def reader(self, after=None, keep=True):
        after = (await self.summary())["outboxHead"] if after is None else after
        # HTTP/1.0, so that no chunk header lands inside an event.
        headers = {"Host": f"127.0.0.1:{self.port}", "Last-Event-ID": after, **HEADERS}
        lines = [
            "GET /api/runtime/stream HTTP/1.0",
            *(f"{name}: {value}" for name, value in headers.items()),
        ]
        request = "\r\n".join([*lines, "", ""])
        loop = asyncio.get_running_loop()
        _, reader = await loop.create_connection(
            lambda: Reader(request.encode(), keep), "127.0.0.1", self.port
        )
        return reader

    async def readers(self, count):
        readers = [await self.reader(keep=n < 3) for n in range(count)]
        await self.push(1, readers)
        return readers

    async def push(self, count, readers):
        """Sends events flat out; returns the wall and CPU seconds until all readers have them."""
        frames = [self.gateway.marked() for _ in range(count)]
        cpu, start = self.cpu_s(), time.perf_counter()
        await self.gateway.send(frames)
        for reader in readers:
            await reader.until(self.gateway.marks)
        spent = time.perf_counter() - start, self.cpu_s() - cpu
        for reader in readers:
            if reader.keep:
                reader.check(self.gateway.marks - count + 1, self.gateway.marks)
        return spent


@asynccontextmanager
async def running(command):
    gateway, port, gateway_port = Gateway(), free_port(), free_port()
    url = f"ws://127.0.0.1:{gateway_port}"
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        state = Path(folder)
        (state / "openclaw-studio").mkdir()
        settings = {"version": 1, "gateway": {"url": url, "token": TOKEN}}
        (state / "openclaw-studio/settings.json").write_text(json.dumps(settings))
        for key, value in {
            "port": port,
            "access": ACCESS,
            "state": state,
            "gateway": url,
            "token": TOKEN,
        }.items():
            command = command.replace("{" + key + "}", str(value))
        async with (
            serve(
                gateway.handle,
                "127.0.0.1",
                gateway_port,
                compression=None,
                ping_interval=None,
                close_timeout=1,
            ),
            aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers=HEADERS) as http,
        ):
            start = time.perf_counter()
            process = await asyncio.create_subprocess_shell(
                command, stdout=log, stderr=log, start_new_session=True
            )
            server = Server(process, port, state, gateway, http)
            try:
                while True:
                    with suppress(aiohttp.ClientError, KeyError):
                        if (await server.summary())["status"] == "connected":
                            break
                    if process.returncode is not None or time.perf_counter() - start > 60:
                        log.seek(0)
                        raise SystemExit(
                            f"{log.read().decode()[-2000:]}\nFAILED: the server did not connect"
                        )
                    await asyncio.sleep(0.02)
                server.start_s = time.perf_counter() - start
                yield server
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()

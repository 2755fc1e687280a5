"""Plain byte streams, between a sandbox and the proxy and beyond."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from clawplane.core.errors import Misconfigured

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

PIECE_BYTES = 2**16


def place_of(address: str) -> dict[str, Any]:
    """Takes `host:port` or `unix:PATH`."""
    if address.startswith("unix:"):
        return {"path": address.removeprefix("unix:")}
    return dict(zip(("host", "port"), host_and_port(address), strict=True))


def host_and_port(address: str) -> tuple[str, int]:
    if not (parts := re.fullmatch(r"([^/\s]+):([0-9]{1,5})", address)) or int(parts[2]) > 65535:
        raise Misconfigured(f"{address!r} is not a host:port.")
    return parts[1].strip("[]"), int(parts[2])


async def dial(address: str) -> Streams:
    place = place_of(address)
    return await (asyncio.open_unix_connection if "path" in place else asyncio.open_connection)(
        **place
    )


@asynccontextmanager
async def accepting(
    serve: Callable[[Streams], Awaitable[None]], most: int, **place: Any
) -> AsyncIterator[None]:
    """Serves up to `most` connections at once, and ends them all on the way out."""
    tasks: set[asyncio.Task[None]] = set()

    async def guard(streams: Streams) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            await serve(streams)

    def finish(writer: asyncio.StreamWriter, task: asyncio.Task[None]) -> None:
        tasks.discard(task)
        writer.transport.abort() if task.cancelled() else writer.close()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(tasks) >= most:
            return writer.close()
        tasks.add(task := asyncio.create_task(guard((reader, writer))))
        task.add_done_callback(partial(finish, writer))
        return None

    start: Any = asyncio.start_unix_server if "path" in place else asyncio.start_server
    server = await start(accept, backlog=1024, **place)
    try:
        yield
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def splice(near: Streams, far: Streams) -> None:
    """Copies both ways until `far` has no more to say, and closes it."""
    sending = asyncio.create_task(_copy(near[0], far[1]))
    try:
        await _copy(far[0], near[1])
    finally:
        far[1].close()
        sending.cancel()
        await asyncio.wait([sending])


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while (data := await reader.read(PIECE_BYTES)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
    if not writer.is_closing():
        with suppress(OSError):
            writer.write_eof() if writer.can_write_eof() else writer.close()  # TLS cannot

"""A running sandbox, and its way to the proxy."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from clawplane.core import sockets
from clawplane.core.sandbox import walls
from clawplane.core.sandbox.walls import Walls
from clawplane.core.tasks import to_the_end

_MAX_CONNECTIONS = 256
_DOOR = "/run/door.py"
_FILES = {
    "/etc/passwd": "agent:x:1000:1000::/home/agent:/bin/bash\n",
    "/etc/group": "agent:x:1000:\n",
    "/etc/hosts": f"127.0.0.1 localhost {socket.gethostname()}\n",
    _DOOR: Path(__file__).with_name("door.py").read_text(),
}


class Egress(NamedTuple):
    """The proxy. Each connection to it starts with the token, which stays out here."""

    address: str
    token: str

    async def relay(self, inside: sockets.Streams) -> None:
        proxy = await sockets.dial(self.address)
        proxy[1].write(f"{self.token}\n".encode())
        await sockets.splice(inside, proxy)


class Sandbox(NamedTuple):
    process: asyncio.subprocess.Process
    door: socket.socket

    async def connect(self, port: int) -> socket.socket | None:
        """None if nothing inside is listening there."""
        with suppress(OSError):
            self.door.send(b"%d" % port)
        return await _receive(self.door)


@asynccontextmanager
async def confined(
    within: Walls, command: Sequence[str], door: Sequence[int] = (), **streams: Any
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Runs a command that has no way out. It does not outlive the block, or this process."""
    with ExitStack() as stack:

        def held(data: str) -> int:
            file = stack.enter_context(os.fdopen(os.memfd_create("sandbox"), "w+b"))
            file.write(os.fsencode(data))
            file.seek(0)
            return file.fileno()

        files = {held(text): path for path, text in _FILES.items()}
        words = [
            *await asyncio.to_thread(list, within.arguments()),
            *(word for fd, path in files.items() for word in ("--ro-bind-data", str(fd), path)),
            *("--remount-ro", "/"),
        ]
        # Its command line and environment can be read from inside, so they hold nothing.
        arguments = held("".join(f"{word}\0" for word in words))
        process = await asyncio.create_subprocess_exec(
            *(walls.bubblewrap(), "--args", str(arguments), *command),
            env={},
            pass_fds=[arguments, *files, *door],
            start_new_session=True,
            **streams,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await to_the_end(_reap(process))


@asynccontextmanager
async def sandboxed(
    within: Walls, command: Sequence[str], egress: Egress, **streams: Any
) -> AsyncIterator[Sandbox]:
    within = within._replace(readable={**walls.needed_by(walls.PYTHON), **within.readable})
    async with AsyncExitStack() as stack:
        door, inner = map(stack.enter_context, socket.socketpair(type=socket.SOCK_SEQPACKET))
        door.setblocking(False)
        place = map(str, (inner.fileno(), walls.PROXY_HOST, walls.PROXY_PORT))
        command = [walls.PYTHON, "-IS", _DOOR, *place, *command]
        process = await stack.enter_async_context(
            confined(within, command, [inner.fileno()], **streams)
        )
        inner.close()
        if listener := await _receive(door):  # else the process has ended, and says why
            await stack.enter_async_context(
                sockets.accepting(egress.relay, _MAX_CONNECTIONS, sock=listener)
            )
        yield Sandbox(process, door)


async def _reap(process: asyncio.subprocess.Process) -> None:
    """It is not over until its pipes have been read to their end."""
    for pipe in filter(None, (process.stdout, process.stderr)):
        await pipe.read()
    await process.wait()


async def _receive(door: socket.socket) -> socket.socket | None:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(door.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(door.fileno())
    with suppress(OSError):
        for descriptor in socket.recv_fds(door, 1, 1)[1]:
            os.set_inheritable(descriptor, False)
            try:
                return socket.socket(fileno=descriptor)
            except OSError:
                os.close(descriptor)
    return None

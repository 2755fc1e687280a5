"""One OpenClaw gateway in a sandbox, from its start to its end."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE, STDOUT

import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from clawplane.core import sockets
from clawplane.core.sandbox import walls
from clawplane.core.sandbox.running import Egress, Sandbox, sandboxed
from clawplane.core.tasks import background
from clawplane.core.workspaces import (
    CONFIG_FILE,
    CONTEXT,
    COPIED,
    GATEWAY_PORT,
    HOME,
    WORKSPACE,
)
from clawplane.v1.worker_pb2 import WorkResponse
from clawplane.worker.installation import ENTRY, Installation
from clawplane.worker.workspace import Workspace

_START_SECONDS = 180
_MAX_FRAME_BYTES = 16 * 2**20
_RUNTIME = "/runtime"
_SWITCHES = (
    *("CONFIG_READONLY", "DISABLE_BONJOUR", "NO_AUTO_UPDATE", "NO_RESPAWN", "OFFLINE"),
    *("SKIP_CANVAS_HOST", "SKIP_GMAIL_WATCHER", "SKIP_CRON", "SKIP_CHANNELS"),
)
_ENVIRONMENT = {
    **{f"OPENCLAW_{name}": "1" for name in _SWITCHES},
    "HOME": HOME,
    "SHELL": "/bin/bash",
    "OPENCLAW_CONFIG_PATH": f"{CONTEXT}/{CONFIG_FILE}",
    "OPENCLAW_STATE_DIR": f"{HOME}/.openclaw",
    "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
    "DO_NOT_TRACK": "1",
    "MALLOC_ARENA_MAX": "2",
    "NODE_DISABLE_COMPILE_CACHE": "1",
}
# The agent may have left anything at all where the copies go.
_LAUNCH = f"""
chmod u+rwx {WORKSPACE} {HOME} && cd {WORKSPACE} || exit
for name in .agents $(ls {CONTEXT}/{COPIED}); do chmod -fR u+rwX $name; rm -rf $name; done
cp -R {CONTEXT}/{COPIED}/. . && exec "$0" {_RUNTIME}/{ENTRY} gateway run
"""


class Ended(Exception):
    """Why a sandbox is over."""


class Gateway:
    def __init__(self, installation: Installation, workspace: Workspace) -> None:
        self._installation = installation
        self._workspace = workspace
        self._sandbox: Sandbox | None = None
        self._reason = ""

    @asynccontextmanager
    async def running(
        self, order: WorkResponse.Start, egress: str
    ) -> AsyncIterator[ClientConnection]:
        """Raises `Ended` as soon as the sandbox does."""
        within = await asyncio.to_thread(self._prepare, order)
        command = ["sh", "-c", _LAUNCH, str(self._installation.node)]
        streams = {"stdin": DEVNULL, "stdout": PIPE, "stderr": STDOUT}
        async with (
            sandboxed(within, command, Egress(egress, order.token), **streams) as sandbox,
            background(self._watch(sandbox.process)),
        ):
            self._sandbox = sandbox
            try:
                async with asyncio.timeout(_START_SECONDS):
                    socket = await _connect(sandbox)
                try:
                    yield socket
                finally:
                    socket.transport.abort()
            except TimeoutError:
                raise Ended(f"OpenClaw did not start within {_START_SECONDS} seconds.") from None
            except (WebSocketException, OSError):
                await asyncio.sleep(1)  # if it has died, `_watch` has more to say
                raise Ended("OpenClaw closed its connection.") from None

    def memory_bytes(self) -> int:
        """What its processes have to themselves."""
        total = 0
        with suppress(psutil.Error):
            started = psutil.Process(self._sandbox.process.pid) if self._sandbox else None
            for process in started.children(recursive=True) if started else ():
                with suppress(psutil.Error):
                    total += (memory := process.memory_info()).rss - memory.shared
        return total

    def kill(self, reason: str) -> None:
        if self._sandbox:
            self._reason = reason
            with suppress(ProcessLookupError):
                self._sandbox.process.kill()

    def _prepare(self, order: WorkResponse.Start) -> walls.Walls:
        self._workspace.make()
        shutil.rmtree(context := self._workspace.folder / "context", ignore_errors=True)
        for file in order.context:
            (path := context / file.path).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(0o700 if file.executable else 0o600)
        node = self._installation.node
        own = {_RUNTIME: str(self._installation.folder), CONTEXT: str(context)}
        return walls.Walls(
            writable=self._workspace.mounts,
            readable=own | walls.needed_by(str(node)),
            hidden=[str(self._workspace.folder.parents[1])],
            env=_ENVIRONMENT | {"PATH": f"{walls.PATH}:{node.parent}"},
            cwd="/",
            own_hosts=list(order.own_hosts),
        )

    async def _watch(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        said = b""
        while data := await process.stdout.read(sockets.PIECE_BYTES):
            said = (said + data)[-2000:]
            await asyncio.sleep(0.01)  # however much it prints
        status = await process.wait()
        lines = re.sub(r"\x1b\[[0-9;]*m", "", said.decode(errors="replace")).strip().splitlines()
        # One that was killed has said nothing about it.
        last = " ".join(" ".join(lines[-3:]).split())[-400:] if 0 <= status < 128 else ""
        raise Ended(self._reason or f"OpenClaw ended with status {status}. {last}".strip())


async def _connect(sandbox: Sandbox) -> ClientConnection:
    while not (await _is_ready(sandbox) and (socket := await sandbox.connect(GATEWAY_PORT))):  # noqa: ASYNC110 (no event tells)
        await asyncio.sleep(0.05)
    return await connect(
        f"ws://127.0.0.1:{GATEWAY_PORT}",
        sock=socket,
        compression=None,
        max_size=_MAX_FRAME_BYTES,
        max_queue=2,
        open_timeout=None,
        ping_timeout=120,
    )


async def _is_ready(sandbox: Sandbox) -> bool:
    if not (socket := await sandbox.connect(GATEWAY_PORT)):
        return False
    reader, writer = await asyncio.open_connection(sock=socket)
    try:
        writer.write(b"GET /readyz HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        return (await reader.readexactly(12)).endswith(b"200")
    except (OSError, EOFError):
        return False
    finally:
        writer.close()

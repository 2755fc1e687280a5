"""Dials the adapter and does as it says. All sandboxes end when that connection does."""

import asyncio
import logging
import secrets
import socket
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from websockets.asyncio.client import ClientConnection

from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client, Stream
from clawplane.core.errors import Misconfigured, PlaneError, ServiceUnavailable
from clawplane.core.files import exclusive, read_or_create
from clawplane.core.rpcs import RPCS
from clawplane.core.sandbox import walls
from clawplane.core.tasks import background
from clawplane.v1 import worker_pb2
from clawplane.v1.worker_pb2 import TunnelRequest, TunnelResponse, WorkRequest, WorkResponse
from clawplane.worker.gateway import Ended, Gateway
from clawplane.worker.installation import Installation
from clawplane.worker.workspace import Workspace

logger = logging.getLogger(__name__)

# What a sandbox takes after some turns.
_USUAL_BYTES = 1200 * 10**6
_REPORT_SECONDS = 1


@dataclass(frozen=True)
class Options:
    state_dir: Path
    # The proxy's address for sandboxes.
    egress: str
    # For all sandboxes together. Zero is three quarters of what this machine or container has.
    memory_bytes: int = 0


@asynccontextmanager
async def running(options: Options, client: Client) -> AsyncIterator[None]:
    with exclusive(options.state_dir, "worker"):
        async with background(_work_forever(options, client)):
            yield


def check() -> None:
    walls.check()
    Installation.usual().check()


async def _work_forever(options: Options, client: Client) -> None:
    id_ = read_or_create(options.state_dir / "worker-id", lambda: secrets.token_hex(4))
    complaint = ""

    async def work() -> None:
        nonlocal complaint
        try:
            with client.open(RPCS[WorkRequest]) as stream:
                await _Shift(options, client, stream, id_).run()
        except ServiceUnavailable:
            pass
        except PlaneError as error:
            if error.message != complaint:
                complaint = error.message
                logger.warning("The adapter refused this worker: %s %s", complaint, error.remedy)

    await stay_connected(work)


class _Shift:
    """One connection to the adapter."""

    def __init__(self, options: Options, client: Client, stream: Stream, id_: str) -> None:
        self._options = options
        self._client = client
        self._stream = stream
        self._id = id_
        self._memory_bytes = options.memory_bytes or _available_bytes() * 3 // 4
        self._gateways: dict[str, Gateway] = {}
        self._occupied: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._writing = asyncio.Lock()

    async def run(self) -> None:
        async with background(self._report_forever()) as group:
            while (data := await self._stream.read()) is not None:
                order = WorkResponse.FromString(data)
                obey = self._tunnel if order.HasField("start") else self._transfer
                group.create_task(obey(order))

    async def _send(self, request: WorkRequest) -> None:
        async with self._writing:
            await self._stream.write(request.SerializeToString())

    async def _report_forever(self) -> None:
        fit, capacity = False, max(1, self._memory_bytes // _USUAL_BYTES)
        while True:
            worker = worker_pb2.Worker(id=self._id, name=socket.gethostname(), capacity=capacity)
            try:
                if not fit:
                    await asyncio.to_thread(check)
                fit = True
            except Misconfigured as fault:
                worker.error, worker.remedy = fault.message, fault.remedy
            used = await asyncio.to_thread(_measure, dict(self._gateways))
            if sum(used.values()) > max(self._memory_bytes, _USUAL_BYTES * 2) and (
                largest := self._gateways.get(max(used, key=used.__getitem__))
            ):
                largest.kill("The worker ran out of memory, and this sandbox used the most.")
            await self._send(WorkRequest(report={"worker": worker, "memory_bytes": used}))
            await asyncio.sleep(_REPORT_SECONDS)

    async def _transfer(self, order: WorkResponse) -> None:
        done, transfer = WorkRequest.Transferred(ticket=order.ticket), order.transfer
        try:
            workspace = Workspace(self._options.state_dir, order.workspace)
            if order.set_aside:
                async with self._occupied[order.workspace]:
                    await asyncio.to_thread(workspace.set_aside)
            elif transfer.HasField("content"):
                await workspace.write(transfer.path, transfer.content)
            else:
                done.content = await workspace.read(transfer.path)
        except (PlaneError, OSError) as error:
            done.error = str(error) or "The worker could not reach it in time."
        await self._send(WorkRequest(transferred=done))

    async def _tunnel(self, order: WorkResponse) -> None:
        with suppress(PlaneError), self._client.open(RPCS[TunnelRequest]) as tunnel:
            await tunnel.write(TunnelRequest(ticket=order.ticket).SerializeToString())
            opened: asyncio.Future[ClientConnection] = asyncio.Future()
            async with background(self._host(order, tunnel, opened)):
                while (data := await tunnel.read()) is not None:
                    with suppress(Exception):  # `_host` reports that the gateway is gone
                        await (await opened).send(TunnelResponse.FromString(data).frame, text=True)

    async def _host(
        self, order: WorkResponse, tunnel: Stream, opened: asyncio.Future[ClientConnection]
    ) -> None:
        name = order.workspace
        async with self._occupied[name]:  # its last sandbox may still be going down
            try:
                gateway = Gateway(Installation.usual(), Workspace(self._options.state_dir, name))
                self._gateways[name] = gateway
                async with gateway.running(order.start, self._options.egress) as connection:
                    opened.set_result(connection)
                    while True:
                        frame = await connection.recv(decode=False)
                        await tunnel.write(TunnelRequest(frame=frame).SerializeToString())
            except (Ended, PlaneError, OSError) as ending:
                await tunnel.write(TunnelRequest(ended=str(ending)).SerializeToString())
            finally:
                self._gateways.pop(name, None)


def _measure(gateways: dict[str, Gateway]) -> dict[str, int]:
    return {name: gateway.memory_bytes() for name, gateway in gateways.items()}


def _available_bytes() -> int:
    total: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total

"""The workers that have dialled in, and which of them holds each workspace."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from clawplane.adapter import store
from clawplane.adapter.managed.tunnel import Tunnel
from clawplane.adapter.store import Home
from clawplane.core.database import Database
from clawplane.core.errors import (
    Conflict,
    InvalidArgument,
    NotFound,
    PlaneError,
    ServiceUnavailable,
)
from clawplane.core.tasks import Pulse
from clawplane.v1 import worker_pb2 as pb

_TRANSFER_SECONDS = 30


@dataclass(eq=False)
class Worker:
    report: pb.WorkRequest.Report
    orders: asyncio.Queue[pb.WorkResponse | None] = field(default_factory=asyncio.Queue)
    transfers: dict[str, asyncio.Future[pb.WorkRequest.Transferred]] = field(default_factory=dict)
    tunnels: set[Tunnel] = field(default_factory=set)

    @property
    def id(self) -> str:
        return self.report.worker.id


class Workers:
    def __init__(self, database: Database, group: asyncio.TaskGroup, changed: Pulse) -> None:
        self.connected: dict[str, Worker] = {}
        self.homes: dict[str, Home] = {}  # by workspace
        self._run = database.run
        self._group = group
        self._changed = changed
        self._awaited: dict[str, Tunnel] = {}

    async def load(self) -> None:
        self.homes = await self._run(store.homes)

    @property
    def fit(self) -> list[Worker]:
        return [worker for worker in self.connected.values() if not worker.report.worker.error]

    def describe(self) -> list[pb.Worker]:
        held = Counter(home.worker_id for home in self.homes.values())
        found = {id_: pb.Worker(id=id_, name=name) for id_, name in self.homes.values()}
        for id_, worker in self.connected.items():
            found[id_] = pb.Worker(connected=True)
            found[id_].MergeFrom(worker.report.worker)
        for id_, described in found.items():
            described.workspaces = held[id_]
        return sorted(found.values(), key=lambda worker: (worker.name, worker.id))

    async def settle(self, workspace: str, worker: Worker) -> None:
        if workspace not in self.homes:
            home = Home(worker.id, worker.report.worker.name)
            await self._run(store.save_home, workspace, home)
            self.homes[workspace] = home

    @contextmanager
    def start(
        self, worker: Worker, workspace: str, order: pb.WorkResponse.Start
    ) -> Iterator[Tunnel]:
        """The sandbox lasts as long as the block."""
        ticket, tunnel = secrets.token_urlsafe(), Tunnel()
        self._awaited[ticket] = tunnel
        worker.tunnels.add(tunnel)
        worker.orders.put_nowait(pb.WorkResponse(ticket=ticket, workspace=workspace, start=order))
        if self.connected.get(worker.id) is not worker:
            tunnel.end(_lost(worker))
        try:
            yield tunnel
        finally:
            self._awaited.pop(ticket, None)
            worker.tunnels.discard(tunnel)
            tunnel.end("It was stopped.")

    async def transfer(self, workspace: str, path: str, content: bytes | None = None) -> bytes:
        """Writes the content, or with none reads the file."""
        order = pb.WorkResponse(transfer=pb.WorkResponse.Transfer(path=path, content=content))
        return await self._ask(workspace, order)

    async def set_aside(self, workspace: str) -> None:
        await self._ask(workspace, pb.WorkResponse(set_aside=True))

    async def _ask(self, workspace: str, order: pb.WorkResponse) -> bytes:
        if (home := self.homes.get(workspace)) is None:
            raise NotFound("There is no such workspace.")
        if (worker := self.connected.get(home.worker_id)) is None:
            raise ServiceUnavailable(f"The worker {home.worker_name} is not connected.")
        order.ticket, order.workspace = secrets.token_urlsafe(), workspace
        outcome = worker.transfers[order.ticket] = asyncio.Future[pb.WorkRequest.Transferred]()
        worker.orders.put_nowait(order)
        try:
            async with asyncio.timeout(_TRANSFER_SECONDS):
                done = await outcome
        except TimeoutError:
            raise ServiceUnavailable("The workspace's worker did not answer.") from None
        finally:
            del worker.transfers[order.ticket]
        if done.error:
            raise InvalidArgument(done.error, field="path")
        return done.content

    async def forget_worker(self, request: pb.ForgetWorkerRequest) -> pb.ForgetWorkerResponse:
        if request.id in self.connected:
            raise Conflict("That worker is connected.", remedy="Stop it first.")
        if not (count := await self._run(store.remove_homes, request.id)):
            raise NotFound(f"There is no worker {request.id!r}.", field="id")
        self.homes = {name: h for name, h in self.homes.items() if h.worker_id != request.id}
        self._changed.fire()
        return pb.ForgetWorkerResponse(workspaces=count)

    async def work(self, news: AsyncIterator[pb.WorkRequest]) -> AsyncGenerator[pb.WorkResponse]:
        worker = Worker((await anext(news, pb.WorkRequest())).report)
        if not worker.id or worker.id in self.connected:
            message = "A worker with this id is connected already."
            raise Conflict(message, remedy="Give each a state folder of its own.")
        self.connected[worker.id] = worker
        self._changed.fire()
        listening = self._group.create_task(self._listen(worker, news))
        try:
            while order := await worker.orders.get():
                yield order
        finally:
            listening.cancel()
            del self.connected[worker.id]
            for tunnel in worker.tunnels:
                tunnel.end(_lost(worker))
            self._changed.fire()

    async def tunnel(
        self, news: AsyncIterator[pb.TunnelRequest]
    ) -> AsyncGenerator[pb.TunnelResponse]:
        if tunnel := self._awaited.pop((await anext(news, pb.TunnelRequest())).ticket, None):
            listening = self._group.create_task(tunnel.listen(news))
            try:
                while frame := await tunnel.outgoing.get():
                    yield pb.TunnelResponse(frame=frame)
            finally:
                listening.cancel()
                tunnel.end("Its worker was lost.")

    async def _listen(self, worker: Worker, news: AsyncIterator[pb.WorkRequest]) -> None:
        with suppress(PlaneError):  # it sent what is no message
            async for item in news:
                if item.HasField("report"):
                    item.report.worker.id = worker.id
                    changed, worker.report = item.report.worker != worker.report.worker, item.report
                    if changed:
                        self._changed.fire()
                else:
                    waiting = worker.transfers.get(item.transferred.ticket)
                    if waiting and not waiting.done():
                        waiting.set_result(item.transferred)
        worker.orders.put_nowait(None)


def _lost(worker: Worker) -> str:
    return f"Its worker, {worker.report.worker.name}, was lost."

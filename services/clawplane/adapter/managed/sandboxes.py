"""Keeps sandboxes warm, within what each worker has room for."""

import asyncio
import hashlib
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from clawplane.adapter.managed import context
from clawplane.adapter.managed.config import Definition, ManagedConfig
from clawplane.adapter.managed.sandbox import Sandbox
from clawplane.adapter.managed.workers import Worker, Workers
from clawplane.adapter.store import Home
from clawplane.core.callers import SYSTEM
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.errors import NotFound, PlaneError, ServiceUnavailable
from clawplane.core.tasks import Pulse, wait_at_most
from clawplane.v1 import proxy_pb2
from clawplane.v1 import worker_pb2 as pb

# Long enough for a worker to restart.
_AWAY_SECONDS = 60
# Each slot of a schedule has a session of its own, and all share its workspace.
_SLOT = re.compile(r"(schedule-[\w-]+)-[0-9a-f]+")


def audience_of(session_key: str) -> str:
    audience = SYSTEM._replace(session_key=session_key.lower()).audience
    return slot[1] if (slot := _SLOT.fullmatch(audience)) else audience


def workspace_of(agent_id: str, audience: str) -> str:
    digest = hashlib.sha256(f"{agent_id}/{audience}".encode()).hexdigest()[:16]
    return "-".join((agent_id, *re.findall("[a-z0-9]+", audience[:60]), digest))


class Sandboxes:
    def __init__(
        self,
        config: ManagedConfig,
        workers: Workers,
        group: asyncio.TaskGroup,
        changed: Pulse,
        unit: float,
    ) -> None:
        self._config = config
        self._workers = workers
        self._group = group
        self._changed = changed
        self._unit = unit
        self._up: dict[str, Sandbox] = {}

    @asynccontextmanager
    async def lend(
        self, agent: Definition, granted: proxy_pb2.Pass, native_memory: bool, run_id: str
    ) -> AsyncIterator[Sandbox]:
        """`granted` has no token yet. The sandbox may still be starting."""
        name = workspace_of(agent.id, granted.audience)
        if (sandbox := self._up.get(name)) and not sandbox.run_ids:
            wired = (sandbox.native_memory, sandbox.pass_.granted.own_tools)
            if sandbox.outdated or wired != (native_memory, granted.own_tools):
                self.stop(sandbox, "It was replaced, as its tools have changed.")
        if (sandbox := self._up.get(name)) is None:
            granted.token = secrets.token_urlsafe()
            sandbox = self._up[name] = Sandbox(name, granted, native_memory)
            sandbox.task = self._group.create_task(self._host(sandbox, agent))
        sandbox.run_ids.append(run_id)
        try:
            yield sandbox
        finally:
            sandbox.run_ids.remove(run_id)
            sandbox.used_at = now_ms()
            if not (sandbox.run_ids or sandbox.worker):
                self.stop(sandbox, "Nothing was waiting for it.")
            self._changed.fire()

    def stop(self, sandbox: Sandbox, reason: str) -> None:
        sandbox.end(reason)
        if self._up.get(sandbox.name) is sandbox:
            del self._up[sandbox.name]
            if sandbox.task and sandbox.task is not asyncio.current_task():
                sandbox.task.cancel()
            self._changed.fire()

    def stop_all(self, reason: str) -> None:
        for sandbox in list(self._up.values()):
            self.stop(sandbox, reason)

    async def evict_forever(self) -> None:
        while True:
            await asyncio.sleep(min(30, self._config.idle_seconds / 4))
            for sandbox in self._idle():
                if now_ms() - sandbox.used_at > self._config.idle_seconds * 1000:
                    self.stop(sandbox, "It was idle.")

    async def list_workers(self, request: pb.ListWorkersRequest) -> pb.ListWorkersResponse:
        return pb.ListWorkersResponse(
            workers=self._workers.describe(),
            sandboxes=[_describe(self._up[name]) for name in sorted(self._up)],
            notices=self._config.notices,
        )

    async def stop_sandbox(self, request: pb.StopSandboxRequest) -> pb.StopSandboxResponse:
        if request.name not in self._up:
            raise NotFound(f"No sandbox {request.name!r} is up.", field="name")
        self.stop(self._up[request.name], "An operator stopped it.")
        return pb.StopSandboxResponse()

    async def reset_workspace(self, request: pb.ResetWorkspaceRequest) -> pb.ResetWorkspaceResponse:
        if sandbox := self._up.get(request.name):
            self.stop(sandbox, "Its workspace was reset.")
        await self._workers.set_aside(request.name)
        return pb.ResetWorkspaceResponse()

    async def _host(self, sandbox: Sandbox, agent: Definition) -> None:
        reason = "It was stopped."
        try:
            worker = await self._place(sandbox)
            await self._workers.settle(sandbox.name, worker)
            order = context.order_for(agent, sandbox.gateway_token, sandbox.native_memory)
            order.token = sandbox.pass_.granted.token
            with self._workers.start(worker, sandbox.name, order) as tunnel:
                await sandbox.hold(tunnel)
        except PlaneError as error:
            reason = error.explained
        finally:
            self.stop(sandbox, reason)

    async def _place(self, sandbox: Sandbox) -> Worker:
        """Waits for room for as long as it takes, and for a worker that is away a little."""
        clock = asyncio.get_running_loop().time
        seen_at = clock()
        while True:
            changed, home = self._changed.next(), self._workers.homes.get(sandbox.name)
            workers = [w for w in self._workers.fit if not home or w.id == home.worker_id]
            roomiest = max(workers, key=self._room_on, default=None)
            if roomiest and self._room_on(roomiest) > 0:
                sandbox.worker = roomiest
                return roomiest
            if idle := next((s for s in self._idle() if s.worker in workers), None):
                self.stop(idle, "Its room was needed.")
                continue
            if not workers and clock() - seen_at > _AWAY_SECONDS * self._unit:
                raise _away(home)
            await wait_at_most(changed, self._unit)
            seen_at = clock() if workers else seen_at

    def _room_on(self, worker: Worker) -> int:
        return worker.report.worker.capacity - sum(s.worker is worker for s in self._up.values())

    def _idle(self) -> list[Sandbox]:
        """The longest unused first."""
        return sorted((s for s in self._up.values() if not s.run_ids), key=lambda s: s.used_at)


def _away(home: Home | None) -> PlaneError:
    if home is None:
        return ServiceUnavailable("No worker is ready.")
    return ServiceUnavailable(
        f"Its workspace is on the worker {home.worker_name}, which is not ready.",
        remedy="Start that, or give its workspaces up with"
        f" `clawplane worker forget {home.worker_id}`.",
    )


def _describe(sandbox: Sandbox) -> pb.Sandbox:
    granted, worker = sandbox.pass_.granted, sandbox.worker
    state = pb.Sandbox.STATE_BUSY if sandbox.run_ids else pb.Sandbox.STATE_IDLE
    if sandbox.gateway is None:
        state = pb.Sandbox.STATE_STARTING if worker else pb.Sandbox.STATE_WAITING
    return pb.Sandbox(
        name=sandbox.name,
        agent_id=granted.agent.partition("/")[2],
        audience=granted.audience,
        worker_id=worker.id if worker else None,
        state=state,
        memory_bytes=worker.report.memory_bytes.get(sandbox.name, 0) if worker else 0,
        used_at=to_timestamp(sandbox.used_at),
        run_ids=sandbox.run_ids,
    )

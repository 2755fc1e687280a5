"""Managed agents. Each run goes to the sandbox of its agent and its person or channel."""

import asyncio
import secrets
from contextlib import suppress

import msgspec

from clawplane.adapter.direct.engine import Builtin, Catalog, Engine, Failure, Place, Unsent
from clawplane.adapter.direct.engines import attached
from clawplane.adapter.direct.engines.managed_run import ManagedRun
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.managed.config import Definition
from clawplane.adapter.managed.sandbox import Sandbox
from clawplane.adapter.managed.sandboxes import audience_of
from clawplane.adapter.trouble import Trouble
from clawplane.core.callers import SYSTEM
from clawplane.core.errors import PlaneError
from clawplane.core.openclaw import STARTING_SANDBOX
from clawplane.core.workspaces import WORKSPACE
from clawplane.v1.proxy_pb2 import Pass

_JOIN_SECONDS = 5


class Managed(Engine):
    probe_every_seconds = 1

    def __init__(self, place: Place) -> None:
        assert place.managed
        self._parts = place.managed
        self._unit = place.unit

    async def probe(self) -> Catalog:
        workers = self._parts.workers
        with suppress(TimeoutError):
            async with asyncio.timeout(_JOIN_SECONDS * self._unit):
                while not workers.connected:
                    await self._parts.changed.next().wait()
        if not workers.fit:
            for unfit in (worker.report.worker for worker in workers.connected.values()):
                raise Trouble("worker_unfit", unfit.error, unfit.remedy)
            raise Trouble("no_worker", "No worker is connected.", "Run `clawplane serve worker`.")
        return self.catalog

    @property
    def catalog(self) -> Catalog:
        agents = self._parts.config.agents.values()
        return Catalog([Builtin(a.id, a.name, a.models[0].id if a.models else "") for a in agents])

    async def answer(self, turn: Turn) -> None:
        agent, sandboxes = self._parts.config.agents[turn.agent.id], self._parts.sandboxes
        if agent.fault:
            raise Failure(agent.fault)
        turn.harmless, granted = True, self._granted(agent, turn)
        async with sandboxes.lend(agent, granted, turn.has_native_memory, turn.id) as sandbox:
            if not sandbox.settled.is_set():
                turn.voice.status(STARTING_SANDBOX)
                await sandbox.settled.wait()
            message = await self._with_files(turn, sandbox)
            if sandbox.reason:
                failure = Unsent(f"Its sandbox, {sandbox.name}, did not start. {sandbox.reason}")
                failure.retryable = True
                raise failure
            turn.harmless, run = False, ManagedRun(turn, sandbox, self._parts.passes)
            try:
                await run.play(message)
            finally:
                if not run.over:
                    sandboxes.stop(sandbox, "A run in it would not end.")

    async def aclose(self) -> None:
        self._parts.sandboxes.stop_all("The profile was disconnected.")

    def _granted(self, agent: Definition, turn: Turn) -> Pass:
        public_url, audience = self._parts.config.public_url, audience_of(turn.session_key)
        granted = Pass(
            audience=audience,
            shared=":" in audience
            and not SYSTEM._replace(session_key=turn.session_key).is_in_private,
            own_tools=msgspec.json.encode(turn.tools()),
            facade_url=public_url or self._parts.around.facade_url,
            facade_is_public=bool(public_url),
            hidden=self._parts.around.hidden,
        )
        granted.MergeFrom(agent.granted)
        return granted

    async def _with_files(self, turn: Turn, sandbox: Sandbox) -> str:
        lines = [turn.message]
        for file in () if sandbox.reason else turn.files:
            path = f"{WORKSPACE}/input/{secrets.token_hex(4)}/{attached.safe_name(file)}"
            try:
                await self._parts.workers.transfer(sandbox.name, path, file.content)
            except PlaneError as error:
                raise Unsent(f"{file.file_name} did not reach the workspace: {error}") from None
            lines.append(attached.line_for(path))
        return "\n".join(lines)

"""Stops the work that the gate no longer allows, including runs that a runtime starts itself."""

import asyncio
import logging
from contextlib import suppress

from clawplane.adapter.journal import Commons
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.core import addresses
from clawplane.core.backoff import stay_connected
from clawplane.core.clock import from_timestamp
from clawplane.core.errors import PlaneError
from clawplane.core.tasks import background, wait_at_most
from clawplane.v1.log_pb2 import WatchRunsRequest, WatchRunsResponse
from clawplane.v1.run_pb2 import Run

logger = logging.getLogger(__name__)

_AGAIN_SECONDS = 2


class Enforcer:
    def __init__(self, runtimes: Runtimes, commons: Commons, unit: float) -> None:
        self._runtimes = runtimes
        self._commons = commons
        self._gate = commons.gate
        self._unit = unit
        self._started = asyncio.Event()
        self._stopping: set[tuple[str, str]] = set()

    async def run(self) -> None:
        while True:
            while not self._gate.holds():
                await self._commons.changes.next().wait()
            async with background(stay_connected(self._hear_starts), self._hear_changes()) as group:
                while self._gate.holds() or self._stopping:
                    self._started.clear()
                    with suppress(PlaneError):  # the log is out of reach
                        await self._sweep(group)
                    await wait_at_most(self._started, _AGAIN_SECONDS * self._unit)

    async def _hear_starts(self) -> None:
        request = WatchRunsRequest(starts=True)
        async for _ in self._commons.client.stream(request, WatchRunsResponse):
            self._started.set()

    async def _hear_changes(self) -> None:
        while True:
            await self._commons.changes.next().wait()
            self._started.set()

    async def _sweep(self, group: asyncio.TaskGroup) -> None:
        held = {scope.partition("/")[0] for scope in self._gate.holds()}
        for runtime in self._runtimes:
            if held & {addresses.ALL_PROFILES, runtime.journal.profile}:
                for run in filter(self._is_barred, (await runtime.journal.open_work()).runs):
                    if (key := (run.profile, run.run_id)) not in self._stopping:
                        self._stopping.add(key)
                        group.create_task(self._stop(runtime, run))

    def _is_barred(self, run: Run) -> bool:
        if addresses.first_in_scope(self._gate.stops, run.profile, run.agent_id):
            return True
        pause, ours = self._gate.pause, run.HasField("message")
        return bool(
            pause and not ours and from_timestamp(run.started_at) > from_timestamp(pause.since)
        )

    async def _stop(self, runtime: Runtime, run: Run) -> None:
        try:
            await runtime.call("chat.abort", {"sessionKey": run.session_key, "runId": run.run_id})
        except PlaneError as error:
            logger.debug("%s: %s was not stopped: %s", run.profile, run.run_id, error)
        finally:
            self._stopping.discard((run.profile, run.run_id))

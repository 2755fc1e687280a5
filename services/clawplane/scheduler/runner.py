"""Starts the runs of claimed jobs, and finds out from the log how they end."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.scheduler import attempts, wording
from clawplane.scheduler.desk import Desk, Work
from clawplane.scheduler.fleet import FleetWatch
from clawplane.scheduler.records import Job
from clawplane.scheduler.replica import Replica, Step
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import log_pb2, run_pb2
from clawplane.v1.dispatch_pb2 import StartRunsRequest, StartRunsResponse
from clawplane.v1.run_pb2 import Run

# With the longest messages and results, these stay within what services may send each other.
_STARTS_AT_ONCE = 24
_CHECKS_AT_ONCE = 100


async def runs_of(client: Client, some: Iterable[Job], text_length: int) -> dict[str, Run]:
    """By job id."""
    names = {job.id: (job.order.profile, job.run_id) for job in some if job.run_id}
    if not names:
        return {}
    asked = ({"profile": profile, "run_id": run_id} for profile, run_id in set(names.values()))
    request = log_pb2.GetRunsRequest(runs=asked, text_length=text_length)
    found = {
        (r.profile, r.run_id): r for r in (await client.call(request, log_pb2.GetRunsResponse)).runs
    }
    return {job_id: found[name] for job_id, name in names.items() if name in found}


class Runner:
    """Whatever fails here is made up for when the job's lease ends."""

    def __init__(
        self,
        client: Client,
        replica: Replica,
        desk: Desk,
        fleet: FleetWatch,
        group: asyncio.TaskGroup,
    ) -> None:
        self._client = client
        self._replica = replica
        self._desk = desk
        self._fleet = fleet
        self._group = group
        self._unchecked: dict[str, Job] = {}
        self._wanted = asyncio.Event()
        self._sending: set[str] = set()

    def take(self, work: Work) -> None:
        by_profile = defaultdict(list)
        for job in work.starts:
            by_profile[job.order.profile].append(job)
        for some in by_profile.values():
            for first in range(0, len(some), _STARTS_AT_ONCE):
                self._group.create_task(self._start(some[first : first + _STARTS_AT_ONCE]))
        self._check(work.checks)

    async def hear_endings(self) -> None:
        await stay_connected(self._hear_endings)

    async def _hear_endings(self) -> None:
        request = log_pb2.WatchRunsRequest()
        async for heard in self._client.stream(request, log_pb2.WatchRunsResponse):
            if heard.missed:
                await self._desk.sync()
            board = self._replica.board
            ended = board.by_run if heard.missed else ((r.profile, r.run_id) for r in heard.runs)
            self._check(board.job(item) for name in ended for item in board.by_run.get(name, ()))

    async def check_forever(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            waiting, self._unchecked = list(self._unchecked.values()), {}
            for first in range(0, len(waiting), _CHECKS_AT_ONCE):
                with suppress(PlaneError):
                    await self._look_up(waiting[first : first + _CHECKS_AT_ONCE])

    def _check(self, some: Iterable[Job]) -> None:
        self._unchecked |= {job.id: job for job in some}
        if self._unchecked:
            self._wanted.set()

    async def _start(self, some: Sequence[Job]) -> None:
        self._sending |= (run_ids := {job.run_id for job in some})
        try:
            with suppress(PlaneError):
                texts = await self._replica.messages(some)
                request = StartRunsRequest(profile=some[0].order.profile)
                for job, text in zip(some, texts, strict=True):
                    names = {
                        "job_id": job.id,
                        "run_id": job.run_id,
                        "session_key": job.order.session_key,
                    }
                    request.runs.add(**names, message=text, attachment_ids=job.order.attachment_ids)
                response = await self._client.call(request, StartRunsResponse)
                self._check(job for job in some if job.run_id in response.repeated)
                if held := [job for job in some if job.run_id in response.held]:
                    await self._desk.apply(partial(_release, held))
        finally:
            self._sending -= run_ids

    async def _look_up(self, some: Sequence[Job]) -> None:
        at, sending = self._replica.clock(), set(self._sending)
        returning = any(job.order.return_to for job in some)
        runs = await runs_of(self._client, some, (wording.MAX_RESULT_LENGTH + 1) * returning)
        known = [job for job in some if job.id in runs or job.run_id not in sending]

        def settle(tx: Transaction) -> list[Job | None]:
            return [
                attempts.settle(tx, job, runs.get(job.id), at, self._fleet.current) for job in known
            ]

        self._group.create_task(self._settle(settle))

    async def _settle(self, settle: Step[list[Job | None]]) -> None:
        with suppress(PlaneError):
            await asyncio.gather(*map(self._abort, filter(None, await self._desk.apply(settle))))

    async def _abort(self, job: Job) -> None:
        order = job.order
        request = run_pb2.AbortRunRequest(
            profile=order.profile, session_key=order.session_key, run_id=job.run_id
        )
        with suppress(PlaneError):
            await self._client.call(request, run_pb2.AbortRunResponse)


def _release(held: Iterable[Job], tx: Transaction) -> None:
    for job in held:
        attempts.release(tx, job)

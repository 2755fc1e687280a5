"""Records as callers see them, a page at a time."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from clawplane.core.client import Client
from clawplane.core.clock import to_timestamp
from clawplane.core.errors import ServiceUnavailable
from clawplane.core.paging import read_token, write_token
from clawplane.scheduler import jobs, schedules
from clawplane.scheduler.fleet import FleetWatch
from clawplane.scheduler.records import Job, Schedule
from clawplane.scheduler.replica import Replica
from clawplane.scheduler.runner import runs_of
from clawplane.scheduler.store import END
from clawplane.scheduler.timing import Timing
from clawplane.v1 import job_pb2, schedule_pb2
from clawplane.v1.job_pb2 import Handoff

# Of a text, in a list and alone.
BRIEF, WHOLE = 2000, 2**31 - 1

_SCANNED = 2000
_NEXT_TIMES = 5


class Reader:
    def __init__(self, client: Client, replica: Replica, fleet: FleetWatch) -> None:
        self._client = client
        self._replica = replica
        self._fleet = fleet

    async def page(
        self, lists: Sequence[str], token: str, limit: int
    ) -> tuple[list[Any], str | None]:
        """The records of the first list that are in all the others, and the next page's token."""
        before, found = min(read_token(token, END), END), []
        count = _SCANNED if len(lists) > 1 else limit
        listed = await self._replica.store.page(lists[0], before, count + 1)
        for first in range(0, min(count, len(listed)), limit):
            some = listed[first : min(first + limit, count)]
            for (before, _), record in zip(
                some, await self._replica.read_keys([k for _, k in some]), strict=True
            ):
                if record and set(lists) <= set(record.lists):
                    found.append(record)
                    if len(found) == limit:
                        return found, write_token(before if before > listed[-1][0] else None)
        return found, write_token(before if len(listed) > count else None)

    async def jobs(self, some: Sequence[Job], length: int) -> list[job_pb2.Job]:
        texts = await self._replica.messages(some)
        results = await self._replica.read(
            Job, [job.result_job_id for job in some if job.result_job_id]
        )
        by_id, runs = {result.id: result for result in results if result}, {}
        try:
            runs = await runs_of(self._client, some, length)
        except ServiceUnavailable:  # a job that is done must not seem to have no reply
            if any(job.state == job_pb2.JOB_STATE_DONE for job in some):
                raise
        return [
            self._job(
                job,
                text[:length],
                runs[job.id].text if job.id in runs else "",
                by_id.get(job.result_job_id),
            )
            for job, text in zip(some, texts, strict=True)
        ]

    async def schedules(self, some: Sequence[Schedule], length: int) -> list[schedule_pb2.Schedule]:
        texts = await self._replica.messages(some)
        return [_schedule(s, text[:length]) for s, text in zip(some, texts, strict=True)]

    def _job(self, job: Job, message: str, text: str, result: Job | None) -> job_pb2.Job:
        order, chain, reason = job.order, job.order.chain, ""
        if job.state == job_pb2.JOB_STATE_QUEUED:
            reason = jobs.reason_for(self._replica.board, job, self._fleet.current)
        return job_pb2.Job(
            job_id=job.id,
            kind=order.kind,  # type: ignore[arg-type]
            profile=order.profile,
            agent_id=order.agent_id,
            session_key=order.session_key,
            state=job.state,  # type: ignore[arg-type]
            reason=reason or None,
            message=message,
            text=text,
            error=job.error or None,
            attempts=job.attempts,
            run_id=job.run_id or None,
            created_at=to_timestamp(job.created_at),
            started_at=to_timestamp(job.started_at or None),
            ended_at=to_timestamp(job.ended_at or None),
            schedule_id=order.schedule_id or None,
            source=order.source or None,
            deliver_to=order.deliver_to or None,
            approver=order.approver or None,
            reference=order.reference or None,
            return_to=order.return_to or None,
            chain=job_pb2.Chain(
                id=chain.id,
                parent_job_id=chain.parent or None,
                depth=chain.depth,
                agents=chain.agents,
            )
            if chain
            else None,
            handoff=_handoff(job, result) if order.kind == job_pb2.JOB_KIND_HANDOFF else None,
        )


def preview(timing: Timing, after: int, count: int = _NEXT_TIMES) -> schedule_pb2.Preview:
    times = islice(timing.times(after), max(0, min(count, _NEXT_TIMES)))
    return schedule_pb2.Preview(
        description=timing.describe(), next_times=filter(None, map(to_timestamp, times))
    )


def _handoff(job: Job, result: Job | None) -> Handoff:
    if job.live:
        queued = job.state == job_pb2.JOB_STATE_QUEUED
        return Handoff(state=Handoff.STATE_QUEUED if queued else Handoff.STATE_WORKING)
    if result is None:
        return Handoff(state=Handoff.STATE_ENDED)
    ended = (
        Handoff.STATE_RETURNED
        if result.state == job_pb2.JOB_STATE_DONE
        else Handoff.STATE_UNDELIVERED
    )
    return Handoff(state=Handoff.STATE_RETURNING if result.live else ended, result_job_id=result.id)


def _schedule(schedule: Schedule, message: str) -> schedule_pb2.Schedule:
    order, (ran, late, skipped, missed) = schedule.order, schedule.counts
    left = schedule.max_runs - schedule.runs if schedule.max_runs else _NEXT_TIMES
    return schedule_pb2.Schedule(
        id=schedule.id,
        name=schedule.name,
        profile=order.profile,
        agent_id=order.agent_id,
        message=message,
        thread=schedules.thread_of(order) or None,
        timing=schedule.timing.to_proto(),
        overlap=schedule.overlap,  # type: ignore[arg-type]
        catch_up_ms=schedule.catch_up_ms,
        enabled=schedule.enabled,
        max_runs=schedule.max_runs or None,
        preview=preview(schedule.timing, schedule.due_at - 1, left if schedule.due_at else 0),
        slots=schedule_pb2.Schedule.Counts(ran=ran, late=late, skipped=skipped, missed=missed),
        last_job_id=schedule.last_job_id or None,
        created_at=to_timestamp(schedule.created_at),
        timeout_ms=order.timeout_ms,
        deliver_to=order.deliver_to or None,
        approver=order.approver or None,
    )

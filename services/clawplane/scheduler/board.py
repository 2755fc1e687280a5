"""The open jobs and the schedules, in memory, with the indexes that decide what comes next."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Hashable
from typing import Generic, TypeVar

from clawplane.scheduler.records import Job, Record, Schedule
from clawplane.v1.job_pb2 import JOB_STATE_QUEUED, JOB_STATE_RUNNING

K = TypeVar("K", bound=Hashable)

# A number to order by, and a record's key.
Item = tuple[int, str]


class Index(dict[K, list[Item]], Generic[K]):
    """Ordered lists by name. One that is empty is not there."""

    def mark(self, name: K, item: Item, present: bool) -> None:
        items = self.setdefault(name, [])
        if present:
            insort(items, item)
        else:
            del items[bisect_left(items, item)]
            if not items:
                del self[name]


class Board:
    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.counts: Counter[type[Record]] = Counter()
        # By profile and agent: the jobs that are first in their session, and wait for nothing.
        self.ready: dict[str, Index[str]] = {}
        # By profile and agent, and by profile alone.
        self.running: Index[tuple[str, ...]] = Index()
        self.by_run: Index[tuple[str, str]] = Index()
        self.by_schedule: Index[str] = Index()
        self._sessions: Index[tuple[str, str]] = Index()
        self._due: Index[None] = Index()

    def put(self, key: str, record: Record | None) -> None:
        """A record that is not live takes only its predecessor away."""
        if (old := self.records.get(key)) is not None:
            self._mark(old, False)
            del self.records[key]
        if record is not None and record.live:
            self.records[key] = record
            self._mark(record, True)

    def job(self, item: Item) -> Job:
        job = self.records[item[1]]
        assert isinstance(job, Job)
        return job

    def first_in_session(self, job: Job) -> Job | None:
        queue = self._sessions.get((job.order.profile, job.order.session_key))
        return self.job(queue[0]) if queue else None

    def soonest(self) -> tuple[int, Record] | None:
        """The record that needs looking at first, and when."""
        due = self._due.get(None)
        return (due[0][0], self.records[due[0][1]]) if due else None

    def _mark(self, record: Record, present: bool) -> None:
        self.counts[type(record)] += 1 if present else -1
        if isinstance(record, Job):
            self._mark_job(record, present)
        elif isinstance(record, Schedule) and record.due_at:
            self._due.mark(None, (record.due_at, record.key), present)

    def _mark_job(self, job: Job, present: bool) -> None:
        order, item = job.order, (job.place, job.key)
        before = self.first_in_session(job)
        self._sessions.mark((order.profile, order.session_key), item, present)
        if (after := self.first_in_session(job)) is not before:
            self._mark_ready(before, False)
            self._mark_ready(after, True)
        if job.state == JOB_STATE_RUNNING:
            self.running.mark((order.profile,), item, present)
            self.running.mark((order.profile, order.agent_id), item, present)
            self.by_run.mark((order.profile, job.run_id), item, present)
        if order.schedule_id:
            self.by_schedule.mark(order.schedule_id, item, present)
        if due_at := job.due_at or job.start_by:
            self._due.mark(None, (due_at, item[1]), present)

    def _mark_ready(self, job: Job | None, present: bool) -> None:
        if job and job.state == JOB_STATE_QUEUED and not job.due_at:
            ready = self.ready.setdefault(job.order.profile, Index())
            ready.mark(job.order.agent_id, (job.place, job.key), present)

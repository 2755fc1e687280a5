"""Follows the log. What an event leads to is stored with the cursor, so it happens once."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from clawplane.channels import deliveries, prompts, restored, threads
from clawplane.channels.alerts import Alerts
from clawplane.channels.connection import Connection
from clawplane.channels.deliveries import Delivery
from clawplane.channels.store import Store, Tx
from clawplane.core.addresses import JOB_PREFIX
from clawplane.core.backoff import stay_connected
from clawplane.core.chats import Chat
from clawplane.core.client import Client
from clawplane.core.errors import NotFound
from clawplane.v1 import job_pb2, schedule_pb2
from clawplane.v1.approval_pb2 import Approval
from clawplane.v1.event_pb2 import Event, JobChanged
from clawplane.v1.job_pb2 import GetJobRequest, GetJobResponse, Job
from clawplane.v1.log_pb2 import FollowLogRequest, FollowLogResponse

_TYPES = ("job.changed", "slot.recorded", "approval.expired")
_GATEWAY_EVENTS = ("exec.approval.requested", "exec.approval.resolved")
_OPEN = (job_pb2.JOB_STATE_QUEUED, job_pb2.JOB_STATE_RUNNING)
# These come to a session from agents. A person's message from the console stays out of the chat.
_FROM_AGENTS = (job_pb2.JOB_KIND_RESULT, job_pb2.JOB_KIND_MESSAGE)
_ENDINGS = {
    job_pb2.JOB_STATE_FAILED: "The agent could not answer. {}",
    job_pb2.JOB_STATE_UNKNOWN: "The agent was cut off, and may have done part of its work. {}",
    job_pb2.JOB_STATE_CANCELLED: "Stopped.",
}
_WAITING = "The agent is waiting for someone to approve a command."


class Follower:
    def __init__(
        self,
        connections: Mapping[str, Connection],
        store: Store,
        client: Client,
        alerts: Alerts,
        approvals_to: str,
    ) -> None:
        # From then on, no job's end can be missed.
        self.has_cursor = asyncio.Event()
        self._connections = connections
        self._store = store
        self._client = client
        self._alerts = alerts
        self._approvals_to = approvals_to

    async def run(self) -> None:
        await stay_connected(self._follow)

    async def _follow(self) -> None:
        row = await self._store(Tx.one, "SELECT cursor FROM followed")
        request = FollowLogRequest(
            after=row[0] if row else None, types=_TYPES, gateway_events=_GATEWAY_EVENTS
        )
        async for page in self._client.stream(request, FollowLogResponse):
            await self._store(self._take, page, await self._jobs_asking(page.events))
            self.has_cursor.set()

    async def _jobs_asking(self, events: Sequence[Event]) -> dict[int, list[Job]]:
        """By event: its job, which may not be in the log yet, and those that led to that."""
        found: dict[int, list[Job]] = {}
        for event in events:
            if event.gateway_event.name == _GATEWAY_EVENTS[0] and event.run_id.startswith(
                JOB_PREFIX
            ):
                job_id, jobs = event.run_id.partition(":")[0], found.setdefault(event.id, [])
                with suppress(NotFound):
                    while job_id:
                        request = GetJobRequest(job_id=job_id)
                        jobs.append((await self._client.call(request, GetJobResponse)).job)
                        job_id = jobs[-1].chain.parent_job_id
        return found

    def _take(self, tx: Tx, page: FollowLogResponse, jobs: Mapping[int, list[Job]]) -> None:
        for event in page.events:
            with restored.doubting(tx, event):
                self._take_one(tx, event, jobs.get(event.id, []))
        forget_cursor(tx)
        tx.run("INSERT INTO followed VALUES (?)", page.through)

    def _take_one(self, tx: Tx, event: Event, jobs: list[Job]) -> None:
        match event.WhichOneof("body"):
            case "job_changed":
                self._job(tx, event, event.job_changed)
            case "slot_recorded":
                self._slot(tx, event.slot_recorded)
            case "approval_expired":
                prompts.settle(tx, event.profile, event.approval_expired.id, prompts.EXPIRED)
            case _ if (approval := event.gateway_event.approval).HasField("ended_at"):
                prompts.settle(tx, event.profile, approval.id, prompts.outcome_of(approval))
            case _ if approval.id:
                self._ask(tx, approval, jobs)

    def _job(self, tx: Tx, event: Event, job: JobChanged) -> None:
        agent = f"{event.profile}/{event.agent_id}"
        if job.state == job_pb2.JOB_STATE_DONE:
            self._alerts.clear(tx, f"job:{agent}")
        elif job.state in (job_pb2.JOB_STATE_FAILED, job_pb2.JOB_STATE_UNKNOWN):
            self._alerts.sound(
                tx, f"job:{agent}", f"A job of {agent} failed ({job.job_id}). {job.error}"
            )
        if not (target := self._target_of(tx, agent, job)):
            return
        if job.state in _OPEN:
            running = job.state == job_pb2.JOB_STATE_RUNNING
            watched = job.kind == job_pb2.JOB_KIND_PLAIN
            threads.note_job(tx, job.job_id, target, running, watched)
            return
        threads.remove_job(tx, job.job_id)
        key = f"job:{job.job_id}:{job.attempts}:{job.state}"
        if job.state == job_pb2.JOB_STATE_DONE:
            deliveries.add(tx, key, Delivery("reply", target, job_id=job.job_id))
        elif (
            job.attempts
            or job.state != job_pb2.JOB_STATE_CANCELLED
            or job.kind == job_pb2.JOB_KIND_PLAIN
        ):
            deliveries.notify(
                tx, key, target, _ENDINGS[job.state].format(job.error[:1000]), job.job_id
            )

    def _slot(self, tx: Tx, slot: schedule_pb2.Slot) -> None:
        key = f"slot:{slot.schedule_id}"
        if slot.outcome == schedule_pb2.SLOT_OUTCOME_MISSED:
            self._alerts.sound(
                tx, key, f"The schedule {slot.schedule_id} missed a slot. {slot.reason}"
            )
        elif slot.outcome != schedule_pb2.SLOT_OUTCOME_SKIPPED:
            self._alerts.clear(tx, key)

    def _ask(self, tx: Tx, approval: Approval, jobs: Sequence[Job]) -> None:
        """Buttons go where someone can use them. A thread that gets none is told of the wait."""
        waiting = (
            self._target_of(tx, f"{job.profile}/{job.agent_id}", job)
            or self._thread_of(tx, job.source, job.return_to)
            for job in jobs
        )
        own = next(filter(None, waiting), "")
        thread = threads.find(tx, own)
        fallback = "" if thread and thread["stranger"] else own
        approver = next((job.approver for job in jobs if job.approver), fallback)
        wanted = (approver, self._approvals_to)
        targets = [
            t for t in dict.fromkeys(wanted) if (c := self._connection_of(t)) and c.config.approvers
        ]
        prompts.ask(tx, approval, targets)
        if own and own not in targets:
            deliveries.notify(tx, f"waiting:{approval.profile}:{approval.id}", own, _WAITING)

    def _target_of(self, tx: Tx, agent: str, job: Job | JobChanged) -> str:
        if job.deliver_to or job.kind not in _FROM_AGENTS:
            return job.deliver_to
        return self._thread_of(tx, agent, job.session_key)

    def _thread_of(self, tx: Tx, agent: str, session_key: str) -> str:
        thread = threads.of_session(tx, session_key)
        target: str = thread["target"] if thread else ""
        connection = self._connection_of(target)
        return target if connection and connection.config.agent == agent else ""

    def _connection_of(self, target: str) -> Connection | None:
        return self._connections.get(Chat.parse(target).connection) if target else None


def forget_cursor(tx: Tx) -> None:
    tx.run("DELETE FROM followed")

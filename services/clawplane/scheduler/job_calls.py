"""The handlers of JobService."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from clawplane.core import attachments, slash_commands
from clawplane.core.errors import InvalidArgument, NotFound, TooLarge
from clawplane.core.validation import page_size
from clawplane.scheduler import chains, jobs, schedules, timing, wording
from clawplane.scheduler.parts import Parts
from clawplane.scheduler.reading import BRIEF, WHOLE
from clawplane.scheduler.records import STATE_WORDS, Job, Order
from clawplane.v1 import job_pb2
from clawplane.v1.job_pb2 import Envelope, HandOffRequest, MessageAgentRequest, Receipt

_LONGEST_WAIT_MS = 600_000
_CANCEL_WAIT_MS = 5000
_TITLE_LENGTH = 300


class JobCalls:
    def __init__(self, parts: Parts) -> None:
        self._replica, self._desk, self._fleet, self._reader = parts

    async def submit_job(self, request: job_pb2.SubmitJobRequest) -> job_pb2.SubmitJobResponse:
        async def submit(job_id: str) -> tuple[Job, bool]:
            agent = await self._fleet.agent(request.profile, request.agent, "agent")
            session = schedules.session_of(agent[1], request.thread)
            order = Order(
                *(*agent, session, job_id, jobs.timeout_of(request.timeout_ms)),
                deliver_to=await self._fleet.chat(request.deliver_to, "deliverTo"),
                reference=request.reference,
                attachment_ids=tuple(request.attachment_ids),
            )
            return await self._desk.apply(
                lambda tx: jobs.submit(tx, job_id, order, request.message)
            )

        slash_commands.check(request.message)
        if len(request.attachment_ids) > attachments.MAX_FILES:
            raise TooLarge(attachments.TOO_LARGE, field="attachmentIds")
        job, repeated = await self._once(request.idempotency_key, submit)
        return job_pb2.SubmitJobResponse(job_id=job.id, repeated=repeated)

    async def message_agent(self, request: MessageAgentRequest) -> job_pb2.MessageAgentResponse:
        compose = partial(wording.message, request)
        if request.HasField("when"):
            times = timing.checked(request.when, self._replica.clock())
            name = _id_for(request.envelope.idempotency_key)
            later = await self._letter(name, request, job_pb2.JOB_KIND_MESSAGE, compose)
            schedule = await self._desk.apply(
                lambda tx: chains.send_later(tx, later, times, request.max_runs)
            )
            return job_pb2.MessageAgentResponse(schedule_id=schedule.id)

        async def send(job_id: str) -> tuple[Job, bool]:
            letter = await self._letter(job_id, request, job_pb2.JOB_KIND_MESSAGE, compose)
            recurs = request.mode == MessageAgentRequest.MODE_INTERVAL
            when = recurs and timing.of_cadence(
                request.cadence_hint, request.timezone, self._replica.clock()
            )
            if not when:
                return await self._desk.apply(lambda tx: chains.send(tx, letter))
            return await self._desk.apply(
                lambda tx: chains.send_again_and_again(tx, letter, when, request.max_runs)
            )

        job, repeated = await self._once(request.envelope.idempotency_key, send)
        return job_pb2.MessageAgentResponse(
            receipt=_receipt(job, repeated), schedule_id=job.order.schedule_id or None
        )

    async def hand_off(self, request: HandOffRequest) -> job_pb2.HandOffResponse:
        async def send(job_id: str) -> tuple[Job, bool]:
            returns = bool(request.envelope.source_agent_id)
            compose = partial(wording.handoff, request, returns=returns)
            letter = await self._letter(job_id, request, job_pb2.JOB_KIND_HANDOFF, compose)
            order = replace(letter.order, title=" ".join(request.task[:_TITLE_LENGTH].split()))
            if returns and request.source_thread:
                source_id = order.source.partition("/")[2]
                order = replace(
                    order, return_to=schedules.session_of(source_id, request.source_thread)
                )
            return await self._desk.apply(
                lambda tx: chains.send(tx, letter._replace(order=order), returns)
            )

        return job_pb2.HandOffResponse(
            receipt=_receipt(*await self._once(request.envelope.idempotency_key, send))
        )

    async def get_job(self, request: job_pb2.GetJobRequest) -> job_pb2.GetJobResponse:
        if request.wait_ms > _LONGEST_WAIT_MS:
            raise InvalidArgument(f"waitMs must be at most {_LONGEST_WAIT_MS}.", field="waitMs")
        return job_pb2.GetJobResponse(job=await self._show(request.job_id, request.wait_ms))

    async def count_jobs(self, request: job_pb2.CountJobsRequest) -> job_pb2.CountJobsResponse:
        await self._desk.sync()
        board = self._replica.board
        running = sum(len(items) for scope, items in board.running.items() if len(scope) == 1)
        return job_pb2.CountJobsResponse(queued=board.counts[Job] - running, running=running)

    async def list_jobs(self, request: job_pb2.ListJobsRequest) -> job_pb2.ListJobsResponse:
        filters = (
            request.chain_id and f"chain:{request.chain_id}",
            request.schedule_id and f"schedule:{request.schedule_id}",
            request.chained and "chained",
            request.state != job_pb2.JOB_STATE_DONE and _state_filter(request.state),
            await self._fleet.filter_for(request.profile, request.agent_id),
            _state_filter(request.state),
        )
        lists = [f"jobs:{name}" for name in dict.fromkeys(filters) if name] or ["jobs"]
        found, token = await self._reader.page(
            lists, request.page_token, page_size(request.limit, 50, 200)
        )
        return job_pb2.ListJobsResponse(
            jobs=await self._reader.jobs(found, BRIEF), next_page_token=token
        )

    async def cancel_job(self, request: job_pb2.CancelJobRequest) -> job_pb2.CancelJobResponse:
        await self._desk.apply(lambda tx: chains.cancel(tx, request.job_id))
        return job_pb2.CancelJobResponse(job=await self._show(request.job_id, _CANCEL_WAIT_MS))

    async def retry_job(self, request: job_pb2.RetryJobRequest) -> job_pb2.RetryJobResponse:
        await self._desk.apply(lambda tx: jobs.retry(tx, request.job_id))
        return job_pb2.RetryJobResponse(job=await self._show(request.job_id, 0))

    async def _once(
        self, key: str, submit: Callable[[str], Awaitable[tuple[Job, bool]]]
    ) -> tuple[Job, bool]:
        """A repeated key gets the first job, even if its agent has gone since."""
        job_id = _id_for(key)
        try:
            return await submit(job_id)
        except NotFound:
            if first := (await self._replica.read(Job, [job_id]))[0]:
                return first, True
            raise

    async def _letter(
        self,
        job_id: str,
        request: MessageAgentRequest | HandOffRequest,
        kind: int,
        compose: Callable[[str], str],
    ) -> chains.Letter:
        envelope: Envelope = request.envelope

        async def agent(address: str, field: str) -> tuple[str, str]:
            """The request's profile is only for a bare id, as the two may be on different ones."""
            return await self._fleet.agent(
                "" if "/" in address else request.profile, address, field
            )

        target, source = await agent(envelope.target_agent_id, "targetAgentId"), ""
        if envelope.source_agent_id:
            source = "/".join(await agent(envelope.source_agent_id, "sourceAgentId"))
        text = compose(envelope.source_label or source or wording.NO_SENDER)
        slash_commands.check(text)
        session = schedules.session_of(target[1], envelope.thread)
        order = Order(
            *target, session, job_id, jobs.timeout_of(envelope.timeout_ms), kind, source=source
        )
        parent_id = envelope.parent_job_id if envelope.HasField("parent_job_id") else None
        return chains.Letter(job_id, order, text, parent_id)

    async def _show(self, job_id: str, wait_ms: int) -> job_pb2.Job:
        deadline = asyncio.get_running_loop().time() + wait_ms / 1000
        with self._replica.watching(Job.key_of(job_id)) as changed, suppress(TimeoutError):
            while True:
                changed.clear()
                if (job := (await self._replica.read(Job, [job_id]))[0]) is None:
                    raise jobs.not_found(job_id)
                if not (job.live and wait_ms):
                    break
                async with asyncio.timeout_at(deadline):
                    await changed.wait()
        assert job is not None
        return (await self._reader.jobs([job], WHOLE))[0]


def _id_for(key: str) -> str:
    return jobs.id_for("key", key or uuid.uuid4().hex)


def _state_filter(state: int) -> str:
    return f"state:{STATE_WORDS[state]}" if state else ""


def _receipt(job: Job, repeated: bool) -> Receipt:
    return Receipt(job_id=job.id, repeated=repeated, state=job.state, error=job.error or None)  # type: ignore[arg-type]

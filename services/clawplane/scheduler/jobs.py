"""A job as its caller knows it: queued, cancelled, retried and ended. No I/O."""

import hashlib

from msgspec.structs import replace

from clawplane.core.addresses import JOB_PREFIX
from clawplane.core.clock import to_iso
from clawplane.core.errors import Conflict, InvalidArgument, NotFound, TooLarge
from clawplane.scheduler import slots, wording
from clawplane.scheduler.board import Board
from clawplane.scheduler.fleet import Fleet
from clawplane.scheduler.records import STATE_WORDS, Chain, Heard, Job, Order, Text
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import job_pb2, schedule_pb2
from clawplane.v1.event_pb2 import JobChanged
from clawplane.v1.job_pb2 import (
    JOB_STATE_CANCELLED,
    JOB_STATE_DONE,
    JOB_STATE_QUEUED,
    JOB_STATE_RUNNING,
)

MAX_OPEN = 250_000
MAX_MESSAGE_LENGTH = 10**6

_USUAL_TIMEOUT_MS, _LONGEST_TIMEOUT_MS = 3_600_000, 604_800_000


def id_for(*names: object) -> str:
    """The same names give the same job, which is what makes a key idempotent."""
    return JOB_PREFIX + hashlib.sha256(repr(names).encode()).hexdigest()[:20]


def timeout_of(asked: int) -> int:
    if asked > _LONGEST_TIMEOUT_MS:
        raise InvalidArgument("timeoutMs must be at most a week.", field="timeoutMs")
    return asked or _USUAL_TIMEOUT_MS


def write(tx: Transaction, text_id: str, text: str) -> None:
    if len(text) > MAX_MESSAGE_LENGTH:
        raise TooLarge(
            f"A message must be at most {MAX_MESSAGE_LENGTH:,} characters.", field="message"
        )
    tx.put(Text(text_id, 0, text))


def require(tx: Transaction, job_id: str) -> Job:
    if job := tx.get(Job, job_id):
        return job
    raise not_found(job_id)


def not_found(job_id: str) -> NotFound:
    return NotFound(f"There is no job {job_id!r}.", field="jobId")


def require_room(tx: Transaction) -> None:
    if tx.board.counts[Job] >= MAX_OPEN:
        raise TooLarge(f"{MAX_OPEN:,} jobs are open, which is the limit.")


def submit(tx: Transaction, job_id: str, order: Order, text: str) -> tuple[Job, bool]:
    """Also returns whether the job was there already."""
    if first := tx.get(Job, job_id):
        return first, True
    require_room(tx)
    write(tx, order.text_id, text)
    return add(tx, job_id, order), False


def add(tx: Transaction, job_id: str, order: Order, **fields: int | str) -> Job:
    number = tx.number()
    return change(tx, Job(job_id, number, order, tx.now, number), **fields)


def cancel(tx: Transaction, job: Job) -> None:
    if job.state == JOB_STATE_QUEUED:
        drop(tx, job, JOB_STATE_CANCELLED, wording.CANCELLED)
    elif job.state == JOB_STATE_RUNNING and not job.stop:
        tx.put(replace(job, stop=JOB_STATE_CANCELLED, stop_at=tx.now, due_at=tx.now))


def retry(tx: Transaction, job_id: str) -> None:
    job = require(tx, job_id)
    if job.live or job.state == JOB_STATE_DONE:
        raise Conflict(
            f"The job is {STATE_WORDS[job.state]}.",
            remedy="Only a failed, unknown or cancelled job can be retried.",
        )
    require_room(tx)
    fresh = replace(job, place=tx.number(), tries=0, ended_at=0, result_job_id="")
    change(tx, fresh, state=JOB_STATE_QUEUED)


def reason_for(board: Board, job: Job, fleet: Fleet) -> str:
    """Why a queued job waits. Empty if it is about to start."""
    profile, first = job.order.profile, board.first_in_session(job)
    if hold := fleet.hold(profile, job.order.agent_id):
        return hold
    if first and first.id != job.id:
        return f"Its session is busy with {first.id}."
    if job.due_at and job.tries:
        return f"It will be tried again at {to_iso(job.due_at)}."
    if len(board.running.get((profile,), ())) >= (limit := fleet.limit(profile)):
        return f"{profile} is running its limit of {limit} job{'s' * (limit > 1)}."
    return ""


def drop(
    tx: Transaction,
    job: Job,
    state: int,
    reason: str,
    outcome: int = schedule_pb2.SLOT_OUTCOME_SKIPPED,
) -> None:
    """Ends a job that is not running."""
    end(tx, slots.settle(tx, job, outcome, reason), state, reason)


def end(tx: Transaction, job: Job, state: int, error: str, text: str = "") -> None:
    order, result_id = job.order, id_for("result", job.id, job.place)
    job = replace(job, result_job_id=result_id if order.return_to else "")
    job = change(tx, job, state=state, error=error, ended_at=tx.now, due_at=0, stop=0)
    if order.chain and job.started_at:
        tx.put(Heard(order.address, 0, job.id, tx.now))
    if order.return_to and order.chain:
        profile, _, agent_id = order.source.partition("/")
        chain = Chain(
            order.chain.id, (*order.chain.agents, order.source), job.id, order.chain.depth
        )
        back = Order(profile, agent_id, order.return_to, result_id, _USUAL_TIMEOUT_MS)
        write(tx, result_id, wording.result(job, text))
        add(
            tx,
            result_id,
            replace(back, kind=job_pb2.JOB_KIND_RESULT, source=order.address, chain=chain),
        )


def change(tx: Transaction, job: Job, **fields: int | str) -> Job:
    """For a new state, which the log is told of."""
    job = tx.put(replace(job, **fields))
    event = JobChanged(
        job_id=job.id,
        kind=job.order.kind,  # type: ignore[arg-type]
        session_key=job.order.session_key,
        state=job.state,  # type: ignore[arg-type]
        attempts=job.attempts,
        error=job.error or None,
        deliver_to=job.order.deliver_to or None,
    )
    tx.log(job.order.profile, event)
    return job

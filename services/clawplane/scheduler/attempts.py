"""A job's attempts: when one starts, how its run is traced, and what follows it. No I/O."""

import heapq

from msgspec.structs import replace

from clawplane.scheduler import jobs, slots, wording
from clawplane.scheduler.fleet import Fleet
from clawplane.scheduler.records import Job, Schedule
from clawplane.scheduler.timing import in_words
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import run_pb2, schedule_pb2
from clawplane.v1.job_pb2 import (
    JOB_STATE_CANCELLED,
    JOB_STATE_DONE,
    JOB_STATE_FAILED,
    JOB_STATE_QUEUED,
    JOB_STATE_RUNNING,
    JOB_STATE_UNKNOWN,
)
from clawplane.v1.run_pb2 import Run

CLAIMS_AT_ONCE = 500
# Whoever claims a job has this long to get its run into the log. Then anyone may look.
LEASE_MS = 5000
# The waits before a second and a third attempt.
RETRY_MS = (5000, 30_000)

# A run's end is heard at once. This is for when it is not.
_CHECK_MS = 30_000
_HELD_MS = 250
# How long a run that is past its time may resist being stopped.
_GIVE_UP_MS = 60_000


def claim(tx: Transaction, fleet: Fleet, served: dict[str, int]) -> list[Job]:
    """A free place goes to the agent with the fewest, then to the one served longest ago."""
    board, claimed = tx.board, list[Job]()
    for profile, ready in list(board.ready.items()):
        free = fleet.limit(profile) - len(board.running.get((profile,), ()))
        turns = [
            (len(board.running.get((profile, id_), ())), served.get(f"{profile}/{id_}", 0), id_)
            for id_ in (ready if free > 0 else ())
            if not fleet.hold(profile, id_)
        ]
        heapq.heapify(turns)
        while turns and free > 0 and len(claimed) < CLAIMS_AT_ONCE:
            running, _, agent_id = heapq.heappop(turns)
            job, free = board.job(ready[agent_id][0]), free - 1
            if job.start_by and job.start_by <= tx.now:
                break  # it is about to be missed
            if _is_orphan(tx, job, fleet):
                jobs.drop(tx, job, JOB_STATE_FAILED, f"{job.order.address} was deleted.")
                free += 1
            else:
                claimed.append(_start(tx, job))
            served[job.order.address] = turn = tx.number()
            if agent_id in ready:
                heapq.heappush(turns, (running + 1, turn, agent_id))
    return claimed


def wake(tx: Transaction, job: Job, fleet: Fleet) -> Job | None:
    """Its time has come. Returns it if its run is to be looked up."""
    if job.state == JOB_STATE_RUNNING:
        if not job.stop and tx.now >= job.started_at + job.order.timeout_ms:
            job = replace(job, stop=JOB_STATE_FAILED, stop_at=tx.now)
        return tx.put(replace(job, due_at=_next_check(job, tx.now)))
    if job.due_at:
        tx.put(replace(job, due_at=0))
    else:
        reason = f"It could not start in time. {jobs.reason_for(tx.board, job, fleet)}".strip()
        jobs.drop(tx, job, JOB_STATE_CANCELLED, reason, schedule_pb2.SLOT_OUTCOME_MISSED)
    return None


def bring_forward(tx: Transaction, job: Job) -> None:
    """The clock has gone back, so what it waits for would be that much later."""
    if job.due_at > tx.now:
        started_at, stop_at = min(job.started_at, tx.now), min(job.stop_at, tx.now)
        tx.put(replace(job, due_at=tx.now, started_at=started_at, stop_at=stop_at))


def release(tx: Transaction, sent: Job) -> None:
    """Nothing was sent. The next offer has the same key, so it cannot start a second run."""
    if not (job := _still_running(tx, sent)):
        return
    undone = replace(job, attempts=job.attempts - 1, tries=job.tries - 1, run_id="", started_at=0)
    if job.stop == JOB_STATE_CANCELLED:
        jobs.drop(tx, undone, JOB_STATE_CANCELLED, wording.CANCELLED)
    else:
        jobs.change(tx, undone, state=JOB_STATE_QUEUED, stop=0, due_at=tx.now + _HELD_MS)


def settle(tx: Transaction, asked: Job, run: Run | None, at: int, fleet: Fleet) -> Job | None:
    """Takes what the log had of its run at that time. Returns the job if it is to be stopped."""
    if not (job := _still_running(tx, asked)):
        return None
    if run is not None and job.slot_at:
        late = job.started_at - job.slot_at > slots.LATE_MS
        outcome = schedule_pb2.SLOT_OUTCOME_LATE if late else schedule_pb2.SLOT_OUTCOME_RAN
        job = tx.put(slots.settle(tx, job, outcome))
    if run is None:
        if asked.traced:  # if it was traced only since, this answer is the older one
            jobs.end(tx, job, JOB_STATE_UNKNOWN, "The log no longer has its run.")
        elif not job.traced and at >= job.started_at + LEASE_MS:
            release(tx, job)
    elif run.state == run_pb2.RUN_STATE_MERGED:
        tx.put(replace(job, run_id=run.merged_into, traced=True, due_at=tx.now))
    elif run.HasField("ended_at"):
        _conclude(tx, job, run, fleet)
    elif job.stop and not job.run_id.startswith(job.id):  # the run is another's
        jobs.end(tx, job, job.stop, _why_stopped(job))
    elif (
        job.stop and tx.now >= max(job.stop_at, job.started_at + job.order.timeout_ms) + _GIVE_UP_MS
    ):
        jobs.end(tx, job, JOB_STATE_UNKNOWN, f"{_why_stopped(job)} Its run could not be stopped.")
    else:
        job = job if job.traced else tx.put(replace(job, traced=True))
        return job if job.stop else None
    return None


def _is_orphan(tx: Transaction, job: Job, fleet: Fleet) -> bool:
    """A slot may have been given its job before the adapter was heard from."""
    return fleet.has_lost(tx.get(Schedule, job.order.schedule_id) or job)


def _start(tx: Transaction, job: Job) -> Job:
    return jobs.change(
        tx,
        job,
        state=JOB_STATE_RUNNING,
        attempts=job.attempts + 1,
        tries=job.tries + 1,
        run_id=f"{job.id}:{job.attempts + 1}",
        started_at=tx.now,
        due_at=tx.now + min(LEASE_MS, job.order.timeout_ms),
        traced=False,
        stop=0,
    )


def _conclude(tx: Transaction, job: Job, run: Run, fleet: Fleet) -> None:
    if run.state == run_pb2.RUN_STATE_DONE:
        jobs.end(tx, job, JOB_STATE_DONE, "", run.text)
    elif run.state == run_pb2.RUN_STATE_INTERRUPTED and not run.retryable:
        jobs.end(tx, job, JOB_STATE_UNKNOWN, run.error)
    elif job.stop:
        jobs.end(tx, job, job.stop, _why_stopped(job))
    elif run.state == run_pb2.RUN_STATE_ABORTED:
        spent = fleet.spent_budget(job.order.profile, job.order.agent_id)
        state = JOB_STATE_FAILED if spent else JOB_STATE_CANCELLED
        jobs.end(tx, job, state, f"Its run was stopped. {spent}".strip())
    elif run.retryable and job.tries <= len(RETRY_MS):
        due_at = tx.now + RETRY_MS[job.tries - 1]
        jobs.change(tx, job, state=JOB_STATE_QUEUED, error=run.error, due_at=due_at)
    else:
        jobs.end(tx, job, JOB_STATE_FAILED, run.error)


def _still_running(tx: Transaction, then: Job) -> Job | None:
    """What was learned of an earlier attempt says nothing of this one."""
    job = tx.board.records.get(then.key)
    if not isinstance(job, Job) or job.state != JOB_STATE_RUNNING:
        return None
    return job if (job.run_id, job.started_at) == (then.run_id, then.started_at) else None


def _next_check(job: Job, now: int) -> int:
    if job.stop:
        return now + min(_CHECK_MS, max(500, now - job.stop_at))
    return min(now + (_CHECK_MS if job.traced else LEASE_MS), job.started_at + job.order.timeout_ms)


def _why_stopped(job: Job) -> str:
    if job.stop == JOB_STATE_CANCELLED:
        return wording.CANCELLED
    return f"It took longer than its limit of {in_words(job.order.timeout_ms)}."

"""Schedules, and what each does when a slot comes. No I/O."""

import re

from msgspec.structs import replace

from clawplane.core import addresses
from clawplane.core.clock import to_iso
from clawplane.core.errors import InvalidArgument, NotFound, TooLarge
from clawplane.scheduler import jobs, slots, timing
from clawplane.scheduler.fleet import Fleet
from clawplane.scheduler.records import Job, Order, Schedule
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import schedule_pb2
from clawplane.v1.job_pb2 import JOB_KIND_SCHEDULED, JOB_STATE_QUEUED
from clawplane.v1.schedule_pb2 import SetScheduleRequest

MAX_SCHEDULES = 50_000
USUAL_CATCH_UP_MS = 3_600_000

# More than about this many in a row share one record, or a wrong clock would make millions.
_MOST_MISSED = 10_000
_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# How many of a schedule's jobs may be open when a slot comes, for it to get one.
_ROOM = {schedule_pb2.OVERLAP_SKIP: 0, schedule_pb2.OVERLAP_QUEUE: 1}


def require(tx: Transaction, schedule_id: str) -> Schedule:
    if schedule := tx.get(Schedule, schedule_id):
        return schedule
    raise not_found(schedule_id)


def not_found(schedule_id: str) -> NotFound:
    return NotFound(f"There is no schedule {schedule_id!r}.", field="id")


def new(tx: Transaction, schedule_id: str, order: Order, when: timing.Timing) -> Schedule:
    """With the defaults. It is not stored until it is saved."""
    if not _ID.fullmatch(schedule_id):
        raise InvalidArgument("id must be up to 64 letters, digits, - and _.", field="id")
    if tx.board.counts[Schedule] >= MAX_SCHEDULES:
        raise TooLarge(f"There can be at most {MAX_SCHEDULES:,} schedules.")
    order = replace(order, schedule_id=schedule_id)
    return Schedule(
        schedule_id, tx.number(), order, schedule_id, when, tx.now, tx.now, USUAL_CATCH_UP_MS
    )


def save(tx: Transaction, schedule: Schedule) -> Schedule:
    """A slot that is due but has not been dealt with stays, unless the timing changes."""
    old = tx.get(Schedule, schedule.id)
    due_at = old.due_at if old and old.timing == schedule.timing else 0
    spent = schedule.max_runs and schedule.runs >= schedule.max_runs
    due_at = (due_at or schedule.timing.next_after(tx.now)) if schedule.enabled and not spent else 0
    return tx.put(replace(schedule, due_at=due_at, updated_at=tx.now))


def set_schedule(
    tx: Transaction, asked: SetScheduleRequest, agent: tuple[str, str] | None
) -> Schedule:
    schedule = tx.get(Schedule, asked.id)
    # A time that has passed is no fault in one that is not to run, as when it is being put back.
    disabled = asked.timing.at and asked.HasField("enabled") and not asked.enabled
    when = timing.checked(
        asked.timing, 0 if disabled else tx.now, schedule.timing if schedule else None
    )
    if (asked.HasField("message") or not schedule) and not asked.message.strip():
        raise InvalidArgument("message is required.", field="message")
    if schedule is None:
        if agent is None:
            raise InvalidArgument("agent is required.", field="agent")
        order = Order(*agent, "", "", jobs.timeout_of(0), JOB_KIND_SCHEDULED)
        schedule = new(tx, asked.id, order, when)
    order = schedule.order
    thread = asked.thread if asked.HasField("thread") else thread_of(order)
    if agent:
        order = replace(order, profile=agent[0], agent_id=agent[1])
        schedule = replace(schedule, created_at=tx.now) if order != schedule.order else schedule
    order = replace(order, session_key=thread and session_of(order.agent_id, thread))
    chats = filter(asked.HasField, ("deliver_to", "approver"))
    order = replace(order, **{name: getattr(asked, name) for name in chats})
    if asked.HasField("timeout_ms"):
        order = replace(order, timeout_ms=jobs.timeout_of(asked.timeout_ms))
    if asked.HasField("message"):  # earlier jobs keep the text that they were given
        order = replace(order, text_id=str(tx.number()))
        jobs.write(tx, order.text_id, asked.message)
    names = ("name", "catch_up_ms", "enabled", "max_runs")
    changes = {name: getattr(asked, name) for name in filter(asked.HasField, names)}
    overlap = asked.overlap or schedule.overlap
    return save(tx, replace(schedule, order=order, timing=when, overlap=overlap, **changes))


def session_of(agent_id: str, thread: str) -> str:
    """A thread is a session's name. Its whole key will do too."""
    if addresses.agent_of(thread) not in ("", agent_id):
        raise InvalidArgument("thread names a session of another agent.", field="thread")
    start = addresses.session_key(agent_id, "")
    return start + (thread.lower().removeprefix(start) or "main")


def thread_of(order: Order) -> str:
    return order.session_key.removeprefix(addresses.session_key(order.agent_id, ""))


def remove(tx: Transaction, schedule: Schedule) -> None:
    tx.delete(schedule)
    for job in _open_jobs(tx, schedule):
        if job.state == JOB_STATE_QUEUED:
            jobs.cancel(tx, job)


def run_now(tx: Transaction, schedule: Schedule) -> Job:
    jobs.require_room(tx)
    job = _add_job(tx, schedule)
    tx.put(replace(schedule, last_job_id=job.id))
    return job


def fire(tx: Transaction, schedule: Schedule, fleet: Fleet) -> None:
    """Deals with its next slot, which has come."""
    at, window = schedule.due_at, max(schedule.catch_up_ms, slots.LATE_MS)
    if fleet.has_lost(schedule):
        tx.put(replace(schedule, due_at=schedule.timing.next_after(tx.now)))
        return
    schedule = tx.put(replace(schedule, due_at=schedule.timing.next_after(at)))
    ahead = tx.board.by_schedule.get(schedule.id, [])
    if tx.now >= at + window:
        missed = "Clawplane was not running, and its catch-up window has passed."
        if 0 < (schedule.due_at - at) * _MOST_MISSED < (through := tx.now - window) - at:
            tx.put(replace(schedule, due_at=schedule.timing.next_after(through)))
            missed += f" So has that of every slot up to {to_iso(through)}."
        slots.record(tx, schedule.order, at, schedule_pb2.SLOT_OUTCOME_MISSED, missed)
    elif schedule.overlap == schedule_pb2.OVERLAP_SKIP and 0 < schedule.due_at <= tx.now:
        overtaken = "A later slot had come too."
        slots.record(tx, schedule.order, at, schedule_pb2.SLOT_OUTCOME_SKIPPED, overtaken)
    elif len(ahead) > _ROOM.get(schedule.overlap, jobs.MAX_OPEN):  # type: ignore[call-overload]
        busy = f"{tx.board.job(ahead[-1]).id}, of an earlier slot, had not ended."
        slots.record(tx, schedule.order, at, schedule_pb2.SLOT_OUTCOME_SKIPPED, busy)
    elif tx.board.counts[Job] >= jobs.MAX_OPEN:
        slots.record(
            tx, schedule.order, at, schedule_pb2.SLOT_OUTCOME_SKIPPED, "The queue was full."
        )
    else:
        job, runs = _add_job(tx, schedule, slot_at=at, start_by=at + window), schedule.runs + 1
        due_at = 0 if runs == schedule.max_runs else schedule.due_at
        tx.put(replace(schedule, last_job_id=job.id, runs=runs, due_at=due_at))


def bring_forward(tx: Transaction, schedule: Schedule) -> None:
    """The clock has gone back, so its next slot may be sooner than the one that it waits for."""
    when = schedule.timing
    if when.every_ms and tx.now < when.at <= schedule.updated_at:
        when = replace(when, at=tx.now)
    due_at, never_ran = when.next_after(tx.now), schedule.enabled and not schedule.runs
    if due_at and (due_at < schedule.due_at or (never_ran and not schedule.due_at)):
        tx.put(replace(schedule, timing=when, due_at=due_at))


def give_up(tx: Transaction, schedule: Schedule, fault: str) -> None:
    """Its slot cannot be dealt with, and must not hold up the others."""
    tx.put(replace(schedule, enabled=False, due_at=0))
    reason = f"{fault} The schedule is now disabled."
    slots.record(tx, schedule.order, schedule.due_at, schedule_pb2.SLOT_OUTCOME_MISSED, reason)


def _add_job(tx: Transaction, schedule: Schedule, **fields: int) -> Job:
    order, number = schedule.order, tx.number()
    name = f"schedule-{schedule.id}-{number:x}"
    order = replace(order, session_key=order.session_key or session_of(order.agent_id, name))
    ahead = _open_jobs(tx, schedule)[-1:] if schedule.overlap == schedule_pb2.OVERLAP_QUEUE else []
    for job in ahead:  # a session's jobs run in turn
        if job.order.address == order.address:
            order = replace(order, session_key=job.order.session_key)
    return jobs.add(tx, jobs.id_for("slot", schedule.id, number), order, **fields)


def _open_jobs(tx: Transaction, schedule: Schedule) -> list[Job]:
    return list(map(tx.board.job, tx.board.by_schedule.get(schedule.id, ())))

"""The one record that each slot of a schedule leaves. No I/O."""

from msgspec.structs import replace

from clawplane.core.clock import to_timestamp
from clawplane.scheduler.records import Job, Order, Schedule, Slot
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import schedule_pb2

# A job that starts within this of its slot is on time.
LATE_MS = 2000


def settle(tx: Transaction, job: Job, outcome: int, reason: str = "") -> Job:
    """Returns the job without its slot, for the caller to put."""
    if not job.slot_at:
        return job
    record(tx, job.order, job.slot_at, outcome, reason, job.id)
    return replace(job, slot_at=0, start_by=0)


def record(
    tx: Transaction, order: Order, at: int, outcome: int, reason: str, job_id: str = ""
) -> None:
    number = tx.number()
    slot = Slot(str(number), number, order.schedule_id, order.agent_id, at, outcome, reason, job_id)
    tx.log(order.profile, to_proto(tx.put(slot)))
    if schedule := tx.get(Schedule, order.schedule_id):
        counts = tuple(count + (n == outcome) for n, count in enumerate(schedule.counts, 1))
        tx.put(replace(schedule, counts=counts))
        if schedule.delete_after_run and job_id and not schedule.due_at and not reason:
            tx.delete(schedule)


def to_proto(slot: Slot) -> schedule_pb2.Slot:
    return schedule_pb2.Slot(
        schedule_id=slot.schedule_id,
        agent_id=slot.agent_id,
        at=to_timestamp(slot.at),
        outcome=slot.outcome,  # type: ignore[arg-type]
        reason=slot.reason or None,
        job_id=slot.job_id or None,
    )

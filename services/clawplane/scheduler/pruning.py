"""Deletes the jobs that ended, and the records of slots that came, before a time."""

import asyncio
from functools import partial

from clawplane.scheduler.desk import Desk
from clawplane.scheduler.records import Job, Record, Schedule, Slot, Tally, Text
from clawplane.scheduler.replica import Replica
from clawplane.scheduler.store import END
from clawplane.scheduler.transaction import Transaction

_AT_ONCE = 100


async def sweep(replica: Replica, desk: Desk, cutoff: int) -> None:
    await desk.sync()
    schedules = {one.id for one in replica.board.records.values() if isinstance(one, Schedule)}
    # A removed schedule is known only from its jobs.
    schedules |= await _sweep_list(replica, desk, "jobs", cutoff)
    for id_ in filter(None, schedules):
        await _sweep_list(replica, desk, f"slots:{id_}", cutoff)


async def _sweep_list(replica: Replica, desk: Desk, name: str, cutoff: int) -> set[str]:
    """Returns the schedules of its jobs. A record's number is its time in microseconds."""
    before = END if replica.is_ahead_of(replica.clock()) else cutoff * 1000
    schedules = set[str]()
    while listed := await replica.store.page(name, before, _AT_ONCE):
        found = await replica.read_keys([key for _, key in listed])
        schedules |= {one.order.schedule_id for one in found if isinstance(one, Job)}
        await asyncio.gather(
            *(desk.apply(partial(_delete, one, cutoff)) for one in found if _is_old(one, cutoff))
        )
        before = listed[-1][0]
    return schedules


def _is_old(record: Record | None, cutoff: int) -> bool:
    if isinstance(record, Job):
        return not record.live and record.ended_at < cutoff
    return isinstance(record, Slot) and record.at < cutoff


def _delete(old: Record, cutoff: int, tx: Transaction) -> None:
    gone = [record := tx.get(type(old), old.id)]
    if not _is_old(record, cutoff):  # it has been retried
        return
    if isinstance(record, Job):
        gone.append(tx.get(Tally, record.id))
        if not record.order.schedule_id:  # whose jobs all share its text
            gone.append(tx.get(Text, record.order.text_id))
    for one in filter(None, gone):
        tx.delete(one)

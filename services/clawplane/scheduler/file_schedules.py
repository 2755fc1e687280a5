"""Keeps the schedules that the config file has as it has them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from clawplane.core.chats import FILE_SCHEDULE
from clawplane.core.errors import Conflict, PlaneError
from clawplane.scheduler import schedules
from clawplane.scheduler.desk import Desk
from clawplane.scheduler.fleet import FleetWatch
from clawplane.scheduler.records import Schedule
from clawplane.scheduler.transaction import Transaction
from clawplane.v1.schedule_pb2 import SetScheduleRequest


async def follow_forever(fleet: FleetWatch, desk: Desk) -> None:
    applied: list[SetScheduleRequest] | None = None
    while True:
        changed, wanted = fleet.changed.next(), list(fleet.current.view.schedules)
        if fleet.current.connected and wanted != applied:
            with suppress(PlaneError):
                await desk.apply(partial(_match, wanted))
                applied = wanted
            await asyncio.sleep(0 if applied == wanted else 1)
        else:
            await changed.wait()


def require_other(schedule_id: str) -> None:
    if schedule_id.startswith(FILE_SCHEDULE):
        message = f"An id that starts with {FILE_SCHEDULE} is a schedule of the config file."
        raise Conflict(message, remedy="Change it there.", field="id")


def _match(wanted: Sequence[SetScheduleRequest], tx: Transaction) -> None:
    start, kept = Schedule.key_of(FILE_SCHEDULE), {asked.id for asked in wanted}
    for old in [record for key, record in tx.board.records.items() if key.startswith(start)]:
        if isinstance(old, Schedule) and old.id not in kept:
            schedules.remove(tx, old)
    for asked in wanted:
        profile, _, agent_id = asked.agent.partition("/")
        schedules.set_schedule(tx, asked, (profile, agent_id))

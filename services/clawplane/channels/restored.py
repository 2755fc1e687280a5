"""A store from a backup. Its original went on sending, so what it would send is in doubt."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from clawplane.channels import deliveries
from clawplane.channels.deliveries import WAITING
from clawplane.channels.store import Tx
from clawplane.core.clock import from_timestamp
from clawplane.v1.event_pb2 import Event


def note(db: sqlite3.Connection) -> None:
    tx = Tx(db)
    tx.run("INSERT INTO restored VALUES (?)", tx.now)
    _doubt(tx, after=0)


@contextmanager
def doubting(tx: Tx, event: Event) -> Iterator[None]:
    """For what an event leads to, if it is from before the restore or ends a job that ran then."""
    sql = """
        SELECT (SELECT coalesce(max(id), 0) FROM deliveries) FROM restored WHERE at > ?
        OR EXISTS (SELECT 1 FROM jobs WHERE id = ? AND running AND since < at)
    """
    last = tx.one(sql, from_timestamp(event.time), event.job_changed.job_id)
    yield
    if last:
        _doubt(tx, after=last[0])


def _doubt(tx: Tx, after: int) -> None:
    while delivery := deliveries.find(tx, "state = ? AND id > ?", WAITING, after):
        delivery.give_up("It may have been sent between the backup and the restore.", "unknown")
        deliveries.save(tx, delivery)

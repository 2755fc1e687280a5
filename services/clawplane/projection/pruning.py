"""Deletes the log's oldest events, and what was folded from them. A run goes whole, at its end."""

import sqlite3

from clawplane.core.clock import from_iso
from clawplane.projection import log, transcripts
from clawplane.projection.entries import read_entry

_AT_ONCE = 250
# The profiles, the agents and the totals of usage could not be rebuilt without these.
_KEPT = "type GLOB 'runtime.*' OR type = 'run.usage'"
_IN_USE = """
    id IN (SELECT event_id FROM snapshots)
    OR EXISTS (SELECT 1 FROM approvals WHERE id = events.id AND ended_at IS NULL)
    OR EXISTS (SELECT 1 FROM runs WHERE run_id = events.run_id AND profile = events.profile)
"""


def step(db: sqlite3.Connection, cutoff: int) -> bool:
    floor = through = log.floor(db)
    for id_, document in db.execute(
        "SELECT id, document FROM events WHERE id > ? AND id < ? ORDER BY id LIMIT ?",
        (floor, log.head(db), _AT_ONCE),
    ).fetchall():
        if from_iso(read_entry(document).as_of) >= cutoff:
            break
        through = id_
    for first, profile, run_id in db.execute(
        "DELETE FROM runs WHERE (end_id, run_id, profile) IN"
        " (SELECT id, run_id, profile FROM events WHERE id > ? AND id <= ? AND type = 'run.ended')"
        " RETURNING id, profile, run_id",
        (floor, through),
    ).fetchall():
        db.execute("DELETE FROM links WHERE profile = ? AND run_id = ?", (profile, run_id))
        # What it had below the floor was passed over while it was open.
        _delete(db, "id >= ? AND id <= ? AND run_id = ?", first, floor, run_id)
    _delete(db, "id > ? AND id <= ?", floor, through)
    log.set_floor(db, through)
    oldest = f"SELECT id FROM audit ORDER BY id LIMIT {_AT_ONCE}"
    audited = db.execute(f"DELETE FROM audit WHERE id IN ({oldest}) AND at < ?", (cutoff,)).rowcount
    return through > floor or audited > 0


def _delete(db: sqlite3.Connection, among: str, *values: object) -> None:
    sql = f"DELETE FROM events WHERE {among} AND NOT ({_KEPT} OR {_IN_USE}) RETURNING id"
    for (id_,) in db.execute(sql, values).fetchall():
        transcripts.remove(db, id_)
        db.execute("DELETE FROM approvals WHERE id = ?", (id_,))

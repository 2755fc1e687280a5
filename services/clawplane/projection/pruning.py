"""Deletes the log's oldest events, and what was folded from them. A run goes whole, at its end."""

import sqlite3

from clawplane.core.clock import DAY_MS, from_iso, now_ms
from clawplane.core.paging import LAST_ID
from clawplane.projection import log, transcripts
from clawplane.projection.entries import read_entry

_AT_ONCE = 250
# The profiles and the agents could not be rebuilt without these.
_KEPT = "type GLOB 'runtime.*'"
_IN_USE = """
    id IN (SELECT event_id FROM snapshots)
    OR EXISTS (SELECT 1 FROM approvals WHERE id = events.id AND ended_at IS NULL)
    OR EXISTS (SELECT 1 FROM runs WHERE run_id = events.run_id AND profile = events.profile)
"""


def step(db: sqlite3.Connection, cutoff: int) -> bool:
    floor = log.floor(db)
    through = _last_old(db, floor, cutoff)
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
    oldest = f"SELECT id FROM audit WHERE at < ? ORDER BY id LIMIT {_AT_ONCE}"
    sql = f"DELETE FROM audit WHERE id IN ({oldest}) AND at < ?"
    audited = db.execute(sql, (now_ms() + DAY_MS, cutoff)).rowcount
    return through > floor or audited > 0


def note_import(db: sqlite3.Connection, first: int) -> None:
    """Imported events have their old times, and are to be kept as if they were new."""
    db.execute("REPLACE INTO imports VALUES (?, ?)", (first, now_ms()))


def _last_old(db: sqlite3.Connection, floor: int, cutoff: int) -> int:
    db.execute("DELETE FROM imports WHERE at < ?", (cutoff,))
    (end,) = db.execute("SELECT min(first_id) FROM imports").fetchone()
    through, end = floor, min(end or LAST_ID, log.head(db))
    for id_, document in db.execute(
        "SELECT id, document FROM events WHERE id > ? AND id < ? ORDER BY id LIMIT ?",
        (floor, end, _AT_ONCE),
    ).fetchall():
        at, ahead = _time_of(document), 1
        # One from when the clock was ahead is at least as old as any that came later.
        while at > now_ms() + DAY_MS and id_ + ahead < end:
            sql = "SELECT document FROM events WHERE id >= ? ORDER BY id LIMIT 1"
            at, ahead = _time_of(db.execute(sql, (id_ + ahead,)).fetchone()[0]), ahead * 2
        if at >= cutoff:
            break
        through = id_
    return through


def _time_of(document: bytes) -> int:
    return from_iso(read_entry(document).as_of)


def _delete(db: sqlite3.Connection, among: str, *values: object) -> None:
    sql = f"DELETE FROM events WHERE {among} AND NOT ({_KEPT} OR {_IN_USE}) RETURNING id"
    for (id_,) in db.execute(sql, values).fetchall():
        transcripts.remove(db, id_)
        db.execute("DELETE FROM approvals WHERE id = ?", (id_,))

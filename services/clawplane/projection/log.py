"""Reads the `events` table."""

import sqlite3
from collections.abc import Iterator

from clawplane.core.addresses import one_profile
from clawplane.core.database import where
from clawplane.core.documents import own_document
from clawplane.core.ring import PAGE_BYTES, Filter, Page, Scope
from clawplane.v1.event_pb2 import RuntimeReset

# One read looks at no more ids than this, however few of them its filter lets through.
_WINDOW = 50_000
_SCOPE = "type, profile, agent_id, session_key, run_id"


def head(db: sqlite3.Connection) -> int:
    """The last event is never deleted, so this never falls."""
    last: int = db.execute("SELECT coalesce(max(id), 0) FROM events").fetchone()[0]
    return last


def floor(db: sqlite3.Connection) -> int:
    """Up to this id, retention has deleted events."""
    through: int = db.execute("SELECT floor FROM retention").fetchone()[0]
    return through


def set_floor(db: sqlite3.Connection, through: int) -> None:
    db.execute("UPDATE retention SET floor = ?", (through,))


def window_after(db: sqlite3.Connection, after: int, width: int) -> int:
    """Where a bounded read ends. It starts at the next event, as a restore leaves a wide hole."""
    following = db.execute("SELECT min(id) FROM events WHERE id > ?", (after,)).fetchone()[0]
    return min(head(db), following - 1 + width) if following else after


def read(db: sqlite3.Connection, wanted: Filter, after: int, *, scopes: bool = True) -> Page:
    """The next page after a cursor. It selects what `Filter.selects` does."""
    if not wanted.run_id and after < (first := floor(db)):
        reset = own_document(wanted.profile, RuntimeReset(cursor=after))
        return Page(first, [first], [Scope("runtime.reset", wanted.profile)], [reset])
    through = window_after(db, after, _WINDOW)
    conditions: dict[str, object] = {"profile = ?": one_profile(wanted.profile)}
    if wanted.run_id:
        conditions |= {"agent_id = ?": wanted.agent_id, "run_id = ?": wanted.run_id}
    else:
        conditions |= {
            "(agent_id = ? OR type GLOB 'runtime.*')": wanted.agent_id,
            "(session_key = ? OR type GLOB 'runtime.*')": wanted.session_key,
        }
    sql, values = where(conditions)
    rows, size = [], 0
    for row in db.execute(
        f"SELECT id, document {f', {_SCOPE}' if scopes else ''} FROM events"
        f" WHERE id > ? AND id <= ? AND {sql} ORDER BY id",
        (after, through, *values),
    ):
        rows.append(row)
        size += len(row[1])
        if size >= PAGE_BYTES:
            through = row[0]
            break
    found = [Scope(*row[2:]) for row in rows] if scopes else []
    return Page(through, [row[0] for row in rows], found, [row[1] for row in rows])


def read_backwards(
    db: sqlite3.Connection, profile: str, agent_id: str, before: int, limit: int
) -> Iterator[tuple[int, Scope, bytes]]:
    sql, values = where({"agent_id = ?": agent_id, "profile = ?": one_profile(profile)})
    for row in db.execute(
        f"SELECT id, document, {_SCOPE} FROM events WHERE id IN"
        f" (SELECT id FROM events WHERE {sql} AND id < ? ORDER BY id DESC LIMIT ?)"
        " ORDER BY id DESC",
        (*values, before, limit),
    ):
        yield row[0], Scope(*row[2:]), row[1]

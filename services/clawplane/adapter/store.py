"""adapter.db. The queries for attachments and for direct runtimes are in their own modules."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from clawplane.core import openclaw
from clawplane.core.openclaw import Json
from clawplane.v1.budget_pb2 import Budget, Pause
from clawplane.v1.wiring_pb2 import Wiring

FILE_NAME = "adapter.db"

# Add a script for each change, and never edit one that has been released.
MIGRATIONS = (
    """
    CREATE TABLE trash (
        id TEXT PRIMARY KEY,
        profile TEXT NOT NULL,
        agent_id TEXT NOT NULL,
        at INTEGER NOT NULL,
        settle_at INTEGER,
        record BLOB NOT NULL
    );
    CREATE INDEX trash_open ON trash (settle_at) WHERE settle_at IS NOT NULL;
    CREATE INDEX trash_by_agent ON trash (profile, agent_id)
    """,
    """
    CREATE TABLE agents (profile TEXT, id TEXT, record BLOB NOT NULL, PRIMARY KEY (profile, id));
    CREATE TABLE sessions (
        profile TEXT,
        key TEXT,
        has_settings INTEGER NOT NULL,
        record BLOB NOT NULL,
        PRIMARY KEY (profile, key)
    );
    CREATE INDEX sessions_with_settings ON sessions (profile) WHERE has_settings;
    -- Each holds its message of budget.proto.
    CREATE TABLE budgets (
        scope TEXT, period INTEGER, record BLOB NOT NULL, PRIMARY KEY (scope, period)
    );
    CREATE TABLE unpriced (address TEXT PRIMARY KEY, model TEXT NOT NULL);
    CREATE TABLE pause (record BLOB NOT NULL)
    """,
    """
    CREATE TABLE wirings (scope TEXT PRIMARY KEY, record BLOB NOT NULL);  -- a Wiring
    CREATE TABLE captured (cursor INTEGER NOT NULL)
    """,
    """
    CREATE TABLE attachments (
        id TEXT PRIMARY KEY,
        needed_until INTEGER NOT NULL,  -- or when it was sent
        size INTEGER NOT NULL,
        record BLOB NOT NULL
    );
    CREATE INDEX attachments_by_use ON attachments (needed_until, size, id)
    """,
    """
    CREATE TABLE workspaces (name TEXT PRIMARY KEY, worker_id TEXT NOT NULL, worker TEXT NOT NULL)
    """,
)


class Record(openclaw.Shape):
    """An agent as it was just before its deletion."""

    id: str
    profile: str
    agent_id: str
    at: int
    name: str
    workspace: str = ""
    entry: Json = {}
    bindings: list[Json] = []
    approvals: Json | None = None
    jobs: list[Json] = []
    # Its instruction files, on a runtime that does not keep them in a folder.
    files: dict[str, str] = {}
    # Pairs of where a folder was and where it is now. They are recorded before they are moved.
    moves: list[tuple[str, str]] = []
    # What a restore cannot bring back.
    note: str | None = None
    # While the outcome is open: the time from which nobody is still working on the deletion.
    settle_at: int | None = None

    @property
    def deleted(self) -> bool:
        return self.settle_at is None


class Home(NamedTuple):
    """The worker that holds a workspace."""

    worker_id: str
    worker_name: str


def save_record(db: sqlite3.Connection, record: Record) -> None:
    keys = (record.id, record.profile, record.agent_id, record.at, record.settle_at)
    db.execute(
        "INSERT OR REPLACE INTO trash VALUES (?, ?, ?, ?, ?, ?)",
        (*keys, msgspec.json.encode(record)),
    )


def remove_record(db: sqlite3.Connection, record: Record) -> None:
    db.execute("DELETE FROM trash WHERE id = ?", (record.id,))


def records(db: sqlite3.Connection, profile: str = "", agent_id: str = "") -> list[Record]:
    """Newest first. An empty name matches any."""
    rows = db.execute(
        "SELECT record FROM trash WHERE ? IN ('', profile) AND ? IN ('', lower(agent_id))"
        " ORDER BY at DESC LIMIT 1000",
        (profile, agent_id.lower()),
    )
    return [msgspec.json.decode(data, type=Record) for (data,) in rows]


def records_due(db: sqlite3.Connection, now: int) -> list[Record]:
    rows = db.execute("SELECT record FROM trash WHERE settle_at <= ?", (now,))
    return [msgspec.json.decode(data, type=Record) for (data,) in rows]


def deletions(db: sqlite3.Connection) -> dict[str, int]:
    rows = db.execute("SELECT profile, agent_id, at FROM trash WHERE settle_at IS NULL ORDER BY at")
    return {f"{profile}/{agent_id.lower()}": at for profile, agent_id, at in rows}


def pause_and_budgets(db: sqlite3.Connection) -> tuple[Pause | None, list[Budget]]:
    pause = db.execute("SELECT record FROM pause").fetchone()
    budgets = [Budget.FromString(data) for (data,) in db.execute("SELECT record FROM budgets")]
    return pause and Pause.FromString(pause[0]), budgets


def unpriced(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT address, model FROM unpriced"))


def save_unpriced(db: sqlite3.Connection, models: dict[str, str]) -> None:
    db.execute("DELETE FROM unpriced")
    db.executemany("INSERT INTO unpriced VALUES (?, ?)", models.items())


def save_pause(db: sqlite3.Connection, pause: Pause | None) -> None:
    db.execute("DELETE FROM pause")
    if pause:
        db.execute("INSERT INTO pause VALUES (?)", (pause.SerializeToString(),))


def save_budgets(db: sqlite3.Connection, budgets: list[Budget]) -> None:
    rows = [(budget.scope, budget.period, budget.SerializeToString()) for budget in budgets]
    db.executemany("INSERT OR REPLACE INTO budgets VALUES (?, ?, ?)", rows)


def remove_budgets(db: sqlite3.Connection, budgets: list[Budget]) -> None:
    keys = [(budget.scope, budget.period) for budget in budgets]
    db.executemany("DELETE FROM budgets WHERE scope = ? AND period = ?", keys)


def wirings(db: sqlite3.Connection) -> dict[str, Wiring]:
    rows = db.execute("SELECT scope, record FROM wirings")
    return {scope: Wiring.FromString(record) for scope, record in rows}


def edit_wiring(
    db: sqlite3.Connection, scope: str, change: Callable[[Wiring | None], Wiring]
) -> Wiring:
    row = db.execute("SELECT record FROM wirings WHERE scope = ?", (scope,)).fetchone()
    wiring = change(row and Wiring.FromString(row[0]))
    db.execute("REPLACE INTO wirings VALUES (?, ?)", (scope, wiring.SerializeToString()))
    return wiring


def capture_cursor(db: sqlite3.Connection) -> int | None:
    row = db.execute("SELECT cursor FROM captured").fetchone()
    return row[0] if row else None


def save_capture_cursor(db: sqlite3.Connection, cursor: int | None) -> None:
    db.execute("DELETE FROM captured")
    if cursor is not None:
        db.execute("INSERT INTO captured VALUES (?)", (cursor,))


def homes(db: sqlite3.Connection) -> dict[str, Home]:
    """By workspace."""
    rows = db.execute("SELECT name, worker_id, worker FROM workspaces")
    return {workspace: Home(id_, name) for workspace, id_, name in rows}


def save_home(db: sqlite3.Connection, workspace: str, home: Home) -> None:
    db.execute("REPLACE INTO workspaces VALUES (?, ?, ?)", (workspace, *home))


def remove_homes(db: sqlite3.Connection, worker_id: str) -> int:
    """Returns how many workspaces the worker held."""
    return db.execute("DELETE FROM workspaces WHERE worker_id = ?", (worker_id,)).rowcount

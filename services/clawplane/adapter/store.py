"""adapter.db: what it takes to bring deleted agents back, and the tables of `direct.records`."""

import sqlite3

import msgspec

from clawplane.core import openclaw
from clawplane.core.openclaw import Json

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
    CREATE INDEX sessions_with_settings ON sessions (profile) WHERE has_settings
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


def save(db: sqlite3.Connection, record: Record) -> None:
    keys = (record.id, record.profile, record.agent_id, record.at, record.settle_at)
    db.execute(
        "INSERT OR REPLACE INTO trash VALUES (?, ?, ?, ?, ?, ?)",
        (*keys, msgspec.json.encode(record)),
    )


def forget(db: sqlite3.Connection, record: Record) -> None:
    db.execute("DELETE FROM trash WHERE id = ?", (record.id,))


def records(db: sqlite3.Connection, profile: str = "", agent_id: str = "") -> list[Record]:
    """Newest first. An empty name matches any."""
    rows = db.execute(
        "SELECT record FROM trash WHERE ? IN ('', profile) AND ? IN ('', agent_id)"
        " ORDER BY at DESC LIMIT 1000",
        (profile, agent_id.lower()),
    )
    return [msgspec.json.decode(data, type=Record) for (data,) in rows]


def due(db: sqlite3.Connection, now: int) -> list[Record]:
    rows = db.execute("SELECT record FROM trash WHERE settle_at <= ?", (now,))
    return [msgspec.json.decode(data, type=Record) for (data,) in rows]

"""The store in scheduler.db, for one scheduler."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from clawplane.core.database import Database, migrate, open_database
from clawplane.scheduler.store import Commit, as_commits

FILE_NAME = "scheduler.db"

# Add a script for each change, and never edit one that has been released.
MIGRATIONS = (
    """
    CREATE TABLE version (version INTEGER NOT NULL);
    INSERT INTO version VALUES (0);
    CREATE TABLE records (key TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE lists (name TEXT, number INTEGER, key TEXT NOT NULL, PRIMARY KEY (name, number))
        WITHOUT ROWID;
    CREATE TABLE feed (version INTEGER PRIMARY KEY, entry BLOB NOT NULL)
    """,
)


@asynccontextmanager
async def opened(folder: Path) -> AsyncIterator["SqliteStore"]:
    migrate(folder / FILE_NAME, MIGRATIONS)
    async with open_database(folder / FILE_NAME) as database:
        yield SqliteStore(database)


class SqliteStore:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def version(self) -> int:
        return await self._run(_version)

    async def commit(self, commit: Commit) -> bool:
        return await self._run(_commit, commit)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        sql = "SELECT (SELECT record FROM records WHERE key = value) FROM json_each(?) ORDER BY key"
        listed = msgspec.json.encode(keys).decode()
        return await self._run(lambda db: [record for (record,) in db.execute(sql, (listed,))])

    async def page(self, name: str, before: int, limit: int) -> list[tuple[int, str]]:
        sql = "SELECT number, key FROM lists WHERE name = ? AND number < ? ORDER BY 1 DESC LIMIT ?"
        return await self._run(lambda db: db.execute(sql, (name, before, limit)).fetchall())

    async def entries(self, after: int) -> tuple[int, list[bytes]]:
        sql = "SELECT entry FROM feed WHERE version > ? ORDER BY version"
        return await self._run(lambda db: (_version(db), [e for (e,) in db.execute(sql, (after,))]))

    async def dump(self) -> list[Commit]:
        return await self._run(_dump)

    async def versions(self) -> AsyncIterator[int]:
        yield await asyncio.Future()  # there is no other replica


def _version(db: sqlite3.Connection) -> int:
    version: int = db.execute("SELECT version FROM version").fetchone()[0]
    return version


def _dump(db: sqlite3.Connection) -> list[Commit]:
    records, listed = db.execute("SELECT * FROM records"), db.execute("SELECT * FROM lists")
    whole = Commit(0, 0, records=dict(records), listed=listed.fetchall())
    return as_commits(whole, db.execute("SELECT * FROM feed ORDER BY version").fetchall())


def _commit(db: sqlite3.Connection, commit: Commit) -> bool:
    if _version(db) != commit.base:
        return False
    if commit.version != commit.base:
        records = commit.records.items()
        db.execute("UPDATE version SET version = ?", (commit.version,))
        db.executemany(
            "INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
            [pair for pair in records if pair[1]],
        )
        db.executemany("DELETE FROM records WHERE key = ?", [(k,) for k, v in records if not v])
        db.executemany(
            "DELETE FROM lists WHERE name = ? AND number = ? AND key = ?", commit.unlisted
        )
        db.executemany("INSERT INTO lists VALUES (?, ?, ?)", commit.listed)
        db.execute("INSERT INTO feed VALUES (?, ?)", (commit.version, commit.entry))
        db.execute("DELETE FROM feed WHERE version <= ?", (commit.trim,))
    return True

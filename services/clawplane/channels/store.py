"""channels.db. Each noun's module holds the statements for its own tables."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar

from clawplane.core.clock import now_ms
from clawplane.core.database import Database, select
from clawplane.core.errors import ServiceUnavailable

P = ParamSpec("P")
T = TypeVar("T")

FILE_NAME = "channels.db"

# Add a script for each change, and never edit one that has been released. A target is a `Chat`.
MIGRATIONS = (
    """
    CREATE TABLE followed (cursor INTEGER NOT NULL);
    -- A row outlives its record, so that a redelivery is known.
    CREATE TABLE inbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        connection TEXT NOT NULL,
        key TEXT NOT NULL,
        at INTEGER NOT NULL,
        lane TEXT,
        rank REAL,
        record BLOB,
        UNIQUE (connection, key)
    );
    CREATE INDEX inbox_open ON inbox (lane, rank) WHERE lane IS NOT NULL;
    CREATE TABLE senders (
        connection TEXT,
        id TEXT,
        name TEXT NOT NULL,
        target TEXT NOT NULL,
        since INTEGER NOT NULL,
        code TEXT UNIQUE,  -- until it is paired
        paired_by TEXT,
        PRIMARY KEY (connection, id)
    ) WITHOUT ROWID;
    CREATE TABLE threads (
        target TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        fresh_starts INTEGER NOT NULL DEFAULT 0,
        stranger INTEGER NOT NULL,  -- it is a direct one, with someone who cannot approve
        last_ref TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX threads_by_name ON threads (name);
    -- Open jobs whose outcome goes to a chat.
    CREATE TABLE jobs (
        id TEXT PRIMARY KEY,
        target TEXT NOT NULL,
        since INTEGER NOT NULL,
        running INTEGER NOT NULL DEFAULT 0,
        watched INTEGER NOT NULL,  -- a person is waiting for it
        excused INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX jobs_by_target ON jobs (target);
    CREATE INDEX jobs_running ON jobs (since) WHERE running AND watched;
    CREATE INDEX jobs_unexcused ON jobs (since) WHERE watched AND NOT running AND NOT excused;
    CREATE TABLE drafts (job_id TEXT PRIMARY KEY, message_id TEXT, after INTEGER NOT NULL);
    CREATE TABLE deliveries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        connection TEXT NOT NULL,
        lane TEXT NOT NULL,
        target TEXT NOT NULL,
        job_id TEXT,
        state INTEGER NOT NULL,
        record BLOB NOT NULL
    );
    CREATE INDEX deliveries_by_lane ON deliveries (lane, state);
    CREATE INDEX deliveries_by_state ON deliveries (state, connection);
    CREATE INDEX deliveries_by_target ON deliveries (target);
    CREATE INDEX deliveries_by_job ON deliveries (job_id) WHERE job_id IS NOT NULL;
    -- For a platform that says only later that a message did not arrive.
    CREATE TABLE sent (message_id TEXT PRIMARY KEY, delivery INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE prompts (
        token TEXT PRIMARY KEY,
        profile TEXT NOT NULL,
        approval_id TEXT NOT NULL,
        target TEXT NOT NULL,
        outcome TEXT,
        UNIQUE (profile, approval_id, target)
    );
    CREATE TABLE alerts (
        key TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        since INTEGER,  -- null once it is cleared
        told_at INTEGER,
        quiet_until INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE api_sessions (key TEXT PRIMARY KEY, record BLOB NOT NULL)  -- an ApiSession
    """,
    "CREATE TABLE restored (at INTEGER NOT NULL)",
)

_AT_ONCE = 500


class Tx:
    """One transaction, and the lanes that it has given something to do."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.now = now_ms()
        self.incoming: set[str] = set()
        self.outgoing: set[str] = set()

    def run(self, sql: str, *values: object) -> int:
        """Returns how many rows it changed."""
        return self.db.execute(sql, values).rowcount

    def all(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return select(self.db, sql, *values).fetchall()

    def one(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.all(sql, *values)), None)


Waiting = tuple[Callable[[Tx], Any], asyncio.Future[Any]]


class Store:
    """Commits whatever is waiting at once, so a slow disk costs a flood no more than a trickle."""

    def __init__(self, database: Database) -> None:
        self._on_commit: Callable[[Tx], None] | None = None
        self._database = database
        self._waiting: list[Waiting] = []
        self._woken = asyncio.Event()

    async def __call__(
        self, work: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((lambda tx: work(tx, *args, **kwargs), outcome))
        self._woken.set()
        return await outcome

    @contextmanager
    def telling(self, on_commit: Callable[[Tx], None]) -> Iterator[None]:
        self._on_commit = on_commit
        try:
            yield
        finally:
            self._on_commit = None

    async def run(self) -> None:
        while True:
            await self._woken.wait()
            batch, self._waiting = self._waiting[:_AT_ONCE], self._waiting[_AT_ONCE:]
            if not self._waiting:
                self._woken.clear()
            try:
                tx, results = await self._database.run(_apply, batch)
                if self._on_commit:
                    self._on_commit(tx)
            except ServiceUnavailable as error:
                results = [error] * len(batch)
            for (_, outcome), result in zip(batch, results, strict=True):
                if not outcome.done():
                    failed = isinstance(result, Exception)
                    (outcome.set_exception if failed else outcome.set_result)(result)


def _apply(db: sqlite3.Connection, batch: list[Waiting]) -> tuple[Tx, list[Any]]:
    tx, results = Tx(db), []
    for work, _ in batch:
        db.execute("SAVEPOINT work")
        try:
            results.append(work(tx))
        except sqlite3.OperationalError:
            raise
        except Exception as error:
            db.execute("ROLLBACK TO work")
            results.append(error)
        db.execute("RELEASE work")
    return tx, results

"""SQLite: one thread per connection, one hop to it per unit of work, additive migrations."""

import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import aiosqlite
from prometheus_client import Histogram

from clawplane.core import metrics
from clawplane.core.errors import Misconfigured, ServiceUnavailable
from clawplane.core.files import from_the_future

P = ParamSpec("P")
T = TypeVar("T")


class Database(aiosqlite.Connection):
    seconds: Histogram

    async def run(
        self,
        work: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Runs `work` on the database's thread, in one transaction."""
        if not self._running:
            raise ServiceUnavailable("The database is closed.")

        def transact() -> T:
            with (db := self._conn):
                db.execute("BEGIN")
                return work(db, *args, **kwargs)

        start = time.perf_counter()
        try:
            result: T = await self._execute(transact)  # type: ignore[no-untyped-call]
        except sqlite3.DatabaseError as error:
            if type(error) is sqlite3.DatabaseError:  # the others are all narrower
                remedy = "Stop Clawplane and run `clawplane doctor`. Restore it from a backup."
                raise ServiceUnavailable(
                    f"The database is damaged: {error}.", remedy=remedy
                ) from error
            if not isinstance(error, sqlite3.OperationalError):
                raise
            raise ServiceUnavailable(
                f"The database failed: {error}.", remedy="Check the state folder's disk."
            ) from error
        finally:
            self.seconds.observe(time.perf_counter() - start)
        return result


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    async with Database(lambda: _connect(path), iter_chunk_size=64) as database:
        assert isinstance(database, Database)
        database.seconds = metrics.DATABASE_SECONDS.labels(path.name)
        yield database


def select(db: sqlite3.Connection, sql: str, *values: object, **named: object) -> sqlite3.Cursor:
    """Returns rows whose columns are read by name."""
    cursor = db.cursor()
    cursor.row_factory = sqlite3.Row
    return cursor.execute(sql, named or values)


def where(conditions: dict[str, object]) -> tuple[str, list[object]]:
    """Joins the conditions that have a value. Each is SQL with one `?`."""
    used = {sql: value for sql, value in conditions.items() if value}
    return " AND ".join(used) or "1", list(used.values())


def migrate(path: Path, migrations: Sequence[str]) -> None:
    """Creates the file or brings it up to date. Its version is the number of scripts applied."""
    with _opening(path):
        if not path.exists():
            path.touch(0o600)  # SQLite gives its other files the same mode
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            version = _version(db, path, migrations)
            db.execute("PRAGMA journal_mode = WAL")
            if scripts := ";\n".join(migrations[version:]):
                db.executescript(
                    f"BEGIN; {scripts}; PRAGMA user_version = {len(migrations)}; COMMIT"
                )


def check(path: Path, migrations: Sequence[str]) -> None:
    """Reads the whole file for damage, and changes nothing."""
    with (
        _opening(path),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db,
    ):
        _version(db, path, migrations)
        if finding := damage_in(db):
            raise sqlite3.DatabaseError(finding)


def damage_in(db: sqlite3.Connection) -> str:
    """The first thing that is wrong with the file, if any is."""
    (finding,) = db.execute("PRAGMA quick_check(1)").fetchone()
    return "" if finding == "ok" else " ".join(finding.split())


def _version(db: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise from_the_future(path, version)
    return version


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        raise Misconfigured(
            f"Cannot use {path}: {error}.", remedy="Restore it from a backup, or move it away."
        ) from None


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, cached_statements=256)
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")  # plain fsync does not reach the disk on macOS
    db.execute(f"PRAGMA journal_size_limit = {16 * 2**20}")
    return db

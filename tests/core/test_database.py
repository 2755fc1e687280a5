import sqlite3

import pytest

from clawplane.core.database import check, migrate, open_database
from clawplane.core.errors import Misconfigured

FIRST, SECOND = "CREATE TABLE t (a)", "ALTER TABLE t ADD COLUMN b"


async def test_data_survives_a_migration_and_commits_are_synced(tmp_path):
    path = tmp_path / "db"
    migrate(path, [FIRST])
    async with open_database(path) as db:
        await db.run(sqlite3.Connection.execute, "INSERT INTO t VALUES (1)")
        assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}

    migrate(path, [FIRST, SECOND])

    async with open_database(path) as db:
        assert await db.execute_fetchall("SELECT * FROM t") == [(1, None)]
        assert await db.execute_fetchall("PRAGMA synchronous") == [(2,)]
        assert await db.execute_fetchall("PRAGMA journal_mode") == [("wal",)]


async def test_failed_work_is_rolled_back(tmp_path):
    def work(db):
        db.execute("INSERT INTO t VALUES (1)")
        raise KeyError

    migrate(tmp_path / "db", [FIRST])
    async with open_database(tmp_path / "db") as db:
        with pytest.raises(KeyError):
            await db.run(work)

        assert await db.execute_fetchall("SELECT * FROM t") == []


@pytest.mark.parametrize("use", [migrate, check])
@pytest.mark.parametrize("fault", ["newer Clawplane", "not a database"])
def test_a_file_that_cannot_be_used_is_refused_untouched(tmp_path, use, fault):
    path = tmp_path / "db"
    migrate(path, [FIRST, SECOND])
    if fault == "not a database":
        path.write_bytes(b"something else" * 100)
    before = path.read_bytes()

    with pytest.raises(Misconfigured, match=fault):
        use(path, [FIRST])

    assert path.read_bytes() == before

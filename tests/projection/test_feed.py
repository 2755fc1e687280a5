import sqlite3
from functools import partial

import pytest

from clawplane.core.database import migrate, open_database
from clawplane.core.errors import ServiceUnavailable
from clawplane.projection import store
from clawplane.projection.feed import Feed
from clawplane.projection.writer import Writer
from clawplane.v1.log_pb2 import AppendRequest
from tests.projection.logbook import chat, started


async def test_a_batch_that_the_disk_refuses_is_not_published_and_can_be_sent_again(tmp_path):
    migrate(tmp_path / "db", store.MIGRATIONS)
    documents = [started("r"), chat("r", "final", "x" * 100_000)]
    write = partial(Writer.append, request=AppendRequest(source="s", batch=1, documents=documents))
    async with open_database(tmp_path / "db") as db:
        feed = Feed(db, db, 0)
        await db.run(sqlite3.Connection.execute, "PRAGMA max_page_count = 1")

        with pytest.raises(ServiceUnavailable, match="full"):
            await feed.append(write)
        assert feed.ring.head == 0

        await db.run(sqlite3.Connection.execute, "PRAGMA max_page_count = 10000")
        appended = await feed.append(write)

    assert (list(appended.page.ids), appended.repeats) == ([1, 2, 3], [])

import sqlite3
from contextlib import closing

from clawplane.adapter import store


def test_the_trash_finds_an_agent_whose_id_has_capitals():
    record = store.Record("r1", "home", "Scout", at=1, name="Scout")
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(";".join(store.MIGRATIONS))
        store.save_record(db, record)

        assert store.records(db, "home", "Scout") == store.records(db, "home", "scout") == [record]

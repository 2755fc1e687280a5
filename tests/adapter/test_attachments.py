import sqlite3
from contextlib import closing

import pytest

from clawplane.adapter import attachments, store
from clawplane.core.errors import TooLarge
from clawplane.v1.file_pb2 import Attachment


def test_files_that_no_job_took_make_room_after_a_week(monkeypatch):
    monkeypatch.setattr(attachments, "_MAX_KEPT_BYTES", 1000)
    old, new = (Attachment(name=name, content=bytes(600)) for name in ("old", "new"))
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(";".join(store.MIGRATIONS))
        old_id = attachments._put(db, old)
        with pytest.raises(TooLarge):
            attachments._put(db, new)

        later = attachments.now_ms() + 8 * 86_400_000
        monkeypatch.setattr(attachments, "now_ms", lambda: later)

        assert attachments._take(db, [old_id, attachments._put(db, new)]) == [new]

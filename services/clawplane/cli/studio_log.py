"""Reads the events in OpenClaw Studio's runtime.db, and leaves the file as it is."""

import hashlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from clawplane.adapter.gateway import frames
from clawplane.core import clock, openclaw
from clawplane.core.errors import InvalidArgument
from clawplane.core.masking import Mask
from clawplane.core.rpcs import MAX_REQUEST_BYTES
from clawplane.core.validation import validate
from clawplane.v1.event_pb2 import ImportEventsRequest

Heard = ImportEventsRequest.Heard


class _Stored(openclaw.Shape):
    connection_epoch: str | None = None


class StudioLog:
    """Its methods raise `sqlite3.DatabaseError` where the file is damaged."""

    def __init__(self, db: sqlite3.Connection, mask: Mask) -> None:
        self._db = db
        self._mask = mask
        # The ids of rows that cannot be read.
        self.damaged: list[int] = []

    def name(self) -> str:
        """Stays the same as the log grows, and differs for another log."""
        first = self._db.execute(
            "SELECT id, created_at, event_json FROM outbox ORDER BY id LIMIT 1"
        )
        return "studio:" + hashlib.sha256(repr(first.fetchone()).encode()).hexdigest()[:32]

    def last_id(self) -> int:
        last: int = self._db.execute("SELECT coalesce(max(id), 0) FROM outbox").fetchone()[0]
        return last

    def events(self, after: int) -> Iterator[Heard]:
        sql = "SELECT id, created_at, event_json FROM outbox WHERE id > ? ORDER BY id"
        for id_, created_at, json in self._db.execute(sql, (after,)):
            try:
                if heard := self._read(id_, created_at.decode(), self._mask(json)):
                    yield heard
            except (ValueError, TypeError, AttributeError, InvalidArgument):
                self.damaged.append(id_)

    def _read(self, id_: int, created_at: str, json: bytes) -> Heard | None:
        """None for Studio's own status, which says nothing of ours."""
        frame = frames.parse(json)
        if frame is None or len(json) > MAX_REQUEST_BYTES // 2:
            raise ValueError(id_)
        if frame.type != "gateway.event":
            return None
        heard = Heard(
            id=id_,
            time=clock.to_timestamp(clock.from_iso(created_at)),
            name=frame.event,
            seq=frame.seq,
            connection_epoch=(openclaw.read(json, _Stored) or _Stored()).connection_epoch,
        )
        validate(heard)
        heard.payload = bytes(frame.payload)
        return heard


@contextmanager
def opened(path: Path, token: str) -> Iterator[StudioLog]:
    """Works on a copy: SQLite writes beside a file in WAL mode even to read it."""
    with tempfile.TemporaryDirectory(prefix="clawplane-") as folder:
        for suffix in ("", "-wal"):
            if (part := path.with_name(path.name + suffix)).exists():
                shutil.copyfile(part, Path(folder) / part.name)
        with closing(sqlite3.connect(Path(folder) / path.name)) as db:
            db.text_factory = bytes
            yield StudioLog(db, Mask(token))

"""Appends batches to the log, and rebuilds the read models from it. Runs on the database thread."""

import logging
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from google.protobuf.message import Message

from clawplane.core.clock import DAY_MS, from_iso, now_ms
from clawplane.core.documents import imported_document, own_document
from clawplane.core.ring import Page, Scope
from clawplane.projection import audit, log, profiles, pruning, search, store
from clawplane.projection.entries import read_entry
from clawplane.projection.fold import Fold
from clawplane.v1.event_pb2 import ImportEventsRequest, RuntimeReset
from clawplane.v1.log_pb2 import AppendRequest

logger = logging.getLogger(__name__)

# No log grows this fast, and a day more allows for a clock that is wrong.
_MOST_IDS_A_MS = 1000


class Appended(NamedTuple):
    page: Page
    repeats: list[int]
    compactable: bool


class Writer:
    """Holds state in step with the database, so it must be replaced if a transaction fails."""

    def __init__(self, db: sqlite3.Connection, head: int = 0) -> None:
        self._db = db
        self._head = head or log.head(db)
        self._fold = Fold(db, self)
        self._clear()

    def append(self, request: AppendRequest) -> Appended:
        sql = "SELECT repeats FROM sources WHERE name = ? AND batch >= ?"
        if row := self._db.execute(sql, (request.source, request.batch)).fetchone():
            return Appended(Page(self._head, [], [], []), msgspec.json.decode(row[0]), False)
        appended = self._append(request.documents)
        for entry in request.audit:
            audit.record(self._db, entry)
        self._note_source(request.source, request.batch, appended.repeats)
        return appended

    def relay(self, batches: Sequence[AppendRequest]) -> Appended:
        """Several replicas may relay the same batches, in any grouping."""
        source = batches[0].source if batches else ""
        through = _through(self._db, source)
        fresh = [batch for batch in batches if batch.batch > through]
        appended = self._append(document for batch in fresh for document in batch.documents)
        for entry in (entry for batch in fresh for entry in batch.audit):
            audit.record(self._db, entry)
        if fresh:
            self._note_source(source, fresh[-1].batch, [])
        return appended

    def import_events(self, request: ImportEventsRequest) -> Appended:
        """Its `repeats` are the positions of the events that were left out."""
        through = imported_through(self._db, request)
        seen = [n for n, heard in enumerate(request.events) if heard.id <= through]
        fresh = request.events[len(seen) :]
        pruning.note_import(self._db, self._head + 1)
        documents = (imported_document(request.profile, heard) for heard in fresh)
        appended = self._append(documents, closing=request.profile if request.last else "")
        if fresh:
            self._note_source(_import_name(request), fresh[-1].id, [])
        return appended._replace(repeats=seen + [len(seen) + n for n in appended.repeats])

    def tell_every_profile(self, body: Message) -> Appended:
        names = profiles.current(self._db).names
        return self._append([own_document(name, body) for name in names])

    def store(self, scope: Scope, document: bytes, streamed: bool = False) -> int:
        self._head += 1
        self._scopes.append(scope)
        self._documents.append(document)
        self._values += (self._head, *scope, streamed, document)
        return self._head

    def derive(self, profile: str, body: Message, at: int) -> None:
        self._fold.take(own_document(profile, body, at))

    def supersede(self, profile: str, name: str, event_id: int) -> None:
        key = (profile, name)
        sql = "SELECT event_id FROM snapshots WHERE profile = ? AND name = ?"
        self._superseded += self._db.execute(sql, key)
        self._db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)", (*key, event_id))

    def compact(self, scope: Scope) -> None:
        self._db.execute("INSERT INTO compactions VALUES (?, ?)", (scope.profile, scope.run_id))
        self._compactable = True

    def _note_source(self, name: str, batch: int, repeats: list[int]) -> None:
        values = (name, batch, msgspec.json.encode(repeats))
        self._db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", values)

    def _append(self, documents: Iterable[bytes], closing: str = "") -> Appended:
        first, repeats = self._head + 1, []
        for position, document in enumerate(documents):
            before = self._head
            try:
                self._fold.take(document)
            except RecursionError:
                logger.warning("Left out an event that is nested too deeply to read")
            if self._head == before:
                repeats.append(position)
        if closing:
            self._fold.close_imported(closing, now_ms())
        self._fold.save()
        self._insert()
        self._db.executemany("DELETE FROM events WHERE id = ?", self._superseded)
        page = Page(self._head, range(first, self._head + 1), self._scopes, self._documents)
        appended = Appended(page, repeats, self._compactable)
        self._clear()
        return appended

    def _insert(self) -> None:
        """Many rows to a statement: SQLite then works for long stretches without Python's lock.

        The counts are powers of two so that only a few statements are ever prepared.
        """
        start, left = 0, len(self._documents)
        while left:
            count = min(256, 1 << left.bit_length() - 1)
            rows = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * count)
            end = start + count * 8
            self._db.execute(f"INSERT OR FAIL INTO events VALUES {rows}", self._values[start:end])
            start, left = end, left - count

    def _clear(self) -> None:
        self._scopes: list[Scope] = []
        self._documents: list[bytes] = []
        self._values: list[object] = []
        self._superseded: list[tuple[int]] = []
        self._compactable = False


def skip_lost_ids(db: sqlite3.Connection) -> None:
    """For a log from a backup, whose original went on giving ids out. Streams are told to reset."""
    head, sql = log.head(db), "SELECT document FROM events ORDER BY id DESC LIMIT 1"
    last = max((from_iso(read_entry(row[0]).as_of) for row in db.execute(sql)), default=now_ms())
    writer = Writer(db, head + _MOST_IDS_A_MS * (max(0, now_ms() - last) + DAY_MS))
    writer.tell_every_profile(RuntimeReset(cursor=head))


def imported_through(db: sqlite3.Connection, request: ImportEventsRequest) -> int:
    return _through(db, _import_name(request))


def _through(db: sqlite3.Connection, source: str) -> int:
    row = db.execute("SELECT batch FROM sources WHERE name = ?", (source,)).fetchone()
    return row[0] if row else 0


def _import_name(request: ImportEventsRequest) -> str:
    return f"import:{request.profile}:{request.source}"


class _Replay:
    """A log that already holds its events, the derived ones included."""

    event_id = 0

    def store(self, scope: Scope, document: bytes, streamed: bool = False) -> int:
        return self.event_id

    def derive(self, profile: str, body: Message, at: int) -> None: ...

    def supersede(self, profile: str, name: str, event_id: int) -> None: ...

    def compact(self, scope: Scope) -> None: ...


def rebuild(db: sqlite3.Connection) -> None:
    usage = db.execute("SELECT * FROM usage").fetchall() if log.floor(db) else None
    for table in store.READ_MODELS:
        db.execute(f"DELETE FROM {table}")
    search.clear(db)
    replay = _Replay()
    fold = Fold(db, replay)
    for replay.event_id, document in db.execute("SELECT id, document FROM events ORDER BY id"):
        fold.take(document)
        if replay.event_id % 1024 == 0:
            fold.save()
    fold.save()
    if usage:  # the log no longer holds all that it adds up
        db.execute("DELETE FROM usage")
        db.executemany(f"INSERT INTO usage VALUES ({', '.join('?' * len(usage[0]))})", usage)

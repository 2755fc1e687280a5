"""Changes to be committed together. They are made on the board at once, and can be undone."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec
from google.protobuf.message import Message
from msgspec import UNSET, UnsetType

from clawplane.core.documents import own_document
from clawplane.scheduler import records
from clawplane.scheduler.board import Board
from clawplane.scheduler.records import Record
from clawplane.scheduler.store import Commit

R = TypeVar("R", bound=Record)


class Missing(Exception):
    """A record has to be read from the store, and the step then made again."""

    def __init__(self, key: str) -> None:
        self.key = key


class Entry(msgspec.Struct, array_like=True):
    """A commit, as the feed holds it."""

    base: int
    version: int
    # What changed among the live records. None is one that is gone, or no longer live.
    live: dict[str, bytes | None]
    documents: list[bytes]
    audit: list[bytes]


class Transaction:
    def __init__(self, board: Board, base: int, now: int) -> None:
        self.board = board
        self.now = now
        self._base = base
        # From the clock, so that a store that is put back in time never uses a number again.
        self._number = max(base, now * 1000)
        self._stored: dict[str, Record | None] = {}
        self._known: dict[str, Record | None] = {}
        self._undo: list[tuple[str, Record | None, Record | UnsetType | None]] = []
        self._events: list[tuple[str, Message]] = []

    def number(self) -> int:
        self._number += 1
        return self._number

    def get(self, kind: type[R], id_: str) -> R | None:
        key = kind.key_of(id_)
        record = self.board.records.get(key)
        if record is None and not kind.always_live:
            if key not in self._known:
                raise Missing(key)
            record = self._known[key]
        assert record is None or isinstance(record, kind)
        return record

    def put(self, record: R) -> R:
        """One that has not been read is taken to be new, or to be in no list."""
        self._set(record.key, record)
        return record

    def delete(self, record: Record) -> None:
        self._set(record.key, None)

    def log(self, profile: str, event: Message) -> None:
        self._events.append((profile, event))

    def supply(self, found: Iterable[tuple[str, bytes | None]]) -> None:
        for key, data in found:
            self._known.setdefault(key, records.decode(data) if data else None)

    def savepoint(self) -> tuple[int, int]:
        return len(self._undo), len(self._events)

    def roll_back(self, savepoint: tuple[int, int] = (0, 0)) -> None:
        while len(self._undo) > savepoint[0]:
            key, live, known = self._undo.pop()
            self.board.put(key, live)
            if known is UNSET:
                del self._known[key], self._stored[key]
            else:
                self._known[key] = known
        del self._events[savepoint[1] :]

    def seal(self, audit: list[bytes]) -> tuple[Commit, Entry | None]:
        """There is no entry if nothing has changed."""
        commit, live = Commit(self._base, self._base), {}
        for key, old in self._stored.items():
            if (new := self._known[key]) is not old:
                data = commit.records[key] = records.encode(new) if new else None
                before, after = _places(old), _places(new)
                commit.listed += after - before
                commit.unlisted += before - after
                if (old and old.live) or (new and new.live):
                    live[key] = data if new and new.live else None
        if not (commit.records or self._events or audit):
            return commit, None
        commit.version = self.number()
        documents = [own_document(profile, event, self.now) for profile, event in self._events]
        entry = Entry(self._base, commit.version, live, documents, audit)
        commit.entry = msgspec.msgpack.encode(entry)
        return commit, entry

    def _set(self, key: str, record: Record | None) -> None:
        live = self.board.records.get(key)
        before = live or self._known.get(key)
        self._stored.setdefault(key, before)
        self._undo.append((key, live, before if live or key in self._known else UNSET))
        self._known[key] = record
        self.board.put(key, record)


def _places(record: Record | None) -> set[tuple[str, int, str]]:
    if record is None:
        return set()
    number, key = record.number, record.key
    return {(name, number, key) for name in record.lists}

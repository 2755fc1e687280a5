"""A space's facts as arrays in memory, so that a recall can score them all at once.

It lives on the database's thread, and catches up with the tables before each use.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clawplane.core.words import phrase
from clawplane.memory import facts
from clawplane.memory.question import terms_of
from clawplane.memory.spaces import Visit

Places = NDArray[np.intp]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

CURRENT, SUPERSEDED, FORGOTTEN = range(3)

# A longer silence in a thread starts another episode, whose facts are no neighbours of the last's.
_SILENCE_MS = 6 * 3_600_000
# A block of vectors as floats stays in the processor's cache.
_BLOCK = 256
# The facts that hold a common word take long to list, so the lists of this many words are kept.
_COMMON, _KEPT_LISTS = 500, 256
_COLUMNS = {
    **dict.fromkeys(("id", "time"), "q"),
    **dict.fromkeys(("before", "after", "episode", "author", "kind", "readers"), "i"),
    **dict.fromkeys(("state", "traits"), "b"),
}


class Codes(dict[Any, int]):
    """Numbers each value as it is first seen."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


class Index:
    """A fact's place is its position in every column. A missing neighbour has the place -1."""

    def __init__(self) -> None:
        self.kinds, self.readers = Codes(), Codes()
        self.embedded = 0  # the first places have vectors
        self._columns = {name: array(code) for name, code in _COLUMNS.items()}
        self._authors = Codes()
        self._called: dict[str, set[int]] = defaultdict(set)
        self._last_in: dict[Hashable, int] = {}
        self._vectors: list[NDArray[np.int8]] = []
        self._lists: dict[str, tuple[int, Places]] = {}

    def __len__(self) -> int:
        return len(self._columns["id"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        """A view, which must be let go of before the index next grows."""
        values = self._columns[column]
        return np.frombuffer(values, values.typecode)

    def catch_up(self, visit: Visit, with_vectors: bool) -> None:
        for row in visit.db.execute(
            "SELECT id, occurred_at, saved_at, thread, owner, audience, author, kind, traits,"
            " supersedes FROM facts WHERE space = ? AND id > ? ORDER BY id",
            (visit.space, self._id_before(len(self))),
        ):
            self._add(*row)
        if with_vectors and self.embedded < len(self):
            self._add_vectors(visit)

    def forget(self, ids: Iterable[int]) -> None:
        for place in self.places_of(np.fromiter(ids, np.int64)).tolist():
            self._columns["state"][place] = FORGOTTEN
            if place // _BLOCK < len(self._vectors):
                self._vectors[place // _BLOCK][place % _BLOCK] = 0

    def places_of(self, ids: NDArray[np.int64]) -> Places:
        """Leaves out those that it has not caught up with."""
        places = np.searchsorted(self["id"], ids)
        return places[places < len(self)]

    def authors_called(self, term: str) -> set[int]:
        return self._called.get(term, set())

    def holding(self, visit: Visit, term: str) -> Places:
        through, known = self._lists.pop(term, (0, np.empty(0, np.intp)))
        ids = np.fromstring(facts.holding(visit, phrase(term), through), np.int64, sep=",")
        places = np.concatenate([known, self.places_of(ids)])
        if len(places) > _COMMON:
            self._lists[term] = self._id_before(len(self)), places
            if len(self._lists) > _KEPT_LISTS:
                del self._lists[next(iter(self._lists))]
        return places

    def products(self, vector: Scores) -> Scores:
        """With each of the `embedded` vectors."""
        blocks = [block.astype(np.float32) @ vector for block in self._vectors]
        return np.concatenate(blocks)[: self.embedded]

    def _id_before(self, place: int) -> int:
        return self._columns["id"][place - 1] if place else 0

    def _add(
        self,
        fact_id: int,
        time: int,
        saved_at: int,
        thread: str,
        owner: str | None,
        audience: str | None,
        author: str,
        kind: str,
        traits: int,
        supersedes: int | None,
    ) -> None:
        columns, place, readers = self._columns, len(self), self.readers[owner, audience]
        before = -1
        # With no thread, facts that were given the same time are of one occasion.
        if occasion := thread or (time != saved_at and time):
            before = self._last_in.get((occasion, readers), -1)
            self._last_in[occasion, readers] = place
        if before >= 0 and abs(time - columns["time"][before]) <= _SILENCE_MS:
            columns["after"][before] = place
        else:
            before = -1
        if author not in self._authors:
            for term in _names_of(author):
                self._called[term].add(self._authors[author])
        if supersedes:
            columns["state"][bisect_left(columns["id"], supersedes)] = SUPERSEDED
        episode = columns["episode"][before] if before >= 0 else place
        codes = (self._authors[author], self.kinds[kind], readers)
        values = (fact_id, time, before, -1, episode, *codes, CURRENT, traits)
        for column, value in zip(columns.values(), values, strict=True):
            column.append(value)

    def _add_vectors(self, visit: Visit) -> None:
        ids = self._columns["id"]
        for fact_id, data in visit.db.execute(
            "SELECT id, vector FROM facts JOIN vectors ON fact = id WHERE space = ? AND id > ?"
            " ORDER BY id",
            (visit.space, self._id_before(self.embedded)),
        ):
            place = bisect_left(ids, fact_id, self.embedded)
            while len(self._vectors) <= place // _BLOCK:
                self._vectors.append(np.zeros((_BLOCK, len(data)), np.int8))
            self._vectors[place // _BLOCK][place % _BLOCK] = np.frombuffer(data, np.int8)
            self.embedded = place + 1


def _names_of(author: str) -> list[str]:
    """A person goes by any part of their name. An agent's is often a word, so it goes by none."""
    return [] if "/" in author or author.islower() else terms_of(author)

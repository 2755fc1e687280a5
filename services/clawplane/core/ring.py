"""The newest events, held in memory for readers that keep up. A reader is only a cursor."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress
from typing import NamedTuple

from clawplane.core.addresses import ALL_PROFILES
from clawplane.v1.event_pb2 import EventFilter

# The most that a reader takes at once, unless one event is larger.
PAGE_BYTES = 512 * 2**10


class Scope(NamedTuple):
    """What an event is about."""

    type: str
    profile: str
    agent_id: str = ""
    session_key: str = ""
    run_id: str = ""


class Filter(NamedTuple):
    """An empty field selects everything. The projection's `log.read` says the same in SQL."""

    profile: str = ALL_PROFILES
    agent_id: str = ""
    session_key: str = ""
    run_id: str = ""

    @classmethod
    def of(cls, resolved: EventFilter) -> "Filter":
        return cls(resolved.profile, resolved.agent_id, resolved.session_key)

    def selects(self, scope: Scope) -> bool:
        if self.profile not in (ALL_PROFILES, scope.profile):
            return False
        if self.run_id:
            return scope.run_id == self.run_id and self.agent_id in ("", scope.agent_id)
        return scope.type.startswith("runtime.") or (
            self.agent_id in ("", scope.agent_id) and self.session_key in ("", scope.session_key)
        )


EVERYTHING = Filter()


class Page(NamedTuple):
    """Events as parallel lists, and the cursor that follows them."""

    through: int
    ids: Sequence[int]
    scopes: Sequence[Scope]
    items: Sequence[bytes]


class Ring:
    """Holds one item for each event in (tail, head], within a bound in bytes."""

    def __init__(self, head: int, capacity: int) -> None:
        self._capacity = capacity
        self._moved = asyncio.Event()
        self.reset(head)

    def reset(self, head: int) -> None:
        self.tail = self.head = head
        self._ids: list[int] = []
        self._scopes: list[Scope] = []
        self._items: list[bytes] = []
        self._offsets = [0]  # where each item starts, and where the last one ends
        self.wake()

    def add(self, page: Page) -> None:
        self._ids += page.ids
        self._scopes += page.scopes
        self._items += page.items
        self._offsets += accumulate(map(len, page.items), initial=self._offsets.pop())
        self.head = page.through
        if self._offsets[-1] - self._offsets[0] > self._capacity:
            # Dropping a quarter at a time keeps the cost per event constant.
            count = bisect_left(self._offsets, self._offsets[-1] - self._capacity * 3 // 4)
            self.tail = self._ids[count - 1]
            del self._ids[:count], self._scopes[:count], self._items[:count], self._offsets[:count]
        self.wake()

    def read(self, wanted: Filter, after: int) -> Page | None:
        """The next page, or None if the cursor has fallen off the ring."""
        if after < self.tail:
            return None
        start = bisect_right(self._ids, after)
        end = bisect_left(self._offsets, self._offsets[start] + PAGE_BYTES)
        through = self._ids[end - 1] if end < len(self._ids) else max(self.head, after)
        ids, scopes, items = self._ids[start:end], self._scopes[start:end], self._items[start:end]
        if wanted == EVERYTHING:
            return Page(through, ids, scopes, items)
        verdicts = {scope: wanted.selects(scope) for scope in set(scopes)}
        if not all(verdicts.values()):
            keep = [verdicts[scope] for scope in scopes]
            ids, scopes = list(compress(ids, keep)), list(compress(scopes, keep))
            items = list(compress(items, keep))
        return Page(through, ids, scopes, items)

    async def wait(self) -> None:
        """Returns at the next `add`, `reset` or `wake`."""
        await self._moved.wait()

    def wake(self) -> None:
        self._moved.set()
        self._moved.clear()

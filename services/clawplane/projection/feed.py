"""The log in motion: commits batches, then tells those who follow it or wait for a run."""

import asyncio
import logging
import sqlite3
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager

from clawplane.core.backoff import backoff
from clawplane.core.database import Database
from clawplane.core.errors import ServiceUnavailable
from clawplane.core.ring import EVERYTHING, Filter, Page, Ring, Scope
from clawplane.core.tasks import to_the_end
from clawplane.projection import log
from clawplane.projection.compaction import Compactor
from clawplane.projection.writer import Appended, Writer

logger = logging.getLogger(__name__)

# Enough for a few batches. A follower that is further behind reads from the database.
_RING_BYTES = 4 * 2**20


class Feed:
    def __init__(self, writing: Database, reading: Database, head: int) -> None:
        self.ring = Ring(head, _RING_BYTES)
        self._writing = writing
        self._reading = reading
        self._writer: Writer | None = None
        self._turn = asyncio.Lock()
        self._compactable = asyncio.Event()
        self._waiters: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    async def append(self, write: Callable[[Writer], Appended]) -> Appended:
        return await to_the_end(self._commit_and_publish(write))

    async def follow(self, wanted: Filter, cursor: int) -> AsyncGenerator[Page]:
        """Yields every page after the cursor, for ever. A page may hold no events."""
        while True:
            while cursor >= self.ring.head:
                await self.ring.wait()
            page = self.ring.read(wanted, cursor) or await self._reading.run(
                log.read, wanted, cursor
            )
            cursor = page.through
            yield page

    async def listen(self, kind: str) -> AsyncGenerator[list[Scope] | None]:
        """Yields what new events of one type are about; None first, and after falling behind."""
        cursor = -1
        while True:
            if (page := self.ring.read(EVERYTHING, cursor)) is None:
                cursor = self.ring.head
                yield None
            elif page.ids:
                cursor = page.through
                if scopes := [scope for scope in page.scopes if scope.type == kind]:
                    yield scopes
            else:
                await self.ring.wait()

    @contextmanager
    def watching(self, run_id: str) -> Iterator[asyncio.Event]:
        """The event is set whenever a run with this id ends, on any profile."""
        ended = asyncio.Event()
        self._waiters[run_id].add(ended)
        try:
            yield ended
        finally:
            self._waiters[run_id].remove(ended)
            if not self._waiters[run_id]:
                del self._waiters[run_id]

    async def compact_forever(self) -> None:
        compactor, delays = Compactor(), backoff(1, 60)
        while True:
            self._compactable.clear()
            try:
                if not await self._writing.run(compactor.step):
                    await self._compactable.wait()
            except ServiceUnavailable as error:
                logger.warning("Compaction will be tried again: %s", error)
                compactor = Compactor()
                await asyncio.sleep(next(delays))

    async def _commit_and_publish(self, write: Callable[[Writer], Appended]) -> Appended:
        def work(db: sqlite3.Connection) -> Appended:
            self._writer = self._writer or Writer(db)
            return write(self._writer)

        async with self._turn:
            try:
                appended = await self._writing.run(work)
            except Exception:
                self._writer = None
                raise
        if appended.page.ids:
            self.ring.add(appended.page)
        if appended.compactable:
            self._compactable.set()
        if self._waiters:
            for scope in appended.page.scopes:
                if scope.type == "run.ended":
                    for ended in self._waiters.get(scope.run_id, ()):
                        ended.set()
        return appended

"""One scheduler's copy of the live records, kept in step with the store and changed through it."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, TypeVar

import msgspec

from clawplane.core.tasks import Pulse
from clawplane.scheduler import records
from clawplane.scheduler.board import Board
from clawplane.scheduler.records import Job, Record, Schedule, Text
from clawplane.scheduler.store import END, Store
from clawplane.scheduler.transaction import Entry, Missing, Transaction

T = TypeVar("T")
R = TypeVar("R", bound=Record)

# It may be run more than once, so it must change nothing but the transaction.
Step = Callable[[Transaction], T]

_PAGE = 5000
# How long entries stay after they have been relayed, for replicas that are a little behind.
_KEEP_MS = 10_000
# A clock that goes back by less is waited for, so that no slot comes twice. It is cron's rule.
CLOCK_STEP_MS = 3 * 3_600_000

_decode_entry = msgspec.msgpack.Decoder(Entry).decode


class Replica:
    def __init__(self, store: Store, clock: Callable[[], int]) -> None:
        self.board = Board()
        self.store = store
        self.clock = clock
        # None until the board has been loaded.
        self.version: int | None = None
        # The entries that the log may lack, and the version up to which it has them all.
        self.unrelayed: deque[Entry] = deque()
        self.relayed = 0
        self.advanced = Pulse()
        self._watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def is_ahead_of(self, now: int) -> bool:
        """Versions follow the clock, and stay ahead of one that has been put back."""
        return (self.version or 0) > (now + CLOCK_STEP_MS) * 1000

    async def read(self, kind: type[R], ids: Sequence[str]) -> list[R | None]:
        """From the store, as the board holds changes that may yet be undone."""
        return await self.read_keys([kind.key_of(id_) for id_ in ids])

    async def messages(self, some: Sequence[Job | Schedule]) -> list[str]:
        texts = await self.read(Text, [work.order.text_id for work in some])
        return [text.text if text else "" for text in texts]

    async def read_keys(self, keys: Sequence[str]) -> list[Any]:
        return [records.decode(data) if data else None for data in await self.store.get(keys)]

    @contextmanager
    def watching(self, key: str) -> Iterator[asyncio.Event]:
        """The event is set whenever a live record is committed under this key, or ends."""
        changed = asyncio.Event()
        self._watchers[key].add(changed)
        try:
            yield changed
        finally:
            self._watchers[key].remove(changed)
            if not self._watchers[key]:
                del self._watchers[key]

    async def transact(self, steps: Sequence[Step[Any]], audit: list[bytes]) -> list[Any]:
        """Commits the steps together, the last of them after all others. One at a time.

        Returns what each returned, or the exception that it raised.
        """
        if self.version is None:
            await self.catch_up()
        must_commit = len(steps) > 1  # if only to check that they saw the latest
        while True:
            transaction = Transaction(self.board, self.version or 0, self.clock())
            try:
                outcomes = await self._run(transaction, steps[:-1])
                outcomes += await self._run(transaction, steps[-1:])
                commit, entry = transaction.seal(audit)
                ahead = self.is_ahead_of(transaction.now)
                old = commit.base if ahead else (transaction.now - _KEEP_MS) * 1000
                commit.trim = min(self.relayed, old)
                committed = not (entry or must_commit) or await self.store.commit(commit)
            except BaseException:
                transaction.roll_back()
                raise
            if committed:
                if entry:
                    self._advance(entry)
                return outcomes
            transaction.roll_back()
            must_commit = True
            await self.catch_up()

    async def catch_up(self) -> None:
        while True:
            if self.version is None:
                await self._load()
            version, written = await self.store.entries(self.version or 0)
            for entry in map(_decode_entry, written):
                if entry.base != self.version:
                    break
                for key, data in entry.live.items():
                    self.board.put(key, records.decode(data) if data else None)
                self._advance(entry)
            if self.version == version:
                return
            self.version = None  # the feed has moved on without us, or the store has gone back

    async def _load(self) -> None:
        """What changes meanwhile may or may not be seen. The feed then repeats it."""
        version, loaded = await self.store.version(), list[Record]()
        for name in records.LIVE_LISTS:
            before = END
            while page := await self.store.page(name, before, _PAGE):
                loaded += filter(None, await self.read_keys([key for _, key in page]))
                before = page[-1][0]
        feed = map(_decode_entry, (await self.store.entries(0))[1])
        self.unrelayed = deque(entry for entry in feed if entry.version <= version)
        self.board, self.version = Board(), version
        for record in sorted(loaded, key=attrgetter("number")):
            self.board.put(record.key, record)
        self._wake(list(self._watchers))

    async def _run(self, transaction: Transaction, steps: Sequence[Step[Any]]) -> list[Any]:
        outcomes: dict[int, object] = {}
        while True:
            missing = []
            for position, step in enumerate(steps):
                if position not in outcomes:
                    savepoint = transaction.savepoint()
                    try:
                        outcomes[position] = step(transaction)
                    except Missing as wanted:
                        transaction.roll_back(savepoint)
                        missing.append(wanted.key)
                    except Exception as error:
                        transaction.roll_back(savepoint)
                        outcomes[position] = error
            if not missing:
                return [outcomes[position] for position in range(len(steps))]
            transaction.supply(zip(missing, await self.store.get(missing), strict=True))

    def _advance(self, entry: Entry) -> None:
        self.version = entry.version
        self.unrelayed.append(entry)
        self._wake(list(self._watchers.keys() & entry.live.keys()))

    def _wake(self, keys: Sequence[str]) -> None:
        self.advanced.fire()
        for key in keys:
            for changed in self._watchers[key]:
                changed.set()

"""Commits whatever is waiting, together with whatever has come due. There is no timer between."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from clawplane.core.backoff import between_services
from clawplane.core.errors import PlaneError, ServiceUnavailable, as_plane_error
from clawplane.core.tasks import wait_at_most
from clawplane.scheduler import attempts, schedules, timing
from clawplane.scheduler.fleet import Fleet
from clawplane.scheduler.records import Job, Schedule
from clawplane.scheduler.replica import CLOCK_STEP_MS, Replica, Step
from clawplane.scheduler.transaction import Transaction

logger = logging.getLogger(__name__)

T = TypeVar("T")

_STEPS_AT_ONCE = 256
_DUE_AT_ONCE = 200
# In case the clock is set while we wait.
_LONGEST_WAIT_SECONDS = 5
_NOTICED_MS = 30_000


class Work(NamedTuple):
    """Running jobs whose runs are to be started, and to be looked up."""

    starts: list[Job]
    checks: list[Job]


def advance(tx: Transaction, fleet: Fleet, served: dict[str, int]) -> Work:
    checks = []
    for _ in range(_DUE_AT_ONCE):
        if not (due := tx.board.soonest()) or due[0] > tx.now:
            break
        if isinstance(due[1], Schedule):
            savepoint = tx.savepoint()
            try:
                schedules.fire(tx, due[1], fleet)
            except Exception as error:  # such as a time zone that this machine does not know
                tx.roll_back(savepoint)
                schedules.give_up(tx, due[1], as_plane_error(error, "Its slot").message)
        elif isinstance(due[1], Job) and (job := attempts.wake(tx, due[1], fleet)):
            checks.append(job)
    return Work(attempts.claim(tx, fleet, served), checks)


def _bring_forward(tx: Transaction, schedules_too: bool) -> None:
    for record in list(tx.board.records.values()):
        if schedules_too and isinstance(record, Schedule):
            schedules.bring_forward(tx, record)
        elif isinstance(record, Job):
            attempts.bring_forward(tx, record)


class Desk:
    def __init__(self, replica: Replica, fleet: Callable[[], Fleet]) -> None:
        self.failure: PlaneError | None = None
        self._replica = replica
        self._fleet = fleet
        self._waiting: list[tuple[Step[Any], asyncio.Future[Any]]] = []
        self._audit: list[bytes] = []
        self._woken = asyncio.Event()
        self._latest = 0
        self._behind = True
        # The clock at the last commit, and at the last attempt at one.
        self._time = self._seen = 0
        # When each agent was last given a place.
        self._served: dict[str, int] = {}

    async def apply(self, step: Step[T]) -> T:
        """Returns once what the step did is on disk."""
        if self.failure:
            raise ServiceUnavailable(self.failure.message, remedy=self.failure.remedy)
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((step, outcome))
        self.wake()
        return await outcome

    async def sync(self) -> None:
        """Returns once the board is level with the store. It fails while the store does."""
        await self.apply(lambda _: None)

    def audit(self, entry: bytes) -> None:
        """It goes with the next commit."""
        if not self.failure:
            self._audit.append(entry)
            self.wake()

    def wake(self) -> None:
        self._woken.set()

    async def hear_others(self) -> None:
        async for version in self._replica.store.versions():
            self._latest = version
            self.wake()

    async def run(self, hand_over: Callable[[Work], None]) -> None:
        delays = between_services()
        try:
            while True:
                self._woken.clear()
                try:
                    hand_over(work := await self._commit())
                except Exception as error:
                    if not self.failure:
                        delays = between_services()
                        logger.warning("Jobs wait until their store is back: %s", error)
                    self._fail(as_plane_error(error, "The scheduler"))
                    await asyncio.sleep(next(delays))
                    continue
                if not (self._waiting or len(work.starts) == attempts.CLAIMS_AT_ONCE):
                    await self._rest()
        finally:
            self._fail(ServiceUnavailable("The scheduler service is shutting down."))

    async def _commit(self) -> Work:
        if self._behind or self._latest > (self._replica.version or 0):
            self._latest = 0
            await self._replica.catch_up()
            self._behind, self.failure = False, None
        batch, audit = self._waiting[:_STEPS_AT_ONCE], self._audit
        self._audit = []
        steps = [step for step, _ in batch]
        *outcomes, work = await self._replica.transact([*steps, self._advance], audit)
        del self._waiting[: len(batch)]
        for (_, waiter), outcome in zip(batch, outcomes, strict=True):
            _resolve(waiter, outcome)
        if isinstance(work, Exception):
            raise work
        assert isinstance(work, Work)
        self._time = self._seen
        return work

    def _advance(self, tx: Transaction) -> Work:
        last = self._time or (self._replica.version or 0) // 1000
        if (gone_back := last - tx.now) > _NOTICED_MS:
            words = timing.in_words(gone_back // 1000 * 1000)
            then = "go by the new time" if gone_back > CLOCK_STEP_MS else "wait for it"
            logger.warning("The clock has gone back by %s. Schedules %s.", words, then)
            _bring_forward(tx, schedules_too=gone_back > CLOCK_STEP_MS)
        self._seen = tx.now
        return advance(tx, self._fleet(), self._served)

    async def _rest(self) -> None:
        due = self._replica.board.soonest()
        seconds = (due[0] - self._replica.clock()) / 1000 if due else _LONGEST_WAIT_SECONDS
        if not self._woken.is_set():
            await wait_at_most(self._woken, min(max(0, seconds), _LONGEST_WAIT_SECONDS))

    def _fail(self, failure: PlaneError) -> None:
        """The last commit may have been made, which catching up will show."""
        self.failure, self._behind = failure, True
        for _, waiter in self._waiting:
            _resolve(waiter, ServiceUnavailable(failure.message, remedy=failure.remedy))
        self._waiting.clear()


def _resolve(waiter: asyncio.Future[Any], outcome: object) -> None:
    if not waiter.done():
        if isinstance(outcome, Exception):
            waiter.set_exception(outcome)
        else:
            waiter.set_result(outcome)

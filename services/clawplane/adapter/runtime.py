"""One profile's runtime, as the rest of the adapter calls it."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from clawplane.adapter.driver import CALL_SECONDS, Driver, Params
from clawplane.adapter.journal import Journal
from clawplane.adapter.profile import Profile
from clawplane.adapter.reads import Answer
from clawplane.adapter.roster import Roster
from clawplane.core import openclaw
from clawplane.core.allowlist import check_method
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.errors import (
    Conflict,
    GatewayDisconnected,
    GatewayTimeout,
    GatewayUnavailable,
    HashConflict,
    PlaneError,
    RuntimeRefused,
    Unsupported,
)
from clawplane.core.fields import words_of
from clawplane.core.tasks import wait_at_most
from clawplane.v1.profile_pb2 import CAPABILITY_HISTORY, Capability
from clawplane.v1.status_pb2 import Freshness

logger = logging.getLogger(__name__)

T = TypeVar("T")
Undo = Callable[[], Awaitable[object]]
# Is told, before each step of a change, how to undo it.
OnFailure = Callable[[Undo], None]

UNREACHABLE = (GatewayUnavailable, GatewayDisconnected, GatewayTimeout)

# A first attempt to connect has an outcome by then.
_SETTLE_SECONDS = 10
# Long enough for a gateway to restart, or for its limit on writes to lift.
_PERSIST_SECONDS = 70
# A change waits this long for its turn, so that it never starts after its caller has given up.
_TURN_SECONDS = 45
_APPLY_SECONDS = 30
_MAX_CONFLICTS = 5
_POLL_SECONDS = 0.1
# These leave everything but one session as it was.
_ON_OPEN_RUNS = ("chat.abort", "exec.approval.resolve")
_CHAT_METHODS = ("chat.send", *_ON_OPEN_RUNS)
# A change writes back what these return, so it must see a secret in them and not its mask.
_WRITTEN_BACK = ("config.get", "exec.approvals.get", "agents.files.get", "cron.list")


class Live(NamedTuple):
    """The outcome of a read that the log can stand in for."""

    answer: Answer | None = None
    # Why a runtime that would have the answer was not heard.
    error: str | None = None

    def freshness(self, logged: Freshness | None = None) -> Freshness:
        """`logged` is the freshness of the log's answer, if that was used."""
        if logged is None:
            return Freshness(source=Freshness.SOURCE_GATEWAY, as_of=to_timestamp(now_ms()))
        if self.error and not logged.stale:
            logged.source, logged.stale = Freshness.SOURCE_PROJECTION, True
            logged.reason = "gateway_unavailable"
        return logged


@dataclass
class Runtime:
    profile: Profile
    journal: Journal
    driver: Driver
    task: asyncio.Task[None] | None  # None after Disconnect
    unit: float
    # Held through each change that takes several steps.
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)
    _changer: asyncio.Task[object] | None = None
    # When the change in hand, if it is being undone, stops trying.
    _undo_until: float = math.inf

    async def settled(self) -> None:
        """A request that comes during the first attempt to connect waits for its outcome."""
        if not self.journal.settled.is_set():
            await wait_at_most(self.journal.settled, _SETTLE_SECONDS)

    async def require_connected(self) -> None:
        await self.settled()
        if not self.journal.connected:
            raise self.journal.unavailable()

    def require(self, capability: Capability) -> None:
        if capability not in self.driver.capabilities:
            word = words_of(Capability.DESCRIPTOR)[capability]
            raise Unsupported(f"A {self.profile.kind} runtime cannot manage {word}.")

    async def call(self, method: str, params: Params, timeout: float = CALL_SECONDS) -> bytes:
        """For a method that may change something."""
        try:
            return await self._send(method, params, timeout)
        finally:
            if method not in _CHAT_METHODS:
                self.journal.reads.forget()

    async def read(self, method: str, params: Params) -> Answer:
        """For a read that callers may share."""
        await self.require_connected()
        return await self.journal.reads.get(method, params, lambda: self._send(method, params))

    async def read_as(self, method: str, params: Params, shape: type[T]) -> T:
        return expect((await self.read(method, params)).payload, shape, method)

    async def read_roster(self) -> Roster:
        return await self.read_as("agents.list", {}, Roster)

    async def read_history(self, method: str, params: Params) -> Live:
        """Has no answer if the runtime is out of reach or keeps no history."""
        if CAPABILITY_HISTORY not in self.driver.capabilities:
            return Live()
        try:
            return Live(await self.read(method, params))
        except UNREACHABLE as error:
            return Live(error=self.journal.connection.error or error.message)

    async def ask(self, method: str, params: Params, shape: type[T]) -> T:
        """For a read that a change will be based on. Amid a change, it waits out a restart."""
        if self._changer is not asyncio.current_task():
            await self.require_connected()
        send = partial(self._send, method, params, masked=method not in _WRITTEN_BACK)
        return expect(await self.persist(send), shape, method)

    async def roster(self) -> Roster:
        """Asks for the agents, and brings the fleet in the log up to date with them."""
        roster = await self.ask("agents.list", {}, Roster)
        self.journal.report_agents(roster)
        await self.journal.outbox.try_to_flush()
        return roster

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Tries a step that is safe to repeat through conflicts, rate limits and a restart."""
        clock, conflicts = asyncio.get_running_loop().time, 0
        deadline = min(clock() + _PERSIST_SECONDS * self.unit, self._undo_until)
        while True:
            try:
                return await attempt()
            except HashConflict:
                if (conflicts := conflicts + 1) == _MAX_CONFLICTS:
                    raise
                pause = _POLL_SECONDS * conflicts
            except (GatewayUnavailable, GatewayDisconnected, RuntimeRefused) as error:
                pause = max(_POLL_SECONDS, getattr(error, "retry_after", 0))
                stopped = self.task is None or self.task.done()
                if stopped or not error.temporary or clock() + pause * self.unit > deadline:
                    raise
            await asyncio.sleep(pause * self.unit)

    async def wait_for(self, probe: Callable[[], Awaitable[object]], deed: str) -> None:
        """Gateways answer a write before they act on it."""
        clock = asyncio.get_running_loop().time
        deadline = min(clock() + _APPLY_SECONDS * self.unit, self._undo_until)
        while not await probe():
            if clock() > deadline:
                raise GatewayTimeout(f"The gateway did not {deed} in time.")
            await asyncio.sleep(_POLL_SECONDS * self.unit)

    @asynccontextmanager
    async def all_or_nothing(self) -> AsyncIterator[OnFailure]:
        """Yields a function that is told, before each step, how to undo it.

        A step that failed may have taken effect, so its undoing must be harmless if it has not.
        """
        undoings: list[Undo] = []
        await self._take_turn()
        try:
            await self.require_connected()
            yield undoings.append
        except Exception as failure:
            await self._undo(undoings, failure)
            raise
        finally:
            self._changer, self._undo_until = None, math.inf
            self.changing.release()

    async def _take_turn(self) -> None:
        await self.require_connected()
        try:
            async with asyncio.timeout(_TURN_SECONDS * self.unit):
                await self.changing.acquire()
        except TimeoutError:
            raise Conflict(
                "Another change to this runtime is under way.", remedy="Try again."
            ) from None
        self._changer = asyncio.current_task()

    async def _undo(self, undoings: list[Undo], failure: Exception) -> None:
        self._undo_until = asyncio.get_running_loop().time() + _PERSIST_SECONDS * self.unit
        for undo in reversed(undoings):
            try:
                await undo()
            except PlaneError as error:
                logger.warning("%s: a step was not undone: %s", self.journal.profile, error)
                if isinstance(failure, PlaneError):
                    failure.remedy = f"It could not all be undone, so check what it did: {error}"

    async def _send(
        self, method: str, params: Params, timeout: float = CALL_SECONDS, masked: bool = True
    ) -> bytes:
        check_method(method)
        # A direct runtime's runs are in our hands, and may go on while its checks fail.
        if self.profile.is_gateway or method not in _ON_OPEN_RUNS:
            await self.require_connected()
        await self.settled()
        return await self.driver.call(method, params, timeout, masked)


def expect(payload: bytes, shape: type[T], method: str) -> T:
    answer = openclaw.read(payload, shape)
    if answer is None:
        raise RuntimeRefused(f"The runtime's answer to {method} is not what was expected.")
    return answer

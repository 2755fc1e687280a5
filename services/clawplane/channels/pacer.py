"""Keeps sends within a platform's rate limits."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_KEPT = 10_000


class Limit(NamedTuple):
    key: str
    seconds: float
    burst: int = 1
    # Many chats draw on it. Any other is used by one lane alone.
    shared: bool = False


class Pacer:
    def __init__(self, unit: float) -> None:
        self._unit = unit
        self._clock = asyncio.get_running_loop().time
        # When each would next be free, if it allowed no burst.
        self._free: dict[str, float] = {}
        self._held: dict[str, float] = {}
        # The process before this one may have sent something a moment ago.
        self._start = self._clock() + unit

    def is_idle(self, limits: Sequence[Limit]) -> bool:
        """For what can be left out, and so must not use up a burst."""
        ends = (max(self._free.get(key, 0), self._held.get(key, 0)) for key, *_ in limits)
        return max(self._start, *ends, 0) <= self._clock()

    async def wait(self, limits: Sequence[Limit]) -> None:
        for limit in sorted(limits, key=lambda limit: limit.shared):
            while True:
                slack = (limit.burst - 1) * limit.seconds * self._unit
                turn = max(self._free.get(limit.key, 0) - slack, self._held.get(limit.key, 0))
                turn = max(turn, self._start)
                if limit.shared:
                    self._charge(limit, turn)
                if (delay := turn - self._clock()) > 0:
                    await asyncio.sleep(delay)
                if self._held.get(limit.key, 0) <= turn:
                    break

    def used(self, limits: Iterable[Limit]) -> None:
        """A chat's limit counts from the answer, as the request may have been slow to arrive."""
        for limit in limits:
            if not limit.shared:
                self._charge(limit, 0)
        if len(self._free) > _KEPT and len(self._free) % 1000 == 0:
            self._free = {key: at for key, at in self._free.items() if at > self._clock()}

    def hold(self, limits: Sequence[Limit], seconds: float) -> None:
        """The platform has said how long to wait. That is taken to mean the first of them."""
        self._held = {key: at for key, at in self._held.items() if at > self._clock()}
        self._held |= {limit.key: self._clock() + seconds for limit in limits[:1]}

    def _charge(self, limit: Limit, turn: float) -> None:
        start = max(self._free.get(limit.key, 0), self._clock(), turn)
        self._free[limit.key] = start + limit.seconds * self._unit

"""When each service deletes what is older than the operator's retention."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from clawplane.core.clock import DAY_MS, now_ms
from clawplane.core.errors import ServiceUnavailable

logger = logging.getLogger(__name__)

_HOUR = 3600


class Retention(NamedTuple):
    # Zero deletes nothing.
    days: float = 0
    # Seconds in the unit that waits are measured in.
    unit: float = 1

    async def apply(self, step: Callable[[int], Awaitable[object]]) -> None:
        """`step` deletes some of what is from before a time, and says whether more may be left."""
        start, kept_ms = now_ms() - time.monotonic() * 1000, self.days * DAY_MS
        while self.days:
            # A clock that jumps ahead must not make everything old.
            cutoff = int(min(now_ms(), start + time.monotonic() * 1000) - kept_ms)
            try:
                while await step(cutoff):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)  # leaves most of the store's time to others
            except ServiceUnavailable as error:
                logger.warning("What is past its retention stays for now: %s", error)
            await asyncio.sleep(min(_HOUR * self.unit, kept_ms / 1000))


FOR_EVER = Retention()

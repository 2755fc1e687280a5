"""Delays between attempts."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

from clawplane.core.errors import PlaneError

_FIRST, _LONGEST = 0.05, 1


def backoff(first: float, longest: float) -> Iterator[float]:
    """Grows by 1.7 each time. Jitter keeps clients that failed together from returning together."""
    delay = first
    while True:
        yield delay * random.uniform(0.7, 1.0)
        delay = min(delay * 1.7, longest)


def between_services() -> Iterator[float]:
    """Another of our services is found again within a second of its return."""
    return backoff(_FIRST, _LONGEST)


async def stay_connected(follow: Callable[[], Awaitable[None]]) -> None:
    """For a stream from another of our services. Calls `follow` again whenever it ends or fails."""
    clock, delays = asyncio.get_running_loop().time, between_services()
    while True:
        started = clock()
        with suppress(PlaneError):
            await follow()
        if clock() - started > _LONGEST:
            delays = between_services()
        await asyncio.sleep(next(delays))

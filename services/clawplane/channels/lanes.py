"""Work that is done in order within a lane, and side by side across lanes."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from clawplane.core.backoff import backoff
from clawplane.core.errors import as_plane_error


class Lanes:
    """`step` does a lane's next piece of work, and returns whether there was one."""

    def __init__(
        self, group: asyncio.TaskGroup, step: Callable[[str], Awaitable[bool]], unit: float
    ) -> None:
        self._group = group
        self._step = step
        self._unit = unit
        # Those that have a task, and whether it has been woken since it last looked.
        self._woken: dict[str, bool] = {}

    def wake(self, lanes: Iterable[str]) -> None:
        for lane in lanes:
            if lane not in self._woken:
                self._group.create_task(self._work(lane))
            self._woken[lane] = True

    async def _work(self, lane: str) -> None:
        delays = backoff(0.25, 5)
        while self._woken[lane]:
            self._woken[lane] = False
            try:
                if await self._step(lane):
                    self._woken[lane], delays = True, backoff(0.25, 5)
            except Exception as error:  # what is stored is still there for the next try
                passing = as_plane_error(error, f"The work for {lane}").temporary
                self._woken[lane] = True
                await asyncio.sleep((next(delays) if passing else 60) * self._unit)
        del self._woken[lane]

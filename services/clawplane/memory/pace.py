"""Holds a backlog of embedding back while events stream, on a machine with no core to spare.

A low priority is not enough there: a thread that wakes can still wait some milliseconds.
"""

import asyncio
import os
from contextlib import suppress

from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.v1.log_pb2 import ListExchangesRequest, ListExchangesResponse

_BATCH = 32
_ENOUGH_CORES = 4
_PAUSE_SECONDS = 0.25


class Pace:
    def __init__(self, client: Client, unit: float) -> None:
        # Since the last batch. They are let through, so that a backlog never grows for this.
        self.saved = 0
        self._client = client
        self._unit = unit
        self._head = 0

    async def next_batch(self) -> int:
        """Waits for its turn, and returns how many facts it may have."""
        streams = (os.cpu_count() or 1) < _ENOUGH_CORES and await self._log_has_moved()
        if streams:
            await asyncio.sleep(_PAUSE_SECONDS * self._unit)
        saved, self.saved = self.saved, 0
        return min(1 + saved, _BATCH) if streams else _BATCH

    async def _log_has_moved(self) -> bool:
        before = self._head
        with suppress(PlaneError):
            page = await self._client.call(ListExchangesRequest(), ListExchangesResponse)
            self._head = page.through
        return self._head > before + 1

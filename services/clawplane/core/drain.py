"""Lets the changes that are under way finish when a service is told to stop."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from clawplane.core.errors import ServiceUnavailable
from clawplane.core.rpcs import Rpc
from clawplane.core.tasks import wait_at_most

# Less than the ten that container engines allow.
_SECONDS = 5


class Drain:
    def __init__(self) -> None:
        self._changes = 0
        self._done: asyncio.Event | None = None

    @contextmanager
    def around(self, rpc: Rpc) -> Iterator[None]:
        if self._done and rpc.changes:
            raise ServiceUnavailable("The service is shutting down.")
        self._changes += rpc.changes
        try:
            yield
        finally:
            self._changes -= rpc.changes
            if self._done and not self._changes:
                self._done.set()

    async def wait(self) -> bool:
        """Refuses changes from now on, and says whether it had to wait for any."""
        self._done = asyncio.Event()
        if busy := self._changes > 0:
            await wait_at_most(self._done, _SECONDS)
        return busy

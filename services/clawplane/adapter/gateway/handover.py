"""A gateway holds a session for a moment after its reply, and swallows a message sent meanwhile."""

import asyncio
from contextlib import suppress

from clawplane.adapter.gateway.connecting import Gateway
from clawplane.adapter.gateway.sessions import list_sessions
from clawplane.core.errors import PlaneError

# In seconds.
_HELD_AT_MOST = 3
_ASK_EVERY = 0.03


class Handover:
    def __init__(self, unit: float) -> None:
        self._longest = _HELD_AT_MOST * unit
        self._free_by: dict[str, float] = {}  # in order of time

    def note_reply(self, session_key: str) -> None:
        now, key = asyncio.get_running_loop().time(), session_key.lower()
        self._free_by.pop(key, None)
        self._free_by[key] = now + self._longest
        while self._free_by[oldest := next(iter(self._free_by))] < now:
            del self._free_by[oldest]

    async def wait(self, gateway: Gateway, session_key: str) -> None:
        key = session_key.lower()
        free_by = self._free_by.pop(key, 0)
        if free_by <= asyncio.get_running_loop().time():
            return
        # Whatever goes wrong here, the message itself has not been tried.
        with suppress(TimeoutError, PlaneError):
            async with asyncio.timeout_at(free_by):
                while await _is_held(gateway, key):  # noqa: ASYNC110 (no event tells)
                    await asyncio.sleep(_ASK_EVERY)


async def _is_held(gateway: Gateway, key: str) -> bool:
    rows = (await list_sessions(gateway, search=key)).sessions
    return any(row.has_active_run for row in rows if row.key.lower() == key)

"""Shares reads of a runtime between callers, so that many consoles cost what one does.

An answer is dropped as soon as we change, or hear of a change to, what it is about. It also
expires, for changes that a runtime does not announce.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

import msgspec

from clawplane.adapter.driver import Params

SESSIONS, CRON, CONFIG = "sessions", "cron", "config"

_LIFE_SECONDS = 5
_MAX_ANSWERS = 256
_TOPICS = {"sessions.list": SESSIONS, "status": SESSIONS, "cron.list": CRON}


class Answer(NamedTuple):
    payload: bytes
    status: str  # `miss`, `coalesced` or `hit`
    age_ms: int


class _Shared(NamedTuple):
    task: asyncio.Task[bytes]
    topics: frozenset[str]
    asked_at: float


class SharedReads:
    def __init__(self) -> None:
        self._shared: dict[bytes, _Shared] = {}

    async def get(
        self, method: str, params: Params, fetch: Callable[[], Coroutine[Any, Any, bytes]]
    ) -> Answer:
        key, loop = msgspec.json.encode((method, params)), asyncio.get_running_loop()
        if shared := self._shared.get(key):
            status = "hit" if shared.task.done() else "coalesced"
        elif len(self._shared) >= _MAX_ANSWERS:
            return Answer(await fetch(), "miss", 0)
        else:
            status, task = "miss", loop.create_task(fetch())
            shared = self._shared[key] = _Shared(task, _topics_of(method, params), loop.time())
            task.add_done_callback(lambda _: self._settle(key, task))
        age_ms = round((loop.time() - shared.asked_at) * 1000)
        # The call is not this caller's to cancel. It ends by its own timeout.
        return Answer(await asyncio.shield(shared.task), status, age_ms)

    def forget(self, *topics: str) -> None:
        """A topic is one of the constants or a session's key. With none, everything goes."""
        self._shared = {
            key: shared
            for key, shared in self._shared.items()
            if topics and shared.topics.isdisjoint(topics)
        }

    def forget_session(self, key: str) -> None:
        self.forget(SESSIONS, key.lower())

    def _settle(self, key: bytes, task: asyncio.Task[bytes]) -> None:
        def drop() -> None:
            if key in self._shared and self._shared[key].task is task:
                del self._shared[key]

        if task.cancelled() or task.exception():
            drop()
        else:
            task.get_loop().call_later(_LIFE_SECONDS, drop)


def _topics_of(method: str, params: Params) -> frozenset[str]:
    keys = params.get("keys") or filter(None, [params.get("sessionKey")])
    return frozenset(key.lower() for key in keys) or frozenset([_TOPICS.get(method, CONFIG)])

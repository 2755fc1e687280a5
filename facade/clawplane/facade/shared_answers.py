"""Answers that follow from the log alone, shared by all who ask while its head stays put."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

from starlette.responses import Response

from clawplane.facade.hub import Hub

_MOST = 64


@dataclass
class _Answer:
    head: int
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    response: Response | None = None


class SharedAnswers:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._answers: dict[Hashable, _Answer] = {}

    async def get(self, key: Hashable, ask: Callable[[], Awaitable[Response]]) -> Response:
        """A failure is not shared: those who waited for it then ask for themselves."""
        if not self._hub.subscribed:
            return await ask()
        if (answer := self._answers.get(key)) and answer.head == self._hub.ring.head:
            await answer.settled.wait()
            if answer.response:
                return answer.response
        if len(self._answers) == _MOST:
            self._answers.clear()
        answer = self._answers[key] = _Answer(self._hub.ring.head)
        try:
            answer.response = await ask()
        finally:
            answer.settled.set()
        return answer.response

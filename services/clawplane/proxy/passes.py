"""The sandboxes that have a run now, as the adapter tells of them."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from clawplane.core import hosts
from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client
from clawplane.core.errors import Forbidden, PlaneError
from clawplane.core.tasks import Pulse, to_the_end
from clawplane.v1 import proxy_pb2 as pb

logger = logging.getLogger(__name__)

# A run's first request can overtake the news of it, most of all while we are reconnecting.
_LAG_SECONDS = 2.5
_NO_RUN = "A sandbox has no way out while it has no run."


class Holder:
    """A sandbox whose pass is open."""

    def __init__(self, granted: pb.Pass, client: Client) -> None:
        self.granted = granted
        self.hosts = hosts.Policy(granted.allowed_hosts, granted.denied_hosts)
        self.client = client
        self.tasks: set[asyncio.Task[object]] = set()

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """The task is cancelled if the pass closes meanwhile."""
        task = asyncio.current_task()
        assert task
        self.tasks.add(task)
        try:
            yield
        finally:
            self.tasks.discard(task)

    async def report(self, use: pb.ReportUseRequest) -> None:
        use.token = self.granted.token
        try:
            await to_the_end(self.client.call(use, pb.ReportUseResponse))
        except PlaneError as error:
            logger.warning("What %s did was not recorded: %s", self.granted.agent, error)

    async def refuse(self, target: str, error: PlaneError) -> None:
        await self.report(pb.ReportUseRequest(refusal={"target": target, "reason": error.message}))


class Passes:
    def __init__(self, client: Client) -> None:
        self.changed = Pulse()
        self._client = client
        self._open: dict[str, Holder] = {}

    async def holder_of(self, token: str, target: str) -> Holder:
        try:
            async with asyncio.timeout(_LAG_SECONDS):
                while token not in self._open:
                    await self.changed.next().wait()
        except TimeoutError:
            refusal = {"target": target, "reason": _NO_RUN}
            with suppress(PlaneError):  # no sandbox has had that token
                use = pb.ReportUseRequest(token=token, refusal=refusal)
                await self._client.call(use, pb.ReportUseResponse)
            raise Forbidden(_NO_RUN) from None
        return self._open[token]

    async def follow(self) -> None:
        await stay_connected(self._follow)

    async def _follow(self) -> None:
        try:
            async for news in self._client.stream(pb.WatchPassesRequest(), pb.WatchPassesResponse):
                self._close(list(news.closed))
                self._open |= {one.token: Holder(one, self._client) for one in news.opened}
                self.changed.fire()
        finally:
            self._close(list(self._open))

    def _close(self, tokens: list[str]) -> None:
        for token in tokens:
            for task in self._open.pop(token).tasks:
                task.cancel()

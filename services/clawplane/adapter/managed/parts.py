"""What the engines whose runs are in sandboxes share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from clawplane.adapter.managed.config import ManagedConfig
from clawplane.adapter.managed.passes import Passes
from clawplane.adapter.managed.sandboxes import Sandboxes
from clawplane.adapter.managed.workers import Workers
from clawplane.adapter.outbox import Outbox
from clawplane.core.database import Database
from clawplane.core.server import Method, methods_of
from clawplane.core.tasks import Pulse, background


class Around(NamedTuple):
    facade_url: str
    # The proxy's address for sandboxes.
    egress: str
    # What no sandbox may see.
    hidden: list[str]


class Parts(NamedTuple):
    config: ManagedConfig
    around: Around
    passes: Passes
    workers: Workers
    sandboxes: Sandboxes
    changed: Pulse

    def methods(self) -> dict[str, Method]:
        return methods_of(self.passes) | methods_of(self.workers) | methods_of(self.sandboxes)


@asynccontextmanager
async def opened(
    config: ManagedConfig, around: Around, database: Database, outbox: Outbox, unit: float
) -> AsyncIterator[Parts]:
    async with background() as group:
        workers = Workers(database, group, changed := Pulse())
        await workers.load()
        sandboxes = Sandboxes(config, workers, group, changed, unit)
        group.create_task(sandboxes.evict_forever())
        yield Parts(config, around, Passes(outbox), workers, sandboxes, changed)

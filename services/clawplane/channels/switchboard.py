"""All that runs for one config: its connections, and the work between them and the log."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from clawplane.channels import alerts, deliveries, follower, inbox, lookout, threads
from clawplane.channels import connection as connections
from clawplane.channels.alerts import Alerts
from clawplane.channels.connection import Connection
from clawplane.channels.desk import Desk
from clawplane.channels.heard import Heard
from clawplane.channels.lanes import Lanes
from clawplane.channels.outbox import Outbox
from clawplane.channels.refusals import Later, explained
from clawplane.channels.store import Store, Tx
from clawplane.core.backoff import backoff
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.core.tasks import background
from clawplane.v1.channel_config_pb2 import ChannelConfig

logger = logging.getLogger(__name__)

_TICK_SECONDS = 1.5


class Switchboard:
    def __init__(self, config: ChannelConfig, store: Store, client: Client, unit: float) -> None:
        self.config = config
        self.connections: dict[str, Connection] = {}
        self.alerts = Alerts(list(config.alerts_to), unit)
        self._store = store
        self._client = client
        self._unit = unit

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for config in self.config.connections:
                opening = connections.opened(config, self._unit)
                self.connections[config.id] = await stack.enter_async_context(opening)
            yield

    async def run(self, state_dir: Path) -> None:
        """With no connection it does nothing, and costs the log nothing."""
        store, unit = self._store, self._unit
        if not self.connections:
            await store(follower.forget_cursor)
            await store(alerts.forget_all)
            await asyncio.Future()
        parts = (self.connections, store, self._client, self.alerts)
        following = follower.Follower(*parts, self.config.approvals_to)
        outbox = Outbox(*parts, unit)
        listeners = map(self._listen, self.connections.values())
        async with background(
            following.run(), lookout.look_forever(*parts, state_dir, unit), *listeners
        ) as group:
            await following.has_cursor.wait()
            incoming = Lanes(group, Desk(*parts, unit).step, unit)
            outgoing = Lanes(group, outbox.step, unit)

            def wake(tx: Tx) -> None:
                incoming.wake(tx.incoming)
                outgoing.wake(tx.outgoing)

            with store.telling(wake):
                await store(_take_up)
                while True:
                    await asyncio.sleep(_TICK_SECONDS * unit)
                    with suppress(PlaneError):
                        await store(self.alerts.tell_due)
                        await store(threads.excuse_delays, unit)
                        outgoing.wake(await outbox.drafts.tick())

    async def _listen(self, connection: Connection) -> None:
        delays = backoff(0.5, 10)

        async def keep(all_heard: Sequence[Heard]) -> None:
            nonlocal delays
            if all_heard:
                await self._store(inbox.take, connection, all_heard)
            if connection.error:
                logger.info("%s: Connected.", connection.id)
            connection.error, delays = "", backoff(0.5, 10)

        if not connection.config.agent:  # the alerts' webhook
            connection.error = ""
            return None
        while True:
            try:
                return await connection.platform.listen(keep)
            except Exception as failure:
                error = explained(failure, connection.id)
            if connection.error != str(error):
                logger.warning("%s: %s", connection.id, error)
            connection.error = str(error)
            asked = error.seconds if isinstance(error, Later) else 0
            await asyncio.sleep(next(delays) * self._unit + asked)


def _take_up(tx: Tx) -> None:
    tx.incoming |= inbox.open_lanes(tx)
    tx.outgoing |= deliveries.waiting_lanes(tx)

"""The switchboard for the config that the adapter has now. It may come back with another."""

import asyncio
from pathlib import Path

from clawplane.channels.store import Store
from clawplane.channels.switchboard import Switchboard
from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client
from clawplane.core.errors import ServiceUnavailable
from clawplane.core.tasks import Pulse, background
from clawplane.v1.channel_config_pb2 import (
    ChannelConfig,
    WatchChannelConfigRequest,
    WatchChannelConfigResponse,
)


class Current:
    def __init__(self, state_dir: Path, store: Store, client: Client, unit: float) -> None:
        self.tried = asyncio.Event()
        self._state_dir = state_dir
        self._store = store
        self._client = client
        self._unit = unit
        self._config: ChannelConfig | None = None
        self._board: Switchboard | None = None
        self._changed = Pulse()

    @property
    def board(self) -> Switchboard:
        if self._board is None:
            raise ServiceUnavailable(
                "The channels service has not had its config from the adapter."
            )
        return self._board

    async def follow_config(self) -> None:
        await stay_connected(self._follow_config)

    async def _follow_config(self) -> None:
        request = WatchChannelConfigRequest()
        try:
            async for got in self._client.stream(request, WatchChannelConfigResponse):
                if got.config != self._config:
                    self._config = got.config
                    self._changed.fire()
        finally:
            self.tried.set()

    async def run(self) -> None:
        while True:
            changed = self._changed.next()
            if self._config is None:
                await changed.wait()
                continue
            board = Switchboard(self._config, self._store, self._client, self._unit)
            async with board.opened(), background(board.run(self._state_dir)):
                self._board = board
                self.tried.set()
                await changed.wait()
                self._board = None

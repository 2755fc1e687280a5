"""The facade's one subscription to the log, rendered once as SSE frames for every client."""

import asyncio
import logging
from collections.abc import Iterable
from functools import lru_cache

from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client
from clawplane.core.documents import type_of
from clawplane.core.errors import PlaneError
from clawplane.core.ring import Filter, Page, Ring, Scope
from clawplane.v1.event_pb2 import EventFilter
from clawplane.v1.log_pb2 import (
    ReadLogRequest,
    ReadLogResponse,
    SubscribeRequest,
    SubscribeResponse,
)

logger = logging.getLogger(__name__)

_RING_BYTES = 4 * 2**20


def render(ids: Iterable[int], documents: Iterable[bytes]) -> list[bytes]:
    return [
        b"id: %d\nevent: %b\ndata: %b\n\n" % (id_, type_of(document), document)
        for id_, document in zip(ids, documents, strict=True)
    ]


class Hub:
    def __init__(self, client: Client, heartbeat_seconds: float) -> None:
        self.ring = Ring(0, _RING_BYTES)
        self.subscribed = False
        self.heartbeats = 0
        # Rises when cursors can no longer be trusted, which ends every stream.
        self.era = 0
        self._client = client
        self._heartbeat_seconds = heartbeat_seconds
        # Clients that keep up are all at the same cursor, and share one piece.
        self._from_ring = lru_cache(maxsize=8)(self._join)

    async def read(self, wanted: Filter, cursor: int) -> tuple[bytes, int]:
        """The next piece of a client's stream, and its cursor after that."""
        if piece := self._from_ring(wanted, cursor):
            return piece
        selected = EventFilter(
            profile=wanted.profile, agent_id=wanted.agent_id, session_key=wanted.session_key
        )
        page = await self._client.call(
            ReadLogRequest(filter=selected, after=cursor), ReadLogResponse
        )
        return b"".join(render(page.ids, page.documents)), page.through

    async def follow_forever(self) -> None:
        await stay_connected(self._follow)

    async def _follow(self) -> None:
        try:
            async for batch in self._client.stream(SubscribeRequest(), SubscribeResponse):
                self._take(batch)
                self.subscribed = True
        except PlaneError as error:
            if self.subscribed:
                logger.warning("Streams wait until the log is back: %s", error)
        self.subscribed = False

    async def beat_forever(self) -> None:
        while True:
            await asyncio.sleep(self._heartbeat_seconds)
            self.heartbeats += 1
            self.ring.wake()

    def end_streams(self) -> None:
        self.era += 1
        self.ring.wake()

    def _take(self, batch: SubscribeResponse) -> None:
        self._from_ring.cache_clear()
        if batch.after < self.ring.head:
            self.end_streams()  # another log: clients come back, and are told to reset
        if batch.after != self.ring.head:
            self.ring.reset(batch.after)
        distinct = [
            Scope(s.type, s.profile, s.agent_id, s.session_key, s.run_id) for s in batch.scopes
        ]
        ids = list(batch.ids)
        scopes = [distinct[index] for index in batch.scope_indexes]
        self.ring.add(Page(batch.through, ids, scopes, render(ids, batch.documents)))

    def _join(self, wanted: Filter, cursor: int) -> tuple[bytes, int] | None:
        page = self.ring.read(wanted, cursor)
        return page and (b"".join(page.items), page.through)

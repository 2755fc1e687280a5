"""Carries events to the projection in order, each exactly once, in batches of what is waiting."""

import asyncio
import itertools
import logging
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client, Stream
from clawplane.core.errors import PlaneError, ServiceUnavailable
from clawplane.core.ring import PAGE_BYTES
from clawplane.core.rpcs import RPCS
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.log_pb2 import AppendRequest, AppendResponse

logger = logging.getLogger(__name__)

# With this many batches waiting, drivers stop reading and their sockets push back.
_MAX_BATCHES = 4


@dataclass
class _Batch:
    number: int
    documents: list[bytes] = field(default_factory=list)
    audit: list[AuditEntry] = field(default_factory=list)
    size: int = 0
    sealed: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)
    repeats: frozenset[int] | None = None  # None unless it was committed


class Outbox:
    def __init__(self, client: Client) -> None:
        self.full = False
        self._client = client
        self._source = f"adapter:{uuid.uuid4()}"
        self._batches: deque[_Batch] = deque()
        self._count = 0
        self._filled = asyncio.Event()
        self._failure: PlaneError | None = None
        self._closed = False

    def write(self, document: bytes) -> None:
        batch = self._open_batch()
        batch.documents.append(document)
        batch.size += len(document)
        batch.sealed = batch.size >= PAGE_BYTES

    def audit(self, entry: AuditEntry) -> None:
        batch = self._open_batch()
        batch.audit.append(entry)
        batch.size += entry.ByteSize()
        batch.sealed = batch.size >= PAGE_BYTES

    async def commit(self, document: bytes) -> bool:
        """Returns once the event is on disk; False if the log left it out as a repeat."""
        self._check_reachable()
        self.write(document)
        batch = self._batches[-1]
        position = len(batch.documents) - 1
        return position not in await self._committed(batch)

    async def flush(self) -> None:
        """Returns once all that has been written is on disk."""
        self._check_reachable()
        if self._batches:
            await self._committed(self._batches[-1])

    async def try_to_flush(self) -> None:
        """Lets a caller read what it has just done, without making the deed depend on the log."""
        with suppress(TimeoutError, ServiceUnavailable):
            async with asyncio.timeout(2):
                await self.flush()

    async def room(self) -> None:
        while self.full:
            await self._committed(self._batches[0])

    async def run(self, on_open: Callable[[], None]) -> None:
        """Calls `on_open` each time that a new stream has had its first answer."""

        async def send() -> None:
            try:
                with self._client.open(RPCS[AppendRequest]) as stream:
                    await self._send(stream, on_open)
            except PlaneError as error:
                if not self._failure:
                    logger.warning("Holding events until the log is back: %s", error)
                self._failure = error

        try:
            await stay_connected(send)
        finally:
            self._closed = True
            self._failure = ServiceUnavailable("The adapter service is shutting down.")
            for batch in self._batches:
                batch.done.set()

    async def _send(self, stream: Stream, on_open: Callable[[], None]) -> None:
        if not self._batches:
            self._add_batch()  # even an empty one proves the stream
        for answered in itertools.count():
            # An answer is awaited even when idle, as that is how a broken stream shows.
            answer = asyncio.ensure_future(stream.read())
            answer.add_done_callback(lambda _: self._filled.set())
            try:
                while not self._batches and not answer.done():
                    self._filled.clear()
                    await self._filled.wait()
                if not answer.done():
                    batch = self._batches[0]
                    batch.sealed = True
                    request = AppendRequest(
                        source=self._source,
                        batch=batch.number,
                        documents=batch.documents,
                        audit=batch.audit,
                    )
                    await stream.write(request.SerializeToString())
                data = await answer
            finally:
                if not answer.cancel() and not answer.cancelled():
                    answer.exception()  # a failed write has already raised the same
            if data is None:
                raise ServiceUnavailable("The projection service closed the stream.")
            batch = self._batches.popleft()
            batch.repeats = frozenset(AppendResponse.FromString(data).repeats)
            batch.done.set()
            self.full = len(self._batches) > _MAX_BATCHES
            if not answered:
                self._failure = None
                on_open()

    def _check_reachable(self) -> None:
        if self._failure:
            raise ServiceUnavailable(self._failure.message, remedy=self._failure.remedy)

    def _open_batch(self) -> _Batch:
        if not self._batches or self._batches[-1].sealed:
            self._add_batch()
        return self._batches[-1]

    def _add_batch(self) -> None:
        self._count += 1
        self._batches.append(_Batch(self._count))
        self.full = len(self._batches) > _MAX_BATCHES
        self._filled.set()

    async def _committed(self, batch: _Batch) -> frozenset[int]:
        if not self._closed:
            await batch.done.wait()
        if batch.repeats is None:
            raise ServiceUnavailable("The adapter service is shutting down.")
        return batch.repeats

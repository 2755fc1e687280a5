"""The audit of a service that has no stream of its own to the log."""

import asyncio
import itertools
import uuid

from google.protobuf.message import Message

from clawplane.core import callers
from clawplane.core.client import Client
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.log_pb2 import AppendRequest, RelayRequest, RelayResponse


class AuditRelay:
    def __init__(self, service: str, client: Client) -> None:
        self._client = client
        self._source, self._batches = f"{service}:{uuid.uuid4()}", itertools.count(1)
        self._turn = asyncio.Lock()

    async def record(self, entry: AuditEntry, request: Message) -> None:
        """What Clawplane does by itself follows from the log and the config file."""
        if callers.current.get().name != callers.SYSTEM.name:
            async with self._turn:
                batch = AppendRequest(source=self._source, batch=next(self._batches), audit=[entry])
                await self._client.call(RelayRequest(batches=[batch]), RelayResponse)

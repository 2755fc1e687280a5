"""Carries the events that were stored with each commit to the log. Any replica may."""

import asyncio
from contextlib import suppress
from itertools import islice

from clawplane.core.backoff import between_services
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.scheduler.replica import Replica
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.log_pb2 import RelayRequest, RelayResponse

_ENTRIES_AT_ONCE = 50


async def relay_forever(client: Client, replica: Replica) -> None:
    delays = between_services()
    while True:
        while not replica.unrelayed:
            await replica.advanced.next().wait()
        entries, request = list(islice(replica.unrelayed, _ENTRIES_AT_ONCE)), RelayRequest()
        for entry in (entry for entry in entries if entry.documents or entry.audit):
            audit = map(AuditEntry.FromString, entry.audit)
            request.batches.add(
                source="scheduler", batch=entry.version, documents=entry.documents, audit=audit
            )
        try:
            if request.batches:
                await client.call(request, RelayResponse)
        except PlaneError:
            await asyncio.sleep(next(delays))
            continue
        replica.relayed, delays = entries[-1].version, between_services()
        while replica.unrelayed and replica.unrelayed[0].version <= replica.relayed:
            replica.unrelayed.popleft()
        replica.advanced.fire()


async def try_to_flush(replica: Replica) -> None:
    """Lets a caller read what it has just done, without making the deed depend on the log."""
    version = replica.version or 0
    with suppress(TimeoutError):
        async with asyncio.timeout(2):
            while replica.unrelayed and replica.relayed < version:
                await replica.advanced.next().wait()

"""Puts the scheduler together, and serves it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec
from google.protobuf.message import Message

from clawplane.core import backups
from clawplane.core.client import Client
from clawplane.core.clock import now_ms
from clawplane.core.errors import Conflict, Misconfigured, ServiceUnavailable
from clawplane.core.files import exclusive
from clawplane.core.retention import Retention
from clawplane.core.server import methods_of, serving
from clawplane.core.tasks import background
from clawplane.scheduler import file_schedules, pruning, relay, sqlite_store
from clawplane.scheduler.cron_calls import cron_calls
from clawplane.scheduler.desk import Desk
from clawplane.scheduler.fleet import FleetWatch
from clawplane.scheduler.job_calls import JobCalls
from clawplane.scheduler.parts import Parts
from clawplane.scheduler.reading import Reader
from clawplane.scheduler.replica import Replica
from clawplane.scheduler.runner import Runner
from clawplane.scheduler.schedule_calls import ScheduleCalls
from clawplane.scheduler.store import Commit, Store
from clawplane.v1 import job_pb2
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.options_pb2 import OWNER_SCHEDULER

logger = logging.getLogger(__name__)

BACKUP_FILE = "jobs"

# Their audit entry shares their job's commit.
_SUBMISSIONS = (job_pb2.SubmitJobRequest, job_pb2.MessageAgentRequest, job_pb2.HandOffRequest)


@asynccontextmanager
async def running(
    state_dir: Path, redis_url: str, client: Client, address: str, key: str, retention: Retention
) -> AsyncIterator[int]:
    """Serves the scheduler, and yields its port."""
    async with AsyncExitStack() as stack:
        if not redis_url:
            stack.enter_context(exclusive(state_dir, "scheduler"))
        store = await stack.enter_async_context(_store(state_dir, redis_url))
        group = await stack.enter_async_context(background())
        replica, fleet = Replica(store, now_ms), FleetWatch(client)
        desk = Desk(replica, lambda: fleet.current)
        runner = Runner(client, replica, desk, fleet, group)
        parts = Parts(replica, desk, fleet, Reader(client, replica, fleet))

        async def audit(entry: AuditEntry, request: Message) -> None:
            # A change to a schedule that names no agent stays on that schedule's profile.
            if hasattr(request, "profile") and getattr(request, "agent", True):
                entry.profile = entry.profile or fleet.current.view.default
            desk.audit(entry.SerializeToString())
            if entry.error or not isinstance(request, _SUBMISSIONS):
                with suppress(ServiceUnavailable):
                    await desk.sync()
                await relay.try_to_flush(replica)

        methods = methods_of(JobCalls(parts)) | methods_of(ScheduleCalls(parts))
        own = None if redis_url else state_dir
        methods["backup"] = backups.handler(own, BACKUP_FILE, partial(_copy, store))
        async with (
            background(
                *(desk.run(runner.take), desk.hear_others(), fleet.follow_forever(desk.wake)),
                *(
                    runner.hear_endings(),
                    runner.check_forever(),
                    file_schedules.follow_forever(fleet, desk),
                    relay.relay_forever(client, replica),
                    retention.apply(partial(pruning.sweep, replica, desk)),
                ),
            ),
            serving(
                methods | cron_calls(client, parts), audit, OWNER_SCHEDULER, address, key
            ) as port,
        ):
            yield port


async def restore(file: Path, state_dir: Path, redis_url: str) -> None:
    """Whichever store the backup is of, it fills either."""
    commits = msgspec.msgpack.decode(await asyncio.to_thread(file.read_bytes), type=list[Commit])
    async with _store(state_dir, redis_url) as store:
        if await store.version():
            raise Conflict("There are jobs there already.", remedy="Restore into an empty store.")
        for commit in commits:
            if not await store.commit(commit):
                raise Conflict("A scheduler is using that store.", remedy="Stop it, and empty it.")


async def _copy(store: Store, folder: Path) -> None:
    data = msgspec.msgpack.encode(await store.dump())
    await asyncio.to_thread((folder / BACKUP_FILE).write_bytes, data)


@asynccontextmanager
async def _store(state_dir: Path, redis_url: str) -> AsyncIterator[Store]:
    if not redis_url:
        async with sqlite_store.opened(state_dir) as own:
            yield own
        return
    from clawplane.scheduler import redis_store  # its library is not needed otherwise

    async with redis_store.opened(redis_url) as shared:
        try:
            await shared.require_durable()
        except ServiceUnavailable:
            pass  # it may start after us
        except Misconfigured as error:
            logger.warning("%s", error.explained)
        yield shared

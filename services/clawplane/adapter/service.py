"""Puts the adapter together from its parts, and runs it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from clawplane.adapter import (
    media,
    store,
)
from clawplane.adapter.attachments import Attachments
from clawplane.adapter.budgets import Budgets
from clawplane.adapter.config import Config
from clawplane.adapter.direct.driver import DirectDriver
from clawplane.adapter.direct.engine import Place
from clawplane.adapter.dispatch import Dispatch
from clawplane.adapter.driver import Driver
from clawplane.adapter.enforcer import Enforcer
from clawplane.adapter.gate import Gate
from clawplane.adapter.gateway.driver import GatewayDriver
from clawplane.adapter.gateway.identity import FILE_NAME as DEVICE_FILE
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.handlers import Handlers
from clawplane.adapter.journal import Commons, Journal
from clawplane.adapter.managed import parts as managed_parts
from clawplane.adapter.memory.agent_memory import AgentMemory
from clawplane.adapter.memory.calls import WiringCalls
from clawplane.adapter.memory.capture import Capture
from clawplane.adapter.memory.config import check_gateways
from clawplane.adapter.memory.space import set_up_space
from clawplane.adapter.memory.wirings import Wirings
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.prices import Prices
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.runs import Runs
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.settings import FILE_NAME as SETTINGS_FILE
from clawplane.adapter.settings import SettingsFile
from clawplane.adapter.studio import Studio
from clawplane.adapter.trash import Trash
from clawplane.adapter.trial import Trials
from clawplane.core import backups
from clawplane.core.client import Client
from clawplane.core.database import migrate, open_database
from clawplane.core.files import exclusive
from clawplane.core.retention import FOR_EVER, Retention
from clawplane.core.server import methods_of, serving
from clawplane.core.tasks import Pulse, background, wait_at_most
from clawplane.v1 import profile_pb2
from clawplane.v1.options_pb2 import OWNER_ADAPTER


@dataclass(frozen=True)
class Options:
    state_dir: Path
    config: Config
    around: managed_parts.Around
    worker_key: str
    discovered: Profile | None = None
    # Saved at start, as by PutProfile.
    gateway: profile_pb2.PutProfileRequest | None = None
    # Seconds in the unit that drivers measure their waits in. Tests shorten it.
    unit: float = 1.0
    retention: Retention = FOR_EVER


@asynccontextmanager
async def running(options: Options, client: Client, address: str, key: str) -> AsyncIterator[int]:
    """Serves the adapter, and yields its port."""
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(options.state_dir, "adapter"))
        settings = SettingsFile(options.state_dir)
        device = Device(options.state_dir, settings)
        migrate(options.state_dir / store.FILE_NAME, store.MIGRATIONS)
        database = await stack.enter_async_context(
            open_database(options.state_dir / store.FILE_NAME)
        )
        profiles = Profiles(settings, options.config.profiles, options.discovered)
        if options.gateway:
            await profiles.put(profiles.with_local_defaults(options.gateway))

        check_gateways(
            options.config.memory, {n: p.profile.kind for n, p in profiles.all().items()}
        )

        def make_driver(profile: Profile, journal: Journal) -> Driver:
            if profile.is_gateway:
                return GatewayDriver(profile, journal, device, options.unit)
            folder = options.state_dir / "profiles" / journal.profile
            return DirectDriver(Place(profile, folder, options.unit, managed), journal, database)

        outbox = Outbox(client)
        managed = await stack.enter_async_context(
            managed_parts.opened(
                options.config.managed, options.around, database, outbox, options.unit
            )
        )
        gate = Gate(database, outbox, client, changes := Pulse())
        await gate.load()
        wirings = Wirings(database, options.config.memory)
        await wirings.load()
        memory = AgentMemory(wirings, client, options.around.facade_url, key)
        capture = Capture(wirings, database, client, options.unit)
        commons = Commons(outbox, client, Prices(options.config.prices), gate, changes, memory)
        runtimes = Runtimes(profiles, make_driver, commons, options.unit)
        await runtimes.update()
        stack.push_async_callback(runtimes.close)
        trash, runs = Trash(database, changes), Runs()
        handlers = Handlers(profiles, runtimes, outbox, client, trash)
        methods = handlers.methods(runs, media.Media(managed.workers)) | managed.methods()
        files = (store.FILE_NAME, SETTINGS_FILE, DEVICE_FILE, "worker-key", "join.pem")
        methods["backup"] = backups.of_files(options.state_dir, *files)
        for part in (
            Studio(settings, profiles, runtimes, device, options.unit),
            Trials(profiles, device, options.unit),
            Budgets(runtimes, commons),
            attachments := Attachments(database),
            Dispatch(runtimes, commons, runs, trash, options.config.chats, attachments),
            WiringCalls(memory, capture, runtimes, client),
        ):
            methods |= methods_of(part)
        port = await stack.enter_async_context(
            serving(methods, handlers.audit, OWNER_ADAPTER, address, key, options.worker_key)
        )
        await stack.enter_async_context(background(outbox.run(runtimes.restate)))
        stack.push_async_callback(_drain, runtimes, outbox)
        await stack.enter_async_context(
            background(
                trash.settle_forever(runtimes, options.unit),
                gate.run(),
                Enforcer(runtimes, commons, options.unit).run(),
                capture.run(),
                options.retention.apply(attachments.prune),
                set_up_space(options.config.memory, client, tried := asyncio.Event()),
            )
        )
        await outbox.try_to_flush()  # so that a first request finds the profiles in the log
        await wait_at_most(tried, 2)  # and a first fact its space
        yield port


async def _drain(runtimes: Runtimes, outbox: Outbox) -> None:
    await runtimes.close()
    await outbox.try_to_flush()

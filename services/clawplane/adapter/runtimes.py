"""Keeps one driver running for each profile. None of them can hold up or bring down another."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from clawplane.adapter.driver import CALL_SECONDS, Driver, Params
from clawplane.adapter.journal import Journal
from clawplane.adapter.masking import Mask
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Profiles
from clawplane.core.addresses import ALL_PROFILES, unknown_profile
from clawplane.core.allowlist import check_method
from clawplane.core.backoff import backoff
from clawplane.core.client import Client
from clawplane.core.documents import own_document
from clawplane.core.errors import InvalidArgument, ServiceUnavailable
from clawplane.v1 import profile_pb2
from clawplane.v1.event_pb2 import RuntimeProfiles
from clawplane.v1.status_pb2 import STATUS_ERROR, Connection

logger = logging.getLogger(__name__)

# A first attempt to connect has an outcome by then.
_SETTLE_SECONDS = 10


@dataclass
class Runtime:
    profile: Profile
    journal: Journal
    driver: Driver
    task: asyncio.Task[None]

    async def settled(self) -> None:
        """A request that comes during the first attempt to connect waits for its outcome."""
        if not self.journal.settled.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.journal.settled.wait(), _SETTLE_SECONDS)

    async def require_connected(self) -> None:
        await self.settled()
        if not self.journal.connected:
            raise self.journal.unavailable()

    async def call(self, method: str, params: Params, timeout: float = CALL_SECONDS) -> bytes:
        check_method(method)
        await self.require_connected()
        return await self.driver.call(method, params, timeout)


class Runtimes:
    def __init__(
        self,
        profiles: Profiles,
        make_driver: Callable[[Profile, Journal], Driver],
        outbox: Outbox,
        client: Client,
    ) -> None:
        self.default = ""
        self._profiles = profiles
        self._make_driver = make_driver
        self._outbox = outbox
        self._client = client
        self._running: dict[str, Runtime] = {}
        self._turn = asyncio.Lock()

    def get(self, name: str) -> Runtime:
        if name == ALL_PROFILES:
            raise InvalidArgument("profile must name one profile here.", field="profile")
        if runtime := self._running.get(name or self.default):
            return runtime
        raise unknown_profile(name, list(self._running))

    async def update(self) -> None:
        """Stops and starts drivers to match the profiles, leaving the unchanged ones alone."""
        async with self._turn:
            wanted = {name: defined.profile for name, defined in self._profiles.all().items()}
            await self._stop([n for n, r in self._running.items() if r.profile != wanted.get(n)])
            self._running = {n: r for n, r in self._running.items() if r.profile == wanted.get(n)}
            self.default = self._profiles.default()
            self._write_names(wanted)
            for name, profile in wanted.items():
                if name not in self._running:
                    journal = Journal(name, self._outbox, self._client, Mask(profile.token))
                    driver = self._make_driver(profile, journal)
                    task = asyncio.create_task(_supervise(driver, journal), name=f"profile {name}")
                    self._running[name] = Runtime(profile, journal, driver, task)

    def describe(self) -> list[profile_pb2.Profile]:
        return [
            profile_pb2.Profile(
                name=name,
                kind=profile.kind,
                url=profile.url,
                model=profile.model,
                has_token=bool(profile.token),
                default=name == self.default,
                origin=origin,
                capabilities=runtime.driver.capabilities,
                **{field.name: value for field, value in runtime.journal.connection.ListFields()},
            )
            for name, (profile, origin) in self._profiles.all().items()
            if (runtime := self._running.get(name))
        ]

    def restate(self) -> None:
        """The projection takes every profile for stopped when it loses touch with us."""
        self._write_names(self._running)
        for runtime in self._running.values():
            runtime.journal.restate()

    async def close(self) -> None:
        await self._stop(list(self._running))

    def _write_names(self, names: Iterable[str]) -> None:
        profiles = RuntimeProfiles(names=sorted(names), default=self.default)
        self._outbox.write(own_document("", profiles))

    async def _stop(self, names: list[str]) -> None:
        tasks = [self._running[name].task for name in names]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks)


async def _supervise(driver: Driver, journal: Journal) -> None:
    for delay in backoff(0.2, 5):
        try:
            await driver.run()
        except ServiceUnavailable:
            pass  # the log is out of reach, which the outbox reports
        except Exception:
            logger.exception("The driver of %s failed", journal.profile)
            journal.report(
                Connection(
                    status=STATUS_ERROR,
                    reason="driver_failed",
                    error="The driver failed unexpectedly, and is being restarted.",
                    remedy="See the server's log.",
                )
            )
        await asyncio.sleep(delay)

"""Keeps one driver running for each profile. None of them can hold up or bring down another."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import Context
from functools import partial

from msgspec.structs import replace

from clawplane.adapter.driver import Driver
from clawplane.adapter.journal import Commons, Journal
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Defined, Profiles
from clawplane.adapter.runtime import Runtime
from clawplane.core.addresses import ALL_PROFILES, unknown_profile
from clawplane.core.backoff import backoff
from clawplane.core.documents import own_document
from clawplane.core.errors import InvalidArgument, ServiceUnavailable
from clawplane.core.masking import Mask
from clawplane.v1 import profile_pb2
from clawplane.v1.event_pb2 import RuntimeProfiles
from clawplane.v1.status_pb2 import STATUS_CONNECTING, STATUS_ERROR, STATUS_STOPPED, Connection

logger = logging.getLogger(__name__)

# How long a change in hand gets to finish before its runtime is disconnected.
_FINISH_SECONDS = 8
_DISCONNECTED = Connection(
    status=STATUS_STOPPED, error="The profile was disconnected.", remedy="Save it to connect again."
)


class Runtimes:
    def __init__(
        self,
        profiles: Profiles,
        make_driver: Callable[[Profile, Journal], Driver],
        commons: Commons,
        unit: float,
    ) -> None:
        self.default = ""
        self._profiles = profiles
        self._make_driver = make_driver
        self._commons = commons
        self._unit = unit
        self._running: dict[str, Runtime] = {}
        self._lock = asyncio.Lock()

    def __iter__(self) -> Iterator[Runtime]:
        return iter(list(self._running.values()))

    def get(self, name: str) -> Runtime:
        if name == ALL_PROFILES:
            raise InvalidArgument("profile must name one profile here.", field="profile")
        if runtime := self._running.get(name or self.default):
            return runtime
        raise unknown_profile(name, list(self._running))

    async def update(self) -> None:
        """Stops and starts drivers to match the profiles, leaving the unchanged ones alone."""
        async with self._lock:
            wanted = self._profiles.all()
            stale = [n for n, runtime in self._running.items() if not _keep(runtime, wanted.get(n))]
            await self._stop(stale)
            self._running = {n: runtime for n, runtime in self._running.items() if n not in stale}
            self.default = self._profiles.default()
            self._write_names(wanted)
            for name, defined in wanted.items():
                if name not in self._running:
                    self._running[name] = self._start(name, defined)
            self._commons.changes.fire()

    def describe(self) -> list[profile_pb2.Profile]:
        return [
            profile_pb2.Profile(
                name=name,
                kind=profile.kind,
                url=profile.url,
                model=profile.model,
                folder=profile.folder,
                max_jobs=profile.job_limit,
                has_token=bool(profile.token),
                default=name == self.default,
                origin=origin,
                capabilities=runtime.driver.capabilities,
                **{field.name: value for field, value in runtime.journal.connection.ListFields()},
            )
            for name, (profile, origin, _) in self._profiles.all().items()
            if (runtime := self._running.get(name))
        ]

    def restate(self) -> None:
        """The projection takes every profile for stopped when it loses touch with us."""
        self._write_names(self._running)
        for runtime in self._running.values():
            runtime.journal.restate()

    async def close(self) -> None:
        await self._stop(list(self._running))

    def _start(self, name: str, defined: Defined) -> Runtime:
        profile = defined.profile
        first = _DISCONNECTED if defined.stopped else Connection(status=STATUS_CONNECTING)
        journal = Journal(name, first, self._commons, Mask(profile.token))
        driver = self._make_driver(profile, journal)
        # It outlives the call that saved its profile, so takes neither its caller nor its id.
        start = partial(asyncio.create_task, context=Context())
        task = None if defined.stopped else start(_supervise(driver, journal))
        return Runtime(profile, journal, driver, task, self._unit)

    def _write_names(self, names: Iterable[str]) -> None:
        profiles = RuntimeProfiles(names=sorted(names), default=self.default)
        self._commons.outbox.write(own_document("", profiles))

    async def _stop(self, names: list[str]) -> None:
        await asyncio.gather(*(_stop(self._running[name]) for name in names))


def _keep(runtime: Runtime, defined: Defined | None) -> bool:
    """Whether it can stay. The limit on jobs is no part of a connection, and changes in place."""
    if defined is None:
        return False
    runtime.profile = replace(runtime.profile, max_jobs=defined.profile.max_jobs)
    return (defined.profile, defined.stopped) == (runtime.profile, not runtime.task)


async def _stop(runtime: Runtime) -> None:
    if runtime.task and not runtime.task.done():
        with suppress(TimeoutError):
            async with asyncio.timeout(_FINISH_SECONDS), runtime.changing:
                pass
        runtime.task.cancel()
        await asyncio.wait([runtime.task])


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

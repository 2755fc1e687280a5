"""The adapter's word on who can be sent work."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress

from clawplane.core import addresses, chats
from clawplane.core.backoff import stay_connected
from clawplane.core.client import Client
from clawplane.core.errors import InvalidArgument, NotFound, PlaneError, ServiceUnavailable
from clawplane.core.tasks import Pulse
from clawplane.scheduler.records import Job, Schedule
from clawplane.v1.dispatch_pb2 import WatchFleetRequest, WatchFleetResponse


class Fleet:
    """No I/O. Without a view, the adapter has not been heard from."""

    def __init__(self, view: WatchFleetResponse | None = None) -> None:
        self.connected = view is not None
        self.view = view or WatchFleetResponse()
        self._holds = dict(self.view.holds)
        self._holds |= {name: p.hold for name, p in self.view.profiles.items() if p.hold}
        self._limits = {name: p.max_jobs for name, p in self.view.profiles.items()}
        self._agents = {name: set(p.agent_ids) for name, p in self.view.profiles.items()}

    def hold(self, profile: str, agent_id: str) -> str:
        """Why nothing can start for the agent; else empty."""
        if not self.connected:
            return "The adapter service is not running."
        if profile not in self._limits:
            return f"There is no profile {profile!r}."
        return addresses.first_in_scope(self._holds, profile, agent_id)

    def spent_budget(self, profile: str, agent_id: str) -> str:
        """The budget that stops the agent's runs; else empty."""
        return addresses.first_in_scope(self.view.stops, profile, agent_id)

    def limit(self, profile: str) -> int:
        return self._limits.get(profile, 0)

    def has_lost(self, work: Schedule | Job) -> bool:
        """Its agent is in the trash, or its profile is gone. Either may come back."""
        order = work.order
        gone = bool(self._limits) and order.profile not in self._limits
        return gone or self.view.deleted.get(order.address, 0) > work.created_at

    def profile(self, name: str) -> str:
        if name == addresses.ALL_PROFILES:
            raise InvalidArgument("profile must name one profile here.", field="profile")
        if not (self._limits or name):
            raise ServiceUnavailable(
                "The adapter service has not said which profile is the default."
            )
        if self._limits and name and name not in self._limits:
            raise addresses.unknown_profile(name, list(self._limits))
        return name or self.view.default

    def agent(self, profile: str, address: str, field: str) -> tuple[str, str]:
        """An agent of a runtime that has not listed its own is taken on trust."""
        profile, agent_id = addresses.split_address(profile, address.lower())
        known = self._agents.get(profile := self.profile(profile))
        if (known and agent_id not in known) or ":" in agent_id:
            # A profile's name is easily given where its agent's address is wanted.
            meant = agent_id if "/" not in address and agent_id in self._agents else profile
            listed = ", ".join(f"{meant}/{own}" for own in sorted(self._agents.get(meant, ()))[:20])
            remedy = f"Try: {listed}." if listed else f"{meant} has not listed its agents."
            raise NotFound(f"There is no agent {profile}/{agent_id}.", remedy=remedy, field=field)
        return profile, agent_id


class FleetWatch:
    def __init__(self, client: Client) -> None:
        self.current = Fleet()
        self.changed = Pulse()
        self._client = client

    async def follow_forever(self, on_change: Callable[[], None]) -> None:
        async def follow() -> None:
            try:
                async for view in self._client.stream(WatchFleetRequest(), WatchFleetResponse):
                    self.current = Fleet(view)
                    on_change()
                    self.changed.fire()
            finally:
                self.current.connected = False

        await stay_connected(follow)

    async def latest(self) -> Fleet:
        """For a caller that may have changed the fleet a moment ago."""
        views = self._client.stream(WatchFleetRequest(), WatchFleetResponse)
        with suppress(PlaneError, TimeoutError):
            async with asyncio.timeout(2), aclosing(views):
                return Fleet(await anext(views))
        return self.current

    async def agent(self, profile: str, address: str, field: str) -> tuple[str, str]:
        if self.current.connected:
            with suppress(NotFound):
                return self.current.agent(profile, address, field)
        return (await self.latest()).agent(profile, address, field)

    async def chat(self, text: str, field: str) -> str:
        """With no word from the adapter, a connection is taken on trust."""
        with suppress(NotFound):
            return text and chats.checked(text, self.current.view.connections, field)
        fleet = await self.latest()
        return chats.checked(text, fleet.view.connections if fleet.connected else None, field)

    async def filter_for(self, profile: str, address: str) -> str:
        """How a list's name ends, for an agent or profile that need not exist any more."""
        profile, agent_id = addresses.split_address(profile, address.lower())
        if profile == addresses.ALL_PROFILES:
            profile = ""
        if agent_id:
            return f"agent:{profile or (await self.latest()).profile('')}/{agent_id}"
        return profile and f"profile:{profile}"

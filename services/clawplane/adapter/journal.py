"""One profile's access to the log. A driver reports everything through its journal."""

import asyncio
import logging
from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import Message
from msgspec.structs import asdict

from clawplane.adapter.gate import Gate
from clawplane.adapter.memory.agent_memory import AgentMemory
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.prices import Prices, Spent
from clawplane.adapter.reads import CONFIG, SharedReads
from clawplane.adapter.roster import Roster
from clawplane.core import addresses
from clawplane.core.client import Client
from clawplane.core.clock import to_timestamp
from clawplane.core.documents import gateway_document, own_document
from clawplane.core.errors import GatewayUnavailable
from clawplane.core.masking import Mask
from clawplane.core.tasks import Pulse
from clawplane.v1.event_pb2 import RuntimeAgents, RunUsage
from clawplane.v1.log_pb2 import (
    GetOpenWorkRequest,
    GetOpenWorkResponse,
    ListMessagesRequest,
    ListMessagesResponse,
)
from clawplane.v1.run_pb2 import Usage
from clawplane.v1.status_pb2 import STATUS_CONNECTED, STATUS_CONNECTING, Connection

logger = logging.getLogger(__name__)


class Commons(NamedTuple):
    """What every profile shares."""

    outbox: Outbox
    client: Client
    prices: Prices
    gate: Gate
    # Fires when it changes who can be sent work.
    changes: Pulse
    memory: AgentMemory


class Journal:
    def __init__(self, profile: str, connection: Connection, commons: Commons, mask: Mask) -> None:
        self.profile = profile
        self.outbox, self.client, self._prices, self.gate, self._changes, self.memory = commons
        self.reads = SharedReads()
        self.connection = connection
        # Set once the first attempt to connect has an outcome.
        self.settled = asyncio.Event()
        # Names the runtime connection that events come from.
        self.epoch = ""
        self.mask = mask
        self._roster: RuntimeAgents | None = None
        self._default_agent = "main"
        self._main_sessions: dict[str, str] = {}
        self.write(connection)
        if connection.status != STATUS_CONNECTING:
            self.settled.set()

    @property
    def connected(self) -> bool:
        return self.connection.status == STATUS_CONNECTED

    @property
    def agents(self) -> Sequence[RuntimeAgents.Entry]:
        """Empty until the runtime has listed them."""
        return self._roster.agents if self._roster else ()

    def unavailable(self) -> GatewayUnavailable:
        cause = self.connection.error or f"The profile {self.profile!r} is still connecting."
        return GatewayUnavailable(remedy=f"{cause} {self.connection.remedy}".strip())

    def report(self, connection: Connection) -> None:
        if connection != self.connection:
            if self.settled.is_set():
                words = f"{connection.error} {connection.remedy}".strip() or "Connected."
                logger.info("%s: %s", self.profile, words)
            self.connection = connection
            self.reads.forget()
            self.write(connection)
            self._changes.fire()
        self.settled.set()

    def report_agents(self, roster: Roster) -> None:
        self._default_agent = roster.default_id or "main"
        self._main_sessions = {a.id.lower(): roster.main_session(a) for a in roster.agents}
        if (listed := roster.to_event()) != self._roster:
            if self._roster is not None:
                self.gate.forgive(self.profile)
            self._roster = listed
            self.reads.forget(CONFIG)
            self.write(listed)
            self._changes.fire()

    def restate(self) -> None:
        if self._roster is not None:
            self.write(self._roster)
        self.write(self.connection)

    def full_key(self, key: str, agent_id: str = "") -> str:
        """The key under which the runtime will report a session that was named by a short form."""
        if key in addresses.UNOWNED_SESSIONS:
            return key
        if not addresses.agent_of(key):
            key = addresses.session_key(agent_id or self._default_agent, key or "main")
        agent_id = addresses.agent_of(key)
        if key.lower() == addresses.session_key(agent_id):
            return self._main_sessions.get(agent_id, key)
        return key

    def write(self, body: Message) -> None:
        self.outbox.write(self.mask(own_document(self.profile, body)))

    async def commit(self, body: Message) -> bool:
        return await self.outbox.commit(self.mask(own_document(self.profile, body)))

    def relay(self, name: str, payload: object, seq: int | None = None) -> None:
        """Logs an event of the runtime's, in OpenClaw's shape."""
        self.outbox.write(gateway_document(self.profile, name, payload, seq, self.epoch))

    def recover(self, name: str, payload: object) -> None:
        """Logs an event that the runtime would have sent, unless the log already knows as much."""
        self.outbox.write(gateway_document(self.profile, name, payload, None, self.epoch, True))

    async def spend(self, event: RunUsage, *calls: Spent) -> None:
        """Logs the event with the calls' sum. With no calls, it says that some went uncounted."""
        self.book(await self.priced(event, *calls))

    def book(self, event: RunUsage) -> None:
        self.write(event)
        self.gate.note(self.profile, event)

    async def priced(self, event: RunUsage, *calls: Spent) -> RunUsage:
        if calls:
            costs = [await self._prices.cost(self.profile, call) for call in calls]
            counts = [asdict(call.tokens) for call in calls]
            usage = Usage(**{name: sum(count[name] for count in counts) for name in counts[0]})
            if None not in costs:
                usage.cost = sum(filter(None, costs))
            event.MergeFrom(RunUsage(model=calls[-1].model[:200], usage=usage))
        return event

    async def open_work(
        self, session_key: str = "", ended_after: int | None = None
    ) -> GetOpenWorkResponse:
        await self.outbox.flush()
        request = GetOpenWorkRequest(
            profile=self.profile, session_key=session_key, ended_after=to_timestamp(ended_after)
        )
        return await self.client.call(request, GetOpenWorkResponse)

    async def messages(self, session_key: str, limit: int) -> ListMessagesResponse:
        request = ListMessagesRequest(profile=self.profile, session_key=session_key, limit=limit)
        return await self.client.call(request, ListMessagesResponse)

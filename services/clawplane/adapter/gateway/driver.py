"""Keeps a gateway connected: handshake, keepalive and reconnection."""

import asyncio
import uuid
from collections.abc import Awaitable
from functools import partial

from clawplane.adapter import reads
from clawplane.adapter.driver import CALL_SECONDS, Params
from clawplane.adapter.gateway import aborting, failures, frames, lookalike, spending
from clawplane.adapter.gateway.connecting import Gateway, connected
from clawplane.adapter.gateway.dialect import PLAIN, PROTOCOLS, Dialect
from clawplane.adapter.gateway.handover import Handover
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.gateway.link import Link
from clawplane.adapter.gateway.lookalike import Lookalike
from clawplane.adapter.gateway.reconciler import Reconciler
from clawplane.adapter.journal import Journal
from clawplane.adapter.profile import Profile
from clawplane.adapter.trouble import Trouble
from clawplane.core import openclaw
from clawplane.core.backoff import backoff
from clawplane.core.clock import from_timestamp
from clawplane.core.tasks import background
from clawplane.v1 import profile_pb2, status_pb2

# In seconds.
_PING_EVERY = 2
_REPORT_SILENCE_AFTER = 7
# A busy gateway can stall for a while. Dropping its socket would lose events, and protocol 4 denies
# every command while no client is connected, so silence is reported long before it is acted on.
_DROP_AFTER_SILENCE = 45
_STEADY_AFTER = 10

_CAPABILITIES = (
    *(profile_pb2.CAPABILITY_CHAT, profile_pb2.CAPABILITY_ABORT, profile_pb2.CAPABILITY_APPROVALS),
    *(profile_pb2.CAPABILITY_HISTORY, profile_pb2.CAPABILITY_AGENTS, profile_pb2.CAPABILITY_CRON),
    *(profile_pb2.CAPABILITY_MODELS, profile_pb2.CAPABILITY_PERMISSIONS),
    profile_pb2.CAPABILITY_SKILLS,
)
_CONNECTED = status_pb2.Connection(status=status_pb2.STATUS_CONNECTED)
_ROSTER_METHODS = ("agents.create", "agents.update", "agents.delete", "config.set", "config.patch")


class _Change(openclaw.Shape):
    session_key: str
    state: str = ""


class GatewayDriver:
    def __init__(self, profile: Profile, journal: Journal, device: Device, unit: float) -> None:
        self.dialect = Dialect(max(PROTOCOLS)) if profile.kind == "openclaw" else PLAIN
        self.state_dir = ""
        self._profile = profile
        self._journal = journal
        self._device = device
        self._unit = unit
        self._reconciler = Reconciler(journal, unit)
        self._handover = Handover(unit)
        self._gateway: Gateway | None = None
        self._lookalike: Lookalike | None = None

    @property
    def capabilities(self) -> tuple[profile_pb2.Capability, ...]:
        return _CAPABILITIES if self.dialect.is_openclaw else lookalike.CAPABILITIES

    async def run(self) -> None:
        clock, delays = asyncio.get_running_loop().time, backoff(0.25, 5)
        while True:
            started = clock()
            try:
                await self._hold()
            except Trouble as trouble:
                was_up, self._gateway = self._gateway is not None, None
                self._journal.report(trouble.to_connection(was_up))
                # A gateway that accepts us and then drops us at once is backed off from too.
                if was_up and clock() - started > _STEADY_AFTER * self._unit:
                    delays = backoff(0.25, 5)
                await asyncio.sleep((trouble.pause + next(delays)) * self._unit)

    async def call(
        self, method: str, params: Params, timeout: float = CALL_SECONDS, masked: bool = True
    ) -> bytes:
        if (gateway := self._gateway) is None:
            raise self._journal.unavailable()
        if self._lookalike:
            return await self._lookalike.call(method, params, timeout, masked)
        if method == "chat.abort":
            return await aborting.abort(self._journal, gateway, params)
        if method == "chat.send":
            await self._handover.wait(gateway, str(params.get("sessionKey")))
        payload = await gateway.link.request(method, params, timeout, masked)
        if method in _ROSTER_METHODS:
            self._reconciler.hurry()
        return payload

    async def _hold(self) -> None:
        """Connects, and stays connected until there is trouble."""
        journal = self._journal
        before = await journal.open_work()
        async with connected(self._profile, self._device, self._unit) as gateway:
            link, self.dialect, self.state_dir = gateway.link, gateway.dialect, gateway.state_dir
            journal.epoch = str(uuid.uuid4())
            since = from_timestamp(before.heard_at) if before.HasField("heard_at") else None
            self._lookalike = None
            keeper: Reconciler | Lookalike = self._reconciler
            if not self.dialect.is_openclaw:
                keeper = self._lookalike = Lookalike(journal, gateway, self._unit)
            if since is not None:
                keeper.note_gap("reconnected", since)
            on_event = self._lookalike.on_event if self._lookalike else self._on_event
            on_gap = None if self._lookalike else partial(keeper.note_gap, "sequence_gap")
            async with background(
                link.listen(on_event, on_gap, journal.outbox),
                link.ping_forever(_PING_EVERY * self._unit),
                self._watch(link),
            ):
                await keeper.prepare(gateway)
                self._gateway = gateway
                journal.report(_CONNECTED)
                await keeper.run(gateway)

    async def _watch(self, link: Link) -> None:
        """Counts seconds as it wakes for them, so that a pause of our own is not a silence."""
        pulses, silence = link.pulses, 0
        while silence < _DROP_AFTER_SILENCE:
            await asyncio.sleep(self._unit)
            # While the log is behind we do not read, so we could not hear a thing.
            if link.pulses != pulses or self._journal.outbox.full:
                if silence >= _REPORT_SILENCE_AFTER and self._gateway:
                    self._journal.report(_CONNECTED)
                pulses, silence = link.pulses, 0
            elif (silence := silence + 1) == _REPORT_SILENCE_AFTER:
                self._journal.report(failures.silent().to_connection(was_up=True))
        raise failures.silent()

    def _on_event(self, frame: frames.Frame) -> Awaitable[None] | None:
        """Returns what must be done before the next event, if there is anything."""
        journal, name = self._journal, frame.event
        if (payload := self.dialect.for_log(name, frame.payload)) is not None:
            journal.relay(name, payload, frame.seq)
        if name == "agent":  # most events, and none of them changes anything
            return None
        if name in ("chat", "session.message", "sessions.changed"):
            change = openclaw.read(frame.payload, _Change)
            if change and change.state not in ("delta", "status"):
                journal.reads.forget_session(change.session_key)
                if name == "chat":
                    self._handover.note_reply(change.session_key)
        elif name == "cron":
            journal.reads.forget(reads.CRON)
        elif name in ("config.changed", "skills.changed"):
            journal.reads.forget(reads.CONFIG)
            self._reconciler.hurry()
        elif name == "exec.approval.requested":
            approval = openclaw.read(frame.payload, openclaw.Approval)
            if approval and (link := self.dialect.link_for(approval.id)):
                journal.write(link)
        if name == "session.message" and payload is not None:
            return spending.count_message(journal, frame.payload)
        return None

"""One sandbox's gateway. An event reaches only the open run whose id it has, and never the log."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from clawplane.adapter.gateway import frames, handshake
from clawplane.adapter.gateway.connecting import Gateway
from clawplane.adapter.gateway.dialect import Dialect
from clawplane.adapter.gateway.handover import Handover
from clawplane.adapter.gateway.link import Link
from clawplane.adapter.gateway.sessions import list_sessions
from clawplane.adapter.managed.passes import Pass
from clawplane.adapter.managed.tunnel import Tunnel
from clawplane.adapter.managed.workers import Worker
from clawplane.adapter.trouble import Trouble
from clawplane.core import openclaw
from clawplane.core.clock import now_ms
from clawplane.core.errors import PlaneError, RuntimeRefused, TooLarge
from clawplane.core.masking import Mask
from clawplane.core.tasks import background
from clawplane.v1 import proxy_pb2

# None follows the last.
Events = asyncio.Queue[frames.Frame | None]

_OLD_RUNS_SECONDS = 30
# Events pile up only while their gateway holds back its answer to `chat.send`.
_MAX_UNREAD_BYTES = 64 * 2**20


class _Of(openclaw.Shape):
    run_id: str | None = None
    request: openclaw.Command | None = None


class Sandbox:
    def __init__(self, name: str, granted: proxy_pb2.Pass, native_memory: bool) -> None:
        self.name = name
        self.pass_ = Pass(granted, self.outdate)
        self.native_memory = native_memory
        self.gateway_token = secrets.token_urlsafe()
        self.worker: Worker | None = None
        self.gateway: Gateway | None = None
        # The runs that are in it, or waiting for it.
        self.run_ids: list[str] = []
        self.used_at = now_ms()
        # It is to be replaced once it is idle.
        self.outdated = False
        # Set once it is ready, or has ended.
        self.settled = asyncio.Event()
        # Why it has ended.
        self.reason = ""
        self.task: asyncio.Task[None] | None = None
        self._group: asyncio.TaskGroup | None = None
        self._handovers: dict[str, asyncio.Task[None]] = {}
        self._runs: dict[str, Events] = {}
        self._unread: dict[Events, int] = {}

    def outdate(self) -> None:
        self.outdated = True

    def end(self, reason: str) -> None:
        if not self.reason:
            self.reason = reason
            self.settled.set()
            for events in self._runs.values():
                events.put_nowait(None)

    @asynccontextmanager
    async def following(self, session_key: str, run_id: str) -> AsyncIterator[Events]:
        """Waits until the gateway has let go of the session, which is watched for between runs."""
        if handover := self._handovers.get(session_key):
            await asyncio.wait([handover])
        self._runs[run_id] = events = Events()
        if self.reason:
            events.put_nowait(None)
        try:
            yield events
        finally:
            del self._runs[run_id]
            self._unread.pop(events, None)
            if self._group and not self.reason:
                self._handovers[session_key] = self._group.create_task(self._hand_over(session_key))

    async def hold(self, tunnel: Tunnel) -> None:
        """Returns once it has ended."""
        link = Link(tunnel, Mask(self.gateway_token))
        answer = partial(handshake.connect_params, device=None, secret=self.gateway_token)
        try:
            hello = handshake.read_hello(await link.shake_hands(answer))
            link.max_request_bytes = hello.policy.max_payload
            async with background(self._listen(link)) as self._group:
                gateway = Gateway(link, Dialect(hello.protocol), 0, "", frozenset())
                await _end_old_runs(gateway)
                self.gateway = gateway
                self.settled.set()
                await asyncio.Future()
        except (Trouble, PlaneError) as error:
            self.end(tunnel.reason or f"The connection to OpenClaw failed: {error}")

    async def _listen(self, link: Link) -> None:
        try:
            await link.listen(self._take, None, None)
        finally:
            self._group = None

    async def _hand_over(self, session_key: str) -> None:
        assert self.gateway
        (handover := Handover(1)).note_reply(session_key)
        await handover.wait(self.gateway, session_key)
        del self._handovers[session_key]

    def _take(self, frame: frames.Frame) -> None:
        if frame.event in ("chat", "agent", "exec.approval.requested"):
            of = openclaw.read(frame.payload, _Of) or _Of()
            if events := self._runs.get((of.request and of.request.run_id) or of.run_id or ""):
                before = 0 if events.empty() else self._unread[events]
                self._unread[events] = before + len(frame.payload)
                if self._unread[events] > _MAX_UNREAD_BYTES:
                    raise TooLarge("It sent more than can be read.")
                events.put_nowait(frame)


async def _end_old_runs(gateway: Gateway) -> None:
    """OpenClaw takes up a run that its last life left open, which would swallow the next message.

    For us it is long over. No pass is open yet, so it gets no answer from its model meanwhile.
    """
    with suppress(TimeoutError):
        async with asyncio.timeout(_OLD_RUNS_SECONDS):
            while rows := [
                row
                for row in (await list_sessions(gateway, limit=100)).sessions
                if row.has_active_run or row.status == "running"
            ]:
                for row in rows:
                    with suppress(RuntimeRefused):
                        await gateway.link.request("sessions.abort", {"key": row.key})
                await asyncio.sleep(0.2)

"""Servers that speak a gateway's frames and are not OpenClaw, such as Claw3D's adapters.

They say yes to methods that they lack, count `seq` anew for each run, send a run's events only to
the socket that started it, and keep a history with no ids or times. So transcripts come from the
log, and what they leave unsaid is said for them.
"""

import asyncio
import logging
from collections import Counter
from itertools import pairwise
from typing import TypeVar

import msgspec

from clawplane.adapter.driver import Params
from clawplane.adapter.gateway.connecting import Gateway
from clawplane.adapter.gateway.frames import Frame
from clawplane.adapter.journal import Journal
from clawplane.adapter.roster import Roster
from clawplane.adapter.runtime import expect
from clawplane.core import addresses, openclaw
from clawplane.core.clock import from_timestamp, now_ms, to_timestamp
from clawplane.core.errors import PlaneError, RuntimeRefused, Unsupported
from clawplane.core.openclaw import Json
from clawplane.v1 import profile_pb2
from clawplane.v1.event_pb2 import RuntimeGap, RuntimeReconciled
from clawplane.v1.run_pb2 import Run

logger = logging.getLogger(__name__)

T = TypeVar("T")

CAPABILITIES = (
    profile_pb2.CAPABILITY_CHAT,
    profile_pb2.CAPABILITY_ABORT,
    profile_pb2.CAPABILITY_AGENTS,
)

# They list these, and report success without doing anything.
_PRETENDED = ("config.", "exec.", "cron.", "skills.")
_QUIET_SECONDS = 30
_NO_REPLY = "The runtime is no longer running it, and has no reply for it."


class _Waited(openclaw.Shape):
    status: str = ""


class _History(openclaw.Shape):
    messages: list[openclaw.Message] = []


class Lookalike:
    def __init__(self, journal: Journal, gateway: Gateway, unit: float) -> None:
        self._journal = journal
        self._gateway = gateway
        self._unit = unit
        self._connected_at = now_ms()
        self._gap = False

    async def call(self, method: str, params: Params, timeout: float, masked: bool) -> bytes:
        if method not in self._gateway.methods or method.startswith(_PRETENDED):
            raise Unsupported(f"This runtime is not OpenClaw, and has no {method}.")
        key = self._journal.full_key(str(params.get("sessionKey") or params.get("key"))).lower()
        if method == "chat.abort":
            return await self._abort(key, params)
        if method == "chat.send" and not (await self._roster()).find(addresses.agent_of(key)):
            message = f"{self._journal.profile} has no agent {addresses.agent_of(key)!r}."
            raise RuntimeRefused(message, "INVALID_REQUEST")
        if method == "sessions.reset":
            await self._abort(key, {"sessionKey": key})
        payload = await self._gateway.link.request(method, params, timeout, masked)
        if method == "sessions.reset":
            self._journal.relay("sessions.changed", {"sessionKey": key, "reason": "reset"})
        return payload

    def on_event(self, frame: Frame) -> None:
        payload: object = frame.payload
        chat = openclaw.read(frame.payload, openclaw.Chat) if frame.event == "chat" else None
        if chat and chat.state == "final" and not chat.text.strip():  # how a model's failure comes
            failure = {"state": "error", "errorMessage": "The runtime answered with no text."}
            payload = (openclaw.read(frame.payload, Json) or {}) | failure
        if frame.event not in ("tick", "heartbeat"):
            self._journal.relay(frame.event, payload)

    def note_gap(self, reason: str, since: int) -> None:
        self._journal.write(RuntimeGap(reason=reason, since=to_timestamp(since)))
        self._gap = True

    async def prepare(self, gateway: Gateway) -> None:
        try:
            await self._roster()
        except PlaneError as error:
            logger.warning("%s: %s", self._journal.profile, error)

    async def run(self, gateway: Gateway) -> None:
        """Ends the runs whose last event will never come."""
        while True:
            unheard = False
            try:
                unheard = await self._read_runs()
                await self._roster()
                if self._gap and not unheard:
                    self._gap = False
                    self._journal.write(RuntimeReconciled())
            except PlaneError as error:
                if self._journal.connected:
                    logger.warning("%s: %s", self._journal.profile, error)
            await asyncio.sleep((1 if unheard else _QUIET_SECONDS) * self._unit)

    async def _read_runs(self) -> bool:
        """Returns whether a run from before this connection is still going."""
        quiet_before, unheard = now_ms() - _QUIET_SECONDS * 1000 * self._unit, False
        for run in (await self._journal.open_work()).runs:
            earlier = from_timestamp(run.started_at) <= self._connected_at
            if earlier or from_timestamp(run.updated_at) < quiet_before:
                waited = await self._ask(
                    "agent.wait", {"runId": run.run_id, "timeoutMs": 0}, _Waited
                )
                if waited.status == "running":
                    unheard |= earlier
                else:
                    self._journal.recover("chat", await self._ending_of(run))
        return unheard

    async def _ending_of(self, run: Run) -> object:
        """Its reply is the first to its message that the log does not have already."""
        key = run.session_key
        theirs = (await self._ask("chat.history", {"sessionKey": key}, _History)).messages[-200:]
        await self._journal.outbox.flush()
        logged = (await self._journal.messages(key, 2 * len(theirs) + 1)).messages
        known = Counter(m.text.strip() for m in logged if m.role == "assistant")
        for prompt, reply in pairwise(theirs):
            text = reply.text.strip()
            if (prompt.role, reply.role) == ("user", "assistant") and text:
                known[text] -= 1
                if (
                    known[text] < 0
                    and prompt.repeats(run.message)
                    and text.startswith(run.text.strip())
                ):
                    return openclaw.ending(run.run_id, key, "final", text)
        return openclaw.interruption(run.run_id, key, _NO_REPLY)

    async def _abort(self, key: str, params: Params) -> bytes:
        """The answer is only a count, and no last event may follow."""
        stopped = []
        for run in (await self._journal.open_work(key)).runs:
            if params.get("runId") in (None, run.run_id):
                one = {"sessionKey": key, "runId": run.run_id}
                if (await self._ask("chat.abort", one, Json)).get("aborted"):
                    self._journal.recover("chat", openclaw.ending(run.run_id, key, "aborted"))
                    stopped.append(run.run_id)
        return msgspec.json.encode(openclaw.abort_answer(stopped))

    async def _roster(self) -> Roster:
        roster = await self._ask("agents.list", {}, Roster)
        self._journal.report_agents(roster)
        return roster

    async def _ask(self, method: str, params: Params, shape: type[T]) -> T:
        return expect(await self._gateway.link.request(method, params), shape, method)

"""The `demo` driver: scripted agents that need no model, key or network, and say so."""

import asyncio
import re
import uuid
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import msgspec

from clawplane.adapter.approvals import refusal
from clawplane.adapter.driver import CALL_SECONDS, Params
from clawplane.adapter.gateway.dialect import Dialect
from clawplane.adapter.journal import Journal
from clawplane.adapter.roster import Listed, Roster
from clawplane.core import addresses, openclaw
from clawplane.core.clock import now_ms
from clawplane.core.errors import RuntimeRefused, Unsupported
from clawplane.v1 import profile_pb2
from clawplane.v1.event_pb2 import ApprovalExpired
from clawplane.v1.status_pb2 import STATUS_CONNECTED, Connection

_MAX_RUNS = 1000
_WORD_SECONDS = 0.03
_APPROVAL_SECONDS = 1800
_DECISIONS = ("allow-once", "deny")
_RESTARTED = "Clawplane restarted, and demo agents do not outlive it."


class _Run:
    """What a script can do."""

    def __init__(self, journal: Journal, params: Params, unit: float) -> None:
        self.message: str = params["message"]
        self.id: str = params["idempotencyKey"]
        self.session_key = journal.full_key(params["sessionKey"]).lower()
        self.approval: dict[str, object] = {}
        self.answer: asyncio.Future[str] | None = None
        self._journal = journal
        self._unit = unit
        self._text = ""

    async def say(self, text: str, pace: float = 1) -> None:
        for word in re.findall(r"\S+\s*", text):
            await asyncio.sleep(_WORD_SECONDS * pace * self._unit)
            self._text += word
            self.emit("agent", stream="assistant", data={"text": self._text, "delta": word})
            self.chat("delta", deltaText=word)

    async def use(self, tool: str, arguments: Params, result: Awaitable[str]) -> str:
        call = {"name": tool, "toolCallId": str(uuid.uuid4())}
        self.emit("agent", stream="tool", data={**call, "phase": "start", "args": arguments})
        text = await result
        outcome = {"content": [{"type": "text", "text": text}]}
        self.emit("agent", stream="tool", data={**call, "phase": "result", "result": outcome})
        return text

    async def pretend(self, result: str) -> str:
        await asyncio.sleep(0.4 * self._unit)
        return result

    async def ask(self, command: str) -> str:
        """Returns the decision. Being stopped denies the command, as on a gateway."""
        now, self.answer = now_ms(), asyncio.get_running_loop().create_future()
        request = {"command": command, "allowedDecisions": _DECISIONS, **self._names()}
        self.approval = {
            "id": str(uuid.uuid4()),
            "request": request,
            "createdAtMs": now,
            "expiresAtMs": now + _APPROVAL_SECONDS * 1000,
        }
        self._journal.relay("exec.approval.requested", self.approval)
        await asyncio.wait([self.answer], timeout=_APPROVAL_SECONDS)
        if self.answer.done():
            return self.answer.result()
        self._journal.write(ApprovalExpired(id=str(self.approval["id"]), reason="Nobody answered."))
        self.approval = {}
        return "expired"

    def resolve(self, decision: str) -> None:
        if self.approval and self.answer:
            self._journal.relay("exec.approval.resolved", {**self.approval, "decision": decision})
            self.approval = {}
            self.answer.set_result(decision)

    def chat(self, state: str, **fields: object) -> None:
        if self._text:
            fields["message"] = openclaw.chat_message("assistant", self._text, now_ms())
        self.emit("chat", state=state, **fields)

    def emit(self, event: str, **fields: object) -> None:
        self._journal.relay(event, {**self._names(), **fields})

    def _names(self) -> dict[str, str]:
        agent_id = addresses.agent_of(self.session_key)
        return {"runId": self.id, "sessionKey": self.session_key, "agentId": agent_id}


async def _guide(run: _Run) -> None:
    heard = " ".join(run.message.split())
    await run.say(
        f'You said: "{heard[:200]}{"…" if len(heard) > 200 else ""}". '
        "I am a scripted demo agent, with no model behind me. Try `researcher` for a tool call, "
        "`operator` for an approval, or `storyteller` for a long reply that you can stop."
    )


async def _researcher(run: _Run) -> None:
    found = await run.use("search", {"query": run.message[:200]}, run.pretend("3 demo notes"))
    await run.say(f"My pretend search found {found}. This is a demo: nothing was looked up.")


async def _operator(run: _Run) -> None:
    command = "rm -r ./build"
    decision = await run.use("exec", {"command": command}, run.ask(command))
    if decision == "allow-once":
        await run.say(f"You allowed `{command}`. This is a demo, so nothing really ran.")
    else:
        await run.say(f"`{command}` was not allowed, so this demo agent left it alone.")


async def _storyteller(run: _Run) -> None:
    await run.say("This demo story takes about a minute. Stop me whenever you like.\n\n")
    for mile in range(1, 41):
        await run.say(f"At mile {mile} the crab walked on, sideways as ever. ", pace=5)
    await run.say("\n\nAnd so it reached the sea.")


class _Agent(NamedTuple):
    name: str
    script: Callable[[_Run], Awaitable[None]]


_AGENTS = {
    "main": _Agent("Demo guide", _guide),
    "researcher": _Agent("Demo researcher (calls a tool)", _researcher),
    "operator": _Agent("Demo operator (asks for approval)", _operator),
    "storyteller": _Agent("Demo storyteller (long replies)", _storyteller),
}
_ROSTER = Roster([Listed(id_, agent.name) for id_, agent in _AGENTS.items()], "main", "main")


class DemoDriver:
    dialect = Dialect(4)
    state_dir = ""
    capabilities: tuple[profile_pb2.Capability, ...] = (
        profile_pb2.CAPABILITY_CHAT,
        profile_pb2.CAPABILITY_ABORT,
        profile_pb2.CAPABILITY_APPROVALS,
    )

    def __init__(self, journal: Journal, unit: float) -> None:
        self._journal = journal
        self._unit = unit
        self._runs: dict[_Run, asyncio.Task[None]] = {}
        self._group: asyncio.TaskGroup | None = None

    async def run(self) -> None:
        journal = self._journal
        journal.epoch = str(uuid.uuid4())
        left = await journal.open_work()
        for approval in left.pending:
            journal.write(ApprovalExpired(id=approval.id, reason=_RESTARTED))
        for run in left.runs:
            journal.recover("chat", openclaw.interruption(run.run_id, run.session_key, _RESTARTED))
        journal.report_agents(_ROSTER)
        try:
            async with asyncio.TaskGroup() as self._group:
                journal.report(Connection(status=STATUS_CONNECTED))
                await asyncio.Future()
        finally:
            self._group = None

    async def call(
        self, method: str, params: Params, timeout: float = CALL_SECONDS, masked: bool = True
    ) -> bytes:
        methods: dict[str, Callable[[Params], object]] = {
            "agents.list": lambda _: _ROSTER,
            "sessions.reset": self._reset,
            "chat.send": self._send,
            "chat.abort": self._abort,
            "exec.approval.list": self._list_approvals,
            "exec.approval.resolve": self._resolve,
        }
        if method not in methods:
            raise Unsupported(f"The demo runtime has no {method}.")
        return msgspec.json.encode(methods[method](params))

    def _reset(self, params: Params) -> object:
        key = self._journal.full_key(str(params.get("key", ""))).lower()
        self._abort({"sessionKey": key})
        self._journal.relay("sessions.changed", {"sessionKey": key, "reason": "reset"})
        return {"ok": True, "key": key}

    def _list_approvals(self, params: Params) -> object:
        return [run.approval for run in self._runs if run.approval]

    def _send(self, params: Params) -> object:
        run = _Run(self._journal, params, self._unit)
        agent_id = addresses.agent_of(run.session_key)
        if self._group is None:
            raise self._journal.unavailable()
        if agent_id not in _AGENTS:
            message = f"The demo has no agent {agent_id!r}. It has {', '.join(_AGENTS)}."
            raise RuntimeRefused(message, "INVALID_REQUEST")
        if len(self._runs) >= _MAX_RUNS:
            message = f"The demo runs at most {_MAX_RUNS:,} replies at once."
            raise RuntimeRefused(message, "UNAVAILABLE", temporary=True)
        ahead = [task for other, task in self._runs.items() if other.session_key == run.session_key]
        self._runs[run] = self._group.create_task(self._play(run, _AGENTS[agent_id], ahead))
        return {"runId": run.id, "status": "started"}

    async def _play(self, run: _Run, agent: _Agent, ahead: list[asyncio.Task[None]]) -> None:
        try:
            if ahead:  # a session answers its messages in turn
                await asyncio.wait(ahead)
            run.emit("agent", stream="lifecycle", data={"phase": "start"})
            await agent.script(run)
            run.emit("agent", stream="lifecycle", data={"phase": "end"})
            run.chat("final")
        finally:
            self._runs.pop(run, None)

    def _abort(self, params: Params) -> object:
        key = self._journal.full_key(str(params.get("sessionKey", ""))).lower()
        stopped = [
            run
            for run in self._runs
            if run.session_key == key and params.get("runId") in (None, run.id)
        ]
        for run in stopped:
            self._runs.pop(run).cancel()
            run.resolve("deny")
            run.chat("aborted", stopReason="rpc")
        return {"ok": True, "aborted": bool(stopped), "runIds": [run.id for run in stopped]}

    def _resolve(self, params: Params) -> object:
        for run in self._runs:
            if run.approval and run.approval["id"] == params.get("id"):
                if params.get("decision") not in _DECISIONS:
                    message = f"decision must be one of: {', '.join(_DECISIONS)}."
                    raise refusal(message, "APPROVAL_ALLOW_ALWAYS_UNAVAILABLE")
                run.resolve(params["decision"])
                return {"ok": True}
        raise refusal("unknown or expired approval id", "APPROVAL_NOT_FOUND")

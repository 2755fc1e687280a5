"""What the proxy asks of the adapter. A sandbox's pass is open only while it has a run."""

import uuid
from collections import OrderedDict
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec

from clawplane.adapter.direct.engines import usage
from clawplane.adapter.direct.questions import DENY, ONCE
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.prices import Spent
from clawplane.core import tool_policy
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.errors import Forbidden
from clawplane.core.openclaw import Json, Tokens
from clawplane.core.tasks import Pulse
from clawplane.v1 import proxy_pb2 as pb
from clawplane.v1.audit_pb2 import AuditEntry

REFUSED = "Refused"
# What is longer would not be read before it was allowed.
LONGEST_ASKED = 100_000

_MOST_REFUSALS = 1000
_KEPT_CLOSED = 1000
_CHARACTERS_A_TOKEN = 4


@dataclass
class Doing:
    """What a run's events have told. A sandbox's requests do not name their run."""

    session: str = ""
    tools: list[str] = field(default_factory=list)


@dataclass
class Pass:
    granted: pb.Pass
    # Told when its audience has signed in to a server, and so has other tools.
    signed_in: Callable[[], None] = lambda: None
    turns: dict[Turn, Doing] = field(default_factory=dict)
    # The run that was heard from last, which may have ended.
    last: Turn | None = None
    refusals: int = 0

    def calling(self, server: str, tool: str) -> Turn:
        using = (turn for turn, doing in self.turns.items() if f"{server}__{tool}" in doing.tools)
        for turn in (*using, self.last, *self.turns):
            if turn in self.turns:
                return turn
        raise Forbidden("The sandbox has no run.")

    def spending(self, session: str) -> Turn:
        assert self.last
        own = (t for t, d in self.turns.items() if d.session and session.startswith(d.session))
        return next(own, self.last)


class Passes:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._open: dict[str, Pass] = {}
        # What a run used is often told just after its end.
        self._closed: OrderedDict[str, Pass] = OrderedDict()
        self._changed = Pulse()

    @contextmanager
    def opened(self, pass_: Pass, turn: Turn) -> Iterator[None]:
        token = pass_.granted.token
        if not pass_.turns:
            self._open[token], pass_.refusals = pass_, 0
            self._changed.fire()
        pass_.turns[turn], pass_.last = Doing(), turn
        try:
            yield
        finally:
            del pass_.turns[turn]
            if not pass_.turns:
                self._closed[token] = self._open.pop(token)
                self._closed.move_to_end(token)
                if len(self._closed) > _KEPT_CLOSED:
                    self._closed.popitem(last=False)
                self._changed.fire()

    async def watch_passes(
        self, request: pb.WatchPassesRequest
    ) -> AsyncGenerator[pb.WatchPassesResponse]:
        told: set[str] = set()
        while True:
            changed, now = self._changed.next(), set(self._open)
            opened = [self._open[token].granted for token in now - told]
            yield pb.WatchPassesResponse(opened=opened, closed=told - now)
            told = now
            await changed.wait()

    async def report_use(self, request: pb.ReportUseRequest) -> pb.ReportUseResponse:
        pass_ = self._find(request.token)
        if request.HasField("model_call"):
            await _spend(pass_, request.model_call)
        elif request.signed_in:
            pass_.signed_in()
            self._audit(pass_, "SignedIn", {"server": request.signed_in})
        else:
            self.refuse(pass_, request.refusal.target, request.refusal.reason)
        return pb.ReportUseResponse()

    async def ask_approval(self, request: pb.AskApprovalRequest) -> pb.AskApprovalResponse:
        turn = self._find(request.token).calling(request.server, request.tool)
        name = tool_policy.mcp_name(request.server, request.tool)
        return pb.AskApprovalResponse(
            refusal=await ask(turn, f"{name} {request.arguments.decode()}")
        )

    async def use_tool(self, request: pb.UseToolRequest) -> pb.UseToolResponse:
        turn = self._find(request.token).calling(tool_policy.OWN_SERVER, request.tool)
        outcome = await turn.use_tool(request.tool, msgspec.json.decode(request.arguments))
        return pb.UseToolResponse(text=outcome.text, failed=outcome.failed)

    def refuse(self, pass_: Pass, target: str, reason: str) -> None:
        pass_.refusals += 1
        if pass_.refusals == _MOST_REFUSALS:
            reason += " No more of this run's refusals are recorded."
        if pass_.refusals <= _MOST_REFUSALS:
            self._audit(pass_, REFUSED, {"target": target[:300], "reason": reason[:500]})

    def _find(self, token: str) -> Pass:
        if pass_ := self._open.get(token) or self._closed.get(token):
            return pass_
        raise Forbidden("The sandbox has no run.")

    def _audit(self, pass_: Pass, action: str, facts: Json) -> None:
        granted = pass_.granted
        self._outbox.audit(
            AuditEntry(
                id=uuid.uuid4().hex,
                at=to_timestamp(now_ms()),
                actor=granted.agent,
                action=action,
                profile=granted.agent.partition("/")[0],
                request=msgspec.json.encode({**facts, "audience": granted.audience}),
            )
        )


async def ask(turn: Turn, command: str, cwd: str | None = None) -> str:
    """Returns why it may not run, or nothing if it may."""
    if len(command) > LONGEST_ASKED or len(turn.questions) >= 1000:
        return "It is too long, or one too many, to ask about."
    question = turn.ask(command, (ONCE, DENY), cwd=cwd)
    try:
        decision = await question.wait()
    finally:
        question.expire("The agent is no longer waiting for it.")
    return "" if decision == ONCE else question.why_not


async def _spend(pass_: Pass, call: pb.ReportUseRequest.ModelCall) -> None:
    """A sandbox that hung up before each count would otherwise spend for free."""
    provider, turn = pass_.granted.providers[call.provider], pass_.spending(call.session)
    spent = usage.read(call.usage, provider.anthropic, call.model) or Spent(call.model, Tokens())
    if call.HasField("asked_length"):
        tokens = spent.tokens
        if tokens == Tokens():
            tokens.input = call.asked_length // _CHARACTERS_A_TOKEN
        tokens.output = max(tokens.output, call.answered_length // _CHARACTERS_A_TOKEN)
        await turn.spend()
    await turn.spend(spent._replace(seller=provider.seller, alias=provider.model))

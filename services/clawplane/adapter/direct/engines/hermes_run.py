"""Follows one run of Hermes, and answers its approvals.

Hermes gives an approval no id: an answer goes to the oldest that the run is waiting on. So one is
sent only when the run's state shows that it still waits on the very command that was shown.
"""

import asyncio
import uuid
from contextlib import aclosing
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from clawplane.adapter.direct import questions
from clawplane.adapter.direct.engine import Broken, Failure, Lost, Stopped
from clawplane.adapter.direct.engines import web
from clawplane.adapter.direct.questions import DENY, ONCE, Question
from clawplane.adapter.direct.records import Asked, Remote
from clawplane.adapter.direct.turn import Turn
from clawplane.core import openclaw
from clawplane.core.errors import GatewayDisconnected
from clawplane.core.openclaw import Count, Json

# Its `always` is left out: it allows a whole class of commands, for good and for every agent.
_CHOICES = {ONCE: "once", DENY: "deny"}
_ENDS = ("completed", "failed", "cancelled")
# It sends a comment every 30 seconds.
_STREAM_SILENCE_SECONDS = 70
_POLL_SECONDS = 1
# It stamps an approval's event, and the run's state just after.
_SAME_MOMENT_SECONDS = 0.25

_MOVED_ON = "Hermes is no longer waiting for it. It denies a command after its own timeout."
_TWO_AT_ONCE = (
    "Hermes asked about two commands at once. Its answers name neither, so both were denied."
)
_UNHEARD = (
    "Hermes asked while its events could not be heard, and does not repeat them. It was denied."
)


class _Usage(msgspec.Struct):
    input_tokens: Count = 0
    output_tokens: Count = 0


class Ending(msgspec.Struct):
    """A run's last event, or its state."""

    status: str = ""
    output: str | None = None
    error: str | None = None
    usage: _Usage | None = None
    last_event: str | None = None
    updated_at: float = 0

    @property
    def asks(self) -> bool:
        return (self.status, self.last_event) == ("waiting_for_approval", "approval.request")


class _Event(msgspec.Struct):
    event: str
    timestamp: float = 0
    delta: str = ""
    tool: str | None = None
    preview: str | None = None
    error: object = None
    command: str = ""


class _Started(msgspec.Struct):
    run_id: str


class HermesRun:
    def __init__(self, api: web.Web, turn: Turn, unit: float) -> None:
        self._web = api
        self._turn = turn
        self._unit = unit
        self._remote = turn.session.remote if turn.resumed else None
        self._starting = asyncio.Lock()
        self._tools: list[tuple[str, str]] = []  # the open calls' ids and names
        self._question: Question | None = None
        self._asked_at = 0.0
        # Hermes may still hold a request that we have not answered.
        self._unanswered = False
        # It has taken an answer, and its stream has yet to say so.
        self._owed = False
        # Its last word was `reasoning.available`, which follows a reply that its model finished.
        self.finished = False
        turn.stop = self._stop
        if self._remote and self._remote.asked:
            self._show(self._remote.asked)

    async def start(self, request: Json) -> None:
        async def attempt() -> None:
            async with self._starting:
                if self._turn.stopping:
                    raise Stopped
                started = await self._web.call("/v1/runs", _Started, request)
                self._remote = Remote(self._turn.id, self._web.url, started.run_id)
                await self._turn.remember(remote=self._remote)

        try:
            await self._web.persist(self._turn.voice, attempt, web.was_turned_away)
        except Failure as failure:
            if isinstance(failure, Broken):
                raise Lost(f"Hermes may have begun the run. {failure}") from None
            failure.retryable = web.was_turned_away(failure)
            raise

    async def follow(self) -> Ending:
        """Its events can be read only once, so after any break it is polled."""
        return (not self._turn.resumed and await self._listen()) or await self._poll()

    async def _listen(self) -> Ending | None:
        try:
            async with (
                self._web.open(self._path("/events"), silence=_STREAM_SILENCE_SECONDS) as response,
                aclosing(web.events(response)) as events,
            ):
                async for data in events:
                    event = openclaw.read(data.encode(), _Event) or _Event("")
                    if (status := event.event.removeprefix("run.")) in _ENDS:
                        await self._forget_question(_MOVED_ON)
                        return replace(web.parse(data, Ending), status=status)
                    await self._take(event)
        except Lost:
            raise
        except Failure:
            pass
        return None

    async def _take(self, event: _Event) -> None:
        voice, name = self._turn.voice, event.tool or ""
        self.finished = event.event == "reasoning.available"
        if event.event == "message.delta":
            voice.reply.add(event.delta)
        elif event.event == "tool.started":
            self._tools.append((str(uuid.uuid4()), name))
            voice.tool_started(*self._tools[-1], {"preview": event.preview})
        elif event.event == "tool.completed":
            if call := next((call for call in self._tools if call[1] == name), None):
                self._tools.remove(call)
                voice.tool_ended(*call, "", bool(event.error))
            if not self._tools:
                await self._forget_question(_MOVED_ON)
                self._unanswered = False
        elif event.event == "approval.responded":
            await self._forget_question("It was answered in Hermes by someone else.")
            self._unanswered = self._owed = False
        elif event.event == "approval.request":
            await self._ask(event)

    async def _ask(self, event: _Event) -> None:
        await self._forget_question(_TWO_AT_ONCE)
        if self._owed:
            await self._stop()
            raise Lost(
                "An approval timed out in Hermes just as it was allowed, and Hermes gave the answer"
                f" to the next command. The run was stopped, but this may have run: {event.command}"
            )
        if self._unanswered:
            await self._deny_all(event.command, _TWO_AT_ONCE)
            return
        asked = Asked(str(uuid.uuid4()), event.timestamp, event.command)
        assert self._remote is not None
        await self._turn.remember(remote=replace(self._remote, asked=asked))
        self._show(asked)

    def _show(self, asked: Asked) -> None:
        self._asked_at, self._unanswered = asked.at, True
        self._question = self._turn.ask(
            asked.command, list(_CHOICES), self._deliver, approval_id=asked.id
        )

    async def _deliver(self, question: Question, decision: str) -> None:
        try:
            if self._is_about_the_question(await self._web.call(self._path(), Ending)):
                await self._web.call(self._path("/approval"), Json, {"choice": _CHOICES[decision]})
                self._owed, self._asked_at = decision != DENY, 0
                await self._turn.remember(remote=self._remote and replace(self._remote, asked=None))
                return
        except Failure as failure:
            if failure.status not in (404, 409):
                raise GatewayDisconnected(f"Hermes did not confirm the answer. {failure}") from None
        question.expire(_MOVED_ON)
        raise questions.not_found()

    async def _poll(self) -> Ending:
        clock = asyncio.get_running_loop().time
        heard_at, denied_at = clock(), 0.0
        while True:
            try:
                state = await self._web.call(self._path(), Ending)
                heard_at = clock()
                if not self._is_about_the_question(state):
                    await self._forget_question(_MOVED_ON)
                    if state.asks and state.updated_at != denied_at:
                        await self._deny_all("(Hermes does not say which command)", _UNHEARD)
                        denied_at = state.updated_at
                if state.status in _ENDS:
                    return state
            except Failure as failure:
                if failure.status == 404:
                    raise Lost("Hermes no longer has the run, as after a restart.") from None
                if clock() - heard_at > web.SILENCE_SECONDS:
                    raise Lost(f"Hermes went out of reach during the run. {failure}") from None
            await asyncio.sleep(_POLL_SECONDS * self._unit)

    def _is_about_the_question(self, state: Ending) -> bool:
        return state.asks and 0 <= state.updated_at - self._asked_at < _SAME_MOMENT_SECONDS

    async def _forget_question(self, reason: str) -> None:
        """An answer that is on its way is heard out first."""
        if self._question:
            await self._question.quiet()
            self._question.expire(reason)
            self._question = None

    async def _deny_all(self, command: str, reason: str) -> None:
        """The inbox shows what was denied, and why."""
        try:
            await self._web.call(self._path("/approval"), Json, {"choice": "deny", "all": True})
        except Failure as failure:
            if failure.status != 409:
                raise
        self._turn.ask(command, [DENY], self._deliver).expire(reason)

    async def _stop(self) -> None:
        try:
            async with self._starting:
                if self._remote:
                    await self._web.call(self._path("/stop"), Json, {})
        except Failure as failure:
            if failure.status != 404:  # it has ended
                raise GatewayDisconnected(f"Hermes did not confirm the stop. {failure}") from None

    def _path(self, rest: str = "") -> str:
        assert self._remote is not None
        return f"/v1/runs/{quote(self._remote.their_id, safe='')}{rest}"

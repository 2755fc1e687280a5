"""Hermes' own API server: what it offers, and what it has spent."""

import uuid
import zlib
from contextlib import suppress
from urllib.parse import quote

import msgspec

from clawplane.adapter.direct.engine import Builtin, Catalog, Engine, Failure, Place, Stopped
from clawplane.adapter.direct.engines import attached, completions, history
from clawplane.adapter.direct.engines.hermes_run import Ending, HermesRun
from clawplane.adapter.direct.engines.web import Web
from clawplane.adapter.direct.ledger import Ledger
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.prices import Spent
from clawplane.core import addresses, openclaw
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.openclaw import Count, Dollars, Json, Tokens
from clawplane.v1.event_pb2 import RunUsage

_OURS = "clawplane-"
# Hermes does not say how large its model's context is, but refuses one under 64,000 tokens.
_HISTORY_TOKENS = 48_000


class _Capabilities(msgspec.Struct):
    features: Json


class _Session(msgspec.Struct, frozen=True):
    """Its counts are running totals."""

    id: str
    model: str | None = None
    last_active: float | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    actual_cost_usd: Dollars | None = None
    estimated_cost_usd: Dollars | None = None  # zero if it has no price

    def totals(self) -> dict[str, Spent]:
        counts = (
            self.input_tokens,
            self.output_tokens,
            self.cache_read_tokens,
            self.cache_write_tokens,
        )
        cost = self.actual_cost_usd or self.estimated_cost_usd or None
        return {self.id: Spent(self.model or "", Tokens(*(n or 0 for n in counts)), cost)}


class _One(msgspec.Struct):
    session: _Session


class _Many(msgspec.Struct):
    data: list[msgspec.Raw]


class Hermes(Engine):
    at_once = 10  # its own limit

    def __init__(self, place: Place) -> None:
        self._web = Web(place)
        self._unit = place.unit
        self._surveyed: set[_Session] = set()

    async def probe(self) -> Catalog:
        able = await self._web.look_as("/v1/capabilities", _Capabilities)
        if not (able and able.features.get("run_submission")):
            raise self._web.not_a("Hermes API server")
        listing = await self._web.look_as("/v1/models", completions.Listing)
        models = listing.models() if listing else {}
        return Catalog([Builtin(name="Hermes", model=next(iter(models), ""))], models, closed=True)

    async def answer(self, turn: Turn) -> None:
        run = HermesRun(self._web, turn, self._unit)
        if not turn.resumed:
            await run.start(await self._request(turn))
        try:
            ending = await run.follow()
        except Failure:
            await turn.spend()
            raise
        await self._count(turn, ending)
        await turn.remember(remote=None)
        if ending.status == "cancelled":
            raise Stopped
        if ending.status == "failed" or not (ending.output or "").strip():
            raise Failure(ending.error or "Hermes answered with no text.")
        turn.voice.reply.replace(ending.output or "")
        if not run.finished and await self._was_cut_off(turn):
            raise Failure("Hermes gave up on a model whose reply kept being cut off.")

    async def survey(self, ledger: Ledger) -> None:
        """Its own schedules, chats and subagents count toward its first agent."""
        with suppress(Failure):  # the next probe says what is wrong
            listed = await self._web.call("/api/sessions?limit=200&include_children=true", _Many)
            sessions = {s for row in listed.data if (s := openclaw.read(row, _Session))}
            for session in sessions - self._surveyed:
                if not session.id.startswith(_OURS):
                    key = addresses.session_key("main", f"hermes-{session.id}").lower()
                    at = min(max(0, (session.last_active or 0) * 1000), now_ms())
                    about = RunUsage(session_key=key, spent_at=to_timestamp(int(at) or None))
                    await ledger.advance(about, session.totals())
            self._surveyed = sessions

    async def aclose(self) -> None:
        await self._web.aclose()

    async def _request(self, turn: Turn) -> Json:
        """A session's id stores the turn in Hermes, but loads no history."""
        # It books all of a session to its first model, so another model gets another session.
        start = f"{_OURS}{zlib.crc32(turn.model.encode()):08x}-"
        if not turn.session.their_id.startswith(start):
            await turn.remember(their_id=f"{start}{uuid.uuid4()}", spent={})
        past, instructions = await turn.history(), turn.agent.instructions
        room = _HISTORY_TOKENS - history.size_of(instructions, turn.message)
        body = {
            "input": attached.split(turn)[0],
            "session_id": turn.session.their_id,
            "conversation_history": history.as_messages(past[history.start_of(past, room) :]),
            "instructions": instructions,
            "model": turn.model,
        }
        return {key: value for key, value in body.items() if value}

    async def _was_cut_off(self, turn: Turn) -> bool:
        """It calls such a run completed. Only the session's last message tells."""
        try:
            path = f"/api/sessions/{quote(turn.session.their_id)}/messages"
            messages = (await self._web.call(path, _Many)).data
        except Failure:
            return False
        return any(
            (openclaw.read(m, Json) or {}).get("finish_reason") == "length" for m in messages[-1:]
        )

    async def _count(self, turn: Turn, ending: Ending) -> None:
        """Only the session tells cached tokens, the model and the cost, and of a failed run too."""
        said = ending.usage and Tokens(ending.usage.input_tokens, ending.usage.output_tokens)
        try:
            found = await self._web.call(f"/api/sessions/{quote(turn.session.their_id)}", _One)
        except Failure as failure:
            # If the session is there, its next run will count these tokens too.
            await turn.spend(*([Spent("", said)] if said and failure.status in (404, 503) else []))
            return
        spent = await turn.spend_up_to(found.session.totals())
        if not said or sum(call.tokens.output for call in spent) != said.output:
            await turn.spend()

"""Answers a message with a model that keeps nothing: sends the history, and runs its tool calls."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clawplane.adapter.direct.engine import Broken, Catalog, Engine, Failure, Model, Place, Unsent
from clawplane.adapter.direct.engines import attached, history, web
from clawplane.adapter.direct.turn import Exchange, File, Turn
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.prices import Spent, seller_of
from clawplane.adapter.profile import Profile
from clawplane.adapter.trouble import Trouble
from clawplane.core import openclaw
from clawplane.core.openclaw import Json, Tokens

CUT_OFF = "The reply was cut off at the model's limit on output."

_MAX_CALLS = 25
# The tools for memory and the fleet would take too much of a smaller context.
_LEAST_CONTEXT_FOR_TOOLS = 16_000
_OVERFLOW = re.compile(
    r"context.{0,20}(length|size|window|limit)|(prompt|input) is too long|too many tokens", re.I
)


@dataclass
class Prompt:
    model: Model
    messages: list[Json]
    tools: list[Json]


class Call(NamedTuple):
    id: str
    name: str
    arguments: object


class Result(NamedTuple):
    call: Call
    text: str
    failed: bool


class Reply(ABC):
    """Reads one answer of a model, in its API's form. No I/O."""

    def __init__(self, voice: Voice) -> None:
        self.voice = voice
        # Something of it has been shown, so it cannot be asked for again.
        self.shown = False
        self.whole = False
        self.spent: Spent | None = None

    @abstractmethod
    def take(self, data: str | bytes) -> None:
        """Takes an event of a stream, or an answer that came in one piece."""

    @abstractmethod
    def finish(self) -> list[Call]:
        """Raises `Failure` unless the model ended well."""

    @abstractmethod
    def followed_by(self, results: Sequence[Result]) -> list[Json]:
        """The messages that take the conversation on, with any thinking as the model signed it."""

    def say(self, text: str | None, thought: str | None = None) -> None:
        self.shown = self.shown or bool(text or thought)
        self.voice.thoughts.add(thought or "")
        self.voice.reply.add(text or "")


@dataclass
class _Progress:
    past: list[Exchange]
    room: int  # for the history, in tokens
    tools: list[Json]
    start: int = 0
    since: list[Json] = field(default_factory=list)  # the tool calls so far, and their results


class ModelLoop(Engine):
    path = ""
    # Of the files that a model can be shown.
    shown_types: tuple[str, ...] = attached.IMAGES

    def __init__(self, place: Place, headers: Mapping[str, str] | None = None) -> None:
        self.profile = place.profile
        self.web = web.Web(place, headers)
        # The contexts of models that have refused a prompt as too long.
        self._contexts: dict[str, int] = {}

    @abstractmethod
    def request(self, turn: Turn, prompt: Prompt) -> Json: ...

    @abstractmethod
    def reply(self, voice: Voice) -> Reply: ...

    def block_for(self, file: File) -> Json:
        url = f"data:{file.mime_type};base64,{attached.encoded(file)}"
        return {"type": "image_url", "image_url": {"url": url}}

    def may_repeat(self, failure: Failure) -> bool:
        return isinstance(failure, Unsent) or failure.status in (408, 429) or failure.status >= 500

    def is_only_a_model(self) -> bool:
        return True

    def adapt(self, failure: Failure, prompt: Prompt) -> bool:
        """Whether the request is worth making again, in a form that this server may take."""
        return False

    def model(self, turn: Turn) -> Model:
        return turn.agents.catalog.models.get(turn.model) or Model(turn.model)

    async def aclose(self) -> None:
        await self.web.aclose()

    async def answer(self, turn: Turn) -> None:
        model, turn.harmless = self.model(turn), self.is_only_a_model()
        context = self._contexts.get(model.id) or model.context or history.USUAL_CONTEXT
        tools = turn.tools() if model.takes_tools and context >= _LEAST_CONTEXT_FOR_TOOLS else []
        fixed = history.size_of(turn.agent.instructions, turn.message)
        room = context * 3 // 4 - fixed - history.size_of(*map(str, tools))
        progress = _Progress(await turn.history(), room, tools)
        for _ in range(_MAX_CALLS):
            reply, calls = await self._fit(turn, model, progress, fixed)
            if not calls:
                if not turn.voice.reply.text.strip():
                    raise Failure("The model answered with no text.")
                return
            if len(calls) > _MAX_CALLS:
                raise Failure(f"The model called more than {_MAX_CALLS} tools at once.")
            progress.since += reply.followed_by([await _run(turn, c, progress) for c in calls])
        raise Failure(f"The model was still calling tools after {_MAX_CALLS} turns.")

    async def _fit(
        self, turn: Turn, model: Model, progress: _Progress, fixed: int
    ) -> tuple[Reply, list[Call]]:
        """Asks with less and less of the history, until the model takes it."""
        refused, (text, shown) = False, attached.split(turn, self.shown_types)
        content = [{"type": "text", "text": text}, *map(self.block_for, shown)] if shown else text
        while True:
            progress.start = history.start_of(progress.past, progress.room)
            sent = progress.past[progress.start :]
            size = sum(history.size_of(e.message, e.reply) for e in sent)
            messages = [*history.as_messages(sent), {"role": "user", "content": content}]
            tools = progress.tools + [history.SEARCH_TOOL] * bool(progress.start)
            prompt = Prompt(model, messages + progress.since, tools if model.takes_tools else [])
            try:
                answer = await self._ask(turn, prompt)
            except Failure as failure:
                too_long = failure.status == 413 or _OVERFLOW.search(str(failure))
                if sent and too_long and 400 <= failure.status < 429:
                    progress.room, refused = size * 2 // 3, True
                elif too_long and progress.tools and not progress.since:
                    progress.tools = []
                elif self.adapt(failure, prompt):
                    model = self.model(turn)
                else:
                    raise
                continue
            if refused and sent:  # else the message itself was long, which says little
                self._contexts[model.id] = (progress.room + fixed) * 4 // 3
            return answer

    async def _ask(self, turn: Turn, prompt: Prompt) -> tuple[Reply, list[Call]]:
        body = self.request(turn, prompt)

        async def attempt() -> tuple[Reply, list[Call]]:
            reply = self.reply(turn.voice)
            try:
                await self._hear(body, reply)
                return reply, reply.finish()
            except Failure as failure:
                failure.retryable = self.may_repeat(failure) and (turn.harmless or not reply.shown)
                failure.retryable |= turn.harmless and isinstance(failure, Broken)
                if reply.shown:  # so this run must not ask for it again, in any form
                    failure.status = 0
                    raise
                if not reply.spent and (400 <= failure.status < 500 or self.may_repeat(failure)):
                    reply.spent, reply.whole = Spent("", Tokens(), cost=0), True
                raise
            finally:
                if spent := reply.spent:
                    asked = prompt.model.id
                    await turn.spend(
                        spent._replace(
                            model=spent.model or asked, alias=asked, seller=seller_of(self.profile)
                        )
                    )
                if not (reply.spent and reply.whole):
                    await turn.spend()

        return await self.web.persist(turn.voice, attempt, self.may_repeat)

    async def _hear(self, body: Json, reply: Reply) -> None:
        async with self.web.open(self.web.api + self.path, body) as response:
            if not web.is_stream(response):
                reply.take(await web.read(response))
                return
            await web.follow(response, reply.take)


def arguments_of(written: str) -> object:
    """What a model wrote for a tool, as text if it is no JSON."""
    parsed = openclaw.read(written.encode() or b"{}", object)
    return written if parsed is None else parsed


async def _run(turn: Turn, call: Call, progress: _Progress) -> Result:
    turn.voice.tool_started(*call)
    result = Result(call, *await _outcome(turn, call, progress))
    turn.voice.tool_ended(call.id, call.name, result.text, result.failed)
    return result


async def _outcome(turn: Turn, call: Call, progress: _Progress) -> tuple[str, bool]:
    if not any(tool["name"] == call.name for tool in (*progress.tools, history.SEARCH_TOOL)):
        return f"There is no tool {call.name!r}.", True
    if not isinstance(call.arguments, dict):
        return "The arguments must be a JSON object.", True
    if call.name != history.SEARCH_TOOL["name"]:
        return (await turn.use_tool(call.name, call.arguments))[:2]
    if not isinstance(query := call.arguments.get("query"), str):
        return 'The arguments must be {"query": "some words"}.', True
    return await asyncio.to_thread(history.search, progress.past[: progress.start], query), False


def require_key(profile: Profile) -> None:
    if not profile.token:
        error = f"A {profile.kind} profile needs an API key."
        raise Trouble("auth_required", error, "Set the profile's token to one.", pause=3600)


def catalog_of(profile: Profile, models: Mapping[str, Model]) -> Catalog:
    """For a provider whose models differ in price, so that none is chosen for the user."""
    if not profile.model:
        examples = f" It offers {', '.join(list(models)[:5])}, among others." if models else ""
        remedy = f"Set the profile's model.{examples}"
        raise Trouble("model_required", "The profile names no model.", remedy, pause=3600)
    return Catalog(models=models)

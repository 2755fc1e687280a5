"""Claw3D's direct seam, and any server that copies OpenAI's chat completions."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec

from clawplane.adapter.direct.engine import Builtin, Catalog, Failure, Model, Place
from clawplane.adapter.direct.engines import completions, web
from clawplane.adapter.direct.engines.model_loop import ModelLoop, Prompt
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.roster import id_for
from clawplane.adapter.trouble import Trouble
from clawplane.core.openclaw import Json

logger = logging.getLogger(__name__)

T = TypeVar("T")

_NO_STREAMS = re.compile(
    r"\bstream(ing)?\b.{0,20}(not (yet )?(supported|implemented)|unsupported|must be false)"
    r"|(n't|not|un) ?support(ed)?\b.{0,20}\bstream(ing)?\b|non-streaming"
)
_NO_TOOLS = re.compile(
    r"(n't|not|un) ?(support|recogni|allow|permit|known|expected).{0,60}\btool"
    r"|--jinja|--enable-auto"
    r"|\btool.{0,60}(n't|not|un) ?(support|recogni|allow|permit|implement)"
)


class _State(msgspec.Struct):
    active: Any = None
    identity: Any = None
    runtime: Any = None
    error: Any = None


class _Registry(msgspec.Struct):
    models: Any


class _Lane(NamedTuple):
    """One of an orchestrator's agents, and how it is addressed."""

    agent: Builtin
    role: str
    lane: str


class Custom(ModelLoop):
    path = completions.PATH
    blocks = True

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        # Empty for a plain model server, some of which refuse fields that they do not know.
        self._lanes: dict[str, _Lane] = {}
        self._pages: set[str] = set()  # that it has been seen to have
        self._refused: set[str] = set()
        self._toolless: set[str] = set()

    async def probe(self) -> Catalog:
        listed = f"{self.web.api}/models"
        try:
            listing = await self.web.look_as(listed, completions.Listing)
        except Trouble as trouble:  # the seam does not need that page
            if (
                trouble.reason != "unreachable"
                or listed in self._pages
                or not await self._is_healthy()
            ):
                raise
            listing = None
        if listing:
            self._pages.add(listed)
        elif not await self._is_healthy():
            raise self.web.not_a(f"runtime: it has neither /health nor {listed}")
        state = await self._optional("/state", _State)
        registry = await self._optional("/registry", _Registry)
        if state and state.error and not (state.active or state.identity):
            state = None  # some model servers answer any path that way
        models = listing.models() if listing else {}
        if registry and isinstance(registry.models, dict):
            models = {name: models.get(name) or Model(name) for name in registry.models} | models
        first = min(models, key=lambda name: "embed" in name.lower(), default="")
        if state or registry or not listing:
            self._lanes = {lane.agent.id: lane for lane in _lanes(state, first)}
            return Catalog([lane.agent for lane in self._lanes.values()], models)
        if not (first or self.profile.model):
            remedy = "Load one there, or set the profile's model."
            raise Trouble("model_required", f"{self.web.url} has no model.", remedy, pause=5)
        self._lanes = {}
        return Catalog([Builtin(model=first)], models)

    def model(self, turn: Turn) -> Model:
        """No server says whether a model takes tools, but one that does not refuses them."""
        return super().model(turn)._replace(takes_tools=turn.model not in self._toolless)

    def request(self, turn: Turn, prompt: Prompt) -> Json:
        body = completions.request(prompt, turn.agent.instructions)
        body["stream_options"] = {"include_usage": True}
        if level := turn.session.thinking_level:
            body["reasoning_effort"] = "none" if level == "off" else level
        if self._lanes:
            lane = self._lanes.get(turn.agent.id) or next(iter(self._lanes.values()))
            # A server that keeps the conversation must not take a reset one for the old.
            name = turn.session_key + (f":{turn.session.resets}" if turn.session.resets else "")
            body |= {"role": lane.role, "lane": lane.lane, "conversation_id": name}
            body["session_id"] = name
        body = {key: value for key, value in body.items() if key not in self._refused and value}
        return {"stream": False} | body

    def reply(self, voice: Voice) -> completions.Completion:
        return completions.Completion(voice)

    def may_repeat(self, failure: Failure) -> bool:
        """An orchestrator acts on a message, so it gets one again only if it turned it away."""
        return web.was_turned_away(failure)

    def is_only_a_model(self) -> bool:
        return not self._lanes

    def adapt(self, failure: Failure, prompt: Prompt) -> bool:
        before, said = len(self._refused), str(failure).lower()
        # llama.cpp's refusal is a 500, which from an orchestrator may follow its work.
        refusals = (400, 422, 501, *[500] * self.is_only_a_model())
        if prompt.tools and failure.status in refusals and _NO_TOOLS.search(said):
            logger.warning("%s takes no tools, and is asked without them.", prompt.model.id)
            self._toolless.add(prompt.model.id)
            return True
        if failure.status in (400, 422, 501):
            if "stream_options" in said:
                self._refused.add("stream_options")
            elif _NO_STREAMS.search(said):
                self._refused |= {"stream", "stream_options"}
        return len(self._refused) > before

    async def _is_healthy(self) -> bool:
        return await self.web.look("/health") is not None

    async def _optional(self, path: str, shape: type[T]) -> T | None:
        """A server may turn away anything that it does not know, in any way that it likes."""
        try:
            found = await self.web.look_as(path, shape)
        except Trouble:
            if path in self._pages:  # its agents must not vanish with a hiccup
                raise
            return None
        if found:
            self._pages.add(path)
        return found


def _lanes(state: _State | None, first_model: str) -> Iterator[_Lane]:
    """As Claw3D reads them."""
    identity, runtime = (state.identity, state.runtime) if state else (None, None)
    own_lane, role = _text(identity, "lane"), _text(identity, "role") or "assistant"
    model = _text(identity, "model_id") or _text(runtime, "active_model")
    active = state.active if state and isinstance(state.active, dict) else {}
    roles = {key.strip(): found for key in active if key.strip() and (found := _text(active, key))}
    for key, own_model in roles.items():
        agent = Builtin(id_for(key), _title(key), model or own_model)
        yield _Lane(agent, key, own_lane or key)
    if not roles:
        name = _text(identity, "name") or _title(own_lane or role)
        agent = Builtin(id_for(own_lane or role) if state else "main", name, model or first_model)
        yield _Lane(agent, role, own_lane or role)


def _text(table: Any, key: str) -> str:
    """A string, or the first of a list of them."""
    value = table.get(key) if isinstance(table, dict) else None
    texts = (
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    )
    return next(filter(None, map(str.strip, texts)), "")[:200]


def _title(key: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in re.split(r"[-_\s]+", key[:200]))

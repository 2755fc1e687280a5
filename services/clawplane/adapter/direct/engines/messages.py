"""Reads an answer of Anthropic's Messages API. No I/O."""

from collections.abc import Sequence
from typing import Any

import msgspec

from clawplane.adapter.direct.engine import Failure
from clawplane.adapter.direct.engines import web
from clawplane.adapter.direct.engines.model_loop import CUT_OFF, Call, Reply, Result, arguments_of
from clawplane.adapter.direct.engines.usage import OfMessage
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.prices import Spent
from clawplane.core.openclaw import Json, Tokens

_GOOD_ENDINGS = ("end_turn", "stop_sequence", "tool_use")
_BAD_ENDINGS = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": "The reply was cut off at the end of the model's context.",
    "refusal": "The model refused to go on.",
}
# What an error in a stream would have been, had it come before the stream.
_STATUSES = {"rate_limit_error": 429, "api_error": 500, "overloaded_error": 529}


class _Delta(msgspec.Struct):
    text: str = ""
    thinking: str = ""
    signature: str = ""
    partial_json: str = ""
    stop_reason: str | None = None


class _Event(msgspec.Struct):
    type: str = ""
    index: int = 0
    content_block: Json = {}
    delta: _Delta = msgspec.field(default_factory=_Delta)
    error: Any = None
    message: "_Event | None" = None
    # A message's own.
    model: str = ""
    usage: OfMessage | None = None
    content: list[Json] = []
    stop_reason: str | None = None


class Message(Reply):
    def __init__(self, voice: Voice) -> None:
        super().__init__(voice)
        self._model = self._stop = ""
        self._blocks: dict[int, tuple[Json, list[_Delta]]] = {}

    def take(self, data: str | bytes) -> None:
        event = web.parse(data, _Event)
        if event.type == "error":
            kind = event.error.get("type") if isinstance(event.error, dict) else None
            raise Failure(web.words_of(event.error), _STATUSES.get(str(kind), 0))
        if event.type == "content_block_start":
            self._start(event.index, event.content_block)
        elif event.type == "content_block_delta" and event.index in self._blocks:
            self._blocks[event.index][1].append(event.delta)
            self.say(event.delta.text, event.delta.thinking)
        elif event.type in ("message", "message_start", "message_delta"):
            message = event.message or event
            for index, block in enumerate(message.content):
                self._start(index, block)
            self._stop = message.stop_reason or event.delta.stop_reason or self._stop
            self.whole = bool(self._stop)
            if message.usage:
                self._count(message.model, message.usage)

    def finish(self) -> list[Call]:
        if not self.whole:
            raise web.cut_short()
        if self._stop not in _GOOD_ENDINGS:
            raise Failure(_BAD_ENDINGS.get(self._stop) or f"The model stopped: {self._stop}.")
        uses = (block for block in self._content() if block.get("type") == "tool_use")
        return [Call(str(use.get("id")), str(use.get("name")), use.get("input")) for use in uses]

    def followed_by(self, results: Sequence[Result]) -> list[Json]:
        outcomes = [
            {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}
            for call, text, failed in results
        ]
        said = [block for block in self._content() if block.get("text") != ""]
        return [{"role": "assistant", "content": said}, {"role": "user", "content": outcomes}]

    def _start(self, index: int, block: Json) -> None:
        self._blocks[index] = block, []
        self.say(str(block.get("text") or ""), str(block.get("thinking") or ""))

    def _count(self, model: str, usage: OfMessage) -> None:
        before = self.spent or Spent("", Tokens())
        pairs = zip(
            msgspec.structs.astuple(usage), msgspec.structs.astuple(before.tokens), strict=True
        )
        self._model = model or self._model
        if any(counts := [new or old for new, old in pairs]):
            self.spent = Spent(self._model, Tokens(*counts))

    def _content(self) -> list[Json]:
        blocks = []
        for start, deltas in self._blocks.values():
            block = dict(start)
            for key in ("text", "thinking", "signature"):
                if added := "".join(getattr(delta, key) for delta in deltas):
                    block[key] = f"{start.get(key) or ''}{added}"
            if written := "".join(delta.partial_json for delta in deltas):
                arguments = arguments_of(written)
                block["input"] = arguments if isinstance(arguments, dict) else {}
            blocks.append(block)
        return blocks

"""OpenAI's chat completions, as the many servers that copy them write them. No I/O."""

from collections.abc import Sequence
from typing import Any

import msgspec

from clawplane.adapter.direct.engine import Failure, Model
from clawplane.adapter.direct.engines import web
from clawplane.adapter.direct.engines.model_loop import (
    CUT_OFF,
    Call,
    Prompt,
    Reply,
    Result,
    arguments_of,
)
from clawplane.adapter.direct.engines.usage import OfCompletion
from clawplane.adapter.direct.voice import Voice
from clawplane.core import openclaw
from clawplane.core.openclaw import Count, Json

PATH = "/chat/completions"

_MAX_ARGUMENTS_LENGTH = 10**6
_BAD_ENDINGS = {
    "length": CUT_OFF,
    "content_filter": "The provider's filter stopped the reply.",
    "error": "The model failed in the middle of its reply.",
    "abort": "The server stopped the reply.",
}


class _Meta(msgspec.Struct):
    n_ctx: Count | None = None
    n_ctx_train: Count | None = None


class _Listed(msgspec.Struct):
    id: str
    name: str | None = None
    # OpenRouter's, vLLM's, Groq's and llama.cpp's names for one thing.
    context_length: Count | None = None
    max_model_len: Count | None = None
    context_window: Count | None = None
    meta: _Meta | None = None
    supported_parameters: list[str] | None = None


class Listing(msgspec.Struct):
    """The answer to `/models`. Ollama's is null until a model has been pulled."""

    data: list[msgspec.Raw] | None

    def models(self) -> dict[str, Model]:
        listed = filter(None, (openclaw.read(entry, _Listed) for entry in self.data or ()))
        return {entry.id: _model(entry) for entry in listed}


def _model(entry: _Listed) -> Model:
    meta, parameters = entry.meta or _Meta(), entry.supported_parameters or ()
    context = entry.context_length or entry.max_model_len or entry.context_window
    return Model(
        entry.id,
        entry.name or "",
        context or meta.n_ctx or meta.n_ctx_train or 0,
        thinking=("effort",) * ("reasoning" in parameters),
        takes_tools="tools" in parameters,
    )


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | Json | None = None


class _ToolCall(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function = msgspec.field(default_factory=_Function)


class _Delta(msgspec.Struct):
    content: str | list[openclaw.Block | str] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[_ToolCall] | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or self.refusal or ""
        return "".join(p if isinstance(p, str) else p.text or "" for p in self.content)


class _Choice(msgspec.Struct):
    delta: _Delta | None = None
    message: _Delta | None = None
    text: str | None = None
    finish_reason: str | None = None
    error: Any = None


class _Chunk(msgspec.Struct):
    model: str | None = None
    choices: list[_Choice] | None = None
    # Read apart from the rest, so that an odd count does not cost the text.
    usage: msgspec.Raw = msgspec.Raw(b"")
    error: Any = None


def request(prompt: Prompt, instructions: str) -> Json:
    system = [{"role": "system", "content": instructions}] if instructions else []
    body = {"model": prompt.model.id, "messages": system + prompt.messages, "stream": True}
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in prompt.tools]
    return body


class Completion(Reply):
    def __init__(self, voice: Voice, strict: bool = False) -> None:
        """If `strict`, the stream must say why it ended. Else `[DONE]` is enough."""
        super().__init__(voice)
        self._strict = strict
        self._model = self._finish = ""
        self._text: list[str] = []
        self._calls: dict[int, Json] = {}
        self._details: list[Json] = []

    def take(self, data: str | bytes) -> None:
        if data == "[DONE]":
            self.whole = self.whole or not self._strict
            return
        chunk = web.parse(data, _Chunk)
        choice = chunk.choices[0] if chunk.choices else _Choice()
        self._model = chunk.model or self._model
        if len(chunk.usage) > len(b"null") and (usage := openclaw.read(chunk.usage, OfCompletion)):
            self.spent = usage.spent(self._model) or self.spent
        if error := chunk.error or choice.error:
            code = error.get("code") if isinstance(error, dict) else None
            raise Failure(web.words_of(error), code if isinstance(code, int) else 0)
        self._finish = choice.finish_reason or self._finish
        self.whole = self.whole or bool(self._finish) or isinstance(data, bytes)
        delta = choice.delta or choice.message or _Delta()
        self._text.append(delta.text or choice.text or "")
        self.say(self._text[-1], delta.reasoning or delta.reasoning_content)
        for detail in delta.reasoning_details or ():
            self._add_detail(detail)
        for position, call in enumerate(delta.tool_calls or ()):
            self._add_call(position if call.index is None else call.index, call)

    def finish(self) -> list[Call]:
        if not self.whole:
            raise web.cut_short()
        if self._finish in _BAD_ENDINGS:
            raise Failure(_BAD_ENDINGS[self._finish])
        return [
            Call(call["id"], call["function"]["name"], arguments_of(call["function"]["arguments"]))
            for call in self._calls.values()
        ]

    def followed_by(self, results: Sequence[Result]) -> list[Json]:
        calls = list(self._calls.values())
        said = {"role": "assistant", "content": "".join(self._text), "tool_calls": calls}
        return [
            said | ({"reasoning_details": self._details} if self._details else {}),
            *({"role": "tool", "tool_call_id": r.call.id, "content": r.text} for r in results),
        ]

    def _add_call(self, index: int, part: _ToolCall) -> None:
        empty = {
            "id": f"call{index}",
            "type": "function",
            "function": {"name": "", "arguments": ""},
        }
        call, arguments = self._calls.setdefault(index, empty), part.function.arguments or ""
        call["id"] = part.id or call["id"]
        call["function"]["name"] = part.function.name or call["function"]["name"]
        call["function"]["arguments"] += (
            arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
        )

        if len(call["function"]["arguments"]) > _MAX_ARGUMENTS_LENGTH:
            raise Failure(f"A tool call is longer than {_MAX_ARGUMENTS_LENGTH:,} characters.")

    def _add_detail(self, detail: Json) -> None:
        """A block of reasoning comes in pieces, and must go back whole."""
        last = self._details[-1] if self._details else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(
            str(detail.get("type"))
        )
        if key and all(last.get(name) == detail.get(name) for name in ("type", "index")):
            joined = f"{last.get(key) or ''}{detail.get(key) or ''}"
            last |= {name: value for name, value in detail.items() if value} | {key: joined}
        else:
            self._details.append(detail)

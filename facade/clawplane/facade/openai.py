"""OpenAI's chat completions, read from a client and written for it. No I/O."""

import time
from typing import Any, NamedTuple

import msgspec

from clawplane.core.errors import InvalidArgument, PlaneError, Unsupported
from clawplane.core.openclaw import Json
from clawplane.core.words import added_to
from clawplane.v1.run_pb2 import Run

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    role: str
    content: str | list[_Part] | None = None


class _Options(msgspec.Struct):
    include_usage: bool | None = None


class Said(NamedTuple):
    role: str  # `system`, `user` or `assistant`
    text: str


class Request(msgspec.Struct):
    """An agent has its own tools and settings, so those of the request are not read."""

    messages: list[_Message]
    model: str | None = None
    stream: bool | None = None
    stream_options: _Options | None = None
    n: int | None = None
    tool_choice: Any = None
    response_format: Json | None = None
    # Claw3D's. It names the agent as `role`, and sends any model at all.
    role: str | None = None
    session_id: str | None = None
    conversation_id: str | None = None

    @classmethod
    def read(cls, body: Json) -> "Request":
        try:
            request = msgspec.convert(body, cls)
        except msgspec.ValidationError as error:
            raise InvalidArgument(f"The request is no chat completion: {error}.") from None
        unmet = {
            "n": request.n not in (None, 1),
            "tool_choice": request.tool_choice not in (None, "auto", "none"),
            "response_format": (request.response_format or {}).get("type") not in (None, "text"),
        }
        for name in filter(unmet.get, unmet):
            raise Unsupported(
                f"An agent gives one reply in text, so {name} cannot be met.", field=name
            )
        return request

    def conversation(self) -> list[Said]:
        said = [Said(_ROLES[m.role], _text_of(m)) for m in self.messages if m.role in _ROLES]
        if not (said and self.messages[-1].role == "user" and said[-1].text.strip()):
            raise InvalidArgument("messages must end with the user's text.", field="messages")
        return said


def _text_of(message: _Message) -> str:
    if not isinstance(message.content, list):
        return message.content or ""
    for part in message.content:
        if part.type != "text":
            raise Unsupported(f"Only text can be sent, not {part.type[:40]!r}.", field="messages")
    return "\n".join(part.text for part in message.content)


class Completion:
    def __init__(self, run_id: str, model: str) -> None:
        self._head = {"id": f"chatcmpl-{run_id}", "created": int(time.time()), "model": model}
        self._sent = {"content": "", "reasoning_content": ""}

    def whole(self, run: Run) -> Json:
        message = {"role": "assistant", "content": run.text}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return {**self._head, "object": "chat.completion", "choices": [choice], **_usage(run)}

    def opening(self) -> bytes:
        return self._delta({"role": "assistant", "content": ""})

    def growth(self, key: str, text: str) -> bytes:
        """Takes the whole text so far."""
        if not (piece := added_to(self._sent[key], text := text.strip())):
            return b""
        self._sent[key] = text
        return self._delta({key: piece})

    def closing(self, run: Run, request: Request) -> bytes:
        counted = request.stream_options and request.stream_options.include_usage and _usage(run)
        return b"".join(
            (
                self.growth("content", run.text),
                self._delta({}, "stop"),
                self._chunk(choices=[], **counted) if counted else b"",
                b"data: [DONE]\n\n",
            )
        )

    def _delta(self, delta: Json, finish: str | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def _chunk(self, **fields: object) -> bytes:
        return event({**self._head, "object": "chat.completion.chunk", **fields})


def event(data: Json) -> bytes:
    return b"data: %b\n\n" % msgspec.json.encode(data)


def error_body(error: PlaneError, status: int) -> Json:
    return {
        "error": {
            "message": error.explained,
            "type": "server_error" if status >= 500 else "invalid_request_error",
            "param": error.field or None,
            "code": error.code.lower(),
        }
    }


def _usage(run: Run) -> Json:
    """It is left out when it is not known."""
    if not run.HasField("usage"):
        return {}
    used = run.usage
    prompt = used.input + used.cache_read + used.cache_write
    cached = {"cached_tokens": used.cache_read, "cache_write_tokens": used.cache_write}
    usage: Json = {
        "prompt_tokens": prompt,
        "completion_tokens": used.output,
        "total_tokens": prompt + used.output,
        "prompt_tokens_details": cached,
    }
    return {"usage": usage | ({"cost": used.cost} if used.HasField("cost") else {})}

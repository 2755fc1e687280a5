"""OpenClaw's shapes for messages and approvals, which every driver's events follow.

Only the fields that Clawplane reads are declared. The rest travel untouched in the raw payload.
"""

import json
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec

from clawplane.core import clock

T = TypeVar("T")

# A runtime's JSON that is edited or passed on whole.
Json = dict[str, Any]
Milliseconds = Annotated[float, msgspec.Meta(ge=0, le=clock.LATEST_MS)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**40)]
Dollars = Annotated[float, msgspec.Meta(ge=0, le=10**6)]

# Gateways have no word for a run that they lost, so a recovered `chat` error carries this one.
INTERRUPTED = "interrupted"
# The `phase` of a managed agent's `chat` status, until its sandbox is up.
STARTING_SANDBOX = "starting_sandbox"
# The reasons for `sessions.changed` after which a transcript starts again.
FRESH_STARTS = ("reset", "new", "delete")
# What an agent says when it has nothing to say.
SILENT_REPLIES = ("HEARTBEAT_OK", "NO_REPLY")
# How much of a message tells it from others.
MATCHED_LENGTH = 2000
# What memory adds to a message stands between these.
RECALLED_START, RECALLED_END = "<clawplane-memory>", "</clawplane-memory>"

# It lacks its end where a text has been cut short.
_RECALLED = re.compile(rf"{RECALLED_START}[^<]*(?:{RECALLED_END}|\Z)")
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f]+")


class Shape(msgspec.Struct, rename="camel", gc=False):
    pass


class Tokens(Shape):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0


class _Cost(Shape):
    total: Dollars = 0


class _Priced(Shape):
    cost: _Cost


class Block(Shape):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None  # of a tool call


class Provenance(Shape):
    id: str | None = None
    run_id: str | None = None
    steer_target_run_id: str | None = None


class Message(Shape):
    role: str = ""
    content: str | list[Block | str] | None = None
    plain: str | None = msgspec.field(default=None, name="text")
    timestamp: Milliseconds | str | None = None
    model: str | None = None
    provider: str | None = None
    stop_reason: str | None = None
    error_message: str | None = None
    idempotency_key: str | None = None
    raw_usage: msgspec.Raw = msgspec.field(default=msgspec.Raw(b""), name="usage")
    abort: Provenance | None = msgspec.field(default=None, name="openclawAbort")
    provenance: Provenance | None = msgspec.field(default=None, name="__openclaw")

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or self.plain or ""
        blocks = (block for block in self.content if isinstance(block, Block))
        return "\n".join(block.text for block in blocks if block.type == "text" and block.text)

    @property
    def thought(self) -> str:
        blocks = self.content if isinstance(self.content, list) else ()
        return "\n\n".join(b.thinking for b in blocks if isinstance(b, Block) and b.thinking)

    @property
    def first_call_id(self) -> str | None:
        blocks = self.content if isinstance(self.content, list) else ()
        return next((b.id for b in blocks if isinstance(b, Block) and b.type == "toolCall"), None)

    def repeats(self, sent: str) -> bool:
        """Is this the text that was sent? A gateway tidies it, cuts it, and may add an envelope."""
        text = _bare(without_recall(self.text)[: 2 * MATCHED_LENGTH])
        start = _bare(without_recall(sent[:MATCHED_LENGTH]))
        if len(sent) >= MATCHED_LENGTH:
            return start[:-4] in text  # the cut may have parted a letter from its accent
        return text.endswith(start) and not text.removesuffix(start)[-1:].isalnum()

    @property
    def usage(self) -> Tokens | None:
        """Read apart from the rest, so that an odd count does not cost the text."""
        return read(self.raw_usage, Tokens)

    @property
    def cost(self) -> float | None:
        """A gateway gives zero for a model that it has no price for."""
        priced = read(self.raw_usage, _Priced)
        return (priced and priced.cost.total) or None

    @property
    def id(self) -> str:
        return (self.provenance and self.provenance.id) or ""

    @property
    def time_ms(self) -> int | None:
        return int(self.timestamp) if isinstance(self.timestamp, float) else None

    @property
    def run_id(self) -> str | None:
        """Protocol 4 says which run a message belongs to. Protocol 3 mostly does not."""
        if self.role == "user" and self.idempotency_key:
            return self.idempotency_key.removesuffix(":user")
        source = self.abort or self.provenance
        return source.run_id if source else None


class Chat(Shape):
    state: str = ""
    message: Message | None = None
    error_message: str | None = None
    stop_reason: str | None = None
    phase: str | None = None
    retryable: bool | None = None  # only our own drivers say
    merged_into: str | None = None  # only a recovered event has it

    @property
    def text(self) -> str:
        return self.message.text if self.message else ""


class StreamData(Shape):
    text: str | None = None
    phase: str | None = None
    name: str | None = None
    tool_call_id: str | None = None
    is_error: bool | None = None


class AgentStream(Shape):
    stream: str = ""
    data: StreamData = msgspec.field(default_factory=StreamData)


class SessionMessage(Shape):
    message: Message


class Command(Shape):
    command: str | None = None
    cwd: str | None = None
    host: str | None = None
    node_id: str | None = None
    agent_id: str | None = None
    session_key: str | None = None
    run_id: str | None = None
    allowed_decisions: list[str] | None = None


class Approval(Shape):
    """The payload of both `exec.approval.requested` and `exec.approval.resolved`."""

    id: str
    request: Command | None = None
    decision: str | None = None
    created_at_ms: Milliseconds | None = None
    expires_at_ms: Milliseconds | None = None


class _Aborted(Shape):
    run_ids: list[str] = []


class History(Shape):
    messages: list[msgspec.Raw] = []


_decoder_of: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


def read(payload: bytes | msgspec.Raw, shape: type[T]) -> T | None:
    """None when a runtime sends something else, so that one odd payload stops nothing."""
    try:
        found: T = _decoder_of(shape).decode(payload)
    except msgspec.DecodeError:
        return None
    return found


def mended(written: str | bytes) -> str:
    """JavaScript cuts strings in the middle of emoji, and strict JSON refuses the halves."""
    text = json.dumps(json.loads(written), ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def abort_answer(run_ids: list[str]) -> Json:
    return {"ok": True, "aborted": bool(run_ids), "runIds": run_ids}


def aborted_runs(payload: bytes) -> list[str]:
    """Reads the answer to `chat.abort`."""
    return (read(payload, _Aborted) or _Aborted()).run_ids


def chat_message(role: str, text: str, at_ms: int) -> dict[str, Any]:
    return {"role": role, "content": [{"type": "text", "text": text}], "timestamp": at_ms}


def ending(run_id: str, session_key: str, state: str, text: str = "", **fields: object) -> object:
    """The payload of the `chat` event that ends a run."""
    if text:
        fields["message"] = chat_message("assistant", text, clock.now_ms())
    return {"runId": run_id, "sessionKey": session_key, "state": state, **fields}


def interruption(run_id: str, session_key: str, reason: str, **fields: object) -> object:
    fields |= {"errorMessage": reason, "stopReason": INTERRUPTED}
    return ending(run_id, session_key, "error", "", **fields)


def without_recall(text: str) -> str:
    return _RECALLED.sub("", text)


def _bare(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))

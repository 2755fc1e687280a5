"""Turns what a direct runtime does in one run into OpenClaw's events."""

import asyncio
from collections.abc import Callable

import msgspec

from clawplane.adapter.direct.engine import Failure
from clawplane.adapter.journal import Journal
from clawplane.core import addresses, openclaw
from clawplane.core.clock import now_ms

MAX_REPLY_LENGTH = 2 * 10**6

# Each delta repeats the whole text so far, so they come at most this often, and for a long text
# no more often than keeps a run under this many characters a second.
_DELTA_SECONDS = 0.02
_LENGTH_PER_SECOND = 200_000
_MAX_TOOL_LENGTH = 16_000


class Draft:
    """A text that grows, and is published at a pace that its length can afford."""

    def __init__(self, publish: Callable[[str, str], None]) -> None:
        self._publish = publish
        self._published = ""
        self._pieces: list[str] = []
        self._length = 0
        self._parted = False
        self._pause: asyncio.TimerHandle | None = None

    @property
    def text(self) -> str:
        self._pieces = ["".join(self._pieces)]
        return self._pieces[0]

    def add(self, piece: str) -> None:
        if self._parted or not self._length:
            piece = piece.lstrip("\n")
        if not piece:
            return
        if self._parted and self._length:
            piece = "\n\n" + piece
        self._parted, self._length = False, self._length + len(piece)
        if self._length > MAX_REPLY_LENGTH:
            raise Failure(f"The reply is longer than {MAX_REPLY_LENGTH:,} characters.")
        self._pieces.append(piece)
        if self._pause is None:
            self._tick()

    def part(self) -> None:
        """What comes next starts a paragraph."""
        self._parted = True
        self.flush()

    def replace(self, text: str) -> None:
        self._pieces, self._length = [], 0
        self.add(text)

    def flush(self) -> bool:
        """Returns whether there was anything new."""
        self.hold()
        text, before = self.text, self._published
        if text and text != before and not text.isspace():
            self._published = text
            self._publish(text, text.removeprefix(before) if text.startswith(before) else "")
        return self._published is not before

    def hold(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None

    def _tick(self) -> None:
        if self.flush():
            seconds = max(_DELTA_SECONDS, self._length / _LENGTH_PER_SECOND)
            self._pause = asyncio.get_running_loop().call_later(seconds, self._tick)


class Voice:
    def __init__(self, journal: Journal, run_id: str, session_key: str) -> None:
        self.reply = Draft(self._publish_reply)
        self.thoughts = Draft(self._publish_thoughts)
        agent_id = addresses.agent_of(session_key)
        self.names = {"runId": run_id, "sessionKey": session_key, "agentId": agent_id}
        self._journal = journal
        self._reported = ""

    def begin(self) -> None:
        self._agent("lifecycle", phase="start")

    def status(self, phase: str) -> None:
        self._chat("status", "", phase=phase)

    def aside(self, text: str) -> None:
        """What was said before a tool call, and is no part of the reply."""
        self._agent("item", kind="preamble", phase="end", progressText=text[:_MAX_TOOL_LENGTH])

    def tool_started(self, call_id: str, name: str, arguments: object) -> None:
        self.thoughts.part()
        self.reply.part()
        # As a gateway does, so that a reader can tell what was said before the call.
        if said := self.reply.text.removeprefix(self._reported).strip():
            content = [{"type": "text", "text": said}, {"type": "toolCall", "id": call_id}]
            message = {"role": "assistant", "content": content}
            self.emit("session.message", {**self.names, "message": message})
        self._reported = self.reply.text
        if len(written := msgspec.json.encode(arguments)) > _MAX_TOOL_LENGTH:
            arguments = {"start": written[:_MAX_TOOL_LENGTH].decode(errors="ignore")}
        self._agent("tool", phase="start", name=name, toolCallId=call_id, args=arguments)

    def tool_ended(self, call_id: str, name: str, text: str, failed: bool = False) -> None:
        result = {"content": [{"type": "text", "text": text[:_MAX_TOOL_LENGTH]}]}
        fields = {"name": name, "toolCallId": call_id, "result": result, "isError": failed}
        self._agent("tool", phase="result", **fields)

    def retrying(self, error: str, seconds: float) -> None:
        self._agent("retry", error=error, delayMs=round(seconds * 1000))

    def end(self, state: str, begun: bool, **fields: object) -> None:
        self.thoughts.flush()
        self.reply.hold()
        if begun:
            self._agent("lifecycle", phase="error" if state == "error" else "end")
        self._chat(state, self.reply.text.rstrip(), **fields)

    def emit(self, event: str, payload: object) -> None:
        """A model can quote the profile's token, and a server's error often does."""
        self._journal.relay(event, msgspec.Raw(self._journal.mask(msgspec.json.encode(payload))))

    def _publish_reply(self, text: str, delta: str) -> None:
        self.thoughts.flush()
        self._chat("delta", text, deltaText=delta)

    def _publish_thoughts(self, text: str, delta: str) -> None:
        self._agent("thinking", text=text, delta=delta)

    def _chat(self, state: str, text: str, **fields: object) -> None:
        if text:
            fields["message"] = openclaw.chat_message("assistant", text, now_ms())
        self.emit("chat", {**self.names, "state": state, **fields})

    def _agent(self, stream: str, **data: object) -> None:
        self.emit("agent", {**self.names, "stream": stream, "data": data})

"""What a run did on the way to its reply, read from its events when someone asks.

A read model would cost every tool event a write, and few of them are ever looked at.
"""

import math
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from clawplane.core import openclaw, parts
from clawplane.core.cleaning import clean
from clawplane.core.documents import GATEWAY_EVENT, body_of
from clawplane.core.paging import LAST_ID
from clawplane.projection import approvals
from clawplane.projection.entries import payload_of, read_entry
from clawplane.v1.event_pb2 import RunStarted
from clawplane.v1.turn_pb2 import Part

_MOST_STEPS = 1000
_TOOL_BYTES = 2**20
# Protocol 3 may report a message just after its run has ended. It then stands before the reply.
_LATE_EVENTS = 20

# Newest first. Of the deltas, which can be thousands, only thoughts are wanted.
_EVENTS = f"""
    SELECT id, type, document FROM events WHERE id IN (
        SELECT id FROM events WHERE agent_id = :agent_id AND profile = :profile
            AND id BETWEEN :id AND :end
        UNION ALL SELECT * FROM (
            SELECT id FROM events WHERE agent_id = :agent_id AND profile = :profile AND id > :end
            ORDER BY id LIMIT {_LATE_EVENTS}
        )
    ) AND run_id = :run_id AND (NOT streamed OR instr(document, CAST('"thinking"' AS BLOB)))
    ORDER BY id DESC
"""


class _Data(openclaw.StreamData):
    args: msgspec.Raw = msgspec.Raw(b"")
    result: msgspec.Raw = msgspec.Raw(b"")
    kind: str | None = None
    progress_text: str | None = None


class _Streamed(openclaw.Shape):
    data: _Data


class _Document(openclaw.Shape):
    payload: _Streamed


class _Said(NamedTuple):
    """One message of the model's, as the runtime's own transcript has it."""

    event_id: int
    text: str
    call_id: str | None
    # Protocol 4 leaves what comes before a tool call out of its messages, and sends it as this.
    is_preamble: bool = False


@dataclass
class Steps:
    started: RunStarted = field(default_factory=RunStarted)
    parts: list[Part] = field(default_factory=list)
    said: list[_Said] = field(default_factory=list)
    _tools: dict[str, Part] = field(default_factory=dict)
    _images: set[str] = field(default_factory=set)
    _thought: str = ""
    _bytes: int = 0

    def think(self, event_id: int, text: str) -> None:
        """Each delta repeats the thought so far, so one that a later one holds is passed over."""
        if text.strip() not in self._thought:
            self._thought = text
            self.parts.append(Part(id=event_id, kind=Part.KIND_THINKING, text=text.strip()))

    def call(self, event_id: int, data: _Data) -> None:
        key = data.tool_call_id or str(event_id)
        if (part := self._tools.get(key)) is None:
            part = self._tools[key] = Part(kind=Part.KIND_TOOL)
            self.parts.append(part)
        part.id, tool = event_id, part.tool
        tool.name = data.name or tool.name
        if data.phase == "result":
            tool.finished, tool.failed = True, bool(data.is_error)
        if self._bytes < _TOOL_BYTES:
            self._bytes -= tool.ByteSize()
            if data.args:
                tool.arguments = parts.tool_arguments(data.args)
            if result := data.result and parts.tool_result(data.result):
                tool.result = result
            self._bytes += tool.ByteSize()

    def placed(self, replies: list[Part]) -> Iterator[tuple[float, Part]]:
        """Each step and piece of a reply, with a number that orders it among the events.

        A `chat` event runs all that was said around the tool calls into one text, and protocol 3
        squeezes its spaces. So wherever the transcript has the same words, they come from there.
        """
        yield from ((part.id, part) for part in self.parts)
        left, ids = [part.text for part in replies], [part.id for part in replies]
        for said in reversed(self.said):
            part = Part(id=said.event_id, kind=Part.KIND_REPLY, text=said.text)
            for n, text in enumerate(left):
                if text and (rest := _after(said.text, text)) is not None:
                    left[n] = rest
                    if said.is_preamble:
                        part.text = text.removesuffix(rest).strip()
                    if not rest:
                        part.id = ids[n] or part.id
                    break
            else:
                if not (said.call_id or said.is_preamble):
                    continue
            call = self._tools.get(said.call_id or "")
            yield min(said.event_id + 0.5, call.id - 0.5 if call else math.inf), part
        for event_id, text in zip(ids, left, strict=True):
            if text:
                yield event_id or math.inf, Part(id=event_id, kind=Part.KIND_REPLY, text=text)

    def show(self, event_id: int, text: str) -> None:
        for image in parts.media_in(text):
            if image.text not in self._images:
                self._images.add(image.text)
                image.id = event_id
                self.parts.append(image)


def of_run(db: sqlite3.Connection, run: sqlite3.Row) -> Steps:
    steps = Steps()
    names = {name: run[name] for name in ("id", "profile", "agent_id", "run_id")}
    for event_id, kind, document in db.execute(_EVENTS, names | {"end": run["end_id"] or LAST_ID}):
        if event_id == run["id"]:
            steps.started.CopyFrom(body_of(document))  # type: ignore[arg-type]
        elif kind == GATEWAY_EVENT:
            late = run["end_id"] and run["reply_id"] and event_id > run["end_id"]
            _take(db, steps, run["reply_id"] - 1 if late else event_id, document)
    return steps


def _take(db: sqlite3.Connection, steps: Steps, event_id: int, document: bytes) -> None:
    entry = read_entry(document)
    if entry.event == "exec.approval.requested":
        if approval := approvals.brought_by(db, event_id):
            steps.parts.append(Part(id=event_id, kind=Part.KIND_APPROVAL, approval=approval))
    elif entry.event == "session.message":
        said = openclaw.read(payload_of(document), openclaw.SessionMessage)
        if said and said.message.role == "assistant":
            steps.think(event_id, said.message.thought)
            steps.show(event_id, said.message.text)
            if text := parts.without_media(clean("assistant", said.message.text)):
                steps.said.append(_Said(event_id, text, said.message.first_call_id))
    elif entry.payload.stream == "item":
        data = _data_of(document)
        if (data.kind, data.phase) == ("preamble", "end") and data.progress_text:
            steps.said.append(_Said(event_id, data.progress_text.rstrip("…"), None, True))
    elif entry.payload.stream in ("thinking", "tool") and len(steps.parts) < _MOST_STEPS:
        data = _data_of(document)
        if entry.payload.stream == "thinking":
            steps.think(event_id, data.text or "")
        elif data.phase in ("start", "result"):
            steps.call(event_id, data)


def _data_of(document: bytes) -> _Data:
    heard = openclaw.read(document, _Document)
    return heard.payload.data if heard else _Data()


def _after(start: str, text: str) -> str | None:
    """What the text has after those words, however they are spaced. None if it starts otherwise."""
    position = 0
    for word in start.split():
        while text[position : position + 1].isspace():
            position += 1
        if not text.startswith(word, position):
            # A reply that is being written may not have come as far.
            return "" if word.startswith(text[position:]) else None
        position += len(word)
    return text[position:].lstrip()

"""What a gateway has of a session from before the log heard of it, as turns."""

import msgspec

from clawplane.adapter.runtime import Runtime
from clawplane.core import openclaw, parts
from clawplane.core.cleaning import clean
from clawplane.core.clock import from_timestamp, to_timestamp
from clawplane.v1 import run_pb2
from clawplane.v1.profile_pb2 import CAPABILITY_HISTORY
from clawplane.v1.turn_pb2 import (
    ListEarlierTurnsRequest,
    ListEarlierTurnsResponse,
    ListTurnsRequest,
    ListTurnsResponse,
    Part,
    Turn,
)

# How far a gateway's clock may be from ours.
_SKEW_MS = 300_000


class _Block(openclaw.Block):
    name: str | None = None
    arguments: msgspec.Raw = msgspec.Raw(b"")


class _Steps(openclaw.Shape):
    content: str | list[_Block | str] | None = None
    tool_call_id: str | None = None
    is_error: bool | None = None


async def list_earlier_turns(
    runtime: Runtime, request: ListEarlierTurnsRequest
) -> ListEarlierTurnsResponse:
    if CAPABILITY_HISTORY not in runtime.driver.capabilities:
        return ListEarlierTurnsResponse()
    journal, key = runtime.journal, runtime.journal.full_key(request.session_key)
    query = {"sessionKey": key, "limit": 1000, "maxChars": 500_000}
    history = await runtime.read_as("chat.history", query, openclaw.History)
    # The log is read second, so that it has every run of ours that the history does.
    await journal.outbox.try_to_flush()
    first = ListTurnsRequest(profile=journal.profile, session_key=key, after=1, limit=1)
    logged = await journal.client.call(first, ListTurnsResponse)
    return ListEarlierTurnsResponse(turns=turns_before(history, next(iter(logged.turns), None)))


def turns_before(history: openclaw.History, first: Turn | None) -> list[Turn]:
    read = [(m, raw) for raw in history.messages if (m := openclaw.read(raw, openclaw.Message))]
    turns: list[Turn] = []
    for message, raw in read[: _start_of(first, [m for m, _ in read]) if first else None]:
        if message.role == "user" or not turns:
            started_at = to_timestamp(message.time_ms)
            turns.append(Turn(state=run_pb2.RUN_STATE_DONE, started_at=started_at))
        _add(turns[-1], message, raw)
    turns = [turn for turn in turns if turn.parts or turn.error]
    for position, turn in enumerate(turns, -len(turns)):
        turn.position = position
        for part in turn.parts:
            if part.kind == Part.KIND_TOOL:
                part.ClearField("text")
    return turns


def _start_of(first: Turn, messages: list[openclaw.Message]) -> int:
    """Where the log's first turn begins in the history."""
    at = from_timestamp(first.started_at)
    sent = next((part.text for part in first.parts if part.kind == Part.KIND_MESSAGE), None)
    distances = {}
    for n, message in enumerate(messages):
        if message.role == "user":
            if first.run_id and message.run_id == first.run_id:
                return n
            distance = abs((message.time_ms or at) - at)
            if distance < _SKEW_MS and (sent is None or message.repeats(sent)):
                distances[n] = distance
    later = (n for n, message in enumerate(messages) if (message.time_ms or 0) >= at)
    return min(distances, key=distances.__getitem__, default=next(later, len(messages)))


def _add(turn: Turn, message: openclaw.Message, raw: msgspec.Raw) -> None:
    """Until the end, a tool's part has its call's id as its text."""
    steps = openclaw.read(raw, _Steps) or _Steps()
    if message.role == "user":
        if text := clean("user", message.text):
            turn.parts.add(kind=Part.KIND_MESSAGE, text=text)
    elif message.role == "toolResult":
        for part in turn.parts:
            if part.kind == Part.KIND_TOOL and part.text == steps.tool_call_id:
                part.tool.result, part.tool.failed = parts.tool_result(raw), bool(steps.is_error)
    elif message.role == "assistant":
        listed = steps.content if isinstance(steps.content, list) else ()
        blocks = [block for block in listed if isinstance(block, _Block)]
        if message.thought:
            turn.parts.add(kind=Part.KIND_THINKING, text=message.thought)
        if text := parts.without_media(clean("assistant", message.text)):
            turn.parts.add(kind=Part.KIND_REPLY, text=text)
        turn.parts.extend(parts.media_in(message.text))
        for call in (block for block in blocks if block.type == "toolCall"):
            arguments = parts.tool_arguments(call.arguments)
            tool = Part.Tool(name=call.name, arguments=arguments, finished=True)
            turn.parts.add(kind=Part.KIND_TOOL, text=call.id, tool=tool)
        if message.error_message:
            turn.state, turn.error = run_pb2.RUN_STATE_FAILED, message.error_message
        else:
            turn.state = run_pb2.RUN_STATE_ABORTED if message.abort else run_pb2.RUN_STATE_DONE
            turn.ClearField("error")

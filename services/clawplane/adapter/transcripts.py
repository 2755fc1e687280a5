"""Reads a session's transcript from its runtime or from the log, and cuts it to a view."""

import time

import msgspec

from clawplane.adapter.runtime import Live, Runtime
from clawplane.core import openclaw
from clawplane.core.clock import to_timestamp
from clawplane.core.validation import page_size
from clawplane.v1.status_pb2 import Freshness
from clawplane.v1.transcript_pb2 import (
    ChatMessage,
    GetChatHistoryRequest,
    GetChatHistoryResponse,
    GetTranscriptRequest,
    GetTranscriptResponse,
)

_MAX_MESSAGES = 1000
_KEPT_WHEN_PLAIN = ("timestamp", "createdAt", "at", "stopReason", "errorMessage")


async def get_transcript(runtime: Runtime, request: GetTranscriptRequest) -> GetTranscriptResponse:
    key, started = runtime.journal.full_key(request.session_key, request.agent_id), time.monotonic()
    raw = request.view == "raw"
    asked, default = (request.limit, 200) if raw else (request.scan_limit, 800)
    limit = page_size(asked, default, _MAX_MESSAGES)
    live, payload, freshness = await _history(runtime, key, limit)
    response = GetTranscriptResponse(
        agent_id=request.agent_id,
        view="raw" if raw else "semantic",
        freshness=freshness,
        error=live.error,
        cache_status=live.answer.status if live.answer else "miss",
        cache_age_ms=live.answer.age_ms if live.answer else 0,
        gateway_duration_ms=round((time.monotonic() - started) * 1000),
    )
    history = openclaw.read(payload, openclaw.History) or openclaw.History()
    _fill(response, request, list(map(bytes, history.messages)), limit)
    return response


async def get_chat_history(
    runtime: Runtime, request: GetChatHistoryRequest
) -> GetChatHistoryResponse:
    limit = page_size(request.limit, 200, _MAX_MESSAGES)
    _, payload, freshness = await _history(
        runtime, runtime.journal.full_key(request.session_key), limit
    )
    return GetChatHistoryResponse(payload=payload, freshness=freshness)


async def _history(runtime: Runtime, key: str, limit: int) -> tuple[Live, bytes, Freshness]:
    live = await runtime.read_history("chat.history", {"sessionKey": key, "limit": limit})
    if live.answer:
        return live, live.answer.payload, live.freshness()
    logged = await runtime.journal.messages(key, limit)
    messages = [msgspec.Raw(message.json) for message in logged.messages]
    payload = msgspec.json.encode({"sessionKey": key, "messages": messages})
    return live, payload, live.freshness(logged.freshness)


def _fill(
    response: GetTranscriptResponse,
    request: GetTranscriptRequest,
    documents: list[bytes],
    limit: int,
) -> None:
    messages = [
        (openclaw.read(document, openclaw.Message) or openclaw.Message(), document)
        for document in documents
        if document.startswith(b"{")
    ]
    turns = [n for n, (message, _) in enumerate(messages) if _is_turn(message)]
    start = 0
    if response.view == "semantic":
        turn_limit = page_size(request.turn_limit, 50, 400)
        if len(turns) > turn_limit:
            start, turns = turns[-turn_limit - 1] + 1, turns[-turn_limit:]
        messages = messages[start:]
        if all(
            request.HasField(flag) and not getattr(request, flag)
            for flag in ("include_thinking", "include_tools")
        ):
            messages = [
                _plain(message, document)
                for message, document in messages
                if _is_turn(message) or _is_marked(message)
            ]
    response.messages.extend(
        ChatMessage(role=m.role, text=m.text, time=to_timestamp(m.time_ms), json=document)
        for m, document in messages
    )
    response.has_more = response.window_truncated = start > 0 or len(documents) >= limit
    response.semantic_turns_included = len(turns)
    response.gateway_limit, response.gateway_capped = limit, limit >= _MAX_MESSAGES


def _is_marked(message: openclaw.Message) -> bool:
    return message.stop_reason in ("aborted", "error") or bool(message.error_message)


def _is_turn(message: openclaw.Message) -> bool:
    return message.role in ("user", "assistant") or (not message.role and _is_marked(message))


def _plain(message: openclaw.Message, document: bytes) -> tuple[openclaw.Message, bytes]:
    whole = msgspec.json.decode(document, type=dict[str, msgspec.Raw])
    message.role = "user" if message.role == "user" else "assistant"
    fields: dict[str, object] = {"role": message.role}
    fields |= {key: whole[key] for key in _KEPT_WHEN_PLAIN if key in whole}
    if text := message.text.strip():
        fields["content"] = text
    return message, msgspec.json.encode(fields)

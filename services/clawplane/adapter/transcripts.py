"""Reads a session's transcript from its runtime or from the log, and cuts it to a view."""

import time

import msgspec

from clawplane.adapter.runtimes import Runtimes
from clawplane.core import openclaw
from clawplane.core.addresses import split_address
from clawplane.core.client import Client
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.errors import GatewayDisconnected, GatewayTimeout, GatewayUnavailable
from clawplane.core.validation import page_size
from clawplane.v1.log_pb2 import ListMessagesRequest, ListMessagesResponse
from clawplane.v1.profile_pb2 import CAPABILITY_HISTORY
from clawplane.v1.status_pb2 import Freshness
from clawplane.v1.transcript_pb2 import ChatMessage, GetTranscriptRequest, GetTranscriptResponse

_MAX_MESSAGES = 1000
_KEPT_WHEN_PLAIN = ("timestamp", "createdAt", "at", "stopReason", "errorMessage")


async def get_transcript(
    runtimes: Runtimes, client: Client, request: GetTranscriptRequest
) -> GetTranscriptResponse:
    profile, agent_id = split_address(request.profile, request.agent_id)
    runtime = runtimes.get(profile)
    key, started = runtime.journal.full_key(request.session_key, agent_id), time.monotonic()
    raw = request.view == "raw"
    asked, default = (request.limit, 200) if raw else (request.scan_limit, 800)
    limit = page_size(asked, default, _MAX_MESSAGES)

    documents: list[bytes] | None = None
    response = GetTranscriptResponse(agent_id=request.agent_id, view="raw" if raw else "semantic")
    if CAPABILITY_HISTORY in runtime.driver.capabilities:
        try:
            payload = await runtime.call("chat.history", {"sessionKey": key, "limit": limit})
            documents = list(
                map(
                    bytes, (openclaw.read(payload, openclaw.History) or openclaw.History()).messages
                )
            )
            response.freshness.source = Freshness.SOURCE_GATEWAY
            response.freshness.as_of.CopyFrom(to_timestamp(now_ms()))  # type: ignore[arg-type]
        except (GatewayUnavailable, GatewayDisconnected, GatewayTimeout) as error:
            response.error = runtime.journal.connection.error or error.message
    if documents is None:
        query = ListMessagesRequest(profile=runtime.journal.profile, session_key=key, limit=limit)
        logged = await client.call(query, ListMessagesResponse)
        documents = [message.json for message in logged.messages]
        response.freshness.CopyFrom(logged.freshness)
        if response.error and not logged.freshness.stale:
            response.freshness.MergeFrom(
                Freshness(
                    source=Freshness.SOURCE_PROJECTION, stale=True, reason="gateway_unavailable"
                )
            )

    _fill(response, request, documents, limit)
    response.gateway_duration_ms = round((time.monotonic() - started) * 1000)
    return response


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
    response.cache_status = "miss"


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

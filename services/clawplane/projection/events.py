"""Events as callers ask for and get them: cursors, per-agent pages, and typed views."""

import sqlite3

from clawplane.core import clock, openclaw
from clawplane.core.addresses import stored_key
from clawplane.core.documents import GATEWAY_EVENT, body_of, own_document, start_of
from clawplane.core.paging import LAST_ID, take_page
from clawplane.core.ring import Page, Scope
from clawplane.core.validation import page_size
from clawplane.projection import approvals, log, profiles
from clawplane.projection.entries import LAST_STATES, Entry, payload_of, read_entry
from clawplane.v1.event_pb2 import (
    Event,
    EventFilter,
    GatewayEvent,
    ListAgentEventsRequest,
    ListAgentEventsResponse,
    RuntimeReset,
    ToolCall,
)
from clawplane.v1.log_pb2 import FollowLogRequest, OpenCursorResponse

# How far before the head a stream with no cursor starts, in ids.
_TAIL = 2000


def open_cursor(db: sqlite3.Connection, asked: EventFilter, after_id: int) -> OpenCursorResponse:
    profile, agent_id = profiles.resolve_agent(db, asked.profile, asked.agent_id, bare="")
    resolved = EventFilter(
        profile=profile, agent_id=agent_id, session_key=stored_key(asked.session_key, agent_id)
    )
    head = log.head(db)
    if after_id > head:
        reset = own_document(profile, RuntimeReset(cursor=after_id))
        return OpenCursorResponse(filter=resolved, cursor=head, reset=reset)
    return OpenCursorResponse(filter=resolved, cursor=after_id or max(log.floor(db), head - _TAIL))


def list_agent_events(
    db: sqlite3.Connection, request: ListAgentEventsRequest
) -> ListAgentEventsResponse:
    profile, agent_id = profiles.resolve_agent(db, request.profile, request.agent_id, bare="")
    limit = page_size(request.limit, 200, 1000)
    before = page_size(request.before_outbox_id, LAST_ID, LAST_ID)
    events = (
        to_event(*row) for row in log.read_backwards(db, profile, agent_id, before, limit + 1)
    )
    page, last = take_page(((event.id, event) for event in events), limit)
    return ListAgentEventsResponse(
        agent_id=request.agent_id,
        entries=[
            ListAgentEventsResponse.Entry(id=e.id, event=e, created_at=e.time) for e in page[::-1]
        ],
        has_more=last is not None,
        next_before_outbox_id=last,
        freshness=profiles.freshness(db, profile),
    )


def to_events(page: Page) -> list[Event]:
    return list(map(to_event, page.ids, page.scopes, page.items))


def chosen(page: Page, asked: FollowLogRequest) -> list[Event]:
    """It reads no document that it does not return."""
    types, starts = set(asked.types), tuple(map(start_of, asked.gateway_events))
    return [
        to_event(event_id, scope, document)
        for event_id, scope, document in zip(page.ids, page.scopes, page.items, strict=True)
        if document.startswith(starts) or scope.type in types
    ]


def to_event(event_id: int, scope: Scope, document: bytes) -> Event:
    entry = read_entry(document)
    body = _view(entry, scope, document) if entry.type == GATEWAY_EVENT else body_of(document)
    return Event(
        id=event_id,
        time=clock.to_timestamp(clock.from_iso(entry.as_of)),
        profile=scope.profile,
        agent_id=scope.agent_id,
        session_key=scope.session_key,
        run_id=scope.run_id,
        json=document,
        **{entry.type.replace(".", "_"): body},  # type: ignore[arg-type]
    )


def _view(entry: Entry, scope: Scope, document: bytes) -> GatewayEvent:
    event, payload = GatewayEvent(name=entry.event, recovered=entry.recovered), payload_of(document)
    if entry.event == "chat":
        if (chat := openclaw.read(payload, openclaw.Chat)) and chat.text:
            event.reply, event.last = chat.text, chat.state in LAST_STATES
        elif chat and chat.phase:
            event.phase = chat.phase
    elif entry.event in ("agent", "session.tool"):
        streamed = openclaw.read(payload, openclaw.AgentStream) or openclaw.AgentStream()
        data = streamed.data
        if streamed.stream == "thinking" and data.text:
            event.thinking = data.text
        elif streamed.stream == "tool" and data.phase in ("start", "result"):
            finished = data.phase == "result"
            event.tool_call.CopyFrom(
                ToolCall(
                    id=data.tool_call_id, name=data.name, finished=finished, failed=data.is_error
                )
            )
    elif entry.event.startswith("exec.approval.") and (
        heard := openclaw.read(payload, openclaw.Approval)
    ):
        answered, at = entry.event == "exec.approval.resolved", clock.from_iso(entry.as_of)
        event.approval.CopyFrom(approvals.from_payload(scope, heard, answered, at))
    return event

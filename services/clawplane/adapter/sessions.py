"""Lists and changes sessions."""

import msgspec

from clawplane.adapter import approvals_file, gateway_config, permissions
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.session_list import settings_of
from clawplane.core import addresses, callers, codec
from clawplane.core.clock import now_ms
from clawplane.core.errors import InvalidArgument
from clawplane.core.openclaw import Json
from clawplane.v1 import session_pb2
from clawplane.v1.log_pb2 import ListHeardSessionsRequest, ListHeardSessionsResponse
from clawplane.v1.options_pb2 import ROLE_ADMIN
from clawplane.v1.session_pb2 import ListSessionsRequest, ListSessionsResponse

_SETTINGS = ("model", "thinkingLevel", "execHost", "execSecurity", "execAsk")


async def list_sessions(runtime: Runtime, request: ListSessionsRequest) -> ListSessionsResponse:
    given = {"agentId": request.agent_id, "search": request.search, "limit": max(0, request.limit)}
    params: Json = {
        "includeGlobal": request.include_global,
        "includeUnknown": request.include_unknown,
    }
    params |= {key: value for key, value in given.items() if value}
    live = await runtime.read_history("sessions.list", params)
    if live.answer:
        response = codec.view(live.answer.payload, ListSessionsResponse)
        response.freshness.CopyFrom(live.freshness())
        return response
    request.profile = runtime.journal.profile
    query = ListHeardSessionsRequest(asked=request)
    heard = await runtime.journal.client.call(query, ListHeardSessionsResponse)
    settings = {} if live.error else await settings_of(runtime)
    for session in heard.sessions:
        if row := settings.get(session.key):
            model, provider = (row.model, row.model_provider) if row.model else (None, None)
            session.MergeFrom(
                session_pb2.Session(
                    model=model, model_provider=provider, thinking_level=row.thinking_level
                )
            )
    rows = list(map(codec.to_json, heard.sessions))
    payload = {"ts": now_ms(), "count": len(rows), "hasMore": heard.has_more, "sessions": rows}
    return ListSessionsResponse(
        sessions=heard.sessions,
        freshness=live.freshness(heard.freshness),
        payload=msgspec.json.encode(payload),
    )


async def update_session(
    runtime: Runtime, request: session_pb2.UpdateSessionRequest
) -> session_pb2.UpdateSessionResponse:
    patch = {key: value for key, value in codec.to_json(request).items() if key in _SETTINGS}
    if not patch:
        raise InvalidArgument("At least one session setting field is required.", field="model")
    await runtime.require_connected()
    session = runtime.journal.full_key(request.session_key)
    if any(key.startswith("exec") for key in patch):
        agent_id = addresses.agent_of(session)
        approvals = await approvals_file.read(runtime)
        own = approvals_file.policy_of(approvals, await runtime.roster(), agent_id)
        caller = callers.current.get()
        if caller.role < ROLE_ADMIN:
            # Studio's UI restates the agent's own policy before a session's first message. That is
            # let through but not sent, as it would lift what an admin has set for the session.
            restated = {"execSecurity": own.security, "execAsk": own.ask}
            restated["execHost"] = await _host(runtime, agent_id)
            if any(patch.pop(key, value) != value for key, value in restated.items()):
                caller.require(ROLE_ADMIN, "Changing what a session may run")
        patch = runtime.driver.dialect.session_patch(patch, own)
    payload = await runtime.call("sessions.patch", {"key": session, **patch})
    return session_pb2.UpdateSessionResponse(payload=payload)


async def reset_session(
    runtime: Runtime, request: session_pb2.ResetSessionRequest
) -> session_pb2.ResetSessionResponse:
    await runtime.require_connected()
    payload = await runtime.call("sessions.reset", {"key": runtime.journal.full_key(request.key)})
    await runtime.journal.outbox.try_to_flush()
    return session_pb2.ResetSessionResponse(payload=payload)


async def _host(runtime: Runtime, agent_id: str) -> str:
    entry = await gateway_config.entry_of(runtime, agent_id)
    return "sandbox" if permissions.is_sandboxed(entry) else "gateway"

"""The HTTP API. Each route is one RPC, whose proto says what it takes and who may call it."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from google.protobuf.message import Message

from clawplane.core.rpcs import RPCS, Rpc
from clawplane.v1 import (
    agent_pb2,
    approval_pb2,
    event_pb2,
    gateway_pb2,
    profile_pb2,
    run_pb2,
    status_pb2,
    transcript_pb2,
)

STREAM_PATH = "/api/runtime/stream"

# Shorter names that a query may use.
QUERY_ALIASES = {"agent": "agentId", "session": "sessionKey"}


class Envelope(Enum):
    READ = "enabled"  # {enabled: true, ...fields}
    INTENT = "payload"  # {ok: true, payload}
    SETTINGS = "ok"  # {ok: true, ...fields}

    def wrap(self, body: Any) -> dict[str, Any]:
        if self is Envelope.INTENT:
            return {"ok": True, "payload": body}
        return {self.value: True, **body}


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    request: type[Message]
    envelope: Envelope = Envelope.READ
    # For routes that share a path: this one is meant when the query has any of these.
    when: tuple[str, ...] = ()
    # The answer changes only when the log does, and is asked for often enough to keep.
    cached: bool = False

    @property
    def rpc(self) -> Rpc:
        return RPCS[self.request]


def _intent(name: str, request: type[Message]) -> Route:
    return Route("POST", f"/api/intents/{name}", request, Envelope.INTENT)


_HISTORY = "/api/runtime/agents/{agentId:path}/history"
_PROFILES = "/api/studio/profiles"
_TRANSCRIPT_KEYS = (
    "sessionKey",
    "view",
    "turnLimit",
    "scanLimit",
    "includeThinking",
    "includeTools",
)

ROUTES = (
    Route("GET", "/api/runtime/summary", status_pb2.GetSummaryRequest, cached=True),
    Route("GET", "/api/runtime/agents", agent_pb2.ListAgentsRequest),
    Route("GET", _HISTORY, transcript_pb2.GetTranscriptRequest, when=_TRANSCRIPT_KEYS),
    Route("GET", _HISTORY, event_pb2.ListAgentEventsRequest),
    Route("GET", "/api/runtime/runs", run_pb2.ListRunsRequest),
    Route("GET", "/api/runtime/runs/{runId:path}", run_pb2.GetRunRequest),
    Route("GET", "/api/runtime/approvals", approval_pb2.ListApprovalsRequest),
    Route("POST", "/api/runtime/call", gateway_pb2.CallGatewayRequest, Envelope.INTENT),
    _intent("chat-send", run_pb2.SendMessageRequest),
    _intent("chat-abort", run_pb2.AbortRunRequest),
    _intent("agent-wait", run_pb2.WaitRunRequest),
    _intent("exec-approval-resolve", approval_pb2.ResolveApprovalRequest),
    Route("GET", _PROFILES, profile_pb2.ListProfilesRequest, Envelope.SETTINGS),
    Route("PUT", _PROFILES + "/{name}", profile_pb2.PutProfileRequest, Envelope.SETTINGS),
    Route("DELETE", _PROFILES + "/{name}", profile_pb2.DeleteProfileRequest, Envelope.SETTINGS),
)

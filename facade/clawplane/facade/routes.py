"""The HTTP API. Each route is one RPC, whose proto says what it takes and who may call it."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from google.protobuf.message import Message

from clawplane.core import codec
from clawplane.core.rpcs import RPCS, Rpc
from clawplane.v1 import (
    agent_pb2,
    approval_pb2,
    audit_pb2,
    budget_pb2,
    channel_pb2,
    cron_pb2,
    entity_pb2,
    event_pb2,
    file_pb2,
    gateway_pb2,
    job_pb2,
    memory_pb2,
    permission_pb2,
    profile_pb2,
    run_pb2,
    schedule_pb2,
    session_pb2,
    skill_pb2,
    status_pb2,
    studio_pb2,
    token_pb2,
    transcript_pb2,
    trash_pb2,
    turn_pb2,
    usage_pb2,
    wiring_pb2,
    worker_pb2,
)

STREAM_PATH = "/api/runtime/stream"

# Shorter names that a query may use.
QUERY_ALIASES = {"agent": "agentId", "session": "sessionKey"}


class Envelope(Enum):
    """What an RPC's response is wrapped in: a flag that is true, and a key that holds it."""

    READ = ("enabled", "")
    PAYLOAD = ("ok", "payload")
    OK = ("ok", "")
    RESULT = ("", "result")
    PLAIN = ("", "")
    # The response's `content`, as its `content_type`.
    FILE = ("", "content")

    def wrap(self, response: Message) -> dict[str, Any]:
        (flag, key), body = self.value, codec.to_json(response)
        wrapped = ({flag: True} if flag else {}) | ({key: body} if key else body)
        if key and (freshness := getattr(response, "freshness", None)):
            wrapped["freshness"] = codec.to_json(freshness)
        return wrapped


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    request: type[Message]
    envelope: Envelope = Envelope.READ
    # For routes that share a path: this one is meant when the query has any of these.
    when: tuple[str, ...] = ()
    # The answer changes only when the log does, and is asked for often enough to keep.
    shared: bool = False
    # A missing or malformed body counts as empty.
    body_optional: bool = False
    # What an error calls the body, in Studio's words.
    body_name: str = "intent"

    @property
    def rpc(self) -> Rpc:
        return RPCS[self.request]


def _read(name: str, request: type[Message], envelope: Envelope = Envelope.READ) -> Route:
    return Route("GET", f"/api/runtime/{name}", request, envelope)


def _intent(name: str, request: type[Message], envelope: Envelope = Envelope.PAYLOAD) -> Route:
    return Route("POST", f"/api/intents/{name}", request, envelope)


def _switch(name: str, request: type[Message]) -> Route:
    return replace(_intent(name, request), body_optional=True)


def _on_disk(verb: str, path: str, request: type[Message]) -> Route:
    return Route(verb, path, request, Envelope.RESULT, body_name="request")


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
    # The log
    Route("GET", "/api/runtime/summary", status_pb2.GetSummaryRequest, shared=True),
    Route("GET", _HISTORY, transcript_pb2.GetTranscriptRequest, when=_TRANSCRIPT_KEYS),
    Route("GET", _HISTORY, event_pb2.ListAgentEventsRequest),
    _read("search", transcript_pb2.SearchRequest),
    _read("usage", usage_pb2.GetUsageRequest),
    _read("audit", audit_pb2.ListAuditRequest),
    # Runs, approvals and sessions
    _read("runs", run_pb2.ListRunsRequest),
    _read("runs/{runId:path}", run_pb2.GetRunRequest),
    _intent("chat-send", run_pb2.SendMessageRequest),
    _intent("chat-abort", run_pb2.AbortRunRequest),
    _intent("agent-wait", run_pb2.WaitRunRequest),
    _read("approvals", approval_pb2.ListApprovalsRequest),
    _intent("exec-approval-resolve", approval_pb2.ResolveApprovalRequest),
    _read("sessions", session_pb2.ListSessionsRequest, Envelope.PAYLOAD),
    _read("turns", turn_pb2.ListTurnsRequest),
    _read("earlier-turns", turn_pb2.ListEarlierTurnsRequest),
    _read("chat-history", transcript_pb2.GetChatHistoryRequest, Envelope.PAYLOAD),
    _read("agents/{agentId:path}/preview", transcript_pb2.GetPreviewRequest),
    _intent("sessions-reset", session_pb2.ResetSessionRequest),
    _intent("session-settings-sync", session_pb2.UpdateSessionRequest),
    # Agents
    _read("agents", agent_pb2.ListAgentsRequest),
    Route("POST", "/api/runtime/fleet", studio_pb2.GetFleetRequest, body_optional=True),
    _intent("agent-create", agent_pb2.CreateAgentRequest),
    _intent("agent-rename", agent_pb2.RenameAgentRequest),
    _intent("agent-model-set", agent_pb2.SetAgentModelRequest),
    _intent("agent-delete", agent_pb2.DeleteAgentRequest),
    _read("trash", trash_pb2.ListTrashRequest),
    _intent("agent-restore", trash_pb2.RestoreAgentRequest),
    _on_disk("POST", "/api/runtime/agent-state", trash_pb2.TrashAgentStateRequest),
    _on_disk("PUT", "/api/runtime/agent-state", trash_pb2.RestoreAgentStateRequest),
    _read("agent-file", file_pb2.GetAgentFileRequest, Envelope.PAYLOAD),
    _intent("agent-file-set", file_pb2.SetAgentFileRequest),
    _read("media", file_pb2.GetMediaRequest, Envelope.FILE),
    _read("agent-permissions", permission_pb2.GetPermissionsRequest),
    _intent("agent-permissions-update", permission_pb2.UpdatePermissionsRequest, Envelope.OK),
    _intent("exec-approvals-set", permission_pb2.SetExecApprovalsRequest, Envelope.OK),
    # Jobs, schedules and budgets
    _read("jobs", job_pb2.ListJobsRequest),
    _read("jobs/{jobId}", job_pb2.GetJobRequest),
    _intent("job-submit", job_pb2.SubmitJobRequest),
    _intent("job-cancel", job_pb2.CancelJobRequest),
    _intent("job-retry", job_pb2.RetryJobRequest),
    _intent("agents-message", job_pb2.MessageAgentRequest),
    _intent("agents-handoff", job_pb2.HandOffRequest),
    _read("schedules", schedule_pb2.ListSchedulesRequest),
    _read("schedules/{id}", schedule_pb2.GetScheduleRequest),
    _read("schedules/{id}/slots", schedule_pb2.ListSlotsRequest),
    _read("schedule-preview", schedule_pb2.GetSchedulePreviewRequest),
    _intent("schedule-set", schedule_pb2.SetScheduleRequest),
    _intent("schedule-run", schedule_pb2.RunScheduleRequest),
    _intent("schedule-remove", schedule_pb2.RemoveScheduleRequest),
    _read("budgets", budget_pb2.ListBudgetsRequest),
    _intent("budget-set", budget_pb2.SetBudgetRequest),
    _switch("fleet-pause", budget_pb2.PauseFleetRequest),
    _switch("fleet-resume", budget_pb2.ResumeFleetRequest),
    # Memory
    _read("memory", memory_pb2.ListFactsRequest),
    _read("memory/facts/{id}", memory_pb2.GetFactRequest),
    _intent("memory-save", memory_pb2.SaveFactsRequest),
    _intent("memory-forget", memory_pb2.ForgetFactRequest),
    _read("memory/spaces", memory_pb2.ListSpacesRequest),
    _read("memory/export", memory_pb2.ExportMemoryRequest),
    _intent("memory-import", memory_pb2.ImportMemoryRequest),
    _read("memory/entities", entity_pb2.ListEntitiesRequest),
    _read("memory/entities/{entity}", entity_pb2.GetEntityRequest),
    _intent("entity-set", entity_pb2.PutEntityRequest),
    _intent("entity-delete", entity_pb2.DeleteEntityRequest),
    _intent("relationship-set", entity_pb2.PutRelationshipRequest),
    _intent("relationship-delete", entity_pb2.DeleteRelationshipRequest),
    _read("memory/types", entity_pb2.ListTypesRequest),
    _intent("memory-type-set", entity_pb2.PutTypeRequest),
    _intent("memory-type-delete", entity_pb2.DeleteTypeRequest),
    _read("wiring", wiring_pb2.GetWiringRequest),
    _intent("wiring-set", wiring_pb2.SetWiringRequest),
    _intent("memory-connect", wiring_pb2.ConnectGatewayRequest),
    # Channels
    _read("connections", channel_pb2.ListConnectionsRequest),
    _read("senders", channel_pb2.ListSendersRequest),
    _intent("sender-pair", channel_pb2.PairSenderRequest),
    _intent("sender-remove", channel_pb2.RemoveSenderRequest),
    _read("deliveries", channel_pb2.ListDeliveriesRequest),
    _intent("delivery-retry", channel_pb2.RetryDeliveryRequest),
    _read("alerts", channel_pb2.ListAlertsRequest),
    _intent("alert-dismiss", channel_pb2.DismissAlertRequest),
    # Managed agents
    _read("workers", worker_pb2.ListWorkersRequest),
    _intent("sandbox-stop", worker_pb2.StopSandboxRequest),
    _intent("workspace-reset", worker_pb2.ResetWorkspaceRequest),
    _intent("worker-forget", worker_pb2.ForgetWorkerRequest),
    # Studio's schedules, and skills
    _read("cron", cron_pb2.ListCronJobsRequest, Envelope.PAYLOAD),
    _intent("cron-add", cron_pb2.AddCronJobRequest),
    _intent("cron-run", cron_pb2.RunCronJobRequest),
    _intent("cron-remove", cron_pb2.RemoveCronJobRequest),
    _intent("cron-remove-agent", cron_pb2.RemoveAgentCronJobsRequest),
    _intent("cron-restore", cron_pb2.RestoreCronJobsRequest),
    _read("skills/status", skill_pb2.ListSkillsRequest, Envelope.PAYLOAD),
    _intent("skills-install", skill_pb2.InstallSkillRequest),
    _intent("skills-update", skill_pb2.UpdateSkillRequest),
    _on_disk("POST", "/api/intents/skills-remove", skill_pb2.RemoveSkillRequest),
    _intent("agent-skills-allowlist", skill_pb2.SetSkillAllowlistRequest),
    # Gateways and profiles
    _read("config", gateway_pb2.GetConfigRequest, Envelope.PAYLOAD),
    _read("models", gateway_pb2.ListModelsRequest, Envelope.PAYLOAD),
    Route("POST", "/api/runtime/call", gateway_pb2.CallGatewayRequest, Envelope.PAYLOAD),
    Route("POST", "/api/runtime/disconnect", profile_pb2.DisconnectRequest, body_optional=True),
    Route("GET", _PROFILES, profile_pb2.ListProfilesRequest, Envelope.OK),
    Route("PUT", _PROFILES + "/{name}", profile_pb2.PutProfileRequest, Envelope.OK),
    Route("DELETE", _PROFILES + "/{name}", profile_pb2.DeleteProfileRequest, Envelope.OK),
    Route("POST", _PROFILES + "/{name}/test", profile_pb2.TestProfileRequest, Envelope.OK),
    Route("GET", "/api/studio", studio_pb2.GetStudioSettingsRequest, Envelope.PLAIN),
    Route(
        "PUT",
        "/api/studio",
        studio_pb2.UpdateStudioSettingsRequest,
        Envelope.PLAIN,
        body_name="settings",
    ),
    Route("POST", "/api/studio/test-connection", profile_pb2.TestConnectionRequest, Envelope.PLAIN),
    # Access
    Route("GET", "/api/studio/caller", token_pb2.GetCallerRequest, Envelope.OK),
    Route("GET", "/api/studio/tokens", token_pb2.ListTokensRequest, Envelope.OK),
    _intent("token-create", token_pb2.CreateTokenRequest),
    _intent("token-revoke", token_pb2.RevokeTokenRequest),
)

import datetime

from clawplane.v1 import approval_pb2 as _approval_pb2
from clawplane.v1 import budget_pb2 as _budget_pb2
from clawplane.v1 import job_pb2 as _job_pb2
from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import run_pb2 as _run_pb2
from clawplane.v1 import schedule_pb2 as _schedule_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("id", "time", "profile", "agent_id", "session_key", "run_id", "json", "gateway_event", "runtime_status", "runtime_gap", "runtime_reset", "runtime_agents", "runtime_profiles", "run_started", "run_linked", "run_ended", "approval_expired", "runtime_reconciled", "run_usage", "job_changed", "slot_recorded", "budget_warning", "budget_exceeded", "fleet_paused", "fleet_resumed")
    ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_EVENT_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_STATUS_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_GAP_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_RESET_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_AGENTS_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_PROFILES_FIELD_NUMBER: _ClassVar[int]
    RUN_STARTED_FIELD_NUMBER: _ClassVar[int]
    RUN_LINKED_FIELD_NUMBER: _ClassVar[int]
    RUN_ENDED_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_EXPIRED_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_RECONCILED_FIELD_NUMBER: _ClassVar[int]
    RUN_USAGE_FIELD_NUMBER: _ClassVar[int]
    JOB_CHANGED_FIELD_NUMBER: _ClassVar[int]
    SLOT_RECORDED_FIELD_NUMBER: _ClassVar[int]
    BUDGET_WARNING_FIELD_NUMBER: _ClassVar[int]
    BUDGET_EXCEEDED_FIELD_NUMBER: _ClassVar[int]
    FLEET_PAUSED_FIELD_NUMBER: _ClassVar[int]
    FLEET_RESUMED_FIELD_NUMBER: _ClassVar[int]
    id: int
    time: _timestamp_pb2.Timestamp
    profile: str
    agent_id: str
    session_key: str
    run_id: str
    json: bytes
    gateway_event: GatewayEvent
    runtime_status: _status_pb2.Connection
    runtime_gap: RuntimeGap
    runtime_reset: RuntimeReset
    runtime_agents: RuntimeAgents
    runtime_profiles: RuntimeProfiles
    run_started: RunStarted
    run_linked: RunLinked
    run_ended: RunEnded
    approval_expired: ApprovalExpired
    runtime_reconciled: RuntimeReconciled
    run_usage: RunUsage
    job_changed: JobChanged
    slot_recorded: _schedule_pb2.Slot
    budget_warning: BudgetWarning
    budget_exceeded: BudgetExceeded
    fleet_paused: _budget_pb2.Pause
    fleet_resumed: FleetResumed
    def __init__(self, id: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., run_id: _Optional[str] = ..., json: _Optional[bytes] = ..., gateway_event: _Optional[_Union[GatewayEvent, _Mapping]] = ..., runtime_status: _Optional[_Union[_status_pb2.Connection, _Mapping]] = ..., runtime_gap: _Optional[_Union[RuntimeGap, _Mapping]] = ..., runtime_reset: _Optional[_Union[RuntimeReset, _Mapping]] = ..., runtime_agents: _Optional[_Union[RuntimeAgents, _Mapping]] = ..., runtime_profiles: _Optional[_Union[RuntimeProfiles, _Mapping]] = ..., run_started: _Optional[_Union[RunStarted, _Mapping]] = ..., run_linked: _Optional[_Union[RunLinked, _Mapping]] = ..., run_ended: _Optional[_Union[RunEnded, _Mapping]] = ..., approval_expired: _Optional[_Union[ApprovalExpired, _Mapping]] = ..., runtime_reconciled: _Optional[_Union[RuntimeReconciled, _Mapping]] = ..., run_usage: _Optional[_Union[RunUsage, _Mapping]] = ..., job_changed: _Optional[_Union[JobChanged, _Mapping]] = ..., slot_recorded: _Optional[_Union[_schedule_pb2.Slot, _Mapping]] = ..., budget_warning: _Optional[_Union[BudgetWarning, _Mapping]] = ..., budget_exceeded: _Optional[_Union[BudgetExceeded, _Mapping]] = ..., fleet_paused: _Optional[_Union[_budget_pb2.Pause, _Mapping]] = ..., fleet_resumed: _Optional[_Union[FleetResumed, _Mapping]] = ...) -> None: ...

class GatewayEvent(_message.Message):
    __slots__ = ("name", "recovered", "reply", "thinking", "tool_call", "approval", "phase", "last")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RECOVERED_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    name: str
    recovered: bool
    reply: str
    thinking: str
    tool_call: ToolCall
    approval: _approval_pb2.Approval
    phase: str
    last: bool
    def __init__(self, name: _Optional[str] = ..., recovered: _Optional[bool] = ..., reply: _Optional[str] = ..., thinking: _Optional[str] = ..., tool_call: _Optional[_Union[ToolCall, _Mapping]] = ..., approval: _Optional[_Union[_approval_pb2.Approval, _Mapping]] = ..., phase: _Optional[str] = ..., last: _Optional[bool] = ...) -> None: ...

class ToolCall(_message.Message):
    __slots__ = ("id", "name", "finished", "failed")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    finished: bool
    failed: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., finished: _Optional[bool] = ..., failed: _Optional[bool] = ...) -> None: ...

class RuntimeGap(_message.Message):
    __slots__ = ("reason", "since")
    REASON_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    reason: str
    since: _timestamp_pb2.Timestamp
    def __init__(self, reason: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class RuntimeReconciled(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RuntimeReset(_message.Message):
    __slots__ = ("cursor",)
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    def __init__(self, cursor: _Optional[int] = ...) -> None: ...

class RuntimeAgents(_message.Message):
    __slots__ = ("agents",)
    class Entry(_message.Message):
        __slots__ = ("agent_id", "name", "session_key", "model")
        AGENT_ID_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
        MODEL_FIELD_NUMBER: _ClassVar[int]
        agent_id: str
        name: str
        session_key: str
        model: str
        def __init__(self, agent_id: _Optional[str] = ..., name: _Optional[str] = ..., session_key: _Optional[str] = ..., model: _Optional[str] = ...) -> None: ...
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[RuntimeAgents.Entry]
    def __init__(self, agents: _Optional[_Iterable[_Union[RuntimeAgents.Entry, _Mapping]]] = ...) -> None: ...

class RuntimeProfiles(_message.Message):
    __slots__ = ("names", "default")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    default: str
    def __init__(self, names: _Optional[_Iterable[str]] = ..., default: _Optional[str] = ...) -> None: ...

class RunStarted(_message.Message):
    __slots__ = ("run_id", "session_key", "message", "imported", "job_id")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    session_key: str
    message: str
    imported: bool
    job_id: str
    def __init__(self, run_id: _Optional[str] = ..., session_key: _Optional[str] = ..., message: _Optional[str] = ..., imported: _Optional[bool] = ..., job_id: _Optional[str] = ...) -> None: ...

class RunLinked(_message.Message):
    __slots__ = ("approval_id", "follow_up_id")
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_UP_ID_FIELD_NUMBER: _ClassVar[int]
    approval_id: str
    follow_up_id: str
    def __init__(self, approval_id: _Optional[str] = ..., follow_up_id: _Optional[str] = ...) -> None: ...

class RunEnded(_message.Message):
    __slots__ = ("run_id", "session_key", "state", "error", "merged_into", "refused", "retryable")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    MERGED_INTO_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    session_key: str
    state: _run_pb2.RunState
    error: str
    merged_into: str
    refused: bool
    retryable: bool
    def __init__(self, run_id: _Optional[str] = ..., session_key: _Optional[str] = ..., state: _Optional[_Union[_run_pb2.RunState, str]] = ..., error: _Optional[str] = ..., merged_into: _Optional[str] = ..., refused: _Optional[bool] = ..., retryable: _Optional[bool] = ...) -> None: ...

class RunUsage(_message.Message):
    __slots__ = ("run_id", "session_key", "model", "usage", "total", "spent_at")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    SPENT_AT_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    session_key: str
    model: str
    usage: _run_pb2.Usage
    total: bool
    spent_at: _timestamp_pb2.Timestamp
    def __init__(self, run_id: _Optional[str] = ..., session_key: _Optional[str] = ..., model: _Optional[str] = ..., usage: _Optional[_Union[_run_pb2.Usage, _Mapping]] = ..., total: _Optional[bool] = ..., spent_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ApprovalExpired(_message.Message):
    __slots__ = ("id", "reason")
    ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    id: str
    reason: str
    def __init__(self, id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class JobChanged(_message.Message):
    __slots__ = ("job_id", "kind", "session_key", "state", "attempts", "error", "deliver_to")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DELIVER_TO_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    kind: _job_pb2.JobKind
    session_key: str
    state: _job_pb2.JobState
    attempts: int
    error: str
    deliver_to: str
    def __init__(self, job_id: _Optional[str] = ..., kind: _Optional[_Union[_job_pb2.JobKind, str]] = ..., session_key: _Optional[str] = ..., state: _Optional[_Union[_job_pb2.JobState, str]] = ..., attempts: _Optional[int] = ..., error: _Optional[str] = ..., deliver_to: _Optional[str] = ...) -> None: ...

class BudgetWarning(_message.Message):
    __slots__ = ("budget",)
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    budget: _budget_pb2.Budget
    def __init__(self, budget: _Optional[_Union[_budget_pb2.Budget, _Mapping]] = ...) -> None: ...

class BudgetExceeded(_message.Message):
    __slots__ = ("budget",)
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    budget: _budget_pb2.Budget
    def __init__(self, budget: _Optional[_Union[_budget_pb2.Budget, _Mapping]] = ...) -> None: ...

class FleetResumed(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class EventFilter(_message.Message):
    __slots__ = ("profile", "agent_id", "session_key")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    session_key: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ...) -> None: ...

class StreamEventsRequest(_message.Message):
    __slots__ = ("filter", "after_id", "from_start")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    AFTER_ID_FIELD_NUMBER: _ClassVar[int]
    FROM_START_FIELD_NUMBER: _ClassVar[int]
    filter: EventFilter
    after_id: int
    from_start: bool
    def __init__(self, filter: _Optional[_Union[EventFilter, _Mapping]] = ..., after_id: _Optional[int] = ..., from_start: _Optional[bool] = ...) -> None: ...

class StreamEventsResponse(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ...) -> None: ...

class WatchRunRequest(_message.Message):
    __slots__ = ("profile", "run_id", "after_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    run_id: str
    after_id: int
    def __init__(self, profile: _Optional[str] = ..., run_id: _Optional[str] = ..., after_id: _Optional[int] = ...) -> None: ...

class WatchRunResponse(_message.Message):
    __slots__ = ("events", "run")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    run: _run_pb2.Run
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., run: _Optional[_Union[_run_pb2.Run, _Mapping]] = ...) -> None: ...

class ListAgentEventsRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "limit", "before_outbox_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_OUTBOX_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    limit: int
    before_outbox_id: int
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., limit: _Optional[int] = ..., before_outbox_id: _Optional[int] = ...) -> None: ...

class ListAgentEventsResponse(_message.Message):
    __slots__ = ("agent_id", "entries", "has_more", "next_before_outbox_id", "freshness")
    class Entry(_message.Message):
        __slots__ = ("id", "event", "created_at")
        ID_FIELD_NUMBER: _ClassVar[int]
        EVENT_FIELD_NUMBER: _ClassVar[int]
        CREATED_AT_FIELD_NUMBER: _ClassVar[int]
        id: int
        event: Event
        created_at: _timestamp_pb2.Timestamp
        def __init__(self, id: _Optional[int] = ..., event: _Optional[_Union[Event, _Mapping]] = ..., created_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    NEXT_BEFORE_OUTBOX_ID_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    entries: _containers.RepeatedCompositeFieldContainer[ListAgentEventsResponse.Entry]
    has_more: bool
    next_before_outbox_id: int
    freshness: _status_pb2.Freshness
    def __init__(self, agent_id: _Optional[str] = ..., entries: _Optional[_Iterable[_Union[ListAgentEventsResponse.Entry, _Mapping]]] = ..., has_more: _Optional[bool] = ..., next_before_outbox_id: _Optional[int] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

class ImportEventsRequest(_message.Message):
    __slots__ = ("profile", "source", "events", "last")
    class Heard(_message.Message):
        __slots__ = ("id", "time", "name", "seq", "connection_epoch", "payload")
        ID_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        SEQ_FIELD_NUMBER: _ClassVar[int]
        CONNECTION_EPOCH_FIELD_NUMBER: _ClassVar[int]
        PAYLOAD_FIELD_NUMBER: _ClassVar[int]
        id: int
        time: _timestamp_pb2.Timestamp
        name: str
        seq: int
        connection_epoch: str
        payload: bytes
        def __init__(self, id: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., name: _Optional[str] = ..., seq: _Optional[int] = ..., connection_epoch: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    profile: str
    source: str
    events: _containers.RepeatedCompositeFieldContainer[ImportEventsRequest.Heard]
    last: bool
    def __init__(self, profile: _Optional[str] = ..., source: _Optional[str] = ..., events: _Optional[_Iterable[_Union[ImportEventsRequest.Heard, _Mapping]]] = ..., last: _Optional[bool] = ...) -> None: ...

class ImportEventsResponse(_message.Message):
    __slots__ = ("added", "through")
    ADDED_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    added: int
    through: int
    def __init__(self, added: _Optional[int] = ..., through: _Optional[int] = ...) -> None: ...

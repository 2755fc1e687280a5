import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JobState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    JOB_STATE_UNSPECIFIED: _ClassVar[JobState]
    JOB_STATE_QUEUED: _ClassVar[JobState]
    JOB_STATE_RUNNING: _ClassVar[JobState]
    JOB_STATE_DONE: _ClassVar[JobState]
    JOB_STATE_FAILED: _ClassVar[JobState]
    JOB_STATE_CANCELLED: _ClassVar[JobState]
    JOB_STATE_UNKNOWN: _ClassVar[JobState]

class JobKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    JOB_KIND_UNSPECIFIED: _ClassVar[JobKind]
    JOB_KIND_PLAIN: _ClassVar[JobKind]
    JOB_KIND_SCHEDULED: _ClassVar[JobKind]
    JOB_KIND_MESSAGE: _ClassVar[JobKind]
    JOB_KIND_HANDOFF: _ClassVar[JobKind]
    JOB_KIND_RESULT: _ClassVar[JobKind]
JOB_STATE_UNSPECIFIED: JobState
JOB_STATE_QUEUED: JobState
JOB_STATE_RUNNING: JobState
JOB_STATE_DONE: JobState
JOB_STATE_FAILED: JobState
JOB_STATE_CANCELLED: JobState
JOB_STATE_UNKNOWN: JobState
JOB_KIND_UNSPECIFIED: JobKind
JOB_KIND_PLAIN: JobKind
JOB_KIND_SCHEDULED: JobKind
JOB_KIND_MESSAGE: JobKind
JOB_KIND_HANDOFF: JobKind
JOB_KIND_RESULT: JobKind

class Chain(_message.Message):
    __slots__ = ("id", "parent_job_id", "depth", "agents")
    ID_FIELD_NUMBER: _ClassVar[int]
    PARENT_JOB_ID_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    parent_job_id: str
    depth: int
    agents: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., parent_job_id: _Optional[str] = ..., depth: _Optional[int] = ..., agents: _Optional[_Iterable[str]] = ...) -> None: ...

class Handoff(_message.Message):
    __slots__ = ("state", "result_job_id")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Handoff.State]
        STATE_QUEUED: _ClassVar[Handoff.State]
        STATE_WORKING: _ClassVar[Handoff.State]
        STATE_RETURNING: _ClassVar[Handoff.State]
        STATE_RETURNED: _ClassVar[Handoff.State]
        STATE_UNDELIVERED: _ClassVar[Handoff.State]
        STATE_ENDED: _ClassVar[Handoff.State]
    STATE_UNSPECIFIED: Handoff.State
    STATE_QUEUED: Handoff.State
    STATE_WORKING: Handoff.State
    STATE_RETURNING: Handoff.State
    STATE_RETURNED: Handoff.State
    STATE_UNDELIVERED: Handoff.State
    STATE_ENDED: Handoff.State
    STATE_FIELD_NUMBER: _ClassVar[int]
    RESULT_JOB_ID_FIELD_NUMBER: _ClassVar[int]
    state: Handoff.State
    result_job_id: str
    def __init__(self, state: _Optional[_Union[Handoff.State, str]] = ..., result_job_id: _Optional[str] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ("job_id", "kind", "profile", "agent_id", "session_key", "state", "reason", "message", "text", "error", "attempts", "run_id", "created_at", "started_at", "ended_at", "schedule_id", "source", "chain", "handoff", "deliver_to", "approver", "reference", "return_to")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    ENDED_AT_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    CHAIN_FIELD_NUMBER: _ClassVar[int]
    HANDOFF_FIELD_NUMBER: _ClassVar[int]
    DELIVER_TO_FIELD_NUMBER: _ClassVar[int]
    APPROVER_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    RETURN_TO_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    kind: JobKind
    profile: str
    agent_id: str
    session_key: str
    state: JobState
    reason: str
    message: str
    text: str
    error: str
    attempts: int
    run_id: str
    created_at: _timestamp_pb2.Timestamp
    started_at: _timestamp_pb2.Timestamp
    ended_at: _timestamp_pb2.Timestamp
    schedule_id: str
    source: str
    chain: Chain
    handoff: Handoff
    deliver_to: str
    approver: str
    reference: str
    return_to: str
    def __init__(self, job_id: _Optional[str] = ..., kind: _Optional[_Union[JobKind, str]] = ..., profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., state: _Optional[_Union[JobState, str]] = ..., reason: _Optional[str] = ..., message: _Optional[str] = ..., text: _Optional[str] = ..., error: _Optional[str] = ..., attempts: _Optional[int] = ..., run_id: _Optional[str] = ..., created_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ended_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., schedule_id: _Optional[str] = ..., source: _Optional[str] = ..., chain: _Optional[_Union[Chain, _Mapping]] = ..., handoff: _Optional[_Union[Handoff, _Mapping]] = ..., deliver_to: _Optional[str] = ..., approver: _Optional[str] = ..., reference: _Optional[str] = ..., return_to: _Optional[str] = ...) -> None: ...

class SubmitJobRequest(_message.Message):
    __slots__ = ("profile", "agent", "message", "idempotency_key", "thread", "timeout_ms", "deliver_to", "reference", "attachment_ids")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    THREAD_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
    DELIVER_TO_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENT_IDS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent: str
    message: str
    idempotency_key: str
    thread: str
    timeout_ms: int
    deliver_to: str
    reference: str
    attachment_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, profile: _Optional[str] = ..., agent: _Optional[str] = ..., message: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., thread: _Optional[str] = ..., timeout_ms: _Optional[int] = ..., deliver_to: _Optional[str] = ..., reference: _Optional[str] = ..., attachment_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class SubmitJobResponse(_message.Message):
    __slots__ = ("job_id", "repeated")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    repeated: bool
    def __init__(self, job_id: _Optional[str] = ..., repeated: _Optional[bool] = ...) -> None: ...

class Envelope(_message.Message):
    __slots__ = ("target_agent_id", "source_agent_id", "source_label", "idempotency_key", "thread", "parent_job_id", "timeout_ms")
    TARGET_AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_LABEL_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    THREAD_FIELD_NUMBER: _ClassVar[int]
    PARENT_JOB_ID_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
    target_agent_id: str
    source_agent_id: str
    source_label: str
    idempotency_key: str
    thread: str
    parent_job_id: str
    timeout_ms: int
    def __init__(self, target_agent_id: _Optional[str] = ..., source_agent_id: _Optional[str] = ..., source_label: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., thread: _Optional[str] = ..., parent_job_id: _Optional[str] = ..., timeout_ms: _Optional[int] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ("job_id", "repeated", "state", "error")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    repeated: bool
    state: JobState
    error: str
    def __init__(self, job_id: _Optional[str] = ..., repeated: _Optional[bool] = ..., state: _Optional[_Union[JobState, str]] = ..., error: _Optional[str] = ...) -> None: ...

class MessageAgentRequest(_message.Message):
    __slots__ = ("profile", "envelope", "message", "mode", "cadence_hint", "timezone", "max_runs", "when")
    class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        MODE_UNSPECIFIED: _ClassVar[MessageAgentRequest.Mode]
        MODE_DIRECT: _ClassVar[MessageAgentRequest.Mode]
        MODE_INTERVAL: _ClassVar[MessageAgentRequest.Mode]
    MODE_UNSPECIFIED: MessageAgentRequest.Mode
    MODE_DIRECT: MessageAgentRequest.Mode
    MODE_INTERVAL: MessageAgentRequest.Mode
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    ENVELOPE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    CADENCE_HINT_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    MAX_RUNS_FIELD_NUMBER: _ClassVar[int]
    WHEN_FIELD_NUMBER: _ClassVar[int]
    profile: str
    envelope: Envelope
    message: str
    mode: MessageAgentRequest.Mode
    cadence_hint: str
    timezone: str
    max_runs: int
    when: _schedule_pb2.Timing
    def __init__(self, profile: _Optional[str] = ..., envelope: _Optional[_Union[Envelope, _Mapping]] = ..., message: _Optional[str] = ..., mode: _Optional[_Union[MessageAgentRequest.Mode, str]] = ..., cadence_hint: _Optional[str] = ..., timezone: _Optional[str] = ..., max_runs: _Optional[int] = ..., when: _Optional[_Union[_schedule_pb2.Timing, _Mapping]] = ...) -> None: ...

class MessageAgentResponse(_message.Message):
    __slots__ = ("receipt", "schedule_id")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_ID_FIELD_NUMBER: _ClassVar[int]
    receipt: Receipt
    schedule_id: str
    def __init__(self, receipt: _Optional[_Union[Receipt, _Mapping]] = ..., schedule_id: _Optional[str] = ...) -> None: ...

class HandOffRequest(_message.Message):
    __slots__ = ("profile", "envelope", "task", "context", "deliverables", "acceptance_criteria", "source_thread")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    ENVELOPE_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    DELIVERABLES_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_CRITERIA_FIELD_NUMBER: _ClassVar[int]
    SOURCE_THREAD_FIELD_NUMBER: _ClassVar[int]
    profile: str
    envelope: Envelope
    task: str
    context: str
    deliverables: _containers.RepeatedScalarFieldContainer[str]
    acceptance_criteria: str
    source_thread: str
    def __init__(self, profile: _Optional[str] = ..., envelope: _Optional[_Union[Envelope, _Mapping]] = ..., task: _Optional[str] = ..., context: _Optional[str] = ..., deliverables: _Optional[_Iterable[str]] = ..., acceptance_criteria: _Optional[str] = ..., source_thread: _Optional[str] = ...) -> None: ...

class HandOffResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: Receipt
    def __init__(self, receipt: _Optional[_Union[Receipt, _Mapping]] = ...) -> None: ...

class GetJobRequest(_message.Message):
    __slots__ = ("job_id", "wait_ms")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    wait_ms: int
    def __init__(self, job_id: _Optional[str] = ..., wait_ms: _Optional[int] = ...) -> None: ...

class GetJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class ListJobsRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "state", "chain_id", "schedule_id", "limit", "page_token", "chained")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CHAIN_ID_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_ID_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CHAINED_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    state: JobState
    chain_id: str
    schedule_id: str
    limit: int
    page_token: str
    chained: bool
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., state: _Optional[_Union[JobState, str]] = ..., chain_id: _Optional[str] = ..., schedule_id: _Optional[str] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ..., chained: _Optional[bool] = ...) -> None: ...

class ListJobsResponse(_message.Message):
    __slots__ = ("jobs", "next_page_token")
    JOBS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[Job]
    next_page_token: str
    def __init__(self, jobs: _Optional[_Iterable[_Union[Job, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class CancelJobRequest(_message.Message):
    __slots__ = ("job_id",)
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    def __init__(self, job_id: _Optional[str] = ...) -> None: ...

class CancelJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class RetryJobRequest(_message.Message):
    __slots__ = ("job_id",)
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    def __init__(self, job_id: _Optional[str] = ...) -> None: ...

class RetryJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class CountJobsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CountJobsResponse(_message.Message):
    __slots__ = ("queued", "running")
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    queued: int
    running: int
    def __init__(self, queued: _Optional[int] = ..., running: _Optional[int] = ...) -> None: ...

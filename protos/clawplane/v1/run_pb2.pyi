import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUN_STATE_UNSPECIFIED: _ClassVar[RunState]
    RUN_STATE_RUNNING: _ClassVar[RunState]
    RUN_STATE_WAITING: _ClassVar[RunState]
    RUN_STATE_DONE: _ClassVar[RunState]
    RUN_STATE_FAILED: _ClassVar[RunState]
    RUN_STATE_ABORTED: _ClassVar[RunState]
    RUN_STATE_MERGED: _ClassVar[RunState]
    RUN_STATE_INTERRUPTED: _ClassVar[RunState]
RUN_STATE_UNSPECIFIED: RunState
RUN_STATE_RUNNING: RunState
RUN_STATE_WAITING: RunState
RUN_STATE_DONE: RunState
RUN_STATE_FAILED: RunState
RUN_STATE_ABORTED: RunState
RUN_STATE_MERGED: RunState
RUN_STATE_INTERRUPTED: RunState

class Usage(_message.Message):
    __slots__ = ("input", "output", "cache_read", "cache_write", "cost")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float
    def __init__(self, input: _Optional[int] = ..., output: _Optional[int] = ..., cache_read: _Optional[int] = ..., cache_write: _Optional[int] = ..., cost: _Optional[float] = ...) -> None: ...

class Run(_message.Message):
    __slots__ = ("profile", "run_id", "agent_id", "session_key", "state", "message", "text", "error", "merged_into", "usage", "started_at", "updated_at", "ended_at", "refused", "model", "retryable")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    MERGED_INTO_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    UPDATED_AT_FIELD_NUMBER: _ClassVar[int]
    ENDED_AT_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    profile: str
    run_id: str
    agent_id: str
    session_key: str
    state: RunState
    message: str
    text: str
    error: str
    merged_into: str
    usage: Usage
    started_at: _timestamp_pb2.Timestamp
    updated_at: _timestamp_pb2.Timestamp
    ended_at: _timestamp_pb2.Timestamp
    refused: bool
    model: str
    retryable: bool
    def __init__(self, profile: _Optional[str] = ..., run_id: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., state: _Optional[_Union[RunState, str]] = ..., message: _Optional[str] = ..., text: _Optional[str] = ..., error: _Optional[str] = ..., merged_into: _Optional[str] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., updated_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ended_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., refused: _Optional[bool] = ..., model: _Optional[str] = ..., retryable: _Optional[bool] = ...) -> None: ...

class SendMessageRequest(_message.Message):
    __slots__ = ("profile", "session_key", "message", "idempotency_key", "deliver")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    DELIVER_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    message: str
    idempotency_key: str
    deliver: bool
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., message: _Optional[str] = ..., idempotency_key: _Optional[str] = ..., deliver: _Optional[bool] = ...) -> None: ...

class SendMessageResponse(_message.Message):
    __slots__ = ("profile", "run_id", "repeated", "payload")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    profile: str
    run_id: str
    repeated: bool
    payload: bytes
    def __init__(self, profile: _Optional[str] = ..., run_id: _Optional[str] = ..., repeated: _Optional[bool] = ..., payload: _Optional[bytes] = ...) -> None: ...

class AbortRunRequest(_message.Message):
    __slots__ = ("profile", "session_key", "run_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    run_id: str
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., run_id: _Optional[str] = ...) -> None: ...

class AbortRunResponse(_message.Message):
    __slots__ = ("run_ids", "payload")
    RUN_IDS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    run_ids: _containers.RepeatedScalarFieldContainer[str]
    payload: bytes
    def __init__(self, run_ids: _Optional[_Iterable[str]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class WaitRunRequest(_message.Message):
    __slots__ = ("profile", "run_id", "timeout_ms")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    run_id: str
    timeout_ms: int
    def __init__(self, profile: _Optional[str] = ..., run_id: _Optional[str] = ..., timeout_ms: _Optional[int] = ...) -> None: ...

class WaitRunResponse(_message.Message):
    __slots__ = ("run_id", "status", "ended_at", "error", "run")
    class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATUS_UNSPECIFIED: _ClassVar[WaitRunResponse.Status]
        STATUS_OK: _ClassVar[WaitRunResponse.Status]
        STATUS_ERROR: _ClassVar[WaitRunResponse.Status]
        STATUS_TIMEOUT: _ClassVar[WaitRunResponse.Status]
    STATUS_UNSPECIFIED: WaitRunResponse.Status
    STATUS_OK: WaitRunResponse.Status
    STATUS_ERROR: WaitRunResponse.Status
    STATUS_TIMEOUT: WaitRunResponse.Status
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ENDED_AT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    status: WaitRunResponse.Status
    ended_at: int
    error: str
    run: Run
    def __init__(self, run_id: _Optional[str] = ..., status: _Optional[_Union[WaitRunResponse.Status, str]] = ..., ended_at: _Optional[int] = ..., error: _Optional[str] = ..., run: _Optional[_Union[Run, _Mapping]] = ...) -> None: ...

class GetRunRequest(_message.Message):
    __slots__ = ("profile", "run_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    run_id: str
    def __init__(self, profile: _Optional[str] = ..., run_id: _Optional[str] = ...) -> None: ...

class GetRunResponse(_message.Message):
    __slots__ = ("run", "freshness")
    RUN_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    run: Run
    freshness: _status_pb2.Freshness
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

class ListRunsRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "session_key", "state", "limit", "page_token")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    session_key: str
    state: RunState
    limit: int
    page_token: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., state: _Optional[_Union[RunState, str]] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListRunsResponse(_message.Message):
    __slots__ = ("runs", "next_page_token", "freshness")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[Run]
    next_page_token: str
    freshness: _status_pb2.Freshness
    def __init__(self, runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

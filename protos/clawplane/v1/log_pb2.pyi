import datetime

from clawplane.v1 import approval_pb2 as _approval_pb2
from clawplane.v1 import audit_pb2 as _audit_pb2
from clawplane.v1 import event_pb2 as _event_pb2
from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import run_pb2 as _run_pb2
from clawplane.v1 import session_pb2 as _session_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from clawplane.v1 import transcript_pb2 as _transcript_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppendRequest(_message.Message):
    __slots__ = ("source", "batch", "documents", "audit")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    AUDIT_FIELD_NUMBER: _ClassVar[int]
    source: str
    batch: int
    documents: _containers.RepeatedScalarFieldContainer[bytes]
    audit: _containers.RepeatedCompositeFieldContainer[_audit_pb2.AuditEntry]
    def __init__(self, source: _Optional[str] = ..., batch: _Optional[int] = ..., documents: _Optional[_Iterable[bytes]] = ..., audit: _Optional[_Iterable[_Union[_audit_pb2.AuditEntry, _Mapping]]] = ...) -> None: ...

class AppendResponse(_message.Message):
    __slots__ = ("repeats",)
    REPEATS_FIELD_NUMBER: _ClassVar[int]
    repeats: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, repeats: _Optional[_Iterable[int]] = ...) -> None: ...

class RelayRequest(_message.Message):
    __slots__ = ("batches",)
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    batches: _containers.RepeatedCompositeFieldContainer[AppendRequest]
    def __init__(self, batches: _Optional[_Iterable[_Union[AppendRequest, _Mapping]]] = ...) -> None: ...

class RelayResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RunName(_message.Message):
    __slots__ = ("profile", "run_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    run_id: str
    def __init__(self, profile: _Optional[str] = ..., run_id: _Optional[str] = ...) -> None: ...

class WatchRunsRequest(_message.Message):
    __slots__ = ("starts",)
    STARTS_FIELD_NUMBER: _ClassVar[int]
    starts: bool
    def __init__(self, starts: _Optional[bool] = ...) -> None: ...

class WatchRunsResponse(_message.Message):
    __slots__ = ("runs", "missed")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    MISSED_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[RunName]
    missed: bool
    def __init__(self, runs: _Optional[_Iterable[_Union[RunName, _Mapping]]] = ..., missed: _Optional[bool] = ...) -> None: ...

class GetRunsRequest(_message.Message):
    __slots__ = ("runs", "text_length")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    TEXT_LENGTH_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[RunName]
    text_length: int
    def __init__(self, runs: _Optional[_Iterable[_Union[RunName, _Mapping]]] = ..., text_length: _Optional[int] = ...) -> None: ...

class GetRunsResponse(_message.Message):
    __slots__ = ("runs",)
    RUNS_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[_run_pb2.Run]
    def __init__(self, runs: _Optional[_Iterable[_Union[_run_pb2.Run, _Mapping]]] = ...) -> None: ...

class ListExchangesRequest(_message.Message):
    __slots__ = ("after", "text_length")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    TEXT_LENGTH_FIELD_NUMBER: _ClassVar[int]
    after: int
    text_length: int
    def __init__(self, after: _Optional[int] = ..., text_length: _Optional[int] = ...) -> None: ...

class ListExchangesResponse(_message.Message):
    __slots__ = ("runs", "through", "has_more", "ends")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    ENDS_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[_run_pb2.Run]
    through: int
    has_more: bool
    ends: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, runs: _Optional[_Iterable[_Union[_run_pb2.Run, _Mapping]]] = ..., through: _Optional[int] = ..., has_more: _Optional[bool] = ..., ends: _Optional[_Iterable[int]] = ...) -> None: ...

class FollowLogRequest(_message.Message):
    __slots__ = ("after", "types", "gateway_events")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_EVENTS_FIELD_NUMBER: _ClassVar[int]
    after: int
    types: _containers.RepeatedScalarFieldContainer[str]
    gateway_events: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, after: _Optional[int] = ..., types: _Optional[_Iterable[str]] = ..., gateway_events: _Optional[_Iterable[str]] = ...) -> None: ...

class FollowLogResponse(_message.Message):
    __slots__ = ("events", "through")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    through: int
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., through: _Optional[int] = ...) -> None: ...

class SubscribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SubscribeResponse(_message.Message):
    __slots__ = ("after", "through", "ids", "documents", "scope_indexes", "scopes")
    class Scope(_message.Message):
        __slots__ = ("type", "profile", "agent_id", "session_key", "run_id")
        TYPE_FIELD_NUMBER: _ClassVar[int]
        PROFILE_FIELD_NUMBER: _ClassVar[int]
        AGENT_ID_FIELD_NUMBER: _ClassVar[int]
        SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
        RUN_ID_FIELD_NUMBER: _ClassVar[int]
        type: str
        profile: str
        agent_id: str
        session_key: str
        run_id: str
        def __init__(self, type: _Optional[str] = ..., profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., run_id: _Optional[str] = ...) -> None: ...
    AFTER_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SCOPE_INDEXES_FIELD_NUMBER: _ClassVar[int]
    SCOPES_FIELD_NUMBER: _ClassVar[int]
    after: int
    through: int
    ids: _containers.RepeatedScalarFieldContainer[int]
    documents: _containers.RepeatedScalarFieldContainer[bytes]
    scope_indexes: _containers.RepeatedScalarFieldContainer[int]
    scopes: _containers.RepeatedCompositeFieldContainer[SubscribeResponse.Scope]
    def __init__(self, after: _Optional[int] = ..., through: _Optional[int] = ..., ids: _Optional[_Iterable[int]] = ..., documents: _Optional[_Iterable[bytes]] = ..., scope_indexes: _Optional[_Iterable[int]] = ..., scopes: _Optional[_Iterable[_Union[SubscribeResponse.Scope, _Mapping]]] = ...) -> None: ...

class OpenCursorRequest(_message.Message):
    __slots__ = ("filter", "after_id")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    AFTER_ID_FIELD_NUMBER: _ClassVar[int]
    filter: _event_pb2.EventFilter
    after_id: int
    def __init__(self, filter: _Optional[_Union[_event_pb2.EventFilter, _Mapping]] = ..., after_id: _Optional[int] = ...) -> None: ...

class OpenCursorResponse(_message.Message):
    __slots__ = ("filter", "cursor", "reset")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    filter: _event_pb2.EventFilter
    cursor: int
    reset: bytes
    def __init__(self, filter: _Optional[_Union[_event_pb2.EventFilter, _Mapping]] = ..., cursor: _Optional[int] = ..., reset: _Optional[bytes] = ...) -> None: ...

class ReadLogRequest(_message.Message):
    __slots__ = ("filter", "after")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    filter: _event_pb2.EventFilter
    after: int
    def __init__(self, filter: _Optional[_Union[_event_pb2.EventFilter, _Mapping]] = ..., after: _Optional[int] = ...) -> None: ...

class ReadLogResponse(_message.Message):
    __slots__ = ("through", "ids", "documents", "audit")
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    AUDIT_FIELD_NUMBER: _ClassVar[int]
    through: int
    ids: _containers.RepeatedScalarFieldContainer[int]
    documents: _containers.RepeatedScalarFieldContainer[bytes]
    audit: _containers.RepeatedCompositeFieldContainer[_audit_pb2.AuditEntry]
    def __init__(self, through: _Optional[int] = ..., ids: _Optional[_Iterable[int]] = ..., documents: _Optional[_Iterable[bytes]] = ..., audit: _Optional[_Iterable[_Union[_audit_pb2.AuditEntry, _Mapping]]] = ...) -> None: ...

class GetOpenWorkRequest(_message.Message):
    __slots__ = ("profile", "session_key", "ended_after")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    ENDED_AFTER_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    ended_after: _timestamp_pb2.Timestamp
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., ended_after: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GetOpenWorkResponse(_message.Message):
    __slots__ = ("runs", "pending", "links", "heard_at")
    class Link(_message.Message):
        __slots__ = ("approval", "follow_up_id")
        APPROVAL_FIELD_NUMBER: _ClassVar[int]
        FOLLOW_UP_ID_FIELD_NUMBER: _ClassVar[int]
        approval: _approval_pb2.Approval
        follow_up_id: str
        def __init__(self, approval: _Optional[_Union[_approval_pb2.Approval, _Mapping]] = ..., follow_up_id: _Optional[str] = ...) -> None: ...
    RUNS_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    HEARD_AT_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[_run_pb2.Run]
    pending: _containers.RepeatedCompositeFieldContainer[_approval_pb2.Approval]
    links: _containers.RepeatedCompositeFieldContainer[GetOpenWorkResponse.Link]
    heard_at: _timestamp_pb2.Timestamp
    def __init__(self, runs: _Optional[_Iterable[_Union[_run_pb2.Run, _Mapping]]] = ..., pending: _Optional[_Iterable[_Union[_approval_pb2.Approval, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[GetOpenWorkResponse.Link, _Mapping]]] = ..., heard_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListMessagesRequest(_message.Message):
    __slots__ = ("profile", "session_key", "limit")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    limit: int
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class ListMessagesResponse(_message.Message):
    __slots__ = ("messages", "freshness")
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    messages: _containers.RepeatedCompositeFieldContainer[_transcript_pb2.ChatMessage]
    freshness: _status_pb2.Freshness
    def __init__(self, messages: _Optional[_Iterable[_Union[_transcript_pb2.ChatMessage, _Mapping]]] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

class ListHeardSessionsRequest(_message.Message):
    __slots__ = ("asked",)
    ASKED_FIELD_NUMBER: _ClassVar[int]
    asked: _session_pb2.ListSessionsRequest
    def __init__(self, asked: _Optional[_Union[_session_pb2.ListSessionsRequest, _Mapping]] = ...) -> None: ...

class ListHeardSessionsResponse(_message.Message):
    __slots__ = ("sessions", "has_more", "freshness")
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    sessions: _containers.RepeatedCompositeFieldContainer[_session_pb2.Session]
    has_more: bool
    freshness: _status_pb2.Freshness
    def __init__(self, sessions: _Optional[_Iterable[_Union[_session_pb2.Session, _Mapping]]] = ..., has_more: _Optional[bool] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

class WatchTokensRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WatchTokensResponse(_message.Message):
    __slots__ = ("grants",)
    class Grant(_message.Message):
        __slots__ = ("name", "role", "digest", "agent")
        NAME_FIELD_NUMBER: _ClassVar[int]
        ROLE_FIELD_NUMBER: _ClassVar[int]
        DIGEST_FIELD_NUMBER: _ClassVar[int]
        AGENT_FIELD_NUMBER: _ClassVar[int]
        name: str
        role: _options_pb2.Role
        digest: str
        agent: str
        def __init__(self, name: _Optional[str] = ..., role: _Optional[_Union[_options_pb2.Role, str]] = ..., digest: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    grants: _containers.RepeatedCompositeFieldContainer[WatchTokensResponse.Grant]
    def __init__(self, grants: _Optional[_Iterable[_Union[WatchTokensResponse.Grant, _Mapping]]] = ...) -> None: ...

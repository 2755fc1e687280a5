import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ChatMessage(_message.Message):
    __slots__ = ("role", "text", "time", "json", "run_id")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    role: str
    text: str
    time: _timestamp_pb2.Timestamp
    json: bytes
    run_id: str
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., json: _Optional[bytes] = ..., run_id: _Optional[str] = ...) -> None: ...

class GetTranscriptRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "session_key", "view", "limit", "scan_limit", "turn_limit", "include_thinking", "include_tools")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    SCAN_LIMIT_FIELD_NUMBER: _ClassVar[int]
    TURN_LIMIT_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_THINKING_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TOOLS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    session_key: str
    view: str
    limit: int
    scan_limit: int
    turn_limit: int
    include_thinking: bool
    include_tools: bool
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., view: _Optional[str] = ..., limit: _Optional[int] = ..., scan_limit: _Optional[int] = ..., turn_limit: _Optional[int] = ..., include_thinking: _Optional[bool] = ..., include_tools: _Optional[bool] = ...) -> None: ...

class GetTranscriptResponse(_message.Message):
    __slots__ = ("agent_id", "view", "messages", "has_more", "freshness", "error", "semantic_turns_included", "window_truncated", "gateway_limit", "gateway_capped", "gateway_duration_ms", "cache_status", "cache_age_ms")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    SEMANTIC_TURNS_INCLUDED_FIELD_NUMBER: _ClassVar[int]
    WINDOW_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_LIMIT_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_CAPPED_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    CACHE_STATUS_FIELD_NUMBER: _ClassVar[int]
    CACHE_AGE_MS_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    view: str
    messages: _containers.RepeatedCompositeFieldContainer[ChatMessage]
    has_more: bool
    freshness: _status_pb2.Freshness
    error: str
    semantic_turns_included: int
    window_truncated: bool
    gateway_limit: int
    gateway_capped: bool
    gateway_duration_ms: int
    cache_status: str
    cache_age_ms: int
    def __init__(self, agent_id: _Optional[str] = ..., view: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[ChatMessage, _Mapping]]] = ..., has_more: _Optional[bool] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ..., error: _Optional[str] = ..., semantic_turns_included: _Optional[int] = ..., window_truncated: _Optional[bool] = ..., gateway_limit: _Optional[int] = ..., gateway_capped: _Optional[bool] = ..., gateway_duration_ms: _Optional[int] = ..., cache_status: _Optional[str] = ..., cache_age_ms: _Optional[int] = ...) -> None: ...

class GetChatHistoryRequest(_message.Message):
    __slots__ = ("profile", "session_key", "limit")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    limit: int
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class GetChatHistoryResponse(_message.Message):
    __slots__ = ("freshness", "payload")
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    freshness: _status_pb2.Freshness
    payload: bytes
    def __init__(self, freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class PreviewItem(_message.Message):
    __slots__ = ("role", "text", "timestamp")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TIMESTAMP_FIELD_NUMBER: _ClassVar[int]
    role: str
    text: str
    timestamp: int
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., timestamp: _Optional[int] = ...) -> None: ...

class GetPreviewRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "session_key", "limit", "max_chars")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    MAX_CHARS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    session_key: str
    limit: int
    max_chars: int
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., limit: _Optional[int] = ..., max_chars: _Optional[int] = ...) -> None: ...

class GetPreviewResponse(_message.Message):
    __slots__ = ("agent_id", "session_key", "items", "freshness", "error")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    session_key: str
    items: _containers.RepeatedCompositeFieldContainer[PreviewItem]
    freshness: _status_pb2.Freshness
    error: str
    def __init__(self, agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., items: _Optional[_Iterable[_Union[PreviewItem, _Mapping]]] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ("q", "profile", "agent_id", "session_key", "limit", "page_token")
    Q_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    q: str
    profile: str
    agent_id: str
    session_key: str
    limit: int
    page_token: str
    def __init__(self, q: _Optional[str] = ..., profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("results", "next_page_token", "truncated")
    class Result(_message.Message):
        __slots__ = ("id", "profile", "agent_id", "session_key", "run_id", "role", "time", "snippet")
        ID_FIELD_NUMBER: _ClassVar[int]
        PROFILE_FIELD_NUMBER: _ClassVar[int]
        AGENT_ID_FIELD_NUMBER: _ClassVar[int]
        SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
        RUN_ID_FIELD_NUMBER: _ClassVar[int]
        ROLE_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        SNIPPET_FIELD_NUMBER: _ClassVar[int]
        id: int
        profile: str
        agent_id: str
        session_key: str
        run_id: str
        role: str
        time: _timestamp_pb2.Timestamp
        snippet: str
        def __init__(self, id: _Optional[int] = ..., profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., run_id: _Optional[str] = ..., role: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., snippet: _Optional[str] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[SearchResponse.Result]
    next_page_token: str
    truncated: bool
    def __init__(self, results: _Optional[_Iterable[_Union[SearchResponse.Result, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., truncated: _Optional[bool] = ...) -> None: ...

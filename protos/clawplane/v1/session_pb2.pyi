from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Session(_message.Message):
    __slots__ = ("key", "updated_at", "has_active_run", "model", "model_provider", "thinking_level")
    KEY_FIELD_NUMBER: _ClassVar[int]
    UPDATED_AT_FIELD_NUMBER: _ClassVar[int]
    HAS_ACTIVE_RUN_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MODEL_PROVIDER_FIELD_NUMBER: _ClassVar[int]
    THINKING_LEVEL_FIELD_NUMBER: _ClassVar[int]
    key: str
    updated_at: int
    has_active_run: bool
    model: str
    model_provider: str
    thinking_level: str
    def __init__(self, key: _Optional[str] = ..., updated_at: _Optional[int] = ..., has_active_run: _Optional[bool] = ..., model: _Optional[str] = ..., model_provider: _Optional[str] = ..., thinking_level: _Optional[str] = ...) -> None: ...

class ListSessionsRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "search", "limit", "include_global", "include_unknown")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_GLOBAL_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    search: str
    limit: int
    include_global: bool
    include_unknown: bool
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., search: _Optional[str] = ..., limit: _Optional[int] = ..., include_global: _Optional[bool] = ..., include_unknown: _Optional[bool] = ...) -> None: ...

class ListSessionsResponse(_message.Message):
    __slots__ = ("sessions", "freshness", "payload")
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    sessions: _containers.RepeatedCompositeFieldContainer[Session]
    freshness: _status_pb2.Freshness
    payload: bytes
    def __init__(self, sessions: _Optional[_Iterable[_Union[Session, _Mapping]]] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class UpdateSessionRequest(_message.Message):
    __slots__ = ("profile", "session_key", "model", "thinking_level", "exec_host", "exec_security", "exec_ask", "cleared")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    THINKING_LEVEL_FIELD_NUMBER: _ClassVar[int]
    EXEC_HOST_FIELD_NUMBER: _ClassVar[int]
    EXEC_SECURITY_FIELD_NUMBER: _ClassVar[int]
    EXEC_ASK_FIELD_NUMBER: _ClassVar[int]
    CLEARED_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    model: str
    thinking_level: str
    exec_host: str
    exec_security: str
    exec_ask: str
    cleared: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., model: _Optional[str] = ..., thinking_level: _Optional[str] = ..., exec_host: _Optional[str] = ..., exec_security: _Optional[str] = ..., exec_ask: _Optional[str] = ..., cleared: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdateSessionResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

class ResetSessionRequest(_message.Message):
    __slots__ = ("profile", "key")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    key: str
    def __init__(self, profile: _Optional[str] = ..., key: _Optional[str] = ...) -> None: ...

class ResetSessionResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import run_pb2 as _run_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Agent(_message.Message):
    __slots__ = ("profile", "agent_id", "name", "state", "session_key", "pending_approvals", "last_active_at", "model", "last_run")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Agent.State]
        STATE_IDLE: _ClassVar[Agent.State]
        STATE_RUNNING: _ClassVar[Agent.State]
        STATE_WAITING: _ClassVar[Agent.State]
        STATE_OFFLINE: _ClassVar[Agent.State]
    STATE_UNSPECIFIED: Agent.State
    STATE_IDLE: Agent.State
    STATE_RUNNING: Agent.State
    STATE_WAITING: Agent.State
    STATE_OFFLINE: Agent.State
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    PENDING_APPROVALS_FIELD_NUMBER: _ClassVar[int]
    LAST_ACTIVE_AT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    LAST_RUN_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    name: str
    state: Agent.State
    session_key: str
    pending_approvals: int
    last_active_at: _timestamp_pb2.Timestamp
    model: str
    last_run: LastRun
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., name: _Optional[str] = ..., state: _Optional[_Union[Agent.State, str]] = ..., session_key: _Optional[str] = ..., pending_approvals: _Optional[int] = ..., last_active_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., model: _Optional[str] = ..., last_run: _Optional[_Union[LastRun, _Mapping]] = ...) -> None: ...

class LastRun(_message.Message):
    __slots__ = ("run_id", "session_key", "state", "text")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    session_key: str
    state: _run_pb2.RunState
    text: str
    def __init__(self, run_id: _Optional[str] = ..., session_key: _Optional[str] = ..., state: _Optional[_Union[_run_pb2.RunState, str]] = ..., text: _Optional[str] = ...) -> None: ...

class ListAgentsRequest(_message.Message):
    __slots__ = ("profile", "limit", "page_token")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    profile: str
    limit: int
    page_token: str
    def __init__(self, profile: _Optional[str] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListAgentsResponse(_message.Message):
    __slots__ = ("agents", "next_page_token", "freshness")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[Agent]
    next_page_token: str
    freshness: _status_pb2.Freshness
    def __init__(self, agents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

class CreateAgentRequest(_message.Message):
    __slots__ = ("profile", "name")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    profile: str
    name: str
    def __init__(self, profile: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class CreateAgentResponse(_message.Message):
    __slots__ = ("agent_id", "payload")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    payload: bytes
    def __init__(self, agent_id: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...

class RenameAgentRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "name")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    name: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class RenameAgentResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

class SetAgentModelRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "model")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    model: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., model: _Optional[str] = ...) -> None: ...

class SetAgentModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: str
    def __init__(self, model: _Optional[str] = ...) -> None: ...

class DeleteAgentRequest(_message.Message):
    __slots__ = ("profile", "agent_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class DeleteAgentResponse(_message.Message):
    __slots__ = ("trash_id", "payload")
    TRASH_ID_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    trash_id: str
    payload: bytes
    def __init__(self, trash_id: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...

import datetime

from clawplane.v1 import approval_pb2 as _approval_pb2
from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import run_pb2 as _run_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Part(_message.Message):
    __slots__ = ("id", "kind", "text", "tool", "approval")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Part.Kind]
        KIND_MESSAGE: _ClassVar[Part.Kind]
        KIND_NOTE: _ClassVar[Part.Kind]
        KIND_THINKING: _ClassVar[Part.Kind]
        KIND_TOOL: _ClassVar[Part.Kind]
        KIND_APPROVAL: _ClassVar[Part.Kind]
        KIND_REPLY: _ClassVar[Part.Kind]
        KIND_IMAGE: _ClassVar[Part.Kind]
        KIND_FILE: _ClassVar[Part.Kind]
    KIND_UNSPECIFIED: Part.Kind
    KIND_MESSAGE: Part.Kind
    KIND_NOTE: Part.Kind
    KIND_THINKING: Part.Kind
    KIND_TOOL: Part.Kind
    KIND_APPROVAL: Part.Kind
    KIND_REPLY: Part.Kind
    KIND_IMAGE: Part.Kind
    KIND_FILE: Part.Kind
    class Tool(_message.Message):
        __slots__ = ("name", "arguments", "result", "finished", "failed")
        NAME_FIELD_NUMBER: _ClassVar[int]
        ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
        RESULT_FIELD_NUMBER: _ClassVar[int]
        FINISHED_FIELD_NUMBER: _ClassVar[int]
        FAILED_FIELD_NUMBER: _ClassVar[int]
        name: str
        arguments: str
        result: str
        finished: bool
        failed: bool
        def __init__(self, name: _Optional[str] = ..., arguments: _Optional[str] = ..., result: _Optional[str] = ..., finished: _Optional[bool] = ..., failed: _Optional[bool] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    id: int
    kind: Part.Kind
    text: str
    tool: Part.Tool
    approval: _approval_pb2.Approval
    def __init__(self, id: _Optional[int] = ..., kind: _Optional[_Union[Part.Kind, str]] = ..., text: _Optional[str] = ..., tool: _Optional[_Union[Part.Tool, _Mapping]] = ..., approval: _Optional[_Union[_approval_pb2.Approval, _Mapping]] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("position", "run_id", "job_id", "state", "error", "parts", "started_at", "model", "usage")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    position: int
    run_id: str
    job_id: str
    state: _run_pb2.RunState
    error: str
    parts: _containers.RepeatedCompositeFieldContainer[Part]
    started_at: _timestamp_pb2.Timestamp
    model: str
    usage: _run_pb2.Usage
    def __init__(self, position: _Optional[int] = ..., run_id: _Optional[str] = ..., job_id: _Optional[str] = ..., state: _Optional[_Union[_run_pb2.RunState, str]] = ..., error: _Optional[str] = ..., parts: _Optional[_Iterable[_Union[Part, _Mapping]]] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., model: _Optional[str] = ..., usage: _Optional[_Union[_run_pb2.Usage, _Mapping]] = ...) -> None: ...

class ListTurnsRequest(_message.Message):
    __slots__ = ("profile", "session_key", "before", "after", "around", "limit", "run_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    AROUND_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    before: int
    after: int
    around: int
    limit: int
    run_id: str
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ..., before: _Optional[int] = ..., after: _Optional[int] = ..., around: _Optional[int] = ..., limit: _Optional[int] = ..., run_id: _Optional[str] = ...) -> None: ...

class ListTurnsResponse(_message.Message):
    __slots__ = ("turns", "has_older", "has_newer", "forgotten_through", "head")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    HAS_OLDER_FIELD_NUMBER: _ClassVar[int]
    HAS_NEWER_FIELD_NUMBER: _ClassVar[int]
    FORGOTTEN_THROUGH_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    has_older: bool
    has_newer: bool
    forgotten_through: int
    head: int
    def __init__(self, turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ..., has_older: _Optional[bool] = ..., has_newer: _Optional[bool] = ..., forgotten_through: _Optional[int] = ..., head: _Optional[int] = ...) -> None: ...

class ListEarlierTurnsRequest(_message.Message):
    __slots__ = ("profile", "session_key")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    session_key: str
    def __init__(self, profile: _Optional[str] = ..., session_key: _Optional[str] = ...) -> None: ...

class ListEarlierTurnsResponse(_message.Message):
    __slots__ = ("turns",)
    TURNS_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    def __init__(self, turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ...) -> None: ...

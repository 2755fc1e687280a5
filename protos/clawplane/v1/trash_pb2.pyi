import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Move(_message.Message):
    __slots__ = ("source", "target")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    source: str
    target: str
    def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ...) -> None: ...

class TrashedAgent(_message.Message):
    __slots__ = ("id", "profile", "agent_id", "name", "deleted_at", "workspace", "moved")
    ID_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DELETED_AT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    id: str
    profile: str
    agent_id: str
    name: str
    deleted_at: _timestamp_pb2.Timestamp
    workspace: str
    moved: _containers.RepeatedCompositeFieldContainer[Move]
    def __init__(self, id: _Optional[str] = ..., profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., name: _Optional[str] = ..., deleted_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., workspace: _Optional[str] = ..., moved: _Optional[_Iterable[_Union[Move, _Mapping]]] = ...) -> None: ...

class ListTrashRequest(_message.Message):
    __slots__ = ("profile",)
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    profile: str
    def __init__(self, profile: _Optional[str] = ...) -> None: ...

class ListTrashResponse(_message.Message):
    __slots__ = ("agents",)
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[TrashedAgent]
    def __init__(self, agents: _Optional[_Iterable[_Union[TrashedAgent, _Mapping]]] = ...) -> None: ...

class RestoreAgentRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "trash_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    TRASH_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    trash_id: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., trash_id: _Optional[str] = ...) -> None: ...

class RestoreAgentResponse(_message.Message):
    __slots__ = ("agent_id", "restored", "note")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    restored: _containers.RepeatedCompositeFieldContainer[Move]
    note: str
    def __init__(self, agent_id: _Optional[str] = ..., restored: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., note: _Optional[str] = ...) -> None: ...

class TrashAgentStateRequest(_message.Message):
    __slots__ = ("profile", "agent_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class TrashAgentStateResponse(_message.Message):
    __slots__ = ("trash_dir", "moved", "note")
    TRASH_DIR_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    trash_dir: str
    moved: _containers.RepeatedCompositeFieldContainer[Move]
    note: str
    def __init__(self, trash_dir: _Optional[str] = ..., moved: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., note: _Optional[str] = ...) -> None: ...

class RestoreAgentStateRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "trash_dir")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    TRASH_DIR_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    trash_dir: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., trash_dir: _Optional[str] = ...) -> None: ...

class RestoreAgentStateResponse(_message.Message):
    __slots__ = ("restored",)
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    restored: _containers.RepeatedCompositeFieldContainer[Move]
    def __init__(self, restored: _Optional[_Iterable[_Union[Move, _Mapping]]] = ...) -> None: ...

import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Worker(_message.Message):
    __slots__ = ("id", "name", "connected", "error", "remedy", "capacity", "workspaces")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    WORKSPACES_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    connected: bool
    error: str
    remedy: str
    capacity: int
    workspaces: int
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., connected: _Optional[bool] = ..., error: _Optional[str] = ..., remedy: _Optional[str] = ..., capacity: _Optional[int] = ..., workspaces: _Optional[int] = ...) -> None: ...

class Sandbox(_message.Message):
    __slots__ = ("name", "agent_id", "audience", "worker_id", "state", "memory_bytes", "used_at", "run_ids")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Sandbox.State]
        STATE_STARTING: _ClassVar[Sandbox.State]
        STATE_BUSY: _ClassVar[Sandbox.State]
        STATE_IDLE: _ClassVar[Sandbox.State]
        STATE_WAITING: _ClassVar[Sandbox.State]
    STATE_UNSPECIFIED: Sandbox.State
    STATE_STARTING: Sandbox.State
    STATE_BUSY: Sandbox.State
    STATE_IDLE: Sandbox.State
    STATE_WAITING: Sandbox.State
    NAME_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    AUDIENCE_FIELD_NUMBER: _ClassVar[int]
    WORKER_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    USED_AT_FIELD_NUMBER: _ClassVar[int]
    RUN_IDS_FIELD_NUMBER: _ClassVar[int]
    name: str
    agent_id: str
    audience: str
    worker_id: str
    state: Sandbox.State
    memory_bytes: int
    used_at: _timestamp_pb2.Timestamp
    run_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., agent_id: _Optional[str] = ..., audience: _Optional[str] = ..., worker_id: _Optional[str] = ..., state: _Optional[_Union[Sandbox.State, str]] = ..., memory_bytes: _Optional[int] = ..., used_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., run_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ListWorkersRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListWorkersResponse(_message.Message):
    __slots__ = ("workers", "sandboxes", "notices")
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    SANDBOXES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    workers: _containers.RepeatedCompositeFieldContainer[Worker]
    sandboxes: _containers.RepeatedCompositeFieldContainer[Sandbox]
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, workers: _Optional[_Iterable[_Union[Worker, _Mapping]]] = ..., sandboxes: _Optional[_Iterable[_Union[Sandbox, _Mapping]]] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class StopSandboxRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class StopSandboxResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ResetWorkspaceRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ResetWorkspaceResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ForgetWorkerRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class ForgetWorkerResponse(_message.Message):
    __slots__ = ("workspaces",)
    WORKSPACES_FIELD_NUMBER: _ClassVar[int]
    workspaces: int
    def __init__(self, workspaces: _Optional[int] = ...) -> None: ...

class WorkRequest(_message.Message):
    __slots__ = ("report", "transferred")
    class Report(_message.Message):
        __slots__ = ("worker", "memory_bytes")
        class MemoryBytesEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: int
            def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
        WORKER_FIELD_NUMBER: _ClassVar[int]
        MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
        worker: Worker
        memory_bytes: _containers.ScalarMap[str, int]
        def __init__(self, worker: _Optional[_Union[Worker, _Mapping]] = ..., memory_bytes: _Optional[_Mapping[str, int]] = ...) -> None: ...
    class Transferred(_message.Message):
        __slots__ = ("ticket", "content", "error")
        TICKET_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        ticket: str
        content: bytes
        error: str
        def __init__(self, ticket: _Optional[str] = ..., content: _Optional[bytes] = ..., error: _Optional[str] = ...) -> None: ...
    REPORT_FIELD_NUMBER: _ClassVar[int]
    TRANSFERRED_FIELD_NUMBER: _ClassVar[int]
    report: WorkRequest.Report
    transferred: WorkRequest.Transferred
    def __init__(self, report: _Optional[_Union[WorkRequest.Report, _Mapping]] = ..., transferred: _Optional[_Union[WorkRequest.Transferred, _Mapping]] = ...) -> None: ...

class WorkResponse(_message.Message):
    __slots__ = ("ticket", "workspace", "start", "transfer", "set_aside")
    class File(_message.Message):
        __slots__ = ("path", "content", "executable")
        PATH_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        EXECUTABLE_FIELD_NUMBER: _ClassVar[int]
        path: str
        content: bytes
        executable: bool
        def __init__(self, path: _Optional[str] = ..., content: _Optional[bytes] = ..., executable: _Optional[bool] = ...) -> None: ...
    class Start(_message.Message):
        __slots__ = ("token", "context", "own_hosts")
        TOKEN_FIELD_NUMBER: _ClassVar[int]
        CONTEXT_FIELD_NUMBER: _ClassVar[int]
        OWN_HOSTS_FIELD_NUMBER: _ClassVar[int]
        token: str
        context: _containers.RepeatedCompositeFieldContainer[WorkResponse.File]
        own_hosts: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, token: _Optional[str] = ..., context: _Optional[_Iterable[_Union[WorkResponse.File, _Mapping]]] = ..., own_hosts: _Optional[_Iterable[str]] = ...) -> None: ...
    class Transfer(_message.Message):
        __slots__ = ("path", "content")
        PATH_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        path: str
        content: bytes
        def __init__(self, path: _Optional[str] = ..., content: _Optional[bytes] = ...) -> None: ...
    TICKET_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TRANSFER_FIELD_NUMBER: _ClassVar[int]
    SET_ASIDE_FIELD_NUMBER: _ClassVar[int]
    ticket: str
    workspace: str
    start: WorkResponse.Start
    transfer: WorkResponse.Transfer
    set_aside: bool
    def __init__(self, ticket: _Optional[str] = ..., workspace: _Optional[str] = ..., start: _Optional[_Union[WorkResponse.Start, _Mapping]] = ..., transfer: _Optional[_Union[WorkResponse.Transfer, _Mapping]] = ..., set_aside: _Optional[bool] = ...) -> None: ...

class TunnelRequest(_message.Message):
    __slots__ = ("ticket", "frame", "ended")
    TICKET_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    ticket: str
    frame: bytes
    ended: str
    def __init__(self, ticket: _Optional[str] = ..., frame: _Optional[bytes] = ..., ended: _Optional[str] = ...) -> None: ...

class TunnelResponse(_message.Message):
    __slots__ = ("frame",)
    FRAME_FIELD_NUMBER: _ClassVar[int]
    frame: bytes
    def __init__(self, frame: _Optional[bytes] = ...) -> None: ...

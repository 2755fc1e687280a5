from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CommandMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COMMAND_MODE_UNSPECIFIED: _ClassVar[CommandMode]
    COMMAND_MODE_OFF: _ClassVar[CommandMode]
    COMMAND_MODE_ASK: _ClassVar[CommandMode]
    COMMAND_MODE_AUTO: _ClassVar[CommandMode]

class ExecRole(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EXEC_ROLE_UNSPECIFIED: _ClassVar[ExecRole]
    EXEC_ROLE_CONSERVATIVE: _ClassVar[ExecRole]
    EXEC_ROLE_COLLABORATIVE: _ClassVar[ExecRole]
    EXEC_ROLE_AUTONOMOUS: _ClassVar[ExecRole]
COMMAND_MODE_UNSPECIFIED: CommandMode
COMMAND_MODE_OFF: CommandMode
COMMAND_MODE_ASK: CommandMode
COMMAND_MODE_AUTO: CommandMode
EXEC_ROLE_UNSPECIFIED: ExecRole
EXEC_ROLE_CONSERVATIVE: ExecRole
EXEC_ROLE_COLLABORATIVE: ExecRole
EXEC_ROLE_AUTONOMOUS: ExecRole

class GetPermissionsRequest(_message.Message):
    __slots__ = ("profile", "agent_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class GetPermissionsResponse(_message.Message):
    __slots__ = ("command_mode", "web_access", "file_tools", "looser_sessions")
    COMMAND_MODE_FIELD_NUMBER: _ClassVar[int]
    WEB_ACCESS_FIELD_NUMBER: _ClassVar[int]
    FILE_TOOLS_FIELD_NUMBER: _ClassVar[int]
    LOOSER_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    command_mode: CommandMode
    web_access: bool
    file_tools: bool
    looser_sessions: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, command_mode: _Optional[_Union[CommandMode, str]] = ..., web_access: _Optional[bool] = ..., file_tools: _Optional[bool] = ..., looser_sessions: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdatePermissionsRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "session_key", "command_mode", "web_access", "file_tools")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    COMMAND_MODE_FIELD_NUMBER: _ClassVar[int]
    WEB_ACCESS_FIELD_NUMBER: _ClassVar[int]
    FILE_TOOLS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    session_key: str
    command_mode: CommandMode
    web_access: bool
    file_tools: bool
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., command_mode: _Optional[_Union[CommandMode, str]] = ..., web_access: _Optional[bool] = ..., file_tools: _Optional[bool] = ...) -> None: ...

class UpdatePermissionsResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SetExecApprovalsRequest(_message.Message):
    __slots__ = ("profile", "file", "base_hash", "agent_id", "role")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    BASE_HASH_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    profile: str
    file: bytes
    base_hash: str
    agent_id: str
    role: ExecRole
    def __init__(self, profile: _Optional[str] = ..., file: _Optional[bytes] = ..., base_hash: _Optional[str] = ..., agent_id: _Optional[str] = ..., role: _Optional[_Union[ExecRole, str]] = ...) -> None: ...

class SetExecApprovalsResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AgentFile(_message.Message):
    __slots__ = ("name", "missing", "content")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    missing: bool
    content: str
    def __init__(self, name: _Optional[str] = ..., missing: _Optional[bool] = ..., content: _Optional[str] = ...) -> None: ...

class GetAgentFileRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "name")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    name: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class GetAgentFileResponse(_message.Message):
    __slots__ = ("file", "payload")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    file: AgentFile
    payload: bytes
    def __init__(self, file: _Optional[_Union[AgentFile, _Mapping]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class SetAgentFileRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "name", "content")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    name: str
    content: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., name: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...

class SetAgentFileResponse(_message.Message):
    __slots__ = ("file", "payload")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    file: AgentFile
    payload: bytes
    def __init__(self, file: _Optional[_Union[AgentFile, _Mapping]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class GetMediaRequest(_message.Message):
    __slots__ = ("profile", "path")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    profile: str
    path: str
    def __init__(self, profile: _Optional[str] = ..., path: _Optional[str] = ...) -> None: ...

class GetMediaResponse(_message.Message):
    __slots__ = ("content_type", "content")
    CONTENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    content_type: str
    content: bytes
    def __init__(self, content_type: _Optional[str] = ..., content: _Optional[bytes] = ...) -> None: ...

class Attachment(_message.Message):
    __slots__ = ("name", "media_type", "content")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    media_type: str
    content: bytes
    def __init__(self, name: _Optional[str] = ..., media_type: _Optional[str] = ..., content: _Optional[bytes] = ...) -> None: ...

class GetReplyFileRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "path", "session_key")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    path: str
    session_key: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., path: _Optional[str] = ..., session_key: _Optional[str] = ...) -> None: ...

class GetReplyFileResponse(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: Attachment
    def __init__(self, file: _Optional[_Union[Attachment, _Mapping]] = ...) -> None: ...

class PutAttachmentRequest(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: Attachment
    def __init__(self, file: _Optional[_Union[Attachment, _Mapping]] = ...) -> None: ...

class PutAttachmentResponse(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

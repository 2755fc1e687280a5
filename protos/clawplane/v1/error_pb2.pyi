from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Error(_message.Message):
    __slots__ = ("message", "code", "remedy", "field", "temporary", "details", "conflict")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    TEMPORARY_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    CONFLICT_FIELD_NUMBER: _ClassVar[int]
    message: str
    code: str
    remedy: str
    field: str
    temporary: bool
    details: bytes
    conflict: str
    def __init__(self, message: _Optional[str] = ..., code: _Optional[str] = ..., remedy: _Optional[str] = ..., field: _Optional[str] = ..., temporary: _Optional[bool] = ..., details: _Optional[bytes] = ..., conflict: _Optional[str] = ...) -> None: ...

import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    STATUS_STOPPED: _ClassVar[Status]
    STATUS_CONNECTING: _ClassVar[Status]
    STATUS_CONNECTED: _ClassVar[Status]
    STATUS_RECONNECTING: _ClassVar[Status]
    STATUS_ERROR: _ClassVar[Status]
STATUS_UNSPECIFIED: Status
STATUS_STOPPED: Status
STATUS_CONNECTING: Status
STATUS_CONNECTED: Status
STATUS_RECONNECTING: Status
STATUS_ERROR: Status

class Connection(_message.Message):
    __slots__ = ("status", "reason", "error", "remedy")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    status: Status
    reason: str
    error: str
    remedy: str
    def __init__(self, status: _Optional[_Union[Status, str]] = ..., reason: _Optional[str] = ..., error: _Optional[str] = ..., remedy: _Optional[str] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ("status", "reason", "as_of", "outbox_head")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    AS_OF_FIELD_NUMBER: _ClassVar[int]
    OUTBOX_HEAD_FIELD_NUMBER: _ClassVar[int]
    status: Status
    reason: str
    as_of: _timestamp_pb2.Timestamp
    outbox_head: int
    def __init__(self, status: _Optional[_Union[Status, str]] = ..., reason: _Optional[str] = ..., as_of: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., outbox_head: _Optional[int] = ...) -> None: ...

class Freshness(_message.Message):
    __slots__ = ("source", "stale", "as_of", "reason")
    class Source(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SOURCE_UNSPECIFIED: _ClassVar[Freshness.Source]
        SOURCE_GATEWAY: _ClassVar[Freshness.Source]
        SOURCE_PROJECTION: _ClassVar[Freshness.Source]
    SOURCE_UNSPECIFIED: Freshness.Source
    SOURCE_GATEWAY: Freshness.Source
    SOURCE_PROJECTION: Freshness.Source
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    AS_OF_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    source: Freshness.Source
    stale: bool
    as_of: _timestamp_pb2.Timestamp
    reason: str
    def __init__(self, source: _Optional[_Union[Freshness.Source, str]] = ..., stale: _Optional[bool] = ..., as_of: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class GetSummaryRequest(_message.Message):
    __slots__ = ("profile",)
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    profile: str
    def __init__(self, profile: _Optional[str] = ...) -> None: ...

class GetSummaryResponse(_message.Message):
    __slots__ = ("profile", "summary", "freshness", "error", "remedy")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    summary: Summary
    freshness: Freshness
    error: str
    remedy: str
    def __init__(self, profile: _Optional[str] = ..., summary: _Optional[_Union[Summary, _Mapping]] = ..., freshness: _Optional[_Union[Freshness, _Mapping]] = ..., error: _Optional[str] = ..., remedy: _Optional[str] = ...) -> None: ...

import datetime

from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Capability(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CAPABILITY_UNSPECIFIED: _ClassVar[Capability]
    CAPABILITY_CHAT: _ClassVar[Capability]
    CAPABILITY_ABORT: _ClassVar[Capability]
    CAPABILITY_APPROVALS: _ClassVar[Capability]
    CAPABILITY_HISTORY: _ClassVar[Capability]
    CAPABILITY_AGENTS: _ClassVar[Capability]
    CAPABILITY_CRON: _ClassVar[Capability]
    CAPABILITY_MODELS: _ClassVar[Capability]
    CAPABILITY_PERMISSIONS: _ClassVar[Capability]
    CAPABILITY_SKILLS: _ClassVar[Capability]
CAPABILITY_UNSPECIFIED: Capability
CAPABILITY_CHAT: Capability
CAPABILITY_ABORT: Capability
CAPABILITY_APPROVALS: Capability
CAPABILITY_HISTORY: Capability
CAPABILITY_AGENTS: Capability
CAPABILITY_CRON: Capability
CAPABILITY_MODELS: Capability
CAPABILITY_PERMISSIONS: Capability
CAPABILITY_SKILLS: Capability

class Profile(_message.Message):
    __slots__ = ("name", "kind", "url", "model", "has_token", "default", "origin", "status", "reason", "error", "remedy", "capabilities", "folder", "max_jobs")
    class Origin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ORIGIN_UNSPECIFIED: _ClassVar[Profile.Origin]
        ORIGIN_SAVED: _ClassVar[Profile.Origin]
        ORIGIN_CONFIG: _ClassVar[Profile.Origin]
        ORIGIN_DISCOVERED: _ClassVar[Profile.Origin]
    ORIGIN_UNSPECIFIED: Profile.Origin
    ORIGIN_SAVED: Profile.Origin
    ORIGIN_CONFIG: Profile.Origin
    ORIGIN_DISCOVERED: Profile.Origin
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    HAS_TOKEN_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    MAX_JOBS_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    url: str
    model: str
    has_token: bool
    default: bool
    origin: Profile.Origin
    status: _status_pb2.Status
    reason: str
    error: str
    remedy: str
    capabilities: _containers.RepeatedScalarFieldContainer[Capability]
    folder: str
    max_jobs: int
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., url: _Optional[str] = ..., model: _Optional[str] = ..., has_token: _Optional[bool] = ..., default: _Optional[bool] = ..., origin: _Optional[_Union[Profile.Origin, str]] = ..., status: _Optional[_Union[_status_pb2.Status, str]] = ..., reason: _Optional[str] = ..., error: _Optional[str] = ..., remedy: _Optional[str] = ..., capabilities: _Optional[_Iterable[_Union[Capability, str]]] = ..., folder: _Optional[str] = ..., max_jobs: _Optional[int] = ...) -> None: ...

class ListProfilesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListProfilesResponse(_message.Message):
    __slots__ = ("profiles",)
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    profiles: _containers.RepeatedCompositeFieldContainer[Profile]
    def __init__(self, profiles: _Optional[_Iterable[_Union[Profile, _Mapping]]] = ...) -> None: ...

class PutProfileRequest(_message.Message):
    __slots__ = ("name", "kind", "url", "token", "model", "default", "folder", "max_jobs")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    MAX_JOBS_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    url: str
    token: str
    model: str
    default: bool
    folder: str
    max_jobs: int
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., url: _Optional[str] = ..., token: _Optional[str] = ..., model: _Optional[str] = ..., default: _Optional[bool] = ..., folder: _Optional[str] = ..., max_jobs: _Optional[int] = ...) -> None: ...

class PutProfileResponse(_message.Message):
    __slots__ = ("profile", "profiles")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    profile: Profile
    profiles: _containers.RepeatedCompositeFieldContainer[Profile]
    def __init__(self, profile: _Optional[_Union[Profile, _Mapping]] = ..., profiles: _Optional[_Iterable[_Union[Profile, _Mapping]]] = ...) -> None: ...

class TestProfileRequest(_message.Message):
    __slots__ = ("change",)
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    change: PutProfileRequest
    def __init__(self, change: _Optional[_Union[PutProfileRequest, _Mapping]] = ...) -> None: ...

class TestProfileResponse(_message.Message):
    __slots__ = ("connected", "detail", "reason", "error", "remedy")
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    connected: bool
    detail: str
    reason: str
    error: str
    remedy: str
    def __init__(self, connected: _Optional[bool] = ..., detail: _Optional[str] = ..., reason: _Optional[str] = ..., error: _Optional[str] = ..., remedy: _Optional[str] = ...) -> None: ...

class DeleteProfileRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class DeleteProfileResponse(_message.Message):
    __slots__ = ("profiles",)
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    profiles: _containers.RepeatedCompositeFieldContainer[Profile]
    def __init__(self, profiles: _Optional[_Iterable[_Union[Profile, _Mapping]]] = ...) -> None: ...

class DisconnectRequest(_message.Message):
    __slots__ = ("profile",)
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    profile: str
    def __init__(self, profile: _Optional[str] = ...) -> None: ...

class DisconnectResponse(_message.Message):
    __slots__ = ("summary", "freshness")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    summary: _status_pb2.Summary
    freshness: _status_pb2.Freshness
    def __init__(self, summary: _Optional[_Union[_status_pb2.Summary, _Mapping]] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ...) -> None: ...

class TestConnectionRequest(_message.Message):
    __slots__ = ("gateway", "use_stored_token")
    class Gateway(_message.Message):
        __slots__ = ("url", "token")
        URL_FIELD_NUMBER: _ClassVar[int]
        TOKEN_FIELD_NUMBER: _ClassVar[int]
        url: str
        token: str
        def __init__(self, url: _Optional[str] = ..., token: _Optional[str] = ...) -> None: ...
    GATEWAY_FIELD_NUMBER: _ClassVar[int]
    USE_STORED_TOKEN_FIELD_NUMBER: _ClassVar[int]
    gateway: TestConnectionRequest.Gateway
    use_stored_token: bool
    def __init__(self, gateway: _Optional[_Union[TestConnectionRequest.Gateway, _Mapping]] = ..., use_stored_token: _Optional[bool] = ...) -> None: ...

class TestConnectionResponse(_message.Message):
    __slots__ = ("ok", "checked_at", "reason", "error", "remedy", "start_failure")
    class Failure(_message.Message):
        __slots__ = ("code", "message")
        CODE_FIELD_NUMBER: _ClassVar[int]
        MESSAGE_FIELD_NUMBER: _ClassVar[int]
        code: str
        message: str
        def __init__(self, code: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...
    OK_FIELD_NUMBER: _ClassVar[int]
    CHECKED_AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    START_FAILURE_FIELD_NUMBER: _ClassVar[int]
    ok: bool
    checked_at: _timestamp_pb2.Timestamp
    reason: str
    error: str
    remedy: str
    start_failure: TestConnectionResponse.Failure
    def __init__(self, ok: _Optional[bool] = ..., checked_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., error: _Optional[str] = ..., remedy: _Optional[str] = ..., start_failure: _Optional[_Union[TestConnectionResponse.Failure, _Mapping]] = ...) -> None: ...

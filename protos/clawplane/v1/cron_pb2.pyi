from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CronJob(_message.Message):
    __slots__ = ("name", "agent_id", "session_key", "description", "enabled", "delete_after_run", "schedule", "session_target", "wake_mode", "payload", "delivery", "others")
    NAME_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    DELETE_AFTER_RUN_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    SESSION_TARGET_FIELD_NUMBER: _ClassVar[int]
    WAKE_MODE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    OTHERS_FIELD_NUMBER: _ClassVar[int]
    name: str
    agent_id: str
    session_key: str
    description: str
    enabled: bool
    delete_after_run: bool
    schedule: bytes
    session_target: str
    wake_mode: str
    payload: bytes
    delivery: bytes
    others: bytes
    def __init__(self, name: _Optional[str] = ..., agent_id: _Optional[str] = ..., session_key: _Optional[str] = ..., description: _Optional[str] = ..., enabled: _Optional[bool] = ..., delete_after_run: _Optional[bool] = ..., schedule: _Optional[bytes] = ..., session_target: _Optional[str] = ..., wake_mode: _Optional[str] = ..., payload: _Optional[bytes] = ..., delivery: _Optional[bytes] = ..., others: _Optional[bytes] = ...) -> None: ...

class ListCronJobsRequest(_message.Message):
    __slots__ = ("profile", "include_disabled")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_DISABLED_FIELD_NUMBER: _ClassVar[int]
    profile: str
    include_disabled: bool
    def __init__(self, profile: _Optional[str] = ..., include_disabled: _Optional[bool] = ...) -> None: ...

class ListCronJobsResponse(_message.Message):
    __slots__ = ("jobs", "payload")
    class Job(_message.Message):
        __slots__ = ("id", "job")
        ID_FIELD_NUMBER: _ClassVar[int]
        JOB_FIELD_NUMBER: _ClassVar[int]
        id: str
        job: CronJob
        def __init__(self, id: _Optional[str] = ..., job: _Optional[_Union[CronJob, _Mapping]] = ...) -> None: ...
    JOBS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[ListCronJobsResponse.Job]
    payload: bytes
    def __init__(self, jobs: _Optional[_Iterable[_Union[ListCronJobsResponse.Job, _Mapping]]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class AddCronJobRequest(_message.Message):
    __slots__ = ("profile", "job")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    profile: str
    job: CronJob
    def __init__(self, profile: _Optional[str] = ..., job: _Optional[_Union[CronJob, _Mapping]] = ...) -> None: ...

class AddCronJobResponse(_message.Message):
    __slots__ = ("id", "payload")
    ID_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    id: str
    payload: bytes
    def __init__(self, id: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...

class RunCronJobRequest(_message.Message):
    __slots__ = ("profile", "id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    id: str
    def __init__(self, profile: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class RunCronJobResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

class RemoveCronJobRequest(_message.Message):
    __slots__ = ("profile", "id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    id: str
    def __init__(self, profile: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class RemoveCronJobResponse(_message.Message):
    __slots__ = ("removed", "payload")
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    removed: bool
    payload: bytes
    def __init__(self, removed: _Optional[bool] = ..., payload: _Optional[bytes] = ...) -> None: ...

class RemoveAgentCronJobsRequest(_message.Message):
    __slots__ = ("profile", "agent_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class RemoveAgentCronJobsResponse(_message.Message):
    __slots__ = ("removed_jobs",)
    REMOVED_JOBS_FIELD_NUMBER: _ClassVar[int]
    removed_jobs: _containers.RepeatedCompositeFieldContainer[CronJob]
    def __init__(self, removed_jobs: _Optional[_Iterable[_Union[CronJob, _Mapping]]] = ...) -> None: ...

class RestoreCronJobsRequest(_message.Message):
    __slots__ = ("profile", "jobs")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    jobs: _containers.RepeatedCompositeFieldContainer[CronJob]
    def __init__(self, profile: _Optional[str] = ..., jobs: _Optional[_Iterable[_Union[CronJob, _Mapping]]] = ...) -> None: ...

class RestoreCronJobsResponse(_message.Message):
    __slots__ = ("restored",)
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    restored: int
    def __init__(self, restored: _Optional[int] = ...) -> None: ...

from clawplane.v1 import cron_pb2 as _cron_pb2
from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WatchFleetRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WatchFleetResponse(_message.Message):
    __slots__ = ("default", "profiles", "holds", "deleted", "stops", "connections", "schedules")
    class Profile(_message.Message):
        __slots__ = ("hold", "max_jobs", "has_cron", "agent_ids")
        HOLD_FIELD_NUMBER: _ClassVar[int]
        MAX_JOBS_FIELD_NUMBER: _ClassVar[int]
        HAS_CRON_FIELD_NUMBER: _ClassVar[int]
        AGENT_IDS_FIELD_NUMBER: _ClassVar[int]
        hold: str
        max_jobs: int
        has_cron: bool
        agent_ids: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, hold: _Optional[str] = ..., max_jobs: _Optional[int] = ..., has_cron: _Optional[bool] = ..., agent_ids: _Optional[_Iterable[str]] = ...) -> None: ...
    class ProfilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: WatchFleetResponse.Profile
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[WatchFleetResponse.Profile, _Mapping]] = ...) -> None: ...
    class HoldsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class DeletedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class StopsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    DELETED_FIELD_NUMBER: _ClassVar[int]
    STOPS_FIELD_NUMBER: _ClassVar[int]
    CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    SCHEDULES_FIELD_NUMBER: _ClassVar[int]
    default: str
    profiles: _containers.MessageMap[str, WatchFleetResponse.Profile]
    holds: _containers.ScalarMap[str, str]
    deleted: _containers.ScalarMap[str, int]
    stops: _containers.ScalarMap[str, str]
    connections: _containers.RepeatedScalarFieldContainer[str]
    schedules: _containers.RepeatedCompositeFieldContainer[_schedule_pb2.SetScheduleRequest]
    def __init__(self, default: _Optional[str] = ..., profiles: _Optional[_Mapping[str, WatchFleetResponse.Profile]] = ..., holds: _Optional[_Mapping[str, str]] = ..., deleted: _Optional[_Mapping[str, int]] = ..., stops: _Optional[_Mapping[str, str]] = ..., connections: _Optional[_Iterable[str]] = ..., schedules: _Optional[_Iterable[_Union[_schedule_pb2.SetScheduleRequest, _Mapping]]] = ...) -> None: ...

class StartRunsRequest(_message.Message):
    __slots__ = ("profile", "runs")
    class Run(_message.Message):
        __slots__ = ("job_id", "run_id", "session_key", "message", "attachment_ids")
        JOB_ID_FIELD_NUMBER: _ClassVar[int]
        RUN_ID_FIELD_NUMBER: _ClassVar[int]
        SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
        MESSAGE_FIELD_NUMBER: _ClassVar[int]
        ATTACHMENT_IDS_FIELD_NUMBER: _ClassVar[int]
        job_id: str
        run_id: str
        session_key: str
        message: str
        attachment_ids: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, job_id: _Optional[str] = ..., run_id: _Optional[str] = ..., session_key: _Optional[str] = ..., message: _Optional[str] = ..., attachment_ids: _Optional[_Iterable[str]] = ...) -> None: ...
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    profile: str
    runs: _containers.RepeatedCompositeFieldContainer[StartRunsRequest.Run]
    def __init__(self, profile: _Optional[str] = ..., runs: _Optional[_Iterable[_Union[StartRunsRequest.Run, _Mapping]]] = ...) -> None: ...

class StartRunsResponse(_message.Message):
    __slots__ = ("held", "repeated")
    HELD_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    held: _containers.RepeatedScalarFieldContainer[str]
    repeated: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, held: _Optional[_Iterable[str]] = ..., repeated: _Optional[_Iterable[str]] = ...) -> None: ...

class ManageCronRequest(_message.Message):
    __slots__ = ("list_cron_jobs", "add_cron_job", "run_cron_job", "remove_cron_job", "remove_agent_cron_jobs", "restore_cron_jobs")
    LIST_CRON_JOBS_FIELD_NUMBER: _ClassVar[int]
    ADD_CRON_JOB_FIELD_NUMBER: _ClassVar[int]
    RUN_CRON_JOB_FIELD_NUMBER: _ClassVar[int]
    REMOVE_CRON_JOB_FIELD_NUMBER: _ClassVar[int]
    REMOVE_AGENT_CRON_JOBS_FIELD_NUMBER: _ClassVar[int]
    RESTORE_CRON_JOBS_FIELD_NUMBER: _ClassVar[int]
    list_cron_jobs: _cron_pb2.ListCronJobsRequest
    add_cron_job: _cron_pb2.AddCronJobRequest
    run_cron_job: _cron_pb2.RunCronJobRequest
    remove_cron_job: _cron_pb2.RemoveCronJobRequest
    remove_agent_cron_jobs: _cron_pb2.RemoveAgentCronJobsRequest
    restore_cron_jobs: _cron_pb2.RestoreCronJobsRequest
    def __init__(self, list_cron_jobs: _Optional[_Union[_cron_pb2.ListCronJobsRequest, _Mapping]] = ..., add_cron_job: _Optional[_Union[_cron_pb2.AddCronJobRequest, _Mapping]] = ..., run_cron_job: _Optional[_Union[_cron_pb2.RunCronJobRequest, _Mapping]] = ..., remove_cron_job: _Optional[_Union[_cron_pb2.RemoveCronJobRequest, _Mapping]] = ..., remove_agent_cron_jobs: _Optional[_Union[_cron_pb2.RemoveAgentCronJobsRequest, _Mapping]] = ..., restore_cron_jobs: _Optional[_Union[_cron_pb2.RestoreCronJobsRequest, _Mapping]] = ...) -> None: ...

class ManageCronResponse(_message.Message):
    __slots__ = ("response",)
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    response: bytes
    def __init__(self, response: _Optional[bytes] = ...) -> None: ...

from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Totals(_message.Message):
    __slots__ = ("input", "output", "cache_read", "cache_write", "cost", "unpriced_tokens", "uncounted_runs")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    UNPRICED_TOKENS_FIELD_NUMBER: _ClassVar[int]
    UNCOUNTED_RUNS_FIELD_NUMBER: _ClassVar[int]
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float
    unpriced_tokens: int
    uncounted_runs: int
    def __init__(self, input: _Optional[int] = ..., output: _Optional[int] = ..., cache_read: _Optional[int] = ..., cache_write: _Optional[int] = ..., cost: _Optional[float] = ..., unpriced_tokens: _Optional[int] = ..., uncounted_runs: _Optional[int] = ...) -> None: ...

class GetUsageRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "since", "until")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    since: str
    until: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., since: _Optional[str] = ..., until: _Optional[str] = ...) -> None: ...

class GetUsageResponse(_message.Message):
    __slots__ = ("since", "until", "totals", "by_agent", "by_model", "by_day")
    class OfAgent(_message.Message):
        __slots__ = ("profile", "agent_id", "totals")
        PROFILE_FIELD_NUMBER: _ClassVar[int]
        AGENT_ID_FIELD_NUMBER: _ClassVar[int]
        TOTALS_FIELD_NUMBER: _ClassVar[int]
        profile: str
        agent_id: str
        totals: Totals
        def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ...) -> None: ...
    class OfModel(_message.Message):
        __slots__ = ("model", "totals")
        MODEL_FIELD_NUMBER: _ClassVar[int]
        TOTALS_FIELD_NUMBER: _ClassVar[int]
        model: str
        totals: Totals
        def __init__(self, model: _Optional[str] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ...) -> None: ...
    class OfDay(_message.Message):
        __slots__ = ("day", "totals")
        DAY_FIELD_NUMBER: _ClassVar[int]
        TOTALS_FIELD_NUMBER: _ClassVar[int]
        day: str
        totals: Totals
        def __init__(self, day: _Optional[str] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ...) -> None: ...
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    BY_AGENT_FIELD_NUMBER: _ClassVar[int]
    BY_MODEL_FIELD_NUMBER: _ClassVar[int]
    BY_DAY_FIELD_NUMBER: _ClassVar[int]
    since: str
    until: str
    totals: Totals
    by_agent: _containers.RepeatedCompositeFieldContainer[GetUsageResponse.OfAgent]
    by_model: _containers.RepeatedCompositeFieldContainer[GetUsageResponse.OfModel]
    by_day: _containers.RepeatedCompositeFieldContainer[GetUsageResponse.OfDay]
    def __init__(self, since: _Optional[str] = ..., until: _Optional[str] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ..., by_agent: _Optional[_Iterable[_Union[GetUsageResponse.OfAgent, _Mapping]]] = ..., by_model: _Optional[_Iterable[_Union[GetUsageResponse.OfModel, _Mapping]]] = ..., by_day: _Optional[_Iterable[_Union[GetUsageResponse.OfDay, _Mapping]]] = ...) -> None: ...

from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Wiring(_message.Message):
    __slots__ = ("memory", "space", "auto_recall", "recall_limit", "auto_capture", "share_captures", "may_message")
    class Memory(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        MEMORY_UNSPECIFIED: _ClassVar[Wiring.Memory]
        MEMORY_SHARED: _ClassVar[Wiring.Memory]
        MEMORY_NATIVE: _ClassVar[Wiring.Memory]
    MEMORY_UNSPECIFIED: Wiring.Memory
    MEMORY_SHARED: Wiring.Memory
    MEMORY_NATIVE: Wiring.Memory
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    AUTO_RECALL_FIELD_NUMBER: _ClassVar[int]
    RECALL_LIMIT_FIELD_NUMBER: _ClassVar[int]
    AUTO_CAPTURE_FIELD_NUMBER: _ClassVar[int]
    SHARE_CAPTURES_FIELD_NUMBER: _ClassVar[int]
    MAY_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    memory: Wiring.Memory
    space: str
    auto_recall: bool
    recall_limit: int
    auto_capture: bool
    share_captures: bool
    may_message: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, memory: _Optional[_Union[Wiring.Memory, str]] = ..., space: _Optional[str] = ..., auto_recall: _Optional[bool] = ..., recall_limit: _Optional[int] = ..., auto_capture: _Optional[bool] = ..., share_captures: _Optional[bool] = ..., may_message: _Optional[_Iterable[str]] = ...) -> None: ...

class GetWiringRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "with_gateway")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    WITH_GATEWAY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    with_gateway: bool
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., with_gateway: _Optional[bool] = ...) -> None: ...

class GetWiringResponse(_message.Message):
    __slots__ = ("wiring", "outside", "configured", "gateway_url")
    WIRING_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_FIELD_NUMBER: _ClassVar[int]
    CONFIGURED_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_URL_FIELD_NUMBER: _ClassVar[int]
    wiring: Wiring
    outside: str
    configured: bool
    gateway_url: str
    def __init__(self, wiring: _Optional[_Union[Wiring, _Mapping]] = ..., outside: _Optional[str] = ..., configured: _Optional[bool] = ..., gateway_url: _Optional[str] = ...) -> None: ...

class SetWiringRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "wiring")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    WIRING_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    wiring: Wiring
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., wiring: _Optional[_Union[Wiring, _Mapping]] = ...) -> None: ...

class SetWiringResponse(_message.Message):
    __slots__ = ("wiring",)
    WIRING_FIELD_NUMBER: _ClassVar[int]
    wiring: Wiring
    def __init__(self, wiring: _Optional[_Union[Wiring, _Mapping]] = ...) -> None: ...

class ConnectGatewayRequest(_message.Message):
    __slots__ = ("profile", "url", "disconnect")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    DISCONNECT_FIELD_NUMBER: _ClassVar[int]
    profile: str
    url: str
    disconnect: bool
    def __init__(self, profile: _Optional[str] = ..., url: _Optional[str] = ..., disconnect: _Optional[bool] = ...) -> None: ...

class ConnectGatewayResponse(_message.Message):
    __slots__ = ("gateway_url",)
    GATEWAY_URL_FIELD_NUMBER: _ClassVar[int]
    gateway_url: str
    def __init__(self, gateway_url: _Optional[str] = ...) -> None: ...

class CallOwlettoRequest(_message.Message):
    __slots__ = ("tool", "arguments", "space")
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    tool: str
    arguments: bytes
    space: str
    def __init__(self, tool: _Optional[str] = ..., arguments: _Optional[bytes] = ..., space: _Optional[str] = ...) -> None: ...

class CallOwlettoResponse(_message.Message):
    __slots__ = ("text", "failed")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    text: str
    failed: bool
    def __init__(self, text: _Optional[str] = ..., failed: _Optional[bool] = ...) -> None: ...

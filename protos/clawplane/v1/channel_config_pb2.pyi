from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConnectionConfig(_message.Message):
    __slots__ = ("id", "platform", "mode", "agent", "secrets", "api_url", "public_url", "phone_number_id", "allow_from", "approvers")
    class SecretsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    PLATFORM_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SECRETS_FIELD_NUMBER: _ClassVar[int]
    API_URL_FIELD_NUMBER: _ClassVar[int]
    PUBLIC_URL_FIELD_NUMBER: _ClassVar[int]
    PHONE_NUMBER_ID_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FROM_FIELD_NUMBER: _ClassVar[int]
    APPROVERS_FIELD_NUMBER: _ClassVar[int]
    id: str
    platform: str
    mode: str
    agent: str
    secrets: _containers.ScalarMap[str, str]
    api_url: str
    public_url: str
    phone_number_id: str
    allow_from: _containers.RepeatedScalarFieldContainer[str]
    approvers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., platform: _Optional[str] = ..., mode: _Optional[str] = ..., agent: _Optional[str] = ..., secrets: _Optional[_Mapping[str, str]] = ..., api_url: _Optional[str] = ..., public_url: _Optional[str] = ..., phone_number_id: _Optional[str] = ..., allow_from: _Optional[_Iterable[str]] = ..., approvers: _Optional[_Iterable[str]] = ...) -> None: ...

class ChannelConfig(_message.Message):
    __slots__ = ("connections", "approvals_to", "alerts_to", "agents")
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_TO_FIELD_NUMBER: _ClassVar[int]
    ALERTS_TO_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    connections: _containers.RepeatedCompositeFieldContainer[ConnectionConfig]
    approvals_to: str
    alerts_to: _containers.RepeatedScalarFieldContainer[str]
    agents: _containers.ScalarMap[str, str]
    def __init__(self, connections: _Optional[_Iterable[_Union[ConnectionConfig, _Mapping]]] = ..., approvals_to: _Optional[str] = ..., alerts_to: _Optional[_Iterable[str]] = ..., agents: _Optional[_Mapping[str, str]] = ...) -> None: ...

class WatchChannelConfigRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WatchChannelConfigResponse(_message.Message):
    __slots__ = ("config",)
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    config: ChannelConfig
    def __init__(self, config: _Optional[_Union[ChannelConfig, _Mapping]] = ...) -> None: ...

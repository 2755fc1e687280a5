from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Pass(_message.Message):
    __slots__ = ("token", "agent", "audience", "shared", "providers", "allowed_hosts", "denied_hosts", "servers", "tools", "own_tools", "facade_url", "facade_is_public", "hidden")
    class Provider(_message.Message):
        __slots__ = ("url", "key", "anthropic", "model", "seller")
        URL_FIELD_NUMBER: _ClassVar[int]
        KEY_FIELD_NUMBER: _ClassVar[int]
        ANTHROPIC_FIELD_NUMBER: _ClassVar[int]
        MODEL_FIELD_NUMBER: _ClassVar[int]
        SELLER_FIELD_NUMBER: _ClassVar[int]
        url: str
        key: str
        anthropic: bool
        model: str
        seller: str
        def __init__(self, url: _Optional[str] = ..., key: _Optional[str] = ..., anthropic: _Optional[bool] = ..., model: _Optional[str] = ..., seller: _Optional[str] = ...) -> None: ...
    class OAuth(_message.Message):
        __slots__ = ("auth_url", "token_url", "issuer", "client_id", "client_secret", "scopes", "token_endpoint_auth_method")
        AUTH_URL_FIELD_NUMBER: _ClassVar[int]
        TOKEN_URL_FIELD_NUMBER: _ClassVar[int]
        ISSUER_FIELD_NUMBER: _ClassVar[int]
        CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
        CLIENT_SECRET_FIELD_NUMBER: _ClassVar[int]
        SCOPES_FIELD_NUMBER: _ClassVar[int]
        TOKEN_ENDPOINT_AUTH_METHOD_FIELD_NUMBER: _ClassVar[int]
        auth_url: str
        token_url: str
        issuer: str
        client_id: str
        client_secret: str
        scopes: _containers.RepeatedScalarFieldContainer[str]
        token_endpoint_auth_method: str
        def __init__(self, auth_url: _Optional[str] = ..., token_url: _Optional[str] = ..., issuer: _Optional[str] = ..., client_id: _Optional[str] = ..., client_secret: _Optional[str] = ..., scopes: _Optional[_Iterable[str]] = ..., token_endpoint_auth_method: _Optional[str] = ...) -> None: ...
    class Server(_message.Message):
        __slots__ = ("type", "url", "headers", "command", "env", "oauth", "per_channel", "secrets")
        class HeadersEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: str
            def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
        class EnvEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: str
            def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
        TYPE_FIELD_NUMBER: _ClassVar[int]
        URL_FIELD_NUMBER: _ClassVar[int]
        HEADERS_FIELD_NUMBER: _ClassVar[int]
        COMMAND_FIELD_NUMBER: _ClassVar[int]
        ENV_FIELD_NUMBER: _ClassVar[int]
        OAUTH_FIELD_NUMBER: _ClassVar[int]
        PER_CHANNEL_FIELD_NUMBER: _ClassVar[int]
        SECRETS_FIELD_NUMBER: _ClassVar[int]
        type: str
        url: str
        headers: _containers.ScalarMap[str, str]
        command: _containers.RepeatedScalarFieldContainer[str]
        env: _containers.ScalarMap[str, str]
        oauth: Pass.OAuth
        per_channel: bool
        secrets: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, type: _Optional[str] = ..., url: _Optional[str] = ..., headers: _Optional[_Mapping[str, str]] = ..., command: _Optional[_Iterable[str]] = ..., env: _Optional[_Mapping[str, str]] = ..., oauth: _Optional[_Union[Pass.OAuth, _Mapping]] = ..., per_channel: _Optional[bool] = ..., secrets: _Optional[_Iterable[str]] = ...) -> None: ...
    class Tools(_message.Message):
        __slots__ = ("allowed", "denied", "strict", "pre_approved")
        ALLOWED_FIELD_NUMBER: _ClassVar[int]
        DENIED_FIELD_NUMBER: _ClassVar[int]
        STRICT_FIELD_NUMBER: _ClassVar[int]
        PRE_APPROVED_FIELD_NUMBER: _ClassVar[int]
        allowed: _containers.RepeatedScalarFieldContainer[str]
        denied: _containers.RepeatedScalarFieldContainer[str]
        strict: bool
        pre_approved: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, allowed: _Optional[_Iterable[str]] = ..., denied: _Optional[_Iterable[str]] = ..., strict: _Optional[bool] = ..., pre_approved: _Optional[_Iterable[str]] = ...) -> None: ...
    class ProvidersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Pass.Provider
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Pass.Provider, _Mapping]] = ...) -> None: ...
    class ServersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Pass.Server
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Pass.Server, _Mapping]] = ...) -> None: ...
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    AUDIENCE_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    PROVIDERS_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_HOSTS_FIELD_NUMBER: _ClassVar[int]
    DENIED_HOSTS_FIELD_NUMBER: _ClassVar[int]
    SERVERS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    OWN_TOOLS_FIELD_NUMBER: _ClassVar[int]
    FACADE_URL_FIELD_NUMBER: _ClassVar[int]
    FACADE_IS_PUBLIC_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    token: str
    agent: str
    audience: str
    shared: bool
    providers: _containers.MessageMap[str, Pass.Provider]
    allowed_hosts: _containers.RepeatedScalarFieldContainer[str]
    denied_hosts: _containers.RepeatedScalarFieldContainer[str]
    servers: _containers.MessageMap[str, Pass.Server]
    tools: Pass.Tools
    own_tools: bytes
    facade_url: str
    facade_is_public: bool
    hidden: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, token: _Optional[str] = ..., agent: _Optional[str] = ..., audience: _Optional[str] = ..., shared: _Optional[bool] = ..., providers: _Optional[_Mapping[str, Pass.Provider]] = ..., allowed_hosts: _Optional[_Iterable[str]] = ..., denied_hosts: _Optional[_Iterable[str]] = ..., servers: _Optional[_Mapping[str, Pass.Server]] = ..., tools: _Optional[_Union[Pass.Tools, _Mapping]] = ..., own_tools: _Optional[bytes] = ..., facade_url: _Optional[str] = ..., facade_is_public: _Optional[bool] = ..., hidden: _Optional[_Iterable[str]] = ...) -> None: ...

class WatchPassesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WatchPassesResponse(_message.Message):
    __slots__ = ("opened", "closed")
    OPENED_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    opened: _containers.RepeatedCompositeFieldContainer[Pass]
    closed: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, opened: _Optional[_Iterable[_Union[Pass, _Mapping]]] = ..., closed: _Optional[_Iterable[str]] = ...) -> None: ...

class ReportUseRequest(_message.Message):
    __slots__ = ("token", "model_call", "refusal", "signed_in")
    class ModelCall(_message.Message):
        __slots__ = ("provider", "model", "usage", "asked_length", "answered_length", "session")
        PROVIDER_FIELD_NUMBER: _ClassVar[int]
        MODEL_FIELD_NUMBER: _ClassVar[int]
        USAGE_FIELD_NUMBER: _ClassVar[int]
        ASKED_LENGTH_FIELD_NUMBER: _ClassVar[int]
        ANSWERED_LENGTH_FIELD_NUMBER: _ClassVar[int]
        SESSION_FIELD_NUMBER: _ClassVar[int]
        provider: str
        model: str
        usage: bytes
        asked_length: int
        answered_length: int
        session: str
        def __init__(self, provider: _Optional[str] = ..., model: _Optional[str] = ..., usage: _Optional[bytes] = ..., asked_length: _Optional[int] = ..., answered_length: _Optional[int] = ..., session: _Optional[str] = ...) -> None: ...
    class Refusal(_message.Message):
        __slots__ = ("target", "reason")
        TARGET_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        target: str
        reason: str
        def __init__(self, target: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    MODEL_CALL_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    SIGNED_IN_FIELD_NUMBER: _ClassVar[int]
    token: str
    model_call: ReportUseRequest.ModelCall
    refusal: ReportUseRequest.Refusal
    signed_in: str
    def __init__(self, token: _Optional[str] = ..., model_call: _Optional[_Union[ReportUseRequest.ModelCall, _Mapping]] = ..., refusal: _Optional[_Union[ReportUseRequest.Refusal, _Mapping]] = ..., signed_in: _Optional[str] = ...) -> None: ...

class ReportUseResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class AskApprovalRequest(_message.Message):
    __slots__ = ("token", "server", "tool", "arguments")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    token: str
    server: str
    tool: str
    arguments: bytes
    def __init__(self, token: _Optional[str] = ..., server: _Optional[str] = ..., tool: _Optional[str] = ..., arguments: _Optional[bytes] = ...) -> None: ...

class AskApprovalResponse(_message.Message):
    __slots__ = ("refusal",)
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    refusal: str
    def __init__(self, refusal: _Optional[str] = ...) -> None: ...

class UseToolRequest(_message.Message):
    __slots__ = ("token", "tool", "arguments")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    token: str
    tool: str
    arguments: bytes
    def __init__(self, token: _Optional[str] = ..., tool: _Optional[str] = ..., arguments: _Optional[bytes] = ...) -> None: ...

class UseToolResponse(_message.Message):
    __slots__ = ("text", "failed")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    text: str
    failed: bool
    def __init__(self, text: _Optional[str] = ..., failed: _Optional[bool] = ...) -> None: ...

class FinishSignInRequest(_message.Message):
    __slots__ = ("target",)
    TARGET_FIELD_NUMBER: _ClassVar[int]
    target: str
    def __init__(self, target: _Optional[str] = ...) -> None: ...

class FinishSignInResponse(_message.Message):
    __slots__ = ("server",)
    SERVER_FIELD_NUMBER: _ClassVar[int]
    server: str
    def __init__(self, server: _Optional[str] = ...) -> None: ...

from clawplane.v1 import options_pb2 as _options_pb2
from clawplane.v1 import status_pb2 as _status_pb2
from clawplane.v1 import transcript_pb2 as _transcript_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Fleet(_message.Message):
    __slots__ = ("seeds", "session_created_agent_ids", "session_settings_synced_agent_ids", "summary_patches", "suggested_selected_agent_id", "config_snapshot")
    class Seed(_message.Message):
        __slots__ = ("agent_id", "name", "session_key", "avatar_seed", "avatar_url", "model", "thinking_level", "session_exec_host", "session_exec_security", "session_exec_ask")
        AGENT_ID_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
        AVATAR_SEED_FIELD_NUMBER: _ClassVar[int]
        AVATAR_URL_FIELD_NUMBER: _ClassVar[int]
        MODEL_FIELD_NUMBER: _ClassVar[int]
        THINKING_LEVEL_FIELD_NUMBER: _ClassVar[int]
        SESSION_EXEC_HOST_FIELD_NUMBER: _ClassVar[int]
        SESSION_EXEC_SECURITY_FIELD_NUMBER: _ClassVar[int]
        SESSION_EXEC_ASK_FIELD_NUMBER: _ClassVar[int]
        agent_id: str
        name: str
        session_key: str
        avatar_seed: str
        avatar_url: str
        model: str
        thinking_level: str
        session_exec_host: str
        session_exec_security: str
        session_exec_ask: str
        def __init__(self, agent_id: _Optional[str] = ..., name: _Optional[str] = ..., session_key: _Optional[str] = ..., avatar_seed: _Optional[str] = ..., avatar_url: _Optional[str] = ..., model: _Optional[str] = ..., thinking_level: _Optional[str] = ..., session_exec_host: _Optional[str] = ..., session_exec_security: _Optional[str] = ..., session_exec_ask: _Optional[str] = ...) -> None: ...
    class Patch(_message.Message):
        __slots__ = ("last_activity_at", "preview_items", "latest_preview", "last_user_message", "last_assistant_message_at")
        LAST_ACTIVITY_AT_FIELD_NUMBER: _ClassVar[int]
        PREVIEW_ITEMS_FIELD_NUMBER: _ClassVar[int]
        LATEST_PREVIEW_FIELD_NUMBER: _ClassVar[int]
        LAST_USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
        LAST_ASSISTANT_MESSAGE_AT_FIELD_NUMBER: _ClassVar[int]
        last_activity_at: int
        preview_items: _containers.RepeatedCompositeFieldContainer[_transcript_pb2.PreviewItem]
        latest_preview: str
        last_user_message: str
        last_assistant_message_at: int
        def __init__(self, last_activity_at: _Optional[int] = ..., preview_items: _Optional[_Iterable[_Union[_transcript_pb2.PreviewItem, _Mapping]]] = ..., latest_preview: _Optional[str] = ..., last_user_message: _Optional[str] = ..., last_assistant_message_at: _Optional[int] = ...) -> None: ...
    class AgentPatch(_message.Message):
        __slots__ = ("agent_id", "patch")
        AGENT_ID_FIELD_NUMBER: _ClassVar[int]
        PATCH_FIELD_NUMBER: _ClassVar[int]
        agent_id: str
        patch: Fleet.Patch
        def __init__(self, agent_id: _Optional[str] = ..., patch: _Optional[_Union[Fleet.Patch, _Mapping]] = ...) -> None: ...
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    SESSION_CREATED_AGENT_IDS_FIELD_NUMBER: _ClassVar[int]
    SESSION_SETTINGS_SYNCED_AGENT_IDS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_PATCHES_FIELD_NUMBER: _ClassVar[int]
    SUGGESTED_SELECTED_AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    CONFIG_SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    seeds: _containers.RepeatedCompositeFieldContainer[Fleet.Seed]
    session_created_agent_ids: _containers.RepeatedScalarFieldContainer[str]
    session_settings_synced_agent_ids: _containers.RepeatedScalarFieldContainer[str]
    summary_patches: _containers.RepeatedCompositeFieldContainer[Fleet.AgentPatch]
    suggested_selected_agent_id: str
    config_snapshot: bytes
    def __init__(self, seeds: _Optional[_Iterable[_Union[Fleet.Seed, _Mapping]]] = ..., session_created_agent_ids: _Optional[_Iterable[str]] = ..., session_settings_synced_agent_ids: _Optional[_Iterable[str]] = ..., summary_patches: _Optional[_Iterable[_Union[Fleet.AgentPatch, _Mapping]]] = ..., suggested_selected_agent_id: _Optional[str] = ..., config_snapshot: _Optional[bytes] = ...) -> None: ...

class GetFleetRequest(_message.Message):
    __slots__ = ("profile", "cached_config_snapshot")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    CACHED_CONFIG_SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    profile: str
    cached_config_snapshot: bytes
    def __init__(self, profile: _Optional[str] = ..., cached_config_snapshot: _Optional[bytes] = ...) -> None: ...

class GetFleetResponse(_message.Message):
    __slots__ = ("result", "freshness", "degraded", "error", "code", "reason")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    result: Fleet
    freshness: _status_pb2.Freshness
    degraded: bool
    error: str
    code: str
    reason: str
    def __init__(self, result: _Optional[_Union[Fleet, _Mapping]] = ..., freshness: _Optional[_Union[_status_pb2.Freshness, _Mapping]] = ..., degraded: _Optional[bool] = ..., error: _Optional[str] = ..., code: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class StudioGateway(_message.Message):
    __slots__ = ("url", "token")
    URL_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    url: str
    token: str
    def __init__(self, url: _Optional[str] = ..., token: _Optional[str] = ...) -> None: ...

class StudioSettings(_message.Message):
    __slots__ = ("version", "gateway", "gateway_auto_start", "focused", "avatars")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_AUTO_START_FIELD_NUMBER: _ClassVar[int]
    FOCUSED_FIELD_NUMBER: _ClassVar[int]
    AVATARS_FIELD_NUMBER: _ClassVar[int]
    version: int
    gateway: StudioGateway
    gateway_auto_start: bool
    focused: bytes
    avatars: bytes
    def __init__(self, version: _Optional[int] = ..., gateway: _Optional[_Union[StudioGateway, _Mapping]] = ..., gateway_auto_start: _Optional[bool] = ..., focused: _Optional[bytes] = ..., avatars: _Optional[bytes] = ...) -> None: ...

class StudioView(_message.Message):
    __slots__ = ("settings", "local_gateway_defaults", "local_gateway_defaults_meta", "gateway_meta", "domain_api_mode_enabled")
    class GatewayMeta(_message.Message):
        __slots__ = ("has_stored_token",)
        HAS_STORED_TOKEN_FIELD_NUMBER: _ClassVar[int]
        has_stored_token: bool
        def __init__(self, has_stored_token: _Optional[bool] = ...) -> None: ...
    class DefaultsMeta(_message.Message):
        __slots__ = ("has_token",)
        HAS_TOKEN_FIELD_NUMBER: _ClassVar[int]
        has_token: bool
        def __init__(self, has_token: _Optional[bool] = ...) -> None: ...
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    LOCAL_GATEWAY_DEFAULTS_FIELD_NUMBER: _ClassVar[int]
    LOCAL_GATEWAY_DEFAULTS_META_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_META_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_API_MODE_ENABLED_FIELD_NUMBER: _ClassVar[int]
    settings: StudioSettings
    local_gateway_defaults: StudioGateway
    local_gateway_defaults_meta: StudioView.DefaultsMeta
    gateway_meta: StudioView.GatewayMeta
    domain_api_mode_enabled: bool
    def __init__(self, settings: _Optional[_Union[StudioSettings, _Mapping]] = ..., local_gateway_defaults: _Optional[_Union[StudioGateway, _Mapping]] = ..., local_gateway_defaults_meta: _Optional[_Union[StudioView.DefaultsMeta, _Mapping]] = ..., gateway_meta: _Optional[_Union[StudioView.GatewayMeta, _Mapping]] = ..., domain_api_mode_enabled: _Optional[bool] = ...) -> None: ...

class GetStudioSettingsRequest(_message.Message):
    __slots__ = ("profile",)
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    profile: str
    def __init__(self, profile: _Optional[str] = ...) -> None: ...

class GetStudioSettingsResponse(_message.Message):
    __slots__ = ("view",)
    VIEW_FIELD_NUMBER: _ClassVar[int]
    view: StudioView
    def __init__(self, view: _Optional[_Union[StudioView, _Mapping]] = ...) -> None: ...

class UpdateStudioSettingsRequest(_message.Message):
    __slots__ = ("profile", "gateway", "focused", "avatars", "cleared")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    GATEWAY_FIELD_NUMBER: _ClassVar[int]
    FOCUSED_FIELD_NUMBER: _ClassVar[int]
    AVATARS_FIELD_NUMBER: _ClassVar[int]
    CLEARED_FIELD_NUMBER: _ClassVar[int]
    profile: str
    gateway: StudioGateway
    focused: bytes
    avatars: bytes
    cleared: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, profile: _Optional[str] = ..., gateway: _Optional[_Union[StudioGateway, _Mapping]] = ..., focused: _Optional[bytes] = ..., avatars: _Optional[bytes] = ..., cleared: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdateStudioSettingsResponse(_message.Message):
    __slots__ = ("view", "runtime_reconnect")
    class Reconnect(_message.Message):
        __slots__ = ("attempted", "restarted", "reason", "previous_status", "error")
        ATTEMPTED_FIELD_NUMBER: _ClassVar[int]
        RESTARTED_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        PREVIOUS_STATUS_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        attempted: bool
        restarted: bool
        reason: str
        previous_status: _status_pb2.Status
        error: str
        def __init__(self, attempted: _Optional[bool] = ..., restarted: _Optional[bool] = ..., reason: _Optional[str] = ..., previous_status: _Optional[_Union[_status_pb2.Status, str]] = ..., error: _Optional[str] = ...) -> None: ...
    VIEW_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_RECONNECT_FIELD_NUMBER: _ClassVar[int]
    view: StudioView
    runtime_reconnect: UpdateStudioSettingsResponse.Reconnect
    def __init__(self, view: _Optional[_Union[StudioView, _Mapping]] = ..., runtime_reconnect: _Optional[_Union[UpdateStudioSettingsResponse.Reconnect, _Mapping]] = ...) -> None: ...

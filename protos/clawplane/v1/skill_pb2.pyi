from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Skill(_message.Message):
    __slots__ = ("name", "skill_key", "description", "source", "base_dir", "disabled", "eligible")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SKILL_KEY_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    BASE_DIR_FIELD_NUMBER: _ClassVar[int]
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    ELIGIBLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    skill_key: str
    description: str
    source: str
    base_dir: str
    disabled: bool
    eligible: bool
    def __init__(self, name: _Optional[str] = ..., skill_key: _Optional[str] = ..., description: _Optional[str] = ..., source: _Optional[str] = ..., base_dir: _Optional[str] = ..., disabled: _Optional[bool] = ..., eligible: _Optional[bool] = ...) -> None: ...

class ListSkillsRequest(_message.Message):
    __slots__ = ("profile", "agent_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class ListSkillsResponse(_message.Message):
    __slots__ = ("skills", "workspace_dir", "managed_skills_dir", "payload")
    SKILLS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_DIR_FIELD_NUMBER: _ClassVar[int]
    MANAGED_SKILLS_DIR_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    skills: _containers.RepeatedCompositeFieldContainer[Skill]
    workspace_dir: str
    managed_skills_dir: str
    payload: bytes
    def __init__(self, skills: _Optional[_Iterable[_Union[Skill, _Mapping]]] = ..., workspace_dir: _Optional[str] = ..., managed_skills_dir: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...

class InstallSkillRequest(_message.Message):
    __slots__ = ("profile", "name", "install_id", "timeout_ms", "agent_id")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    INSTALL_ID_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    profile: str
    name: str
    install_id: str
    timeout_ms: int
    agent_id: str
    def __init__(self, profile: _Optional[str] = ..., name: _Optional[str] = ..., install_id: _Optional[str] = ..., timeout_ms: _Optional[int] = ..., agent_id: _Optional[str] = ...) -> None: ...

class InstallSkillResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

class UpdateSkillRequest(_message.Message):
    __slots__ = ("profile", "skill_key", "enabled", "api_key")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SKILL_KEY_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    API_KEY_FIELD_NUMBER: _ClassVar[int]
    profile: str
    skill_key: str
    enabled: bool
    api_key: str
    def __init__(self, profile: _Optional[str] = ..., skill_key: _Optional[str] = ..., enabled: _Optional[bool] = ..., api_key: _Optional[str] = ...) -> None: ...

class UpdateSkillResponse(_message.Message):
    __slots__ = ("payload",)
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    payload: bytes
    def __init__(self, payload: _Optional[bytes] = ...) -> None: ...

class RemoveSkillRequest(_message.Message):
    __slots__ = ("profile", "skill_key", "source", "base_dir", "workspace_dir", "managed_skills_dir")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    SKILL_KEY_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    BASE_DIR_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_DIR_FIELD_NUMBER: _ClassVar[int]
    MANAGED_SKILLS_DIR_FIELD_NUMBER: _ClassVar[int]
    profile: str
    skill_key: str
    source: str
    base_dir: str
    workspace_dir: str
    managed_skills_dir: str
    def __init__(self, profile: _Optional[str] = ..., skill_key: _Optional[str] = ..., source: _Optional[str] = ..., base_dir: _Optional[str] = ..., workspace_dir: _Optional[str] = ..., managed_skills_dir: _Optional[str] = ...) -> None: ...

class RemoveSkillResponse(_message.Message):
    __slots__ = ("removed", "removed_path", "source", "trash_dir")
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_PATH_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TRASH_DIR_FIELD_NUMBER: _ClassVar[int]
    removed: bool
    removed_path: str
    source: str
    trash_dir: str
    def __init__(self, removed: _Optional[bool] = ..., removed_path: _Optional[str] = ..., source: _Optional[str] = ..., trash_dir: _Optional[str] = ...) -> None: ...

class SetSkillAllowlistRequest(_message.Message):
    __slots__ = ("profile", "agent_id", "mode", "skill_names")
    class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        MODE_UNSPECIFIED: _ClassVar[SetSkillAllowlistRequest.Mode]
        MODE_ALL: _ClassVar[SetSkillAllowlistRequest.Mode]
        MODE_NONE: _ClassVar[SetSkillAllowlistRequest.Mode]
        MODE_ALLOWLIST: _ClassVar[SetSkillAllowlistRequest.Mode]
    MODE_UNSPECIFIED: SetSkillAllowlistRequest.Mode
    MODE_ALL: SetSkillAllowlistRequest.Mode
    MODE_NONE: SetSkillAllowlistRequest.Mode
    MODE_ALLOWLIST: SetSkillAllowlistRequest.Mode
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    SKILL_NAMES_FIELD_NUMBER: _ClassVar[int]
    profile: str
    agent_id: str
    mode: SetSkillAllowlistRequest.Mode
    skill_names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, profile: _Optional[str] = ..., agent_id: _Optional[str] = ..., mode: _Optional[_Union[SetSkillAllowlistRequest.Mode, str]] = ..., skill_names: _Optional[_Iterable[str]] = ...) -> None: ...

class SetSkillAllowlistResponse(_message.Message):
    __slots__ = ("updated",)
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    updated: bool
    def __init__(self, updated: _Optional[bool] = ...) -> None: ...

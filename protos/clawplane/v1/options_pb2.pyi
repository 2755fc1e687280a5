from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from typing import ClassVar as _ClassVar

DESCRIPTOR: _descriptor.FileDescriptor

class Role(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ROLE_UNSPECIFIED: _ClassVar[Role]
    ROLE_VIEWER: _ClassVar[Role]
    ROLE_OPERATOR: _ClassVar[Role]
    ROLE_ADMIN: _ClassVar[Role]
    ROLE_CHAT: _ClassVar[Role]
    ROLE_AGENT: _ClassVar[Role]

class Owner(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OWNER_UNSPECIFIED: _ClassVar[Owner]
    OWNER_PROJECTION: _ClassVar[Owner]
    OWNER_ADAPTER: _ClassVar[Owner]
    OWNER_SCHEDULER: _ClassVar[Owner]
    OWNER_MEMORY: _ClassVar[Owner]
    OWNER_CHANNELS: _ClassVar[Owner]
    OWNER_PROXY: _ClassVar[Owner]
ROLE_UNSPECIFIED: Role
ROLE_VIEWER: Role
ROLE_OPERATOR: Role
ROLE_ADMIN: Role
ROLE_CHAT: Role
ROLE_AGENT: Role
OWNER_UNSPECIFIED: Owner
OWNER_PROJECTION: Owner
OWNER_ADAPTER: Owner
OWNER_SCHEDULER: Owner
OWNER_MEMORY: Owner
OWNER_CHANNELS: Owner
OWNER_PROXY: Owner
OWNER_FIELD_NUMBER: _ClassVar[int]
owner: _descriptor.FieldDescriptor
ROLE_FIELD_NUMBER: _ClassVar[int]
role: _descriptor.FieldDescriptor
DEADLINE_SECONDS_FIELD_NUMBER: _ClassVar[int]
deadline_seconds: _descriptor.FieldDescriptor
FOR_WORKERS_FIELD_NUMBER: _ClassVar[int]
for_workers: _descriptor.FieldDescriptor
REQUIRED_FIELD_NUMBER: _ClassVar[int]
required: _descriptor.FieldDescriptor
VERBATIM_FIELD_NUMBER: _ClassVar[int]
verbatim: _descriptor.FieldDescriptor
RAW_JSON_FIELD_NUMBER: _ClassVar[int]
raw_json: _descriptor.FieldDescriptor
JSON_FORM_FIELD_NUMBER: _ClassVar[int]
json_form: _descriptor.FieldDescriptor
NULLABLE_FIELD_NUMBER: _ClassVar[int]
nullable: _descriptor.FieldDescriptor
LENIENT_FIELD_NUMBER: _ClassVar[int]
lenient: _descriptor.FieldDescriptor
INLINE_FIELD_NUMBER: _ClassVar[int]
inline: _descriptor.FieldDescriptor
OTHER_KEYS_FIELD_NUMBER: _ClassVar[int]
other_keys: _descriptor.FieldDescriptor
NULL_KEYS_FIELD_NUMBER: _ClassVar[int]
null_keys: _descriptor.FieldDescriptor

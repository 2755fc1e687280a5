from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Sort(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SORT_UNSPECIFIED: _ClassVar[Sort]
    SORT_ENTITY: _ClassVar[Sort]
    SORT_RELATIONSHIP: _ClassVar[Sort]
SORT_UNSPECIFIED: Sort
SORT_ENTITY: Sort
SORT_RELATIONSHIP: Sort

class Entity(_message.Message):
    __slots__ = ("id", "slug", "type", "name", "parent", "content", "metadata")
    ID_FIELD_NUMBER: _ClassVar[int]
    SLUG_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    id: int
    slug: str
    type: str
    name: str
    parent: str
    content: str
    metadata: bytes
    def __init__(self, id: _Optional[int] = ..., slug: _Optional[str] = ..., type: _Optional[str] = ..., name: _Optional[str] = ..., parent: _Optional[str] = ..., content: _Optional[str] = ..., metadata: _Optional[bytes] = ...) -> None: ...

class Relationship(_message.Message):
    __slots__ = ("type", "source", "target", "metadata", "confidence")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    type: str
    source: str
    target: str
    metadata: bytes
    confidence: float
    def __init__(self, type: _Optional[str] = ..., source: _Optional[str] = ..., target: _Optional[str] = ..., metadata: _Optional[bytes] = ..., confidence: _Optional[float] = ...) -> None: ...

class MemoryType(_message.Message):
    __slots__ = ("sort", "slug", "name", "description", "metadata_schema", "symmetric", "inverse", "rules", "uses")
    class Rule(_message.Message):
        __slots__ = ("source", "target")
        SOURCE_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        source: str
        target: str
        def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ...) -> None: ...
    SORT_FIELD_NUMBER: _ClassVar[int]
    SLUG_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    METADATA_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    SYMMETRIC_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    sort: Sort
    slug: str
    name: str
    description: str
    metadata_schema: bytes
    symmetric: bool
    inverse: str
    rules: _containers.RepeatedCompositeFieldContainer[MemoryType.Rule]
    uses: int
    def __init__(self, sort: _Optional[_Union[Sort, str]] = ..., slug: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., metadata_schema: _Optional[bytes] = ..., symmetric: _Optional[bool] = ..., inverse: _Optional[str] = ..., rules: _Optional[_Iterable[_Union[MemoryType.Rule, _Mapping]]] = ..., uses: _Optional[int] = ...) -> None: ...

class PutEntityRequest(_message.Message):
    __slots__ = ("space", "entity", "only_new")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    ONLY_NEW_FIELD_NUMBER: _ClassVar[int]
    space: str
    entity: Entity
    only_new: bool
    def __init__(self, space: _Optional[str] = ..., entity: _Optional[_Union[Entity, _Mapping]] = ..., only_new: _Optional[bool] = ...) -> None: ...

class PutEntityResponse(_message.Message):
    __slots__ = ("entity",)
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    entity: Entity
    def __init__(self, entity: _Optional[_Union[Entity, _Mapping]] = ...) -> None: ...

class GetEntityRequest(_message.Message):
    __slots__ = ("space", "entity")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    space: str
    entity: str
    def __init__(self, space: _Optional[str] = ..., entity: _Optional[str] = ...) -> None: ...

class GetEntityResponse(_message.Message):
    __slots__ = ("entity", "relationships", "related")
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    RELATIONSHIPS_FIELD_NUMBER: _ClassVar[int]
    RELATED_FIELD_NUMBER: _ClassVar[int]
    entity: Entity
    relationships: _containers.RepeatedCompositeFieldContainer[Relationship]
    related: _containers.RepeatedCompositeFieldContainer[Entity]
    def __init__(self, entity: _Optional[_Union[Entity, _Mapping]] = ..., relationships: _Optional[_Iterable[_Union[Relationship, _Mapping]]] = ..., related: _Optional[_Iterable[_Union[Entity, _Mapping]]] = ...) -> None: ...

class ListEntitiesRequest(_message.Message):
    __slots__ = ("space", "q", "type", "parent", "metadata", "limit", "page_token")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    Q_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    space: str
    q: str
    type: str
    parent: str
    metadata: bytes
    limit: int
    page_token: str
    def __init__(self, space: _Optional[str] = ..., q: _Optional[str] = ..., type: _Optional[str] = ..., parent: _Optional[str] = ..., metadata: _Optional[bytes] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListEntitiesResponse(_message.Message):
    __slots__ = ("entities", "next_page_token")
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    entities: _containers.RepeatedCompositeFieldContainer[Entity]
    next_page_token: str
    def __init__(self, entities: _Optional[_Iterable[_Union[Entity, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteEntityRequest(_message.Message):
    __slots__ = ("space", "entity")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    space: str
    entity: str
    def __init__(self, space: _Optional[str] = ..., entity: _Optional[str] = ...) -> None: ...

class DeleteEntityResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PutRelationshipRequest(_message.Message):
    __slots__ = ("space", "relationship")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    RELATIONSHIP_FIELD_NUMBER: _ClassVar[int]
    space: str
    relationship: Relationship
    def __init__(self, space: _Optional[str] = ..., relationship: _Optional[_Union[Relationship, _Mapping]] = ...) -> None: ...

class PutRelationshipResponse(_message.Message):
    __slots__ = ("relationship",)
    RELATIONSHIP_FIELD_NUMBER: _ClassVar[int]
    relationship: Relationship
    def __init__(self, relationship: _Optional[_Union[Relationship, _Mapping]] = ...) -> None: ...

class DeleteRelationshipRequest(_message.Message):
    __slots__ = ("space", "relationship")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    RELATIONSHIP_FIELD_NUMBER: _ClassVar[int]
    space: str
    relationship: Relationship
    def __init__(self, space: _Optional[str] = ..., relationship: _Optional[_Union[Relationship, _Mapping]] = ...) -> None: ...

class DeleteRelationshipResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PutTypeRequest(_message.Message):
    __slots__ = ("space", "type")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    space: str
    type: MemoryType
    def __init__(self, space: _Optional[str] = ..., type: _Optional[_Union[MemoryType, _Mapping]] = ...) -> None: ...

class PutTypeResponse(_message.Message):
    __slots__ = ("type",)
    TYPE_FIELD_NUMBER: _ClassVar[int]
    type: MemoryType
    def __init__(self, type: _Optional[_Union[MemoryType, _Mapping]] = ...) -> None: ...

class ListTypesRequest(_message.Message):
    __slots__ = ("space",)
    SPACE_FIELD_NUMBER: _ClassVar[int]
    space: str
    def __init__(self, space: _Optional[str] = ...) -> None: ...

class ListTypesResponse(_message.Message):
    __slots__ = ("types",)
    TYPES_FIELD_NUMBER: _ClassVar[int]
    types: _containers.RepeatedCompositeFieldContainer[MemoryType]
    def __init__(self, types: _Optional[_Iterable[_Union[MemoryType, _Mapping]]] = ...) -> None: ...

class DeleteTypeRequest(_message.Message):
    __slots__ = ("space", "sort", "slug")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    SORT_FIELD_NUMBER: _ClassVar[int]
    SLUG_FIELD_NUMBER: _ClassVar[int]
    space: str
    sort: Sort
    slug: str
    def __init__(self, space: _Optional[str] = ..., sort: _Optional[_Union[Sort, str]] = ..., slug: _Optional[str] = ...) -> None: ...

class DeleteTypeResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

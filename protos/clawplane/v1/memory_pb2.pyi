import datetime

from clawplane.v1 import entity_pb2 as _entity_pb2
from clawplane.v1 import options_pb2 as _options_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Fact(_message.Message):
    __slots__ = ("content", "title", "kind", "author", "occurred_at", "thread", "supersedes", "entities", "source_url", "metadata", "owner", "audience", "key", "id", "superseded_by", "saved_by", "saved_at", "session_key", "run_id")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_AT_FIELD_NUMBER: _ClassVar[int]
    THREAD_FIELD_NUMBER: _ClassVar[int]
    SUPERSEDES_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    SOURCE_URL_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    AUDIENCE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SUPERSEDED_BY_FIELD_NUMBER: _ClassVar[int]
    SAVED_BY_FIELD_NUMBER: _ClassVar[int]
    SAVED_AT_FIELD_NUMBER: _ClassVar[int]
    SESSION_KEY_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    content: str
    title: str
    kind: str
    author: str
    occurred_at: _timestamp_pb2.Timestamp
    thread: str
    supersedes: int
    entities: _containers.RepeatedScalarFieldContainer[str]
    source_url: str
    metadata: bytes
    owner: str
    audience: str
    key: str
    id: int
    superseded_by: int
    saved_by: str
    saved_at: _timestamp_pb2.Timestamp
    session_key: str
    run_id: str
    def __init__(self, content: _Optional[str] = ..., title: _Optional[str] = ..., kind: _Optional[str] = ..., author: _Optional[str] = ..., occurred_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., thread: _Optional[str] = ..., supersedes: _Optional[int] = ..., entities: _Optional[_Iterable[str]] = ..., source_url: _Optional[str] = ..., metadata: _Optional[bytes] = ..., owner: _Optional[str] = ..., audience: _Optional[str] = ..., key: _Optional[str] = ..., id: _Optional[int] = ..., superseded_by: _Optional[int] = ..., saved_by: _Optional[str] = ..., saved_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., session_key: _Optional[str] = ..., run_id: _Optional[str] = ...) -> None: ...

class SaveFactsRequest(_message.Message):
    __slots__ = ("space", "facts")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    space: str
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    def __init__(self, space: _Optional[str] = ..., facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ...) -> None: ...

class SaveFactsResponse(_message.Message):
    __slots__ = ("ids",)
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ...) -> None: ...

class ListFactsRequest(_message.Message):
    __slots__ = ("space", "q", "entity", "kind", "since", "until", "include_superseded", "as_agent", "min_similarity", "limit", "page_token", "newest_first")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    Q_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_SUPERSEDED_FIELD_NUMBER: _ClassVar[int]
    AS_AGENT_FIELD_NUMBER: _ClassVar[int]
    MIN_SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    space: str
    q: str
    entity: str
    kind: str
    since: str
    until: str
    include_superseded: bool
    as_agent: str
    min_similarity: float
    limit: int
    page_token: str
    newest_first: bool
    def __init__(self, space: _Optional[str] = ..., q: _Optional[str] = ..., entity: _Optional[str] = ..., kind: _Optional[str] = ..., since: _Optional[str] = ..., until: _Optional[str] = ..., include_superseded: _Optional[bool] = ..., as_agent: _Optional[str] = ..., min_similarity: _Optional[float] = ..., limit: _Optional[int] = ..., page_token: _Optional[str] = ..., newest_first: _Optional[bool] = ...) -> None: ...

class ListFactsResponse(_message.Message):
    __slots__ = ("facts", "semantic", "note", "next_page_token")
    FACTS_FIELD_NUMBER: _ClassVar[int]
    SEMANTIC_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    semantic: bool
    note: str
    next_page_token: str
    def __init__(self, facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ..., semantic: _Optional[bool] = ..., note: _Optional[str] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetFactRequest(_message.Message):
    __slots__ = ("space", "id")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    space: str
    id: int
    def __init__(self, space: _Optional[str] = ..., id: _Optional[int] = ...) -> None: ...

class GetFactResponse(_message.Message):
    __slots__ = ("fact", "history")
    FACT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    fact: Fact
    history: _containers.RepeatedCompositeFieldContainer[Fact]
    def __init__(self, fact: _Optional[_Union[Fact, _Mapping]] = ..., history: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ...) -> None: ...

class ForgetFactRequest(_message.Message):
    __slots__ = ("space", "id")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    space: str
    id: int
    def __init__(self, space: _Optional[str] = ..., id: _Optional[int] = ...) -> None: ...

class ForgetFactResponse(_message.Message):
    __slots__ = ("ids",)
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ...) -> None: ...

class Space(_message.Message):
    __slots__ = ("name", "title", "description", "public", "default")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PUBLIC_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    name: str
    title: str
    description: str
    public: bool
    default: bool
    def __init__(self, name: _Optional[str] = ..., title: _Optional[str] = ..., description: _Optional[str] = ..., public: _Optional[bool] = ..., default: _Optional[bool] = ...) -> None: ...

class ListSpacesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListSpacesResponse(_message.Message):
    __slots__ = ("spaces",)
    SPACES_FIELD_NUMBER: _ClassVar[int]
    spaces: _containers.RepeatedCompositeFieldContainer[Space]
    def __init__(self, spaces: _Optional[_Iterable[_Union[Space, _Mapping]]] = ...) -> None: ...

class MemoryRecord(_message.Message):
    __slots__ = ("space", "type", "entity", "relationship", "fact", "supersedes_key")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    RELATIONSHIP_FIELD_NUMBER: _ClassVar[int]
    FACT_FIELD_NUMBER: _ClassVar[int]
    SUPERSEDES_KEY_FIELD_NUMBER: _ClassVar[int]
    space: Space
    type: _entity_pb2.MemoryType
    entity: _entity_pb2.Entity
    relationship: _entity_pb2.Relationship
    fact: Fact
    supersedes_key: str
    def __init__(self, space: _Optional[_Union[Space, _Mapping]] = ..., type: _Optional[_Union[_entity_pb2.MemoryType, _Mapping]] = ..., entity: _Optional[_Union[_entity_pb2.Entity, _Mapping]] = ..., relationship: _Optional[_Union[_entity_pb2.Relationship, _Mapping]] = ..., fact: _Optional[_Union[Fact, _Mapping]] = ..., supersedes_key: _Optional[str] = ...) -> None: ...

class ExportMemoryRequest(_message.Message):
    __slots__ = ("space", "page_token")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    space: str
    page_token: str
    def __init__(self, space: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ExportMemoryResponse(_message.Message):
    __slots__ = ("records", "next_page_token")
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    records: _containers.RepeatedCompositeFieldContainer[MemoryRecord]
    next_page_token: str
    def __init__(self, records: _Optional[_Iterable[_Union[MemoryRecord, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ImportMemoryRequest(_message.Message):
    __slots__ = ("space", "records")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    space: str
    records: _containers.RepeatedCompositeFieldContainer[MemoryRecord]
    def __init__(self, space: _Optional[str] = ..., records: _Optional[_Iterable[_Union[MemoryRecord, _Mapping]]] = ...) -> None: ...

class ImportMemoryResponse(_message.Message):
    __slots__ = ("added",)
    ADDED_FIELD_NUMBER: _ClassVar[int]
    added: int
    def __init__(self, added: _Optional[int] = ...) -> None: ...

"""The types of a space's entities and relationships."""

import re
from collections.abc import Iterator

import msgspec

from clawplane.core.errors import Conflict, InvalidArgument, NotFound, TooLarge
from clawplane.core.openclaw import Json
from clawplane.core.words import slug_of
from clawplane.memory.contents import checked_object
from clawplane.memory.spaces import Visit
from clawplane.v1 import entity_pb2 as pb
from clawplane.v1.entity_pb2 import MemoryType
from clawplane.v1.options_pb2 import ROLE_ADMIN

_MOST_TYPES = 500
_MOST_RULES = 100
_SLOW_KEYWORDS = re.compile(rb'"(pattern|patternProperties|\$ref|\$dynamicRef|\$recursiveRef)":')
_TABLES = {pb.SORT_ENTITY: "entities", pb.SORT_RELATIONSHIP: "relationships"}


def put_type(visit: Visit, request: pb.PutTypeRequest) -> pb.PutTypeResponse:
    return pb.PutTypeResponse(type=put(visit, request.type))


def put(visit: Visit, kind: MemoryType) -> MemoryType:
    kind.slug, kind.inverse, kind.uses = slug_of(kind.slug), slug_of(kind.inverse), 0
    if not kind.slug:
        raise InvalidArgument("A type's slug needs a letter or digit.", field="slug")
    if len(kind.rules) > _MOST_RULES:
        raise TooLarge(f"rules must be at most {_MOST_RULES}.", field="rules")
    for rule in kind.rules:
        rule.source, rule.target = slug_of(rule.source), slug_of(rule.target)
    if schema := checked_object(kind.metadata_schema, "metadataSchema"):
        old = find(visit, kind.sort, kind.slug)
        if not (old and checked_object(old.metadata_schema, "") == schema):
            _check_schema(visit, schema)
    values = (visit.space, kind.sort, kind.slug, kind.SerializeToString())
    visit.db.execute("INSERT OR REPLACE INTO types VALUES (?, ?, ?, ?)", values)
    sql = "SELECT count(*) FROM types WHERE space = ?"
    if visit.db.execute(sql, (visit.space,)).fetchone()[0] > _MOST_TYPES:
        raise TooLarge(f"A space can have at most {_MOST_TYPES} types.", field="slug")
    return kind


def find(visit: Visit, sort: pb.Sort, slug: str) -> MemoryType | None:
    sql = "SELECT record FROM types WHERE space = ? AND sort = ? AND slug = ?"
    row = visit.db.execute(sql, (visit.space, sort, slug_of(slug))).fetchone()
    return MemoryType.FromString(row[0]) if row else None


def find_or_make(visit: Visit, sort: pb.Sort, slug: str) -> MemoryType:
    return find(visit, sort, slug) or put(visit, MemoryType(sort=sort, slug=slug, name=slug))


def each(visit: Visit) -> Iterator[MemoryType]:
    for (record,) in visit.db.execute("SELECT record FROM types WHERE space = ?", (visit.space,)):
        yield MemoryType.FromString(record)


def list_types(visit: Visit, request: pb.ListTypesRequest) -> pb.ListTypesResponse:
    found = pb.ListTypesResponse(types=each(visit))
    for kind in found.types:
        kind.uses = _uses(visit, kind)
    return found


def delete_type(visit: Visit, request: pb.DeleteTypeRequest) -> pb.DeleteTypeResponse:
    if (kind := find(visit, request.sort, request.slug)) is None:
        raise NotFound(f"There is no such type as {request.slug!r}.", field="slug")
    if uses := _uses(visit, kind):
        raise Conflict(f"{kind.slug} is the type of {uses:,} {_TABLES[kind.sort]}.", field="slug")
    sql = "DELETE FROM types WHERE space = ? AND sort = ? AND slug = ?"
    visit.db.execute(sql, (visit.space, kind.sort, kind.slug))
    return pb.DeleteTypeResponse()


def merged(old: str, change: bytes, kind: MemoryType | None) -> str:
    """The metadata after a change, which must fit the type, if one is given."""
    both = msgspec.json.decode(old) | checked_object(change, "metadata")
    metadata = msgspec.json.encode({key: value for key, value in both.items() if value is not None})
    values = checked_object(metadata, "metadata")
    if kind and (schema := checked_object(kind.metadata_schema, "metadataSchema")):
        _check_values(values, schema, kind.slug)
    return metadata.decode()


def _uses(visit: Visit, kind: MemoryType) -> int:
    sql = f"SELECT count(*) FROM {_TABLES[kind.sort]} WHERE space = ? AND type = ?"
    return int(visit.db.execute(sql, (visit.space, kind.slug)).fetchone()[0])


def _check_schema(visit: Visit, schema: Json) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    if _SLOW_KEYWORDS.search(msgspec.json.encode(schema)):
        visit.caller.require(ROLE_ADMIN, "A schema with patterns or references")
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        message = f"metadataSchema is no JSON Schema: {error.message[:300]}."
        raise InvalidArgument(message, field="metadataSchema") from None


def _check_values(values: Json, schema: Json, slug: str) -> None:
    from jsonschema import Draft202012Validator, ValidationError
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # With a registry of its own, it fetches no schema from elsewhere.
        Draft202012Validator(schema, registry=Registry()).validate(values)
    except ValidationError as error:
        place = "".join(f".{key}" for key in error.absolute_path)
        message = f"metadata{place} does not fit the type {slug}: {error.message[:300]}."
        raise InvalidArgument(message, field="metadata") from None
    except OverflowError:
        raise InvalidArgument(
            "metadata has a number that is too large.", field="metadata"
        ) from None
    except (Unresolvable, RecursionError):
        message = f"The schema of {slug} has a reference that leads nowhere."
        raise InvalidArgument(message, field="metadata") from None

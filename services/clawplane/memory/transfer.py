"""A whole space, out and in."""

import sqlite3
from collections.abc import Iterator

from clawplane.core.database import select
from clawplane.core.errors import InvalidArgument, NotFound, PlaneError, TooLarge
from clawplane.core.paging import read_token, take_page, write_token
from clawplane.memory import entities, facts, relationships, schemas, spaces
from clawplane.memory.spaces import Visit
from clawplane.v1 import memory_pb2 as pb
from clawplane.v1.entity_pb2 import Entity
from clawplane.v1.memory_pb2 import MemoryRecord

_PAGE = 500
# A page's token is a section and the last id in it. Entities come before any is named as a parent.
_TYPES, _ENTITIES, _PARENTS, _RELATIONSHIPS, _FACTS = (n << facts.SPACE_BITS for n in range(5))


def export_memory(visit: Visit, request: pb.ExportMemoryRequest) -> pb.ExportMemoryResponse:
    if not visit.space:
        raise NotFound(f"Nothing has been saved in {request.space or 'the default space'}.")
    records, last = take_page(_records(visit, read_token(request.page_token, -1)), _PAGE)
    return pb.ExportMemoryResponse(records=records, next_page_token=write_token(last))


def import_memory(visit: Visit, request: pb.ImportMemoryRequest) -> pb.ImportMemoryResponse:
    if len(request.records) > facts.MAX_AT_ONCE:
        raise TooLarge(f"records must be at most {facts.MAX_AT_ONCE:,} at once.", field="records")
    added = 0
    for n, record in enumerate(request.records):
        try:
            added += _take(visit, record)
        except PlaneError as error:
            error.message, error.field = f"records[{n}]: {error.message}", f"records[{n}]"
            raise
    return pb.ImportMemoryResponse(added=added)


def _records(visit: Visit, after: int) -> Iterator[tuple[int, MemoryRecord]]:
    def rows(section: int, sql: str, table: str) -> Iterator[tuple[int, sqlite3.Row]]:
        sql += f" WHERE {table}.space = ? AND {table}.id > ? ORDER BY {table}.id"
        for row in select(visit.db, sql, visit.space, after - section):
            yield section + row["id"], row

    kinds = (MemoryRecord(type=kind) for kind in schemas.each(visit))
    for n, record in enumerate([MemoryRecord(space=spaces.description_of(visit)), *kinds], _TYPES):
        if n > after:
            yield n, record
    for n, row in rows(_ENTITIES, entities.SELECT, "entities"):
        entity = entities.to_entity(row)
        entity.ClearField("parent")
        yield n, MemoryRecord(entity=entity)
    for n, row in rows(_PARENTS, entities.SELECT, "entities"):
        if row["above"]:
            yield n, MemoryRecord(entity=Entity(slug=row["slug"], parent=row["above"]))
    for n, row in rows(_RELATIONSHIPS, relationships.SELECT, "relationships"):
        yield n, MemoryRecord(relationship=relationships.to_relationship(row))
    for n, row in rows(_FACTS, facts.SELECT, "facts"):
        (old,) = facts.read(visit.db, [row["supersedes"]]) if row["supersedes"] else [None]
        yield n, MemoryRecord(fact=facts.to_fact(row), supersedes_key=old.key if old else None)


def _take(visit: Visit, record: MemoryRecord) -> bool:
    """Returns whether it is new. What a store once held is taken, though its type has changed."""
    match record.WhichOneof("body"):
        case "space":
            spaces.describe(visit, record.space)
        case "type":
            schemas.put(visit, record.type)
        case "entity":
            return _take_entity(visit, record.entity)
        case "relationship":
            new = relationships.find(visit, record.relationship) is None
            return new and bool(relationships.put(visit, record.relationship, checked=False))
        case "fact":
            return _take_fact(visit, record.fact, record.supersedes_key)
        case _:
            raise InvalidArgument("It has none of: space, type, entity, relationship, fact.")
    return False


def _take_entity(visit: Visit, entity: Entity) -> bool:
    entity.ClearField("id")
    old, _ = entities.identify(visit, entity)
    if old is None:
        entities.put(visit, entity, checked=False)
    elif entity.parent and not old["parent"]:
        entities.put(visit, Entity(id=old["id"], parent=entity.parent), checked=False)
    return old is None


def _take_fact(visit: Visit, fact: pb.Fact, supersedes_key: str) -> bool:
    fact.ClearField("supersedes")
    fact.saved_by = fact.saved_by or visit.caller.name
    fact.author = fact.author or fact.saved_by
    if supersedes_key:
        if (old := facts.id_of(visit, supersedes_key)) is None:
            raise NotFound(
                f"It supersedes a fact with the key {supersedes_key!r}, which is not here."
            )
        fact.supersedes = old
    return facts.add(visit, fact, "fact.")[1]

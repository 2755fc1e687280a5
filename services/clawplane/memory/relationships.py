"""Relationships between entities."""

import sqlite3

from clawplane.core.database import select
from clawplane.core.errors import InvalidArgument, NotFound
from clawplane.core.words import slug_of
from clawplane.memory import entities, schemas
from clawplane.memory.spaces import Visit
from clawplane.v1 import entity_pb2 as pb
from clawplane.v1.entity_pb2 import Entity, MemoryType, Relationship

SELECT = """
    SELECT relationships.*, a.slug AS source_slug, b.slug AS target_slug FROM relationships
    JOIN entities AS a ON a.id = source JOIN entities AS b ON b.id = target
"""

_MOST_SHOWN = 1000
_SAME = f"{SELECT} WHERE source = ? AND target = ? AND relationships.type = ?"


def put_relationship(
    visit: Visit, request: pb.PutRelationshipRequest
) -> pb.PutRelationshipResponse:
    return pb.PutRelationshipResponse(relationship=put(visit, request.relationship))


def put(visit: Visit, asked: Relationship, checked: bool = True) -> Relationship:
    """Unless it is `checked`, it need not fit its type."""
    kind, source, target = _resolve(visit, asked)
    allowed = [(rule.source, rule.target) for rule in kind.rules]
    ends = (source["type"], target["type"])
    if checked and allowed and not (ends in allowed or (kind.symmetric and ends[::-1] in allowed)):
        rules = ", ".join(map(" to ".join, allowed))
        message = f"{kind.slug} goes from {rules}, and not from {' to '.join(ends)}."
        raise InvalidArgument(message, field="type")
    if not 0 <= asked.confidence <= 1:
        raise InvalidArgument("confidence must be from 0 to 1.", field="confidence")
    key = (source["id"], target["id"], kind.slug)
    old = select(visit.db, _SAME, *key).fetchone() or {"metadata": "{}", "confidence": None}
    visit.db.execute(
        "INSERT INTO relationships VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET confidence = excluded.confidence, metadata = excluded.metadata",
        (
            *(visit.space, *key),
            asked.confidence if asked.HasField("confidence") else old["confidence"],
            schemas.merged(old["metadata"], asked.metadata, kind if checked else None),
        ),
    )
    return to_relationship(select(visit.db, _SAME, *key).fetchone())


def find(visit: Visit, asked: Relationship) -> sqlite3.Row | None:
    kind, source, target = _resolve(visit, asked)
    rows = select(visit.db, _SAME, source["id"], target["id"], kind.slug)
    return next(rows, None)


def delete_relationship(
    visit: Visit, request: pb.DeleteRelationshipRequest
) -> pb.DeleteRelationshipResponse:
    if (row := find(visit, request.relationship)) is None:
        raise NotFound("Those entities have no such relationship.", field="type")
    visit.db.execute("DELETE FROM relationships WHERE id = ?", (row["id"],))
    return pb.DeleteRelationshipResponse()


def get_entity(visit: Visit, request: pb.GetEntityRequest) -> pb.GetEntityResponse:
    row = entities.require(visit, request.entity, "entity")
    sql = f"{SELECT} WHERE source = :id OR target = :id LIMIT {_MOST_SHOWN}"
    links = select(visit.db, sql, id=row["id"]).fetchall()
    others = {row["parent"], *(link[end] for link in links for end in ("source", "target"))}
    related = (
        select(visit.db, "SELECT id, slug, type, name FROM entities WHERE id = ?", other).fetchone()
        for other in sorted(others - {None, row["id"]})
    )
    return pb.GetEntityResponse(
        entity=entities.to_entity(row),
        relationships=map(to_relationship, links),
        related=[Entity(**other) for other in related],
    )


def to_relationship(row: sqlite3.Row) -> Relationship:
    return Relationship(
        type=row["type"],
        source=row["source_slug"],
        target=row["target_slug"],
        confidence=row["confidence"],
        metadata=row["metadata"].encode(),
    )


def _resolve(visit: Visit, asked: Relationship) -> tuple[MemoryType, sqlite3.Row, sqlite3.Row]:
    """One relationship has one stored form, by whichever end or name it is asked for."""
    source = entities.require(visit, asked.source, "from")
    target = entities.require(visit, asked.target, "to")
    slug = slug_of(asked.type)
    if slug and not schemas.find(visit, pb.SORT_RELATIONSHIP, slug):
        for kind in schemas.each(visit):
            if kind.inverse == slug:
                return kind, target, source
    kind = schemas.find_or_make(visit, pb.SORT_RELATIONSHIP, asked.type)
    if kind.symmetric and visit.db.execute(_SAME, (target["id"], source["id"], slug)).fetchone():
        return kind, target, source
    return kind, source, target

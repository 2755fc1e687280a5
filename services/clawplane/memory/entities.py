"""Entities."""

import sqlite3

import msgspec

from clawplane.core.database import select, where
from clawplane.core.errors import Conflict, InvalidArgument, NotFound, TooLarge
from clawplane.core.paging import read_token, take_page, write_token
from clawplane.core.validation import page_size
from clawplane.core.words import phrase, slug_of, words_of
from clawplane.memory import schemas
from clawplane.memory.contents import checked_object, checked_text
from clawplane.memory.question import terms_of
from clawplane.memory.spaces import Visit
from clawplane.v1 import entity_pb2 as pb
from clawplane.v1.entity_pb2 import Entity

SELECT = """
    SELECT entities.*, (SELECT slug FROM entities AS up WHERE up.id = entities.parent) AS above
    FROM entities
"""

_MOST_FILTERS = 20


def find(visit: Visit, name: str) -> sqlite3.Row | None:
    """By id or by slug. No slug is a number."""
    is_id = name.isascii() and name.isdigit() and len(name) < 19
    sql = f"{SELECT} WHERE space = ? AND {'id' if is_id else 'slug'} = ?"
    row: sqlite3.Row | None = select(visit.db, sql, visit.space, slug_of(name)).fetchone()
    return row


def require(visit: Visit, name: str, field: str) -> sqlite3.Row:
    if row := find(visit, name):
        return row
    raise NotFound(f"There is no entity {name!r} in this space.", field=field)


def put_entity(visit: Visit, request: pb.PutEntityRequest) -> pb.PutEntityResponse:
    if request.only_new and (old := identify(visit, request.entity)[0]):
        raise Conflict(
            f"There is such an entity already, with the id {old['id']}.",
            remedy="Update it or, for a namesake, give a new slug.",
        )
    return pb.PutEntityResponse(entity=put(visit, request.entity))


def put(visit: Visit, entity: Entity, checked: bool = True) -> Entity:
    """Unless it is `checked`, its metadata need not fit its type."""
    db, (old, slug) = visit.db, identify(visit, entity)
    if not (old or (entity.type and entity.name)):
        raise InvalidArgument("A new entity needs a type and a name.", field="type")
    kind = schemas.find_or_make(visit, pb.SORT_ENTITY, entity.type or (old["type"] if old else ""))
    if old is None:
        sql = "INSERT INTO entities VALUES (NULL, ?, ?, '', '', NULL, '{}', '')"
        old = require(visit, str(db.execute(sql, (visit.space, slug)).lastrowid), "id")
    name = entity.name or old["name"]
    db.execute(
        "UPDATE entities SET (type, name, parent, metadata, content) = (?, ?, ?, ?, ?)"
        " WHERE id = ?",
        (
            *(kind.slug, name),
            _parent(visit, old["id"], entity.parent)
            if entity.HasField("parent")
            else old["parent"],
            schemas.merged(old["metadata"], entity.metadata, kind if checked else None),
            checked_text(entity.content, "content")
            if entity.HasField("content")
            else old["content"],
            old["id"],
        ),
    )
    db.execute("REPLACE INTO names (rowid, name) VALUES (?, ?)", (old["id"], words_of(name)))
    return to_entity(require(visit, slug, "slug"))


def list_entities(visit: Visit, request: pb.ListEntitiesRequest) -> pb.ListEntitiesResponse:
    parent = request.parent and require(visit, request.parent, "parent")["id"]
    sql, values = where({"type = ?": slug_of(request.type), "entities.parent = ?": parent})
    filters = checked_object(request.metadata, "metadata")
    if len(filters) > _MOST_FILTERS:
        raise TooLarge(f"metadata must have at most {_MOST_FILTERS} keys.", field="metadata")
    for key, value in filters.items():
        sql += " AND EXISTS (SELECT 1 FROM json_each(metadata) WHERE key = ? AND value = ? ->> '$')"
        values += [key, msgspec.json.encode(value).decode()]
    source, order = SELECT, "entities.name COLLATE NOCASE"
    if request.q.strip():
        terms = [phrase(term) + "*" * (len(term) > 2) for term in terms_of(request.q)]
        source, order = f"{SELECT} JOIN names(?) ON names.rowid = id", "rank"
        values.insert(0, " OR ".join(terms) or '""')
    skipped, limit = read_token(request.page_token, 0), page_size(request.limit, 50, 200)
    sql = f"{source} WHERE {sql} AND space = ? ORDER BY {order}, id LIMIT ? OFFSET ?"
    rows = select(visit.db, sql, *values, visit.space, limit + 1, skipped)
    page, last = take_page(enumerate(map(to_entity, rows), skipped + 1), limit)
    return pb.ListEntitiesResponse(entities=page, next_page_token=write_token(last))


def delete_entity(visit: Visit, request: pb.DeleteEntityRequest) -> pb.DeleteEntityResponse:
    row = require(visit, request.entity, "entity")
    for sql in (
        "UPDATE entities SET parent = :parent WHERE parent = :id",
        "DELETE FROM relationships WHERE source = :id OR target = :id",
        "DELETE FROM subjects WHERE entity = :id",
        "DELETE FROM names WHERE rowid = :id",
        "DELETE FROM entities WHERE id = :id",
    ):
        visit.db.execute(sql, {"id": row["id"], "parent": row["parent"]})
    return pb.DeleteEntityResponse()


def to_entity(row: sqlite3.Row) -> Entity:
    return Entity(
        **{name: row[name] for name in ("id", "slug", "type", "name", "content")},
        parent=row["above"],
        metadata=row["metadata"].encode(),
    )


def identify(visit: Visit, entity: Entity) -> tuple[sqlite3.Row | None, str]:
    """The entity that is meant, if there is one, and its slug."""
    if entity.id:
        return (row := require(visit, str(entity.id), "id")), row["slug"]
    if slug := slug_of(entity.slug):
        if slug.isdigit():
            raise InvalidArgument("slug must not be a number, as ids are.", field="slug")
        return find(visit, slug), slug
    if not ((kind := slug_of(entity.type)) and entity.name):
        return None, ""
    sql = f"{SELECT} WHERE space = ? AND name = ? COLLATE NOCASE AND type = ?"
    if same := select(visit.db, sql, visit.space, entity.name, kind).fetchone():
        return same, same["slug"]
    # "C" and "C++" have one stem, and so may a person and a company.
    stem = slug_of(entity.name[:80])
    for slug in (stem, *(slug_of(f"{stem} {kind[:15]} {n or ''}") for n in range(100))):
        if slug and not slug.isdigit() and find(visit, slug) is None:
            return None, slug
    raise Conflict("Too many entities have such a name.", remedy="Give a slug.", field="name")


def _parent(visit: Visit, child: int, name: str) -> int | None:
    parent = above = require(visit, name, "parent")["id"] if name else None
    while above:
        if above == child:
            raise InvalidArgument("An entity cannot be inside itself.", field="parent")
        (above,) = visit.db.execute("SELECT parent FROM entities WHERE id = ?", (above,)).fetchone()
    return parent

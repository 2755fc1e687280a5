"""Owletto's tools, as calls of the memory service."""

from typing import Any

from google.protobuf.message import Message

from clawplane.core import tools
from clawplane.core.errors import InvalidArgument, NotFound
from clawplane.core.openclaw import Json
from clawplane.core.words import slug_of
from clawplane.facade.mcp.acting import Acting
from clawplane.v1 import entity_pb2, memory_pb2

_EXCERPT = 1000
_MOST_FACTS = 50


async def _save(acting: Acting, asked: tools.SaveKnowledge) -> Json:
    if asked.private and not acting.agent:
        raise InvalidArgument("This token is not one agent's, so it saves only shared facts.")
    fact = {
        "content": asked.content,
        "kind": asked.semantic_type,
        "title": asked.title,
        "entities": list(map(str, asked.entity_ids)),
        "occurredAt": asked.occurred_at or None,
        "sourceUrl": asked.source_url,
        "metadata": asked.metadata or None,
        "supersedes": asked.supersedes_event_id or None,
        "owner": acting.agent if asked.private else None,
    }
    return {"id": (await acting.call(memory_pb2.SaveFactsRequest, {"facts": [fact]}))["ids"][0]}


async def _search(acting: Acting, asked: tools.SearchKnowledge) -> Json:
    entity = str(asked.entity_id)
    filters = {
        "type": asked.entity_type,
        "parent": str(asked.parent_id),
        "q": asked.query,
        "metadata": asked.metadata_filter or None,
    }
    result: Json = {}
    if entity:
        result["entity"] = (await _get_entity(acting, entity))["entity"]
    elif not any(filters.values()):
        raise InvalidArgument("Give a query or an entity_id.")
    else:
        query = {**filters, "limit": min(asked.limit, 100)}
        found = (await acting.call(entity_pb2.ListEntitiesRequest, query))["entities"]
        result["matches"] = _excerpts(found)
    if asked.include_content and (asked.query or entity):
        wanted = {"q": asked.query, "entity": entity, "minSimilarity": asked.min_similarity or None}
        page = await _facts(acting, wanted, asked.content_limit, _EXCERPT)
        result |= {key: page[key] for key in ("content", "note") if key in page}
    return result


async def _read(acting: Acting, asked: tools.ReadKnowledge) -> Json:
    if asked.content_ids:
        found, missing = [], []
        for n in asked.content_ids:
            try:
                found.append(
                    _shown((await acting.call(memory_pb2.GetFactRequest, {"id": n}))["fact"])
                )
            except NotFound as error:
                missing.append(error.message)
        return {"content": found} | ({"note": " ".join(missing)} if missing else {})
    wanted = {
        "q": asked.query,
        "entity": str(asked.entity_id),
        "kind": asked.semantic_type,
        "since": asked.since,
        "until": asked.until,
        "includeSuperseded": asked.include_superseded,
        "pageToken": str(asked.offset),
        "newestFirst": asked.sort_by == "date",
    }
    return await _facts(acting, wanted, asked.limit)


async def _facts(acting: Acting, wanted: Json, limit: int, length: int | None = None) -> Json:
    page = await acting.call(
        memory_pb2.ListFactsRequest, {**wanted, "limit": min(limit, _MOST_FACTS)}
    )
    shown = {"content": [_shown(fact, length) for fact in page["facts"]]}
    note = {"note": page["note"]} if wanted["q"] and "note" in page else {}
    return {**shown, **note, "has_more": bool(page["nextPageToken"])}


def _shown(fact: Json, length: int | None = None) -> Json:
    fields = {
        "id": fact["id"],
        "title": fact["title"],
        "content": fact["content"][:length],
        "truncated": length and len(fact["content"]) > length,
        "semantic_type": fact["kind"],
        "author": fact["author"],
        "occurred_at": fact["occurredAt"],
        "saved_by": fact["savedBy"],
        "run_id": fact["runId"],
        "source_url": fact["sourceUrl"],
        "entities": fact["entities"],
        "metadata": fact.get("metadata"),
        "private": bool(fact["owner"]),
        "supersedes_event_id": fact["supersedes"],
        "superseded_by": fact["supersededBy"],
    }
    return {name: value for name, value in fields.items() if value}


async def _manage_entity(acting: Acting, asked: tools.ManageEntity) -> Any:
    name, metadata = str(asked.entity_id), asked.metadata or None
    entity: Json = {
        "type": asked.entity_type,
        "parent": str(asked.parent_id) or None,
        "metadata": metadata,
    }
    link = {
        "from": str(asked.from_entity_id),
        "to": str(asked.to_entity_id),
        "type": asked.relationship_type_slug,
        "metadata": metadata,
        "confidence": asked.confidence or None,
    }
    match asked.action:
        case "create" | "update":
            if asked.action == "update":
                entity["id"] = (await _get_entity(acting, name))["entity"]["id"]
            else:
                entity |= {"slug": asked.slug, "onlyNew": True}
            entity |= {"name": asked.name, "content": asked.content or None}
            return await acting.call(entity_pb2.PutEntityRequest, entity)
        case "list":
            entity |= {"q": asked.name, "pageToken": str(asked.offset)}
            page = await acting.call(entity_pb2.ListEntitiesRequest, entity)
            more = bool(page["nextPageToken"])
            return {"entities": _excerpts(page["entities"]), "has_more": more}
        case "delete":
            return await _delete(acting, entity_pb2.DeleteEntityRequest, {"entity": name})
        case "link" | "update_link":
            return await acting.call(entity_pb2.PutRelationshipRequest, link)
        case "unlink":
            return await _delete(acting, entity_pb2.DeleteRelationshipRequest, link)
    found = await _get_entity(acting, name)
    if end := {"outbound": "from", "inbound": "to"}.get(asked.direction):
        own = found["entity"]["slug"]
        found["relationships"] = [each for each in found["relationships"] if each[end] == own]
    return found


async def _manage_schema(acting: Acting, asked: tools.ManageEntitySchema) -> Any:
    key = {"sort": asked.schema_type.removesuffix("_type"), "slug": asked.slug}
    if asked.action == "delete":
        return await _delete(acting, entity_pb2.DeleteTypeRequest, key)
    listed = (await acting.call(entity_pb2.ListTypesRequest))["types"]
    listed = [kind for kind in listed if kind["sort"] == key["sort"]]
    if asked.action == "list":
        return {"types": listed}
    kind = next((kind for kind in listed if kind["slug"] == slug_of(asked.slug)), None)
    if kind is None and asked.action != "create":
        raise NotFound(f"There is no {asked.schema_type} {asked.slug!r}.")
    if asked.action in ("get", "list_rules"):
        return {"type": kind}
    kind = kind or {**key, "rules": []}
    rule = {
        "source": slug_of(asked.source_entity_type_slug),
        "target": slug_of(asked.target_entity_type_slug),
    }
    if asked.action.endswith("_rule"):
        if not all(rule.values()):
            raise InvalidArgument("Give source_entity_type_slug and target_entity_type_slug.")
        others = [other for other in kind["rules"] if other != rule]
        kind["rules"] = others + [rule] * (asked.action == "add_rule")
    changes = {
        "name": asked.name,
        "description": asked.description,
        "metadataSchema": asked.metadata_schema,
        "symmetric": asked.is_symmetric,
        "inverse": asked.inverse_type_slug,
    }
    kind |= {name: value for name, value in changes.items() if value or value is False}
    return await acting.call(entity_pb2.PutTypeRequest, kind)


async def _get_entity(acting: Acting, name: str) -> Any:
    return await acting.call(entity_pb2.GetEntityRequest, {"entity": name})


async def _delete(acting: Acting, kind: type[Message], fields: Json) -> Json:
    return {"deleted": True, **await acting.call(kind, fields)}


def _excerpts(entities: list[Json]) -> list[Json]:
    return [{**entity, "content": entity["content"][:_EXCERPT]} for entity in entities]


HANDLERS: dict[type[tools.Tool], Any] = {
    tools.SaveKnowledge: _save,
    tools.SearchKnowledge: _search,
    tools.ReadKnowledge: _read,
    tools.ManageEntity: _manage_entity,
    tools.ManageEntitySchema: _manage_schema,
}

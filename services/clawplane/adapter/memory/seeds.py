"""Reads the YAML files of Lobu's `models` and `data` folders, as records to import."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from clawplane.adapter.config_values import folder_in
from clawplane.core import codec
from clawplane.core.errors import InvalidArgument, Misconfigured
from clawplane.core.files import read_text
from clawplane.v1.memory_pb2 import MemoryRecord

logger = logging.getLogger(__name__)


class _Model(msgspec.Struct):
    type: Literal["entity", "relationship", "watcher"]
    slug: str
    name: str = ""
    description: str = ""
    metadata_schema: dict[str, Any] | None = None
    is_symmetric: bool = False
    rules: list[dict[Literal["source", "target"], str]] = []


class _Entity(msgspec.Struct, tag="entity"):
    entity_type: str
    slug: str
    name: str
    content: str | None = None
    parent: str | None = None
    metadata: dict[str, Any] | None = None


class _Relationship(msgspec.Struct, tag="relationship"):
    relationship_type: str
    source: str = msgspec.field(name="from")
    to: str
    metadata: dict[str, Any] | None = None
    confidence: float | None = None


def read(root: Path, models: str, data: str) -> list[MemoryRecord]:
    """Each comes after all that it names."""
    records = []
    for file, model in _files(root, models, _Model):
        if model.type == "watcher":
            logger.warning("%s: Clawplane has no watchers. Use a schedule.", file)
            continue
        kind = {"sort": model.type, "symmetric": model.is_symmetric}
        kind |= {"metadataSchema": model.metadata_schema, **msgspec.structs.asdict(model)}
        records.append(_record(file, type=kind))
    seeds = list(_files(root, data, _Entity | _Relationship))
    entities = [(file, seed) for file, seed in seeds if isinstance(seed, _Entity)]
    for file, seed in entities:
        fields = {**msgspec.structs.asdict(seed), "type": seed.entity_type, "parent": None}
        records.append(_record(file, entity=fields))
    slugs = {seed.slug for _, seed in entities}
    for file, seed in seeds:
        if isinstance(seed, _Relationship):
            fields = {**msgspec.to_builtins(seed), "type": seed.relationship_type}
            names, record = {seed.source, seed.to}, _record(file, relationship=fields)
        elif seed.parent:
            fields = {"slug": seed.slug, "parent": seed.parent}
            names, record = {seed.parent}, _record(file, entity=fields)
        else:
            continue
        if unknown := sorted(names - slugs):
            raise Misconfigured(f"{file}: no file in {data} has the slug {unknown[0]!r}.")
        records.append(record)
    return records


def _files(root: Path, name: str, shape: Any) -> Iterator[tuple[Path, Any]]:
    if not name:
        return
    import yaml

    if not (folder := folder_in(root, name)):
        # Lobu's own template names both, and a project need have neither.
        logger.warning("[memory.owletto] names %s, which is no folder.", root / name)
        return
    for file in sorted(folder.rglob("[!.]*")):
        if file.suffix.lower() in (".yaml", ".yml"):
            try:
                for document in filter(None, yaml.safe_load_all(read_text(file))):
                    yield file, msgspec.convert(document, shape)
            except (yaml.YAMLError, ValueError) as error:
                raise Misconfigured(f"{file}: {' '.join(str(error).split())}.") from None


def _record(file: Path, **body: object) -> MemoryRecord:
    try:
        return codec.from_json(body, MemoryRecord)
    except (InvalidArgument, TypeError) as error:
        raise Misconfigured(f"{file}: {error}") from None

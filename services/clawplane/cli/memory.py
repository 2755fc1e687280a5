"""`clawplane memory`."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from clawplane.cli.output import line, note, print_json, print_table
from clawplane.cli.remote import ask
from clawplane.core import codec
from clawplane.core.client import Client
from clawplane.core.errors import InvalidArgument, PlaneError
from clawplane.core.files import read_text
from clawplane.core.openclaw import Json
from clawplane.core.validation import validate
from clawplane.core.words import spelled_out
from clawplane.v1 import entity_pb2, memory_pb2, wiring_pb2
from clawplane.v1.memory_pb2 import ImportMemoryRequest, MemoryRecord

_BATCH, _BATCH_BYTES = 1000, 2**21


async def search(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, memory_pb2.ListFactsRequest, fields, as_json):
        if fields["q"] and found["facts"] and "note" in found:
            note(found["note"])
        _print_facts(found["facts"]) if found["facts"] else print("No fact fits.")


async def save(client: Client, as_json: bool, fields: Json) -> None:
    (fact,) = fields["facts"]
    fact["content"] = fact["content"] or sys.stdin.read().strip()
    if saved := await ask(client, memory_pb2.SaveFactsRequest, fields, as_json):
        print(*saved["ids"])


async def show(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, memory_pb2.GetFactRequest, fields, as_json):
        fact = found["fact"]
        print(spelled_out(fact.pop("content")), end="\n\n")
        _print_fields(fact)
        if len(found["history"]) > 1:
            print()
            _print_facts(found["history"])


async def forget(client: Client, as_json: bool, fields: Json) -> None:
    if gone := await ask(client, memory_pb2.ForgetFactRequest, fields, as_json):
        note(f"Forgot {', '.join(map(str, gone['ids']))}.")


async def entities(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, entity_pb2.ListEntitiesRequest, fields, as_json):
        rows = [(each["slug"], each["type"], each["name"]) for each in found["entities"]]
        print_table(("SLUG", "TYPE", "NAME"), rows) if rows else print("No entity fits.")


async def entity(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, entity_pb2.GetEntityRequest, fields, as_json):
        _print_fields(found["entity"])
        for link in found["relationships"]:
            print(line(f"{link['from']} {link['type']} {link['to']}"))


async def export(client: Client, as_json: bool, fields: Json) -> None:
    request = memory_pb2.ExportMemoryRequest(space=fields["space"])
    while True:
        page = await client.call(request, memory_pb2.ExportMemoryResponse)
        for record in page.records:
            print_json(record)
        if not (token := page.next_page_token):
            return
        request.page_token = token


async def import_file(client: Client, as_json: bool, fields: Json) -> None:
    """The whole file is read first, so that a damaged one adds nothing."""
    file, added = fields["file"], 0
    numbered = list(_records(file))
    for batch in _batches(numbered):
        request = ImportMemoryRequest(space=fields["space"], records=[r for _, r in batch])
        try:
            added += (await client.call(request, memory_pb2.ImportMemoryResponse)).added
        except PlaneError as error:
            if (place := error.field.removeprefix("records[").partition("]")[0]).isdigit():
                cause = error.message.removeprefix(f"{error.field}: ")
                error.message = f"{file}, line {batch[int(place)][0]}: {cause}"
                error.remedy = "Correct it, and import the file again."
            raise
    print(f"Added {added:,} facts, entities and relationships.")


async def connect(client: Client, as_json: bool, fields: Json) -> None:
    if done := await ask(client, wiring_pb2.ConnectGatewayRequest, fields, as_json):
        url = done["gatewayUrl"]
        print(f"Its agents now have the tools at {url}." if url else "Its tools are gone.")


async def wire(client: Client, as_json: bool, fields: Json) -> None:
    changes = fields.pop("changes")
    if any(value is not None for value in changes.values()):
        await ask(client, wiring_pb2.SetWiringRequest, fields | changes, False)
    if found := await ask(client, wiring_pb2.GetWiringRequest, fields, as_json):
        _print_fields(found, even=False)


def _print_facts(facts: list[Json]) -> None:
    rows = [(str(f["id"]), f["occurredAt"][:10], f["author"], f["content"]) for f in facts]
    print_table(("ID", "ON", "BY", "FACT"), rows)


def _print_fields(fields: Json, even: object = None) -> None:
    """Leaves out what is empty, unless it is `even`."""
    for name, value in fields.items():
        if value or (value is even and even is not None):
            shown = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            print(line(f"{name}: {shown}"))


def _records(file: Path) -> Iterator[tuple[int, MemoryRecord]]:
    seen: Counter[str] = Counter()
    for number, written in enumerate(read_text(file).split("\n"), 1):
        if written.strip():
            try:
                record = codec.from_json(msgspec.json.decode(written, type=Json), MemoryRecord)
                validate(record)
                if not record.WhichOneof("body"):
                    raise InvalidArgument('It is no record, such as {"fact": {"content": "…"}}.')
            except (msgspec.DecodeError, InvalidArgument) as error:
                raise InvalidArgument(f"{file}, line {number}: {error}") from None
            if record.HasField("fact") and not record.fact.key:  # so that it is added only once
                digest = hashlib.sha256(record.SerializeToString()).hexdigest()[:32]
                seen[digest] += 1
                record.fact.key = f"{digest}-{seen[digest]}"
            yield number, record


def _batches(numbered: list[tuple[int, MemoryRecord]]) -> Iterator[list[tuple[int, MemoryRecord]]]:
    batch, size = [], 0
    for n, item in enumerate(numbered, 1):
        batch.append(item)
        size += item[1].ByteSize()
        if len(batch) == _BATCH or size > _BATCH_BYTES or n == len(numbered):
            yield batch
            batch, size = [], 0

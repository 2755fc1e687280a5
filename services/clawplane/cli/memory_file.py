"""A space as JSON Lines: `clawplane memory export` and `import`."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from clawplane.cli.output import print_json
from clawplane.core import codec
from clawplane.core.client import Client
from clawplane.core.errors import InvalidArgument, PlaneError
from clawplane.core.files import read_text
from clawplane.core.openclaw import Json
from clawplane.core.validation import validate
from clawplane.v1 import memory_pb2
from clawplane.v1.memory_pb2 import ImportMemoryRequest, MemoryRecord

_BATCH, _BATCH_BYTES = 1000, 2**21


async def export(client: Client, space: str) -> None:
    request = memory_pb2.ExportMemoryRequest(space=space)
    while True:
        page = await client.call(request, memory_pb2.ExportMemoryResponse)
        for record in page.records:
            print_json(record)
        if not (token := page.next_page_token):
            return
        request.page_token = token


async def import_(client: Client, space: str, file: Path) -> int:
    """Returns how much was new. The whole file is read first, so a damaged one adds nothing."""
    added = 0
    for batch in _batches(list(_records(file))):
        request = ImportMemoryRequest(space=space, records=[record for _, record in batch])
        try:
            added += (await client.call(request, memory_pb2.ImportMemoryResponse)).added
        except PlaneError as error:
            if (place := error.field.removeprefix("records[").partition("]")[0]).isdigit():
                cause = error.message.removeprefix(f"{error.field}: ")
                error.message = f"{file}, line {batch[int(place)][0]}: {cause}"
                error.remedy = "Correct it, and import the file again."
            raise
    return added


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

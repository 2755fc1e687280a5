"""The memory service's RPC handlers. Most are a function of one visit, in their noun's module."""

import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from google.protobuf.message import Message

from clawplane.core import backups, callers
from clawplane.core.audit_relay import AuditRelay
from clawplane.core.client import Client
from clawplane.core.database import Database, migrate, open_database
from clawplane.core.errors import Forbidden
from clawplane.core.files import exclusive
from clawplane.core.rpcs import RPCS
from clawplane.core.server import Method, methods_of, serving
from clawplane.core.tasks import background
from clawplane.memory import entities, facts, relationships, schemas, spaces, store, transfer
from clawplane.memory.embedding import Embedding
from clawplane.memory.pace import Pace
from clawplane.memory.spaces import Visit
from clawplane.v1 import memory_pb2 as pb
from clawplane.v1.options_pb2 import OWNER_MEMORY

if TYPE_CHECKING:
    from clawplane.memory.recall import Recall

T = TypeVar("T")

_ON_A_VISIT: tuple[Callable[[Visit, Any], Message], ...] = (
    *(facts.get_fact, transfer.export_memory),
    *(entities.put_entity, entities.list_entities, entities.delete_entity),
    *(relationships.get_entity, relationships.put_relationship, relationships.delete_relationship),
    *(schemas.put_type, schemas.list_types, schemas.delete_type),
)


@asynccontextmanager
async def running(
    state_dir: Path, model: str, client: Client, address: str, key: str, unit: float = 1
) -> AsyncIterator[int]:
    """Serves memory, and yields its port."""
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(state_dir, "memory"))
        migrate(state_dir / store.FILE_NAME, store.MIGRATIONS)
        database = await stack.enter_async_context(open_database(state_dir / store.FILE_NAME))
        await database.run(lambda db: db.execute("PRAGMA secure_delete = ON").close())
        embedding = Embedding(database, model, Pace(client, unit), unit)
        service = Memory(database, embedding)
        await stack.enter_async_context(background(embedding.run()))
        methods = service.methods() | {"backup": backups.of_files(state_dir, store.FILE_NAME)}
        server = serving(methods, AuditRelay("memory", client).record, OWNER_MEMORY, address, key)
        yield await stack.enter_async_context(server)


class Memory:
    def __init__(self, database: Database, embedding: Embedding) -> None:
        self._run = database.run
        self._embedding = embedding
        self._recall: Recall | None = None

    def methods(self) -> dict[str, Method]:
        return {f.__name__: partial(self._answer, f) for f in _ON_A_VISIT} | methods_of(self)

    async def save_facts(self, request: pb.SaveFactsRequest) -> pb.SaveFactsResponse:
        ids = await self._visit(request, lambda visit: facts.save(visit, request.facts))
        self._embedding.want(len(ids))
        return pb.SaveFactsResponse(ids=ids)

    async def import_memory(self, request: pb.ImportMemoryRequest) -> pb.ImportMemoryResponse:
        response = await self._visit(request, lambda visit: transfer.import_memory(visit, request))
        if any(record.HasField("fact") for record in request.records):
            self._embedding.want()
        return response

    async def list_facts(self, request: pb.ListFactsRequest) -> pb.ListFactsResponse:
        def answer(visit: Visit) -> pb.ListFactsResponse:
            response = self._recalling().answer(visit, request, asked, vector)
            if note := self._embedding.lack(visit):
                response.note = note
            response.semantic = not note
            return response

        any_facts, asked = await self._visit(
            request,
            lambda visit: (visit.holds("facts"), self._recalling().understand(visit, request.q)),
        )
        # Looking at an empty space is no reason to fetch a model.
        vector = await self._embedding.vector_of(asked.text) if any_facts else None
        return await self._visit(request, answer)

    async def forget_fact(self, request: pb.ForgetFactRequest) -> pb.ForgetFactResponse:
        def forget(visit: Visit) -> list[int]:
            ids = facts.forget(visit, request.id)
            if self._recall:
                self._recall.forget(visit.space, ids)
            return ids

        return pb.ForgetFactResponse(ids=await self._visit(request, forget))

    async def list_spaces(self, request: pb.ListSpacesRequest) -> pb.ListSpacesResponse:
        return await self._run(spaces.list_spaces)

    async def _answer(self, function: Callable[[Visit, Any], Message], request: Any) -> Message:
        if RPCS[type(request)].changes and callers.current.get().is_in_private:
            raise Forbidden("Entities are shared, so a direct message cannot change them.")
        return await self._visit(request, lambda visit: function(visit, request))

    async def _visit(self, request: Any, work: Callable[[Visit], T]) -> T:
        caller = callers.current.get()
        writes = RPCS[type(request)].changes and not isinstance(request, pb.ExportMemoryRequest)

        def visit(db: sqlite3.Connection) -> T:
            return work(spaces.enter(db, request.space, caller, writes))

        return await self._run(visit)

    def _recalling(self) -> "Recall":
        """NumPy is loaded on first use, and on the database's thread."""
        from clawplane.memory.recall import Recall

        self._recall = self._recall or Recall()
        return self._recall

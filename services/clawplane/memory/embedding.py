"""Loads the model when it is first needed, and gives every fact a vector in the background."""

import asyncio
import logging
import os
import sqlite3
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from clawplane.core.backoff import backoff
from clawplane.core.database import Database
from clawplane.core.errors import ServiceUnavailable
from clawplane.memory.pace import Pace
from clawplane.memory.spaces import Visit

if TYPE_CHECKING:
    from clawplane.memory.embedder import Embedder
    from clawplane.memory.index import Scores

logger = logging.getLogger(__name__)

T = TypeVar("T")

_UNDONE = "id > (SELECT coalesce(max(fact), 0) FROM vectors)"


class Embedding:
    def __init__(self, database: Database, model: str, pace: Pace, unit: float) -> None:
        """With no model, recall goes by words alone."""
        self._run = database.run
        self._model = model
        self._pace = pace
        self._unit = unit
        self._embedder: Embedder | None = None
        self._wanted = asyncio.Event()
        self._note = "The embedding model is loading." if model else "No embedding model is set."

    def want(self, saved: int = 0) -> None:
        self._pace.saved += saved
        self._wanted.set()

    async def vector_of(self, text: str) -> "Scores | None":
        if self._embedder is None:
            self.want()
            return None
        return await asyncio.to_thread(self._embedder.embed, text) if text.strip() else None

    def lack(self, visit: Visit) -> str:
        """Why embeddings do not cover the space. Empty if they do."""
        if self._embedder is None:
            return f"Recall goes by words alone. {self._note}"
        sql = f"SELECT 1 FROM facts WHERE space = ? AND {_UNDONE} LIMIT 1"
        undone = visit.db.execute(sql, (visit.space,)).fetchone()
        return "Some facts are not embedded yet, and are recalled by words alone." * bool(undone)

    async def run(self) -> None:
        if not self._model:
            return
        await self._wanted.wait()
        embedder = await self._load()
        with ThreadPoolExecutor(1, "embedding", _give_way) as thread:
            while True:
                self._wanted.clear()
                try:
                    if not await self._embed_some(embedder, thread):
                        await self._wanted.wait()
                except ServiceUnavailable as error:
                    logger.warning("Embedding will be tried again: %s", error)
                    await asyncio.sleep(10 * self._unit)

    async def _load(self) -> "Embedder":
        def load() -> "Embedder":
            from clawplane.memory.embedder import Embedder

            return Embedder(self._model)

        delays = backoff(30, 3600)
        while True:
            try:
                embedder = await _on_a_daemon(load)
                await self._run(_adopt, embedder.fingerprint)
            except Exception as error:  # the hub, ONNX and the tokenizer each have their own
                cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
                self._note = f"The embedding model {self._model} did not load: {cause}."
                logger.warning("%s", self._note)
                await asyncio.sleep(next(delays) * self._unit)
            else:
                self._embedder = embedder
                return embedder

    async def _embed_some(self, embedder: "Embedder", thread: ThreadPoolExecutor) -> bool:
        from clawplane.memory.embedder import packed

        def embed(texts: dict[int, str]) -> list[tuple[bytes, int]]:
            return [(packed(embedder.embed(text)), fact) for fact, text in texts.items()]

        if texts := await self._run(_undone, await self._pace.next_batch()):
            vectors = await asyncio.get_running_loop().run_in_executor(thread, embed, texts)
            # One that was forgotten meanwhile gets none.
            sql = "INSERT INTO vectors SELECT id, ? FROM facts WHERE id = ?"
            await self._run(lambda db: db.executemany(sql, vectors).close())
        return bool(texts)


def _undone(db: sqlite3.Connection, count: int) -> dict[int, str]:
    sql = f"SELECT id, title, content FROM facts WHERE {_UNDONE} ORDER BY id LIMIT {count}"
    return {fact: f"{title}\n{content}" for fact, title, content in db.execute(sql)}


def _adopt(db: sqlite3.Connection, fingerprint: str) -> None:
    """Another model's vectors mean nothing to this one."""
    if db.execute("SELECT fingerprint FROM embedder").fetchall() != [(fingerprint,)]:
        db.execute("DELETE FROM vectors")
        db.execute("DELETE FROM embedder")
        db.execute("INSERT INTO embedder VALUES (?)", (fingerprint,))


def _give_way() -> None:
    """On Linux a thread can have a policy of its own. This one runs only on an idle core."""
    if sys.platform == "linux":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


async def _on_a_daemon(work: Callable[[], T]) -> T:
    """A download that hangs must not keep the process from stopping."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)

"""Saves agents' exchanges as facts. It follows the log from a stored cursor, so none is missed."""

import asyncio
import logging
from contextlib import aclosing

from clawplane.adapter import store
from clawplane.adapter.memory.mcp_client import call_tool
from clawplane.adapter.memory.wirings import Wirings
from clawplane.core.backoff import backoff
from clawplane.core.callers import SYSTEM
from clawplane.core.client import Client
from clawplane.core.database import Database
from clawplane.core.errors import PlaneError, ServiceUnavailable
from clawplane.core.openclaw import SILENT_REPLIES
from clawplane.v1.log_pb2 import (
    ListExchangesRequest,
    ListExchangesResponse,
    WatchRunsRequest,
    WatchRunsResponse,
)
from clawplane.v1.memory_pb2 import Fact, SaveFactsRequest, SaveFactsResponse
from clawplane.v1.run_pb2 import Run
from clawplane.v1.wiring_pb2 import Wiring

logger = logging.getLogger(__name__)

CAPTURED = "observation"

_LENGTH = 2000
_OUTSIDE_SECONDS = 30


class Capture:
    def __init__(self, wirings: Wirings, database: Database, client: Client, unit: float) -> None:
        self._wirings = wirings
        self._run = database.run
        self._client = client
        self._unit = unit
        self._delays = backoff(0.25, 30)

    async def run(self) -> None:
        while True:
            changed = self._wirings.changed.next()
            try:
                if self._wirings.any_captures():
                    await self._follow()
                else:
                    await self._keep(None)
                    await changed.wait()
            except PlaneError as error:
                if (delay := next(self._delays)) > 5:
                    logger.warning("Exchanges will be saved later: %s", error)
                await asyncio.sleep(delay * self._unit)

    async def start_here(self) -> int:
        """Returns the cursor. With none, what came before now is left alone."""
        if (cursor := await self._run(store.capture_cursor)) is not None:
            return cursor
        head = (await self._client.call(ListExchangesRequest(), ListExchangesResponse)).through
        await self._keep(head)
        return head

    async def _follow(self) -> None:
        cursor = await self.start_here()
        async with aclosing(self._client.stream(WatchRunsRequest(), WatchRunsResponse)) as endings:
            async for _ in endings:
                if not self._wirings.any_captures():
                    return
                more = True
                while more:
                    request = ListExchangesRequest(after=cursor, text_length=_LENGTH)
                    page = await self._client.call(request, ListExchangesResponse)
                    for run, end in zip(page.runs, page.ends, strict=True):
                        await self._save(run)
                        if self._wirings.config.outside:  # which would save a repeat again
                            await self._keep(end)
                    self._delays = backoff(0.25, 30)
                    cursor, more = page.through, page.has_more
                    await self._keep(cursor)

    async def _save(self, run: Run) -> None:
        agent = f"{run.profile}/{run.agent_id}"
        wiring = self._wirings.of(agent)
        if (
            not wiring.auto_capture
            or run.text.strip() in SILENT_REPLIES
            or run.message.startswith("/")
        ):
            return
        try:
            await self._store(run, agent, wiring)
        except PlaneError as error:
            if error.temporary:
                raise
            logger.warning("An exchange of %s was not saved: %s", agent, error)

    async def _store(self, run: Run, agent: str, wiring: Wiring) -> None:
        caller = SYSTEM._replace(
            agent=agent, session_key=run.session_key, run_id=run.run_id, space=wiring.space
        )
        if outside := self._wirings.config.outside:
            if caller.is_in_private:
                return
            content = f"User: {run.message}\nAssistant: {run.text}"
            arguments = {
                "content": content,
                "semantic_type": CAPTURED,
                "author": agent,
                "metadata": {},
            }
            saved = await call_tool(
                *outside.at(wiring.space), "save_knowledge", arguments, _OUTSIDE_SECONDS
            )
            if saved.failed:
                raise (PlaneError if saved.answered else ServiceUnavailable)(saved.text[:300])
            return
        private = not wiring.share_captures
        facts = [
            Fact(
                key=f"{run.profile}/{run.run_id}"[-1000:] + f"/{role}",
                content=text,
                author=author,
                kind=CAPTURED,
                thread=f"{run.profile}/{run.session_key}"[:1000],
                occurred_at=run.started_at,
                owner=agent if private else None,
                audience=caller.audience if private else None,
            )
            for role, author, text in (("asked", "user", run.message), ("said", agent, run.text))
            if text.strip()
        ]
        await self._client.call(SaveFactsRequest(facts=facts), SaveFactsResponse, caller)

    async def _keep(self, cursor: int | None) -> None:
        await self._run(store.save_capture_cursor, cursor)

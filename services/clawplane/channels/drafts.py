"""Signs of life while a job runs: typing, and the reply so far. Any of it may be left out."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from clawplane.channels import deliveries
from clawplane.channels.connection import Connection
from clawplane.channels.deliveries import Delivery
from clawplane.channels.refusals import Later, Refusal, Refused
from clawplane.channels.spans import Span
from clawplane.channels.store import Store, Tx
from clawplane.core import openclaw, parts
from clawplane.core.chats import Chat
from clawplane.core.cleaning import clean
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.core.tasks import to_the_end
from clawplane.v1.job_pb2 import JOB_STATE_RUNNING, GetJobRequest, GetJobResponse

# A reply that is done by then goes in one piece.
_AFTER_MS = 1000
_AT_ONCE = 200
_MORE = " …"
_RUNNING = f"""
    SELECT jobs.id, target, last_ref FROM jobs LEFT JOIN threads USING (target)
    WHERE running AND watched AND since <= ?
        AND NOT EXISTS (SELECT 1 FROM restored WHERE since < at)  -- its reply may have been sent
    ORDER BY since LIMIT {_AT_ONCE}
"""


@dataclass
class _Progress:
    chat: Chat
    ref: str
    text: str = ""
    # When it last had its turn, and last showed typing.
    served_at: float = 0
    typed_at: float = 0


class Drafts:
    """Each is written in its chat's lane, so it never crosses the reply that replaces it."""

    def __init__(self, store: Store, client: Client, unit: float) -> None:
        self._store = store
        self._client = client
        self._unit = unit
        self._jobs: dict[str, _Progress] = {}
        self._due: dict[str, list[str]] = defaultdict(list)

    async def tick(self) -> list[str]:
        """Returns the lanes to wake, those that have waited longest first."""
        rows = await self._store(lambda tx: tx.all(_RUNNING, tx.now - _AFTER_MS * self._unit))
        self._jobs = {
            id_: self._jobs.get(id_) or _Progress(Chat.parse(target), ref or "")
            for id_, target, ref in rows
        }
        self._due.clear()
        for id_ in sorted(self._jobs, key=lambda id_: self._jobs[id_].served_at):
            self._due[deliveries.lane_of(self._jobs[id_].chat)].append(id_)
        return list(self._due)

    async def write(self, lane: str, connection: Connection) -> None:
        for job_id in self._due.pop(lane, ()):
            if progress := self._jobs.get(job_id):
                with suppress(Refusal, PlaneError):
                    await self._show(job_id, progress, connection)

    async def _show(self, job_id: str, progress: _Progress, connection: Connection) -> None:
        platform, chat, now = connection.platform, progress.chat, asyncio.get_running_loop().time()
        limits = platform.limits(chat, editing=True)
        if not connection.pacer.is_idle(limits):
            return
        job = (await self._client.call(GetJobRequest(job_id=job_id), GetJobResponse)).job
        if job.state != JOB_STATE_RUNNING:
            return
        text = shown(job.text[: platform.longest]) * platform.edits
        if text and text != progress.text and connection.pacer.is_idle(limits):
            message = connection.messages(spans_of(text), spare=len(_MORE))[0] + _MORE
            async with connection.turn(limits):
                await self._put(job_id, chat, message, connection)
            progress.text, progress.served_at = text, now
        elif (
            platform.typing_seconds
            and now - progress.typed_at > platform.typing_seconds * self._unit
        ):
            progress.typed_at = now
            async with connection.turn(()):
                await platform.show_typing(chat, progress.ref)

    async def _put(self, job_id: str, chat: Chat, message: str, connection: Connection) -> None:
        async def post() -> None:
            # If we never learn its id, no second one is posted, and the reply is sent anew.
            await self._store(_begin, job_id)
            try:
                message_id = await connection.platform.post(chat, message)
            except (Later, Refused):
                await self._store(forget, job_id)
                raise
            await self._store(
                Tx.run, "UPDATE drafts SET message_id = ? WHERE job_id = ?", message_id, job_id
            )

        row = await self._store(Tx.one, "SELECT message_id FROM drafts WHERE job_id = ?", job_id)
        if row and row[0]:
            await connection.platform.edit(chat, row[0], message)
        elif row is None:
            own = [limit for limit in connection.platform.limits(chat, False) if not limit.shared]
            await connection.pacer.wait(own)
            try:
                await to_the_end(post())
            finally:
                connection.pacer.used(set(own) - set(connection.platform.limits(chat, True)))


def shown(reply: str) -> str:
    text = parts.without_media(clean("assistant", reply))
    return "" if text in openclaw.SILENT_REPLIES else text


def spans_of(text: str) -> list[Span]:
    from clawplane.channels import markdown

    return markdown.read(text)


def find(tx: Tx, job_id: str, reply: Delivery) -> tuple[str, bool]:
    """The id of the job's draft, and whether that is still the last that we sent in its thread."""
    if (row := tx.one("SELECT * FROM drafts WHERE job_id = ?", job_id)) is None:
        return "", False
    between = (reply.target, row["after"], reply.id)
    return row["message_id"] or "", not deliveries.find(
        tx, "target = ? AND id > ? AND id < ?", *between
    )


def forget(tx: Tx, job_id: str) -> None:
    tx.run("DELETE FROM drafts WHERE job_id = ?", job_id)


def _begin(tx: Tx, job_id: str) -> None:
    tx.run("INSERT INTO drafts SELECT ?, NULL, coalesce(max(id), 0) FROM deliveries", job_id)

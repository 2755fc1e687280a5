"""Deals with what is in the inbox. After a crash, each step can be taken again to no effect."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

from clawplane.channels import deliveries, inbox, prompts, threads
from clawplane.channels.alerts import Alerts
from clawplane.channels.connection import Connection
from clawplane.channels.heard import Bounced, Clicked, File, Said
from clawplane.channels.inbox import Item
from clawplane.channels.refusals import Later, Refusal, Refused, repeatable
from clawplane.channels.store import Store, Tx
from clawplane.core import attachments, slash_commands
from clawplane.core.callers import Caller
from clawplane.core.chats import Chat
from clawplane.core.client import Client
from clawplane.core.clock import now_ms
from clawplane.core.errors import PlaneError, ServiceUnavailable, TooLarge
from clawplane.v1 import job_pb2
from clawplane.v1.approval_pb2 import ResolveApprovalResponse
from clawplane.v1.file_pb2 import Attachment, PutAttachmentRequest, PutAttachmentResponse
from clawplane.v1.options_pb2 import ROLE_OPERATOR

# Webhooks can overtake each other, so a message waits this long for any that was sent before it.
_SETTLE_SECONDS = 0.25
# How long a bounce waits for the sending that it has overtaken.
_BOUNCE_MS = 120_000
_GIVE_UP_ON_FILE_MS = 600_000
_HELP = "Send a message to talk to the agent. /stop stops its reply, and /new starts a new session."

_IN_THREAD = "Each thread here is a session. Mention me in that thread, followed by /stop or /new."


class Desk:
    def __init__(
        self,
        connections: Mapping[str, Connection],
        store: Store,
        client: Client,
        alerts: Alerts,
        unit: float,
    ) -> None:
        self._connections = connections
        self._store = store
        self._client = client
        self._alerts = alerts
        self._unit = unit

    async def step(self, lane: str) -> bool:
        item = await self._store(inbox.first, lane)
        if item is None or (connection := self._connections.get(item.connection)) is None:
            return False
        heard, waited = item.heard, now_ms() - item.at
        settles = isinstance(heard, Said) and connection.config.mode == "webhook"
        if settles and 0 < (left := _SETTLE_SECONDS - waited / 1000) <= _SETTLE_SECONDS:
            await asyncio.sleep(left + 0.001)
        elif isinstance(heard, Bounced):
            if waited < _BOUNCE_MS and await self._store(
                deliveries.overtaken, item.connection, heard
            ):
                await asyncio.sleep(self._unit)
            else:
                await self._close(item, lambda tx: self._bounce(tx, heard))
        else:
            chat = connection.chat(heard.chat, heard.thread)
            try:
                if isinstance(heard, Said):
                    await self._hear(item, heard, chat, connection)
                else:
                    await self._click(item, heard, chat, connection)
            except PlaneError as error:
                if error.temporary:
                    raise
                await self._answer(
                    item, chat, f"Your message could not be passed on. {error.message}"
                )
        return True

    async def _hear(self, item: Item, said: Said, chat: Chat, connection: Connection) -> None:
        if said.adrift:
            await self._answer(item, chat, _IN_THREAD)
        elif not said.command:
            job_id = await self._submit(item, said, chat, connection)
            await self._close(
                item, lambda tx: threads.add_job(tx, job_id, chat) if job_id else None
            )
        elif said.command == "stop":
            dropped = await self._store(inbox.drop_before, item, chat)
            for job_id in (open_jobs := await self._store(threads.open_jobs, chat)):
                request = job_pb2.CancelJobRequest(job_id=job_id)
                await self._client.call(request, job_pb2.CancelJobResponse, _caller(said, chat))
            words = "" if open_jobs else "Stopped." if dropped else "Nothing is running."
            await self._answer(item, chat, words)
        elif said.command == "new":
            await self._answer(item, chat, "A new session has started.", threads.start_afresh)
        else:
            await self._answer(item, chat, _HELP)

    async def _submit(self, item: Item, said: Said, chat: Chat, connection: Connection) -> str:
        lines, ids, room = [said.text], list[str](), attachments.MAX_BYTES
        for n, file in enumerate(said.files):
            try:
                if len(ids) == attachments.MAX_FILES or file.size > room:
                    raise Refused(attachments.TOO_LARGE)
                content = await self._download(item, file, connection)
                if len(content) > room:
                    raise Refused(attachments.TOO_LARGE)
                request = PutAttachmentRequest(
                    file=Attachment(name=file.name, media_type=file.media_type, content=content)
                )
                ids.append((await self._client.call(request, PutAttachmentResponse)).id)
                room -= len(content)
                lines.append(attachments.line_for(file.name))
            except (Refusal, TooLarge) as refusal:
                words = f"The file {file.name[:200]} did not come through. {refusal}"
                await self._store(deliveries.notify, f"file:{item.id}:{n}", chat, words)
                lines.append(f"[{words}]")
        if said.files and not await self._store(inbox.is_open, item):
            return ""  # it was stopped meanwhile
        text = "\n".join(filter(None, lines))
        if not said.direct:
            text = f"{' '.join(said.name[:100].split()) or said.sender[0]}: {text}"
        submit = job_pb2.SubmitJobRequest(
            agent=connection.config.agent,
            message=slash_commands.as_words(text),
            idempotency_key=f"{connection.id}:{said.key}"[:1000],
            thread=await self._store(threads.session_of, chat),
            deliver_to=str(chat),
            attachment_ids=ids,
        )
        job = await self._client.call(submit, job_pb2.SubmitJobResponse, _caller(said, chat))
        return job.job_id

    async def _download(self, item: Item, file: File, connection: Connection) -> bytes:
        try:
            async with connection.turn(()):
                with repeatable():
                    return await connection.platform.download(file)
        except Later as later:
            if now_ms() - item.at > _GIVE_UP_ON_FILE_MS * self._unit:
                raise
            await asyncio.sleep(later.seconds)
            raise ServiceUnavailable(str(later)) from None

    async def _click(self, item: Item, click: Clicked, chat: Chat, connection: Connection) -> None:
        words = "Only an approver can answer this."
        if connection.is_approver(click.sender):
            try:
                request = await self._store(prompts.answer_for, connection.id, click.button)
                await self._client.call(request, ResolveApprovalResponse, _caller(click, chat))
                words = ""
            except ServiceUnavailable:
                raise
            except PlaneError as error:
                words = f"That was not taken: {error.message}"
        told = True
        with suppress(Refusal):
            told = await connection.platform.answer_click(click, words)
        await self._answer(item, chat, "" if told else words)

    def _bounce(self, tx: Tx, bounced: Bounced) -> None:
        if delivery := deliveries.bounce(tx, bounced):
            self._alerts.of_delivery(tx, delivery)

    async def _answer(
        self, item: Item, chat: Chat, words: str, change: Callable[[Tx, Chat], None] | None = None
    ) -> None:
        def answer(tx: Tx) -> None:
            if change:
                change(tx, chat)
            if words:
                deliveries.notify(tx, f"answer:{item.id}", chat, words)

        await self._close(item, answer)

    async def _close(self, item: Item, work: Callable[[Tx], None]) -> None:
        def close(tx: Tx) -> None:
            work(tx)
            inbox.close(tx, item)

        await self._store(close)


def _caller(heard: Said | Clicked, chat: Chat) -> Caller:
    """So that the audit says who it was."""
    return Caller(f"{chat.connection}:{heard.sender[0]}", ROLE_OPERATOR)

"""Sends each chat's deliveries in order, and repeats only what is known not to have arrived."""

from collections.abc import Mapping
from contextlib import suppress

from clawplane.channels import deliveries, drafts, replies
from clawplane.channels.alerts import Alerts
from clawplane.channels.connection import Connection
from clawplane.channels.deliveries import Delivery, Step
from clawplane.channels.drafts import Drafts
from clawplane.channels.refusals import Doubt, Later, Refused, explained, repeatable
from clawplane.channels.spans import Span
from clawplane.channels.store import Store, Tx
from clawplane.core.chats import Chat
from clawplane.core.client import Client
from clawplane.core.clock import DAY_MS, now_ms
from clawplane.core.errors import ServiceUnavailable, as_plane_error
from clawplane.core.tasks import to_the_end
from clawplane.v1.file_pb2 import Attachment, GetReplyFileRequest, GetReplyFileResponse

_GIVE_UP_MS = DAY_MS
# A runtime that is down must not hold a chat up for as long as that, for one file.
_GIVE_UP_ON_FILE_MS = 120_000
_CUT_OFF = "Clawplane stopped while it was being sent."


class Outbox:
    def __init__(
        self,
        connections: Mapping[str, Connection],
        store: Store,
        client: Client,
        alerts: Alerts,
        unit: float,
    ) -> None:
        self.drafts = Drafts(store, client, unit)
        self._connections = connections
        self._store = store
        self._client = client
        self._alerts = alerts
        self._unit = unit

    async def step(self, lane: str) -> bool:
        connection = self._connections.get(Chat.parse(lane).connection)
        delivery = await self._store(
            deliveries.find, "lane = ? AND state = ?", lane, deliveries.WAITING
        )
        if delivery is None:
            if connection:
                await self.drafts.write(lane, connection)
            return False
        try:
            if connection is None:
                raise Refused(f"The config file has no connection {delivery.chat.connection}.")
            await self._deliver(delivery, connection)
        except Exception as failure:
            error = explained(failure, "A delivery")
            passing = isinstance(error, Later) or getattr(error, "temporary", False)
            await self._set_back(delivery, str(error), passing)
        return True

    async def _deliver(self, delivery: Delivery, connection: Connection) -> None:
        if delivery.steps is None:
            delivery.steps = await replies.steps_of(delivery, connection, self._store, self._client)
        for step in delivery.steps:
            if step.mark == "sending":
                step.mark, delivery.error = "unknown", _CUT_OFF
                await self._store(self._record, delivery, connection)
            if (step.how, step.mark) == ("look", "waiting"):
                delivery.steps += await replies.files_of(
                    delivery, step, connection, self._client, self._unit
                )
                step.mark = "sent"
                await self._store(self._record, delivery, connection)
            while step.mark == "waiting":
                file = await self._file(delivery, step, connection)
                limits = connection.platform.limits(delivery.chat, step.how in ("edit", "delete"))
                async with connection.turn(limits):
                    await to_the_end(self._take(delivery, step, file, connection))
        if not delivery.steps:
            await self._store(self._record, delivery, connection)

    async def _take(
        self, delivery: Delivery, step: Step, file: Attachment | None, connection: Connection
    ) -> None:
        platform, chat = connection.platform, delivery.chat
        if step.how not in ("edit", "delete"):
            step.mark = "sending"
            await self._store(deliveries.save, delivery)
        try:
            if step.how == "edit":
                with repeatable():
                    await platform.edit(chat, step.message_id, step.text)
            elif step.how == "delete":
                with suppress(Refused), repeatable():
                    await platform.delete(chat, step.message_id)
            elif file:
                step.message_id = await platform.upload(chat, file)
            else:
                step.message_id = await platform.post(chat, step.text, step.buttons)
            step.mark = "sent"
        except Later:
            step.mark = "waiting"
            raise
        except Doubt as doubt:
            step.mark, delivery.error = "unknown", f"{doubt} It may have been sent."
        except Refused as refusal:
            if step.how == "edit":  # someone has deleted that message
                step.how = "post"
                return
            step.mark = "failed"
            delivery.error, delivery.until_heard = str(refusal), refusal.until_heard
        await self._store(self._record, delivery, connection)

    async def _file(
        self, delivery: Delivery, step: Step, connection: Connection
    ) -> Attachment | None:
        """One that cannot be had becomes a message that says so."""
        if step.how == "attach":
            return Attachment(name="reply.txt", media_type="text/plain", content=step.text.encode())
        if step.how != "upload":
            return None
        profile, _, agent_id = delivery.agent.partition("/")
        request = GetReplyFileRequest(
            profile=profile, agent_id=agent_id, path=step.text, session_key=delivery.session_key
        )
        try:
            return (await self._client.call(request, GetReplyFileResponse)).file
        except Exception as failure:
            error = as_plane_error(failure, "Reading a file")
            if error.temporary and self._age_of(delivery) < _GIVE_UP_ON_FILE_MS:
                raise
        words = f"The file {step.text.rpartition('/')[2][:200]} could not be sent: {error.message}"
        step.how, step.text = "post", connection.messages([Span(words)])[0]
        return None

    async def _set_back(self, delivery: Delivery, error: str, passing: bool) -> None:
        """Raises if it is to be tried again, so that its lane waits."""
        if passing and self._age_of(delivery) < _GIVE_UP_MS:
            await self._store(self._stall, delivery, error)
            raise ServiceUnavailable(error)
        delivery.give_up(error, "failed")
        await self._store(self._record, delivery, None)

    def _stall(self, tx: Tx, delivery: Delivery, error: str) -> None:
        delivery.stalled_by = error
        deliveries.save(tx, delivery)
        name = delivery.chat.connection
        self._alerts.sound(
            tx, f"stalled:{name}", f"Nothing can be sent on {name}. {error}", lasting=True
        )

    def _record(self, tx: Tx, delivery: Delivery, connection: Connection | None) -> None:
        bounces = bool(connection and connection.platform.bounces)
        delivery.stalled_by = ""
        deliveries.save(tx, delivery, bounces)
        if bounces:
            deliveries.note_sent(tx, delivery)
        if delivery.state != deliveries.WAITING:
            drafts.forget(tx, delivery.job_id)
            self._alerts.of_delivery(tx, delivery)

    def _age_of(self, delivery: Delivery) -> float:
        return (now_ms() - delivery.queued_at) / self._unit

"""The channels service's RPC handlers."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from clawplane.channels import agents, alerts, api_sessions, deliveries, inbox, senders, store
from clawplane.channels.connection import Connection
from clawplane.channels.current import Current
from clawplane.channels.store import Store, Tx
from clawplane.core import backups, callers
from clawplane.core.audit_relay import AuditRelay
from clawplane.core.chats import WEBHOOK_PATH
from clawplane.core.client import Client
from clawplane.core.database import migrate, open_database
from clawplane.core.errors import NotFound
from clawplane.core.files import exclusive
from clawplane.core.retention import Retention
from clawplane.core.server import methods_of, serving
from clawplane.core.tasks import background, wait_at_most
from clawplane.v1 import channel_pb2 as pb
from clawplane.v1.options_pb2 import OWNER_CHANNELS


@asynccontextmanager
async def running(
    state_dir: Path, client: Client, address: str, key: str, retention: Retention, unit: float = 1
) -> AsyncIterator[int]:
    """Serves the channels, and yields its port."""
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(state_dir, "channels"))
        migrate(state_dir / store.FILE_NAME, store.MIGRATIONS)
        stored = Store(await stack.enter_async_context(open_database(state_dir / store.FILE_NAME)))
        await stack.enter_async_context(
            background(
                stored.run(), retention.apply(lambda cutoff: stored(deliveries.prune, cutoff))
            )
        )
        current = Current(state_dir, stored, client, unit)
        await stack.enter_async_context(background(current.follow_config(), current.run()))
        await wait_at_most(current.tried, 5)
        methods = methods_of(Channels(current, stored, client))
        methods["backup"] = backups.of_files(state_dir, store.FILE_NAME)
        audit = AuditRelay("channels", client).record
        yield await stack.enter_async_context(serving(methods, audit, OWNER_CHANNELS, address, key))


class Channels:
    def __init__(self, current: Current, stored: Store, client: Client) -> None:
        self._current = current
        self._store = stored
        self._client = client

    async def receive_webhook(self, request: pb.ReceiveWebhookRequest) -> pb.ReceiveWebhookResponse:
        connections = self._current.board.connections
        connection = connections.get(request.connection.lower())
        if connection is None or connection.config.mode != "webhook":
            raise NotFound("No connection takes webhooks there.")
        all_heard, answer = connection.platform.hear(request)
        found = [(connection, all_heard)]
        # An app of WhatsApp's has one address for all its numbers.
        if request.method == "POST" and (app := connection.config.secrets.get("appSecret")):
            found = [
                (c, c.platform.hear(request)[0])
                for c in connections.values()
                if c.config.secrets.get("appSecret") == app
            ]
        for own, all_heard in found:
            if all_heard:
                await self._store(inbox.take, own, all_heard)
        return pb.ReceiveWebhookResponse(text=answer)

    async def list_connections(
        self, request: pb.ListConnectionsRequest
    ) -> pb.ListConnectionsResponse:
        def describe(tx: Tx) -> list[pb.ChatConnection]:
            return [_shown(tx, c, faults.get(c.id)) for c in connections if c.config.agent]

        connections = list(self._current.board.connections.values())
        faults = await agents.faults_of(self._client, connections)
        return pb.ListConnectionsResponse(connections=await self._store(describe))

    async def list_senders(self, request: pb.ListSendersRequest) -> pb.ListSendersResponse:
        return pb.ListSendersResponse(senders=await self._store(senders.list_senders))

    async def pair_sender(self, request: pb.PairSenderRequest) -> pb.PairSenderResponse:
        by = callers.current.get().name
        return pb.PairSenderResponse(sender=await self._store(senders.pair, request.code, by))

    async def remove_sender(self, request: pb.RemoveSenderRequest) -> pb.RemoveSenderResponse:
        await self._store(senders.remove, request.connection, request.sender)
        return pb.RemoveSenderResponse()

    async def list_deliveries(self, request: pb.ListDeliveriesRequest) -> pb.ListDeliveriesResponse:
        return await self._store(deliveries.list_deliveries, request)

    async def retry_delivery(self, request: pb.RetryDeliveryRequest) -> pb.RetryDeliveryResponse:
        return pb.RetryDeliveryResponse(delivery=await self._store(deliveries.retry, request.id))

    async def list_alerts(self, request: pb.ListAlertsRequest) -> pb.ListAlertsResponse:
        return pb.ListAlertsResponse(alerts=await self._store(alerts.list_alerts))

    async def dismiss_alert(self, request: pb.DismissAlertRequest) -> pb.DismissAlertResponse:
        await self._store(self._current.board.alerts.dismiss, request.key)
        return pb.DismissAlertResponse()

    async def open_api_session(
        self, request: pb.OpenApiSessionRequest
    ) -> pb.OpenApiSessionResponse:
        config = self._current.board.config
        agent = await agents.address_of(
            self._client, config.agents.get(request.agent) or request.agent.lower()
        )
        request.agent = request.agent or agent
        return pb.OpenApiSessionResponse(
            session=await self._store(api_sessions.open_session, request, agent)
        )

    async def get_api_session(self, request: pb.GetApiSessionRequest) -> pb.GetApiSessionResponse:
        session = await self._store(api_sessions.require, request.key)
        own = (
            c for c in reversed(self._current.board.config.connections) if c.agent == session.agent
        )
        return pb.GetApiSessionResponse(
            session=session, connections={c.platform: c.id for c in own}
        )

    async def close_api_session(
        self, request: pb.CloseApiSessionRequest
    ) -> pb.CloseApiSessionResponse:
        await self._store(api_sessions.close, request.key)
        return pb.CloseApiSessionResponse()


def _shown(tx: Tx, connection: Connection, fault: str | None) -> pb.ChatConnection:
    config = connection.config
    if fault or connection.error:
        state = pb.ChatConnection.STATE_ERROR
    elif connection.error is None:
        state = pb.ChatConnection.STATE_CONNECTING
    else:
        state = pb.ChatConnection.STATE_CONNECTED
    return pb.ChatConnection(
        id=config.id,
        platform=config.platform,
        mode=config.mode,
        agent=config.agent,
        allow_from=config.allow_from,
        approvers=config.approvers,
        state=state,
        error=fault,
        webhook_path=f"{WEBHOOK_PATH}/{config.id}" if config.mode == "webhook" else None,
        waiting=deliveries.count(tx, config.id, deliveries.WAITING),
    )

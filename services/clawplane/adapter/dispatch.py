"""What the scheduler and the channels ask of the adapter."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from clawplane.adapter.attachments import Attachments
from clawplane.adapter.channel_config import Chats
from clawplane.adapter.journal import Commons
from clawplane.adapter.runs import Runs
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.trash import Trash
from clawplane.core.errors import FleetPaused, GatewayUnavailable, NotFound, OverBudget, PlaneError
from clawplane.core.tasks import to_the_end
from clawplane.v1.channel_config_pb2 import WatchChannelConfigRequest, WatchChannelConfigResponse
from clawplane.v1.dispatch_pb2 import (
    StartRunsRequest,
    StartRunsResponse,
    WatchFleetRequest,
    WatchFleetResponse,
)
from clawplane.v1.profile_pb2 import CAPABILITY_CRON
from clawplane.v1.run_pb2 import SendMessageRequest


class Dispatch:
    def __init__(
        self,
        runtimes: Runtimes,
        commons: Commons,
        runs: Runs,
        trash: Trash,
        chats: Chats,
        attachments: Attachments,
    ) -> None:
        self._chats = chats
        self._attachments = attachments
        self._runtimes = runtimes
        self._commons = commons
        self._runs = runs
        self._trash = trash

    async def watch_fleet(self, request: WatchFleetRequest) -> AsyncGenerator[WatchFleetResponse]:
        while True:
            changed, deleted = self._commons.changes.next(), await self._trash.deletions()
            yield WatchFleetResponse(
                default=self._runtimes.default,
                profiles={runtime.journal.profile: _outline(runtime) for runtime in self._runtimes},
                holds=self._commons.gate.holds(),
                stops=self._commons.gate.stops,
                deleted=deleted,
                connections=self._chats.names,
                schedules=self._chats.schedules,
            )
            await changed.wait()

    async def watch_channel_config(
        self, request: WatchChannelConfigRequest
    ) -> AsyncGenerator[WatchChannelConfigResponse]:
        yield WatchChannelConfigResponse(config=self._chats.channels)
        await asyncio.Future()

    async def start_runs(self, request: StartRunsRequest) -> StartRunsResponse:
        """A run that is in the log must be sent, even if its scheduler has died meanwhile."""
        return await to_the_end(self._start_runs(request))

    async def _start_runs(self, request: StartRunsRequest) -> StartRunsResponse:
        response = StartRunsResponse()

        async def start(run: StartRunsRequest.Run) -> None:
            message = SendMessageRequest(
                session_key=run.session_key, message=run.message, idempotency_key=run.run_id
            )
            with suppress(PlaneError):  # the log says what became of it
                try:
                    runtime = self._runtimes.get(request.profile)
                    files = await self._attachments.for_gateway(run.attachment_ids)
                    extra = {"attachments": files} if files else {}
                    if (await self._runs.start(runtime, message, extra, run.job_id)).repeated:
                        response.repeated.append(run.run_id)
                except (GatewayUnavailable, FleetPaused, OverBudget, NotFound):
                    response.held.append(run.run_id)

        await asyncio.gather(*map(start, request.runs))
        return response


def _outline(runtime: Runtime) -> WatchFleetResponse.Profile:
    journal = runtime.journal
    cause = journal.connection.error or "It is still connecting."
    return WatchFleetResponse.Profile(
        hold="" if journal.connected else f"{journal.profile} is not connected. {cause}",
        max_jobs=runtime.profile.job_limit,
        has_cron=CAPABILITY_CRON in runtime.driver.capabilities,
        agent_ids=[agent.agent_id.lower() for agent in journal.agents],
    )

"""The Python client. See docs/grpc.md."""

import os
import uuid
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

from google.protobuf.message import Message

from clawplane.cli import places, remote
from clawplane.core.client import all_pages
from clawplane.core.errors import PlaneError
from clawplane.core.rpcs import RPCS
from clawplane.v1 import approval_pb2, event_pb2, run_pb2
from clawplane.v1.agent_pb2 import Agent, ListAgentsRequest, ListAgentsResponse

__all__ = ["Clawplane", "PlaneError"]


class Clawplane:
    """What is not given is found as the command line finds it. Use it with `async with`."""

    def __init__(self, address: str = "", token: str = "") -> None:
        folder = Path(os.environ.get("CLAWPLANE_STATE_DIR") or places.DEFAULT_STATE_DIR)
        address = address or os.environ.get("CLAWPLANE_ADDRESS", "")
        self._client = remote.connect(folder.expanduser(), address, token)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._client.__aexit__(*failure)

    async def call(self, request: Message) -> Any:
        """Calls the RPC that takes this request, and returns its response."""
        return await self._client.call(request, RPCS[type(request)].response)

    def stream(self, request: Message) -> AsyncIterator[Any]:
        return self._client.stream(request, RPCS[type(request)].response)

    async def agents(self) -> list[Agent]:
        return list((await all_pages(self._client, ListAgentsRequest(), ListAgentsResponse)).agents)

    async def send(self, agent: Agent, message: str, key: str = "") -> run_pb2.SendMessageResponse:
        """To its main session. The same `key` again starts nothing."""
        request = run_pb2.SendMessageRequest(
            profile=agent.profile,
            session_key=agent.session_key,
            message=message,
            idempotency_key=key or str(uuid.uuid4()),
        )
        return await self._client.call(request, run_pb2.SendMessageResponse)

    async def follow(self, sent: run_pb2.SendMessageResponse) -> AsyncIterator[event_pb2.Event]:
        """Yields each event of the run once, and waits through restarts, until it has ended."""
        request = event_pb2.WatchRunRequest(profile=sent.profile, run_id=sent.run_id)
        async for page in remote.resuming(
            self._client, lambda: request, event_pb2.WatchRunResponse
        ):
            for event in page.events:
                request.after_id = event.id
                yield event

    async def answer(
        self, approval: approval_pb2.Approval, decision: approval_pb2.Decision
    ) -> None:
        await self.call(
            approval_pb2.ResolveApprovalRequest(
                profile=approval.profile, id=approval.id, decision=decision
            )
        )

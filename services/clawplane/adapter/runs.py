"""The one way that a run starts: stored first, then sent, and never twice for one key."""

import asyncio
from contextlib import suppress

import msgspec

from clawplane.adapter.driver import Params
from clawplane.adapter.runtimes import Runtime
from clawplane.core import openclaw
from clawplane.core.client import Client
from clawplane.core.errors import (
    GatewayDisconnected,
    GatewayTimeout,
    GatewayUnavailable,
    NotFound,
    PlaneError,
)
from clawplane.core.tasks import to_the_end
from clawplane.v1 import run_pb2
from clawplane.v1.event_pb2 import RunEnded, RunStarted
from clawplane.v1.run_pb2 import (
    GetRunRequest,
    GetRunResponse,
    SendMessageRequest,
    SendMessageResponse,
)

# What a gateway answers to a repeated key. Any other state is `error`.
_STATUSES = {
    run_pb2.RUN_STATE_RUNNING: "in_flight",
    run_pb2.RUN_STATE_WAITING: "in_flight",
    run_pb2.RUN_STATE_DONE: "ok",
    run_pb2.RUN_STATE_MERGED: "ok",
}


class _Answer(openclaw.Shape):
    status: str | None = None
    aborted: bool | None = None


class Runs:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._sending: dict[tuple[str, str], asyncio.Event] = {}

    async def start(
        self, runtime: Runtime, request: SendMessageRequest, extra: Params | None = None
    ) -> SendMessageResponse:
        """`extra` holds further `chat.send` parameters, such as attachments."""
        key = (runtime.journal.profile, request.idempotency_key)
        # A repeat waits for the first attempt, which may yet be refused.
        while key in self._sending:
            await self._sending[key].wait()
        self._sending[key] = asyncio.Event()
        try:
            return await to_the_end(self._start(runtime, request, extra or {}))
        finally:
            self._sending.pop(key).set()

    async def _start(
        self, runtime: Runtime, request: SendMessageRequest, extra: Params
    ) -> SendMessageResponse:
        journal, run_id = runtime.journal, request.idempotency_key
        try:
            await runtime.require_connected()
        except GatewayUnavailable:
            # "Unavailable" says that nothing was sent, which is not so of a key that was used.
            with suppress(NotFound):
                if not (first := await self._find(journal.profile, run_id)).refused:
                    return _repeat(first)
            raise
        session_key = journal.full_key(request.session_key)
        started = RunStarted(run_id=run_id, session_key=session_key, message=request.message)
        if not await journal.commit(started):
            return _repeat(await self._find(journal.profile, run_id))
        params = {
            **extra,
            "sessionKey": request.session_key,
            "message": request.message,
            "idempotencyKey": run_id,
            "deliver": request.deliver,
        }
        ended = RunEnded(run_id=run_id, session_key=session_key, state=run_pb2.RUN_STATE_FAILED)
        try:
            payload = await runtime.call("chat.send", params)
        except (GatewayTimeout, GatewayDisconnected):
            raise  # it may be running, and reconciliation will find out
        except PlaneError as error:
            ended.error, ended.refused = error.message, True
            journal.write(ended)
            await journal.outbox.try_to_flush()
            raise
        # No events follow these answers, so nothing else would end the run.
        answer = openclaw.read(payload, _Answer) or _Answer()
        if answer.aborted is not None:  # the message was a word for "stop"
            journal.recover("chat", openclaw.ending(run_id, session_key, "final"))
        elif answer.status in ("ok", "error", "timeout"):
            ended.error = "The runtime had seen this idempotency key before, and started nothing."
            journal.write(ended)
        return SendMessageResponse(profile=journal.profile, run_id=run_id, payload=payload)

    async def _find(self, profile: str, run_id: str) -> run_pb2.Run:
        request = GetRunRequest(profile=profile, run_id=run_id)
        return (await self._client.call(request, GetRunResponse)).run


def _repeat(run: run_pb2.Run) -> SendMessageResponse:
    payload = msgspec.json.encode(
        {"runId": run.run_id, "status": _STATUSES.get(run.state, "error")}
    )
    return SendMessageResponse(
        profile=run.profile, run_id=run.run_id, repeated=True, payload=payload
    )

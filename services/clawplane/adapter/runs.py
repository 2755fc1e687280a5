"""The one way that a run starts: stored first, then sent, and never twice for one key."""

import asyncio
import re
from contextlib import suppress

import msgspec

from clawplane.adapter import cron
from clawplane.adapter.driver import CALL_SECONDS, SLOW_CALL_SECONDS, Params
from clawplane.adapter.journal import Journal
from clawplane.adapter.runtime import Runtime
from clawplane.core import addresses, codec, openclaw, slash_commands
from clawplane.core.errors import (
    FleetPaused,
    GatewayDisconnected,
    GatewayTimeout,
    GatewayUnavailable,
    InvalidArgument,
    NotFound,
    OverBudget,
    PlaneError,
)
from clawplane.core.validation import validate
from clawplane.v1 import run_pb2
from clawplane.v1.event_pb2 import RunEnded, RunStarted
from clawplane.v1.gateway_pb2 import CallGatewayRequest, CallGatewayResponse
from clawplane.v1.run_pb2 import (
    GetRunRequest,
    GetRunResponse,
    SendMessageRequest,
    SendMessageResponse,
)

# A gateway starts the session afresh, and sends no event that says so.
_RESET = re.compile(r"\s*/(new|reset)\s*\Z", re.IGNORECASE)
_SLOW_METHODS = ("agent.wait", "skills.install")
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
    def __init__(self) -> None:
        self._sending: dict[tuple[str, str], asyncio.Event] = {}

    async def send_message(
        self, runtime: Runtime, request: SendMessageRequest
    ) -> SendMessageResponse:
        return await self.start(runtime, request, {})

    async def abort_run(
        self, runtime: Runtime, request: run_pb2.AbortRunRequest
    ) -> run_pb2.AbortRunResponse:
        await runtime.settled()
        key = runtime.journal.full_key(request.session_key)
        one = {"runId": request.run_id} if request.run_id else {}
        payload = await runtime.call("chat.abort", {"sessionKey": key, **one})
        await runtime.journal.outbox.try_to_flush()
        return run_pb2.AbortRunResponse(run_ids=openclaw.aborted_runs(payload), payload=payload)

    async def call_gateway(
        self, runtime: Runtime, request: CallGatewayRequest
    ) -> CallGatewayResponse:
        """It is here because a `chat.send` by this door must be stored like any other."""
        params = openclaw.read(request.params or b"{}", openclaw.Json)
        if params is None:
            raise InvalidArgument("params must be a JSON object.", field="params")
        if request.method == "chat.send":
            message = codec.from_json(params, SendMessageRequest)
            validate(message)
            return CallGatewayResponse(payload=(await self.start(runtime, message, params)).payload)
        if request.method == "cron.run":
            return CallGatewayResponse(payload=await cron.run(runtime, params))
        timeout = SLOW_CALL_SECONDS if request.method in _SLOW_METHODS else CALL_SECONDS
        return CallGatewayResponse(payload=await runtime.call(request.method, params, timeout))

    async def start(
        self, runtime: Runtime, request: SendMessageRequest, extra: Params, job_id: str = ""
    ) -> SendMessageResponse:
        """`extra` holds further `chat.send` parameters, such as attachments."""
        slash_commands.check(request.message)
        key = (runtime.journal.profile, request.idempotency_key)
        # A repeat waits for the first attempt, which may yet be refused.
        while key in self._sending:
            await self._sending[key].wait()
        self._sending[key] = asyncio.Event()
        try:
            return await self._start(runtime, request, extra, job_id)
        finally:
            self._sending.pop(key).set()

    async def _start(
        self, runtime: Runtime, request: SendMessageRequest, extra: Params, job_id: str
    ) -> SendMessageResponse:
        journal, run_id = runtime.journal, request.idempotency_key
        try:
            await runtime.require_connected()
            session_key = journal.full_key(request.session_key)
            await journal.gate.check(journal.profile, addresses.agent_of(session_key))
        except (GatewayUnavailable, FleetPaused, OverBudget):
            # These say that nothing was sent, which is not so of a key that was used.
            with suppress(NotFound):
                if not (first := await _find(journal, run_id)).refused:
                    return _repeat(first)
            raise
        message = await journal.memory.with_recall(journal.profile, session_key, request.message)
        started = RunStarted(
            run_id=run_id, session_key=session_key, message=request.message, job_id=job_id or None
        )
        if not await journal.commit(started):
            return _repeat(await _find(journal, run_id))
        params = {
            **extra,
            "sessionKey": session_key,
            "message": message,
            "idempotencyKey": run_id,
            "deliver": request.deliver,
        }
        ended = RunEnded(run_id=run_id, session_key=session_key, state=run_pb2.RUN_STATE_FAILED)
        try:
            payload = await runtime.call("chat.send", params)
        except (GatewayTimeout, GatewayDisconnected):
            raise  # it may be running, and reconciliation will find out
        except PlaneError as error:
            ended.error, ended.refused, ended.retryable = error.message, True, error.temporary
            journal.write(ended)
            await journal.outbox.try_to_flush()
            raise
        is_openclaw = runtime.driver.dialect.is_openclaw or runtime.profile.kind == "managed"
        if is_openclaw and _RESET.match(request.message):
            journal.recover("sessions.changed", {"sessionKey": session_key, "reason": "reset"})
        # No events follow these answers, so nothing else would end the run.
        answer = openclaw.read(payload, _Answer) or _Answer()
        if answer.aborted is not None:  # the message was a word for "stop"
            journal.recover("chat", openclaw.ending(run_id, session_key, "final"))
        elif answer.status in ("ok", "error", "timeout"):
            ended.error = "The runtime had seen this idempotency key before, and started nothing."
            journal.write(ended)
        return SendMessageResponse(profile=journal.profile, run_id=run_id, payload=payload)


async def _find(journal: Journal, run_id: str) -> run_pb2.Run:
    request = GetRunRequest(profile=journal.profile, run_id=run_id)
    return (await journal.client.call(request, GetRunResponse)).run


def _repeat(run: run_pb2.Run) -> SendMessageResponse:
    payload = msgspec.json.encode(
        {"runId": run.run_id, "status": _STATUSES.get(run.state, "error")}
    )
    return SendMessageResponse(
        profile=run.profile, run_id=run.run_id, repeated=True, payload=payload
    )

"""The fake gateway must do what the real ones were recorded doing."""

import json

import pytest
from websockets.asyncio.client import connect

from tests import traces
from tests.fakes.gateway import FakeGateway

RUNS = ("run-chat", "run-exec", "run-abort", "run-reject", "run-subscribed")
METHODS = (
    *("connect", "agents.list", "sessions.subscribe", "sessions.list"),
    *("chat.send", "chat.abort", "chat.history", "agent.wait"),
    *("exec.approval.list", "exec.approval.resolve"),
)
# Their values must match, and not only their types.
TELLING = (
    *("type", "ok", "event", "protocol", "scopes", "status", "aborted", "runIds", "code", "reason"),
    *("runId", "sessionKey", "state", "stream", "phase", "role", "text", "delta", "deltaText"),
    *("stopReason", "command", "decision", "allowedDecisions", "idempotencyKey", "input", "output"),
)


def modelled(frame):
    """Whether the fake claims to send such an event."""
    payload = frame["payload"]
    if frame["event"] == "session.message" or frame["event"].startswith("exec.approval."):
        return True
    if not payload.get("runId", "").startswith((*RUNS, "exec-approval-followup")):
        return False
    if frame["event"] == "agent" and payload["stream"] == "lifecycle":
        return payload["data"]["phase"] in ("start", "end", "error")
    if frame["event"] == "agent":
        return payload["stream"] in ("assistant", "tool")
    return frame["event"] == "chat" and payload["state"] != "status"


def assert_within(fake, real, path=""):
    """The fake may leave fields out, but invents none."""
    if isinstance(fake, dict):
        for key, value in fake.items():
            assert key in real, f"{path}.{key} was never recorded"
            assert_within(value, real[key], f"{path}.{key}")
    elif path.rpartition(".")[2] in TELLING:
        assert fake == real, path
    elif isinstance(fake, list):
        assert bool(fake) == bool(real), path
        for ours, theirs in zip(fake, real, strict=False):
            assert_within(ours, theirs, path + "[]")
    else:
        assert type(fake) is type(real), path


@pytest.mark.parametrize("protocol", [3, 4])
async def test_the_recorded_requests_get_the_recorded_events_and_answers(protocol):
    text = json.dumps(traces.frames(protocol))
    asked = next(f for f in traces.frames(protocol) if f.get("event") == "exec.approval.requested")
    recorded = json.loads(text.replace(asked["payload"]["id"], "approval-of-run-exec"))
    answers = {frame["id"]: frame for frame in recorded if frame["type"] == "res"}
    heard, expected, ended = [], [], set()

    async with FakeGateway(protocol) as gateway, connect(gateway.url, proxy=None) as socket:
        gateway.token = "test-token"
        assert_within(json.loads(await socket.recv()), recorded[0])

        async def receive():
            frame = json.loads(await socket.recv())
            if frame["type"] == "event":
                heard.append(frame)
            return frame

        for frame in recorded[1:]:
            if frame["type"] == "event" and modelled(frame):
                expected.append(frame)
            elif frame["type"] == "req" and frame["method"] in METHODS:
                params = frame["params"]
                if params.get("idempotencyKey", params.get("runId", RUNS[0])) not in RUNS:
                    continue
                while len(heard) < len(expected):
                    await receive()
                await socket.send(json.dumps(frame))
                while (answer := await receive())["type"] != "res":
                    pass
                assert_within(answer, answers[frame["id"]], frame["method"])
        while len(heard) < len(expected):
            await receive()

    for fake, real in zip(heard, expected, strict=True):
        assert_within(fake, real, real["event"])
        assert ("seq" in fake) == ("seq" in real)
        assert ("message" in fake["payload"]) == ("message" in real["payload"])
        ended.add(real["payload"].get("state"))
    assert ended >= {"delta", "final", "aborted", "error"}

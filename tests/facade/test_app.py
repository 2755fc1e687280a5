import asyncio
import io
import json

import pytest

from clawplane.core.rpcs import MAX_REQUEST_BYTES
from clawplane.facade.routes import ROUTES
from tests.clients import new_session
from tests.fakes.model import REPLY

SEND = {"sessionKey": "main", "message": "Hi", "idempotencyKey": "k"}


@pytest.mark.parametrize(
    ("path", "body", "status", "field"),
    [
        ("/api/intents/chat-send", b"{", 400, "body"),
        ("/api/intents/chat-send", b"[]", 400, "body"),
        ("/api/intents/chat-send", b"[" * 10**5, 400, "body"),
        ("/api/intents/chat-send", b'{"message": "\xff"}', 400, "body"),
        ("/api/intents/chat-send", {**SEND, "message": 7}, 400, "message"),
        ("/api/intents/chat-send", {**SEND, "deliver": "false"}, 400, "deliver"),
        ("/api/intents/chat-send?profile=*", SEND, 400, "profile"),
        ("/api/intents/chat-send?profile=none", SEND, 404, "profile"),
        ("/api/intents/chat-send?profile=demo", {**SEND, "profile": "other"}, 400, "profile"),
        ("/api/intents/chat-abort", {}, 400, "sessionKey"),
        ("/api/intents/agent-wait", {"runId": "r", "timeoutMs": 1e99}, 400, "timeoutMs"),
        ("/api/intents/exec-approval-resolve", {"id": "x", "decision": "yes"}, 400, "decision"),
        ("/api/runtime/call", {}, 400, "method"),
        ("/api/runtime/call", {"method": "health", "params": []}, 400, "params"),
        ("/api/runtime/call", {"method": "chat.send", "params": {}}, 400, "sessionKey"),
        ("/api/runtime/summary?profile=none", None, 404, "profile"),
        ("/api/runtime/stream?profile=none", None, 404, "profile"),
        ("/api/runtime/stream?profile=demo&agent=other/main", None, 400, "agentId"),
        ("/api/runtime/agents/%20/history", None, 400, "agentId"),
        ("/api/runtime/runs?session=main", None, 400, "sessionKey"),
        ("/api/runtime/runs?state=busy", None, 400, "state"),
        ("/api/runtime/runs?pageToken=x", None, 400, "pageToken"),
        ("/api/runtime/runs/none", None, 404, "runId"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_bad_input_names_its_field(api, path, body, status, field):
    data = json.dumps(body).encode() if isinstance(body, dict) else body

    answered, error = await api.request("GET" if body is None else "POST", path, data=data)

    assert (answered, error["field"]) == (status, field)
    assert isinstance(error["error"], str)


@pytest.mark.parametrize("chunked", [None, True])
async def test_a_body_past_the_limit_is_refused(api, chunked):
    data = io.BytesIO(b" " * (MAX_REQUEST_BYTES + 1))
    keep_open = {**dict(api.metadata), "connection": "keep-alive"}

    status, error = await api.request(
        "POST", "/api/intents/chat-send", keep_open, data=data, chunked=chunked
    )

    assert (status, error["code"]) == (413, "TOO_LARGE")


async def test_unknown_routes_and_verbs_answer_in_json(api):
    assert (await api.request("GET", "/api/gateway/ws"))[0] == 404
    assert (await api.request("GET", "/api/intents/chat-send"))[0] == 405


async def test_only_allowlisted_methods_reach_a_gateway(api, fake):
    await api.attach(fake)

    for method in ("node.invoke", "connect", "Agents.List", "sessions.steer"):
        status, error = await api.request("POST", "/api/runtime/call", json={"method": method})
        assert (status, error["code"]) == (403, "METHOD_NOT_ALLOWED")

    assert (await api.call("agents.list"))["defaultId"] == "main"
    assert [r["method"] for r in fake.requests if "." not in r["method"]] == ["connect"]
    assert fake.calls("node.invoke") == []


async def test_a_message_sent_by_call_is_stored_like_any_other(api, fake):
    await api.attach(fake)

    assert await api.call("chat.send", **SEND) == {"runId": "k", "status": "started"}

    run = await api.ended("k")
    assert (run["message"], run["text"]) == ("Hi", REPLY)


async def test_with_the_runtime_down_intents_fail_and_reads_answer(api, fake):
    await api.attach(fake)
    await api.ended(await api.send("Hi"))
    await fake.stop()
    await api.status("connection_refused")

    status, error = await api.request("POST", "/api/intents/chat-send", json=SEND)

    assert (status, error["code"], error["reason"]) == (
        503,
        "GATEWAY_UNAVAILABLE",
        "gateway_unavailable",
    )
    assert "Nothing is listening" in error["remedy"]
    for route, key in (("agents", "agents"), ("runs", "runs"), ("agents/main/history", "entries")):
        body = await api.get(route, profile="openclaw")
        assert body[key]
        assert body["freshness"] | {"asOf": None} == {
            "source": "projection",
            "stale": True,
            "asOf": None,
            "reason": "gateway_unavailable",
        }
    assert len((await api.get("runs"))["runs"]) == 1
    assert (await api.get("summary", profile="*"))["profile"] == "openclaw"
    assert not (await api.get("agents", profile="demo"))["freshness"]["stale"]
    assert await api.request("GET", "/readyz", {}) == (200, {"ok": True})


async def test_waiting_for_a_run(api):
    assert (await api.intent("agent-wait", runId="later", timeoutMs=1.5))["status"] == "timeout"
    waiting = asyncio.create_task(api.intent("agent-wait", runId="later"))

    await api.send("Hi", key="later")

    assert (await waiting)["status"] == "ok"


async def test_bare_ids_are_found_on_another_profile(api, fake):
    await api.attach(fake)
    run_id = await api.send("Go", new_session("operator"), "demo")
    (approval,) = await api.pending()

    await api.intent("exec-approval-resolve", id=approval["id"], decision="deny")

    assert (await api.ended(run_id))["profile"] == "demo"


async def test_lists_page_without_a_hole_or_a_repeat(api):
    sent = [await api.send("Go", new_session("operator"), key=f"with/slash {n}") for n in range(5)]
    approvals = await api.pending(5)
    await api.intent("exec-approval-resolve", id=approvals[0]["id"], decision="deny")

    async def walk(route, key):
        found, token = [], ""
        while token is not None:
            page = await api.get(route, limit=2, pageToken=token)
            found, token = found + [item[key] for item in page[route]], page["nextPageToken"]
        return found

    assert await walk("runs", "runId") == sent[::-1]
    assert await walk("approvals", "id") == [a["id"] for a in (*approvals[1:], approvals[0])]
    assert await walk("agents", "agentId") == ["main", "researcher", "operator", "storyteller"]
    assert (await api.run(sent[0]))["state"] == "waiting"
    assert len((await api.get("runs", state="waiting", agent="demo/Operator"))["runs"]) == 4


async def test_an_agents_history_pages_backwards(api, fake):
    await api.attach(fake)
    for number in range(5):
        for agent in ("Main", "other"):
            fake.emit("cron", {"agentId": agent, "n": number})
    await api.call("agents.list")
    await api.intent("chat-abort", sessionKey="main")  # returns once all before it is stored

    newer = await api.get("agents/MAIN/history", limit=3)
    older = await api.get(
        "agents/main/history", limit="junk", beforeOutboxId=newer["nextBeforeOutboxId"]
    )

    entries = older["entries"] + newer["entries"]
    assert [entry["event"]["payload"] for entry in entries] == [
        {"agentId": "Main", "n": n} for n in range(5)
    ]
    assert (newer["hasMore"], older["hasMore"], older["nextBeforeOutboxId"]) == (True, False, None)


async def test_openapi_describes_every_route(api):
    paths = (await api.ok("GET", "/openapi.json"))["paths"]

    for route in ROUTES:
        assert (
            route.rpc.name
            in paths[route.path.replace(":path", "")][route.verb.lower()]["operationId"]
        )
    body = paths["/api/intents/chat-send"]["post"]["requestBody"]["content"]["application/json"]
    assert body["schema"]["required"] == ["sessionKey", "message", "idempotencyKey"]

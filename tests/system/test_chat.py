"""Chatting with a gateway, over HTTP and SSE and over gRPC."""

import asyncio

import pytest

from tests.clients import GrpcChat, HttpChat, new_session
from tests.fakes.model import COMMAND, REPLY
from tests.waiting import until


@pytest.fixture(params=[HttpChat, GrpcChat], ids=["http", "grpc"])
async def chat(request, api, gateway):
    await api.attach(gateway)
    return request.param(api)


@pytest.mark.smoke
async def test_a_reply_streams(api, chat):
    *replies, (_, run) = [update async for update in chat.updates("Say hello")]

    texts = [text for _, text in replies]
    assert texts[-1] == REPLY
    assert len(set(texts)) > 1
    assert all(REPLY.startswith(text) for text in texts)
    assert (run["state"], run["message"], run["text"]) == ("done", "Say hello", REPLY)
    assert await api.transcript(chat.session) == [("user", "Say hello"), ("assistant", REPLY)]

    async def usage():
        return (await api.run(chat.run_id))["usage"]

    assert await until(usage) == {
        "input": 100,
        "output": 10,
        "cacheRead": 0,
        "cacheWrite": 0,
        "cost": None,
    }


@pytest.mark.parametrize(("decision", "state"), [("allow-once", "allowed"), ("deny", "denied")])
async def test_a_command_runs_only_if_it_is_allowed(api, gateway, chat, decision, state):
    async for kind, *details in chat.updates("@exec"):
        if kind == "approval":
            approval_id, command = details
            (listed,) = await api.pending()
            assert (listed["id"], listed["runId"], command) == (approval_id, chat.run_id, COMMAND)
            assert (await api.run(chat.run_id))["state"] == "waiting"
            assert not gateway.ran_command()
            await chat.resolve(approval_id, decision)

    # On protocol 3 the answer comes under another id. It is still this run's answer.
    (run,) = details
    assert run["state"] == "done"
    assert run["text"].startswith("Tool said" if gateway.protocol == 4 else REPLY)
    assert gateway.ran_command() == (state == "allowed")
    assert [a["state"] for a in (await api.get("approvals"))["approvals"]] == [state]
    assert [r["runId"] for r in (await api.get("runs"))["runs"]] == [chat.run_id]


async def test_an_abort_keeps_what_was_said(chat):
    stopped = None
    async for kind, *details in chat.updates("@slow"):  # noqa: B007
        if kind == "reply" and stopped is None:
            stopped = await chat.abort()

    (run,) = details
    assert stopped == [chat.run_id]
    assert run["state"] == "aborted"
    assert run["text"].startswith("tick0")
    assert await chat.abort() == []


async def test_an_abort_ends_a_run_that_waits_for_approval(api, gateway, chat):
    async for kind, *details in chat.updates("@exec"):
        if kind == "approval":
            assert await chat.abort() == [chat.run_id]
            if gateway.protocol == 3:  # it leaves the approval pending
                await chat.resolve(details[0], "deny")

    async def denied():
        return (await api.get("approvals", state="denied"))["approvals"]

    assert details[0]["state"] == "aborted"
    await until(denied)
    assert not gateway.ran_command()


async def test_a_word_for_stop_ends_both_runs(api, gateway):
    await api.attach(gateway)
    session = new_session()
    slow = await api.send("@slow", session)
    await api.streaming(slow)

    await api.intent("chat-send", sessionKey=session, message="stop", idempotencyKey=session)

    assert [(await api.ended(run))["state"] for run in (slow, session)] == ["aborted", "done"]


async def test_a_model_error_fails_the_run(chat):
    ((_, run),) = [update async for update in chat.updates("@reject")]

    assert (run["state"], run["text"]) == ("failed", "")
    assert "provider rejected the request" in run["error"]


@pytest.mark.parametrize("crash", [False, True], ids=["stop", "crash"])
async def test_a_gateway_restart_ends_the_run_and_chat_goes_on(api, gateway, chat, crash):
    restarted = False
    async for kind, *details in chat.updates("@slow"):  # noqa: B007
        if kind == "reply" and not restarted:
            restarted = True
            await gateway.stop(crash)
            try:
                down = await api.status("connection_refused")
                assert down["freshness"]["stale"]
                body = {"sessionKey": chat.session, "message": "Hello?", "idempotencyKey": "down"}
                status, error = await api.request("POST", "/api/intents/chat-send", json=body)
                assert (status, error["code"]) == (503, "GATEWAY_UNAVAILABLE")
                assert (await api.transcript(chat.session))[0] == ("user", "@slow")
            finally:
                await gateway.start()

    (run,) = details
    # A real gateway that is stopped in good order may abort the run itself.
    assert run["state"] in (("interrupted",) if crash else ("interrupted", "aborted"))
    assert run["text"].startswith("tick0")
    await api.status("connected")
    await api.intent("chat-abort", sessionKey=chat.session)  # protocol 4 takes the turn up again
    *_, (_, again) = [update async for update in type(chat)(api).updates("Say hello")]
    assert (again["state"], again["text"]) == ("done", REPLY)


async def test_a_message_to_a_busy_session_is_merged(api, gateway):
    await api.attach(gateway)
    session = new_session()
    first = await api.send("@long", session)
    await api.streaming(first)

    second = await api.ended(await api.send("And hello", session))

    assert (second["state"], second["mergedInto"]) == ("merged", first)
    assert (await api.ended(first))["text"].endswith(REPLY)


async def test_a_repeated_key_starts_nothing_even_after_an_abort(api, gateway):
    await api.attach(gateway)
    body = {"sessionKey": new_session(), "message": "@slow", "idempotencyKey": new_session()}
    answers = await asyncio.gather(*(api.intent("chat-send", **body) for _ in range(5)))
    assert sorted(answer["status"] for answer in answers) == ["in_flight"] * 4 + ["started"]
    await api.streaming(body["idempotencyKey"])
    await api.intent("chat-abort", sessionKey=body["sessionKey"])
    await api.ended(body["idempotencyKey"])

    # Protocol 3 itself would start it again.
    assert (await api.intent("chat-send", **body))["status"] == "error"
    assert len((await api.get("runs", session=body["sessionKey"]))["runs"]) == 1


async def test_a_refused_message_frees_its_key(api, gateway):
    await api.attach(gateway)
    body = {"sessionKey": "agent:nobody:main", "message": "Hi", "idempotencyKey": new_session()}

    status, error = await api.request("POST", "/api/intents/chat-send", json=body)

    assert (status, error["code"]) == (400, "INVALID_REQUEST")
    assert "nobody" in error["error"]
    assert (await api.run(body["idempotencyKey"]))["state"] == "failed"
    run_id = await api.send("Hi", key=body["idempotencyKey"])
    assert (await api.ended(run_id))["text"] == REPLY


async def test_a_short_session_key_names_the_same_session(api, gateway):
    await api.attach(gateway)
    name = new_session().rpartition(":")[2]

    run = await api.ended(await api.send("Hi", f"Short{name}"))

    assert (run["agentId"], run["sessionKey"]) == ("main", f"agent:main:short{name}")
    assert await api.transcript(run["sessionKey"]) == [("user", "Hi"), ("assistant", REPLY)]

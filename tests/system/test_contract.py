"""What every driver must do, whatever its runtime is."""

import asyncio

import pytest

from tests.clients import HttpChat, new_session
from tests.fakes import model
from tests.fakes.model import CHUNKS, COMMAND, LONG_REPLY, REPLY
from tests.fakes.relay import Relay
from tests.runtimes import CLAUDE_CODE, LOOKALIKES, WITH_A_MODEL, WITH_APPROVALS, on
from tests.waiting import PATIENCE, until

# The demo has no model, but an agent for each of these.
_DEMO = {"@slow": "storyteller", "@exec": "operator"}
_DEMO_REPLY = 'You said: "Hello"'


def session_for(runtime, message):
    return new_session(_DEMO.get(message, "main")) if runtime.name == "demo" else runtime.session()


async def chat_goes_on(api, runtime):
    run = await api.ended(await api.send("Hello", runtime.session()))
    assert run["state"] == "done", run
    assert run["text"].startswith(_DEMO_REPLY if runtime.name == "demo" else REPLY)


@pytest.fixture
async def api(api, runtime):
    await runtime.attach(api)
    return api


@on(*WITH_A_MODEL, "demo")
async def test_a_reply_streams_and_is_kept(api, runtime):
    chat = HttpChat(api)
    chat.session = runtime.session()

    *replies, (_, run) = [update async for update in chat.updates("Hello")]

    assert run["state"] == "done"
    assert run["text"].startswith(_DEMO_REPLY) if runtime.name == "demo" else run["text"] == REPLY
    assert len({text for _, text in replies}) > 1
    assert all(run["text"].startswith(text.strip()) for _, text in replies)
    assert await api.transcript(chat.session) == [("user", "Hello"), ("assistant", run["text"])]


@on(*WITH_A_MODEL)
async def test_a_session_remembers_until_it_is_reset_and_no_other_does(api, runtime):
    session = runtime.session()

    async def recall(session):
        if "openclaw" in runtime.name:
            await api.idle(session)
        return set((await api.ended(await api.send("@recall", session)))["text"].split()[1:])

    await api.ended(await api.send("Remember #crab_", session))

    assert await recall(session) == {"crab_"}
    assert await recall(runtime.session()) == set()
    await api.intent("sessions-reset", key=session)
    assert [role for role, _ in await api.transcript(session) if role != "system"] == []
    assert await recall(session) == set()


@on(*WITH_A_MODEL, "demo")
async def test_an_abort_keeps_what_was_said(api, runtime):
    session = session_for(runtime, "@slow")
    await api.streaming(run_id := await api.send("@slow", session))

    assert (await api.intent("chat-abort", sessionKey=session))["runIds"] == [run_id]

    run = await api.ended(run_id)
    assert run["state"] == "aborted"
    assert run["text"].startswith("This" if runtime.name == "demo" else "tick0")
    assert (await api.intent("chat-abort", sessionKey=session))["runIds"] == []
    await until(lambda: not getattr(runtime.server, "open_replies", 0))


@on(*WITH_A_MODEL)
async def test_a_models_error_fails_the_run(api, runtime):
    run = await api.ended(await api.send("@reject", runtime.session()))

    assert (run["state"], run["text"]) == ("failed", "")
    assert any(words in run["error"] for words in ("scripted failure", "rejected", "no text"))
    await chat_goes_on(api, runtime)


@on(*WITH_A_MODEL)
async def test_a_truncated_model_stream_is_no_answer(request, api, runtime):
    if runtime.name in ("real-openclaw-3", *LOOKALIKES):
        request.applymarker(pytest.mark.xfail(reason="It reports a finished reply.", strict=True))
    run_id = await api.send("@cut", runtime.session())

    # OpenClaw asks its model again for minutes.
    waited = await api.intent("agent-wait", runId=run_id, timeoutMs=PATIENCE * 8000)

    assert waited["run"]["state"] == "failed"


@on(*WITH_A_MODEL)
async def test_a_connection_that_breaks_in_mid_reply_gives_all_of_it_or_fails(api, runtime):
    async with Relay(runtime.server.port) as relay:
        await runtime.attach(
            api, url=runtime.fields["url"].replace(str(runtime.server.port), str(relay.port))
        )
        await api.streaming(run_id := await api.send("@long", runtime.session()))
        relay.cut()
        relay.mend()

        run = await api.ended(run_id)

    if runtime.fields["kind"] in ("openclaw", "hermes", "demo", "claude-code"):
        assert (run["state"], run["text"]) == ("done", LONG_REPLY)
    else:
        assert (run["state"], run["error"]) == (
            "failed",
            "The connection ended before the reply did.",
        )
        assert run["text"].startswith(CHUNKS["long"][0].strip())


@on(*WITH_A_MODEL)
async def test_a_silent_model_holds_nobody_up_and_can_be_stopped(api, runtime):
    run_id = await api.send("@hang", session := runtime.session())

    await chat_goes_on(api, runtime)

    assert (await api.run(run_id))["state"] == "running"
    assert (await api.intent("chat-abort", sessionKey=session))["runIds"] == [run_id]
    assert (await api.ended(run_id))["state"] == "aborted"


@on(*WITH_A_MODEL)
async def test_a_silent_runtime_is_reported_and_delays_no_other(api, runtime):
    async with Relay(runtime.server.port) as relay:
        relay.freeze()
        url = runtime.fields["url"].replace(str(runtime.server.port), str(relay.port))
        saving = asyncio.create_task(api.put_profile("frozen", **runtime.fields | {"url": url}))

        await chat_goes_on(api, runtime)

        await saving
        await api.status("gateway_silent", "frozen")
        relay.mend()
        await api.status("connected", "frozen")


@on(*WITH_A_MODEL, "demo")
async def test_a_restart_of_ours_keeps_history_and_keys_and_ends_each_run_once(
    start_plane, runtime
):
    session, busy = runtime.session(), session_for(runtime, "@slow")
    body = {"sessionKey": session, "message": "Remember #crab_", "idempotencyKey": session}
    async with start_plane() as api:
        await runtime.attach(api)
        answers = await asyncio.gather(*(api.intent("chat-send", **body) for _ in range(3)))
        assert [answer["status"] for answer in answers].count("started") == 1
        await api.ended(session)
        before = await api.transcript(session)
        await api.streaming(slow := await api.send("@slow", busy))

    async with start_plane() as api:
        await api.status("connected")
        assert (await api.intent("chat-send", **body))["status"] == "ok"
        assert await api.transcript(session) == before
        if runtime.name != "demo":
            assert "crab_" in (await api.ended(await api.send("@recall", session)))["text"]

        outlives = (
            runtime.fields.get("url", "").startswith("ws") or runtime.fields["kind"] == "hermes"
        )
        assert (await api.intent("chat-abort", sessionKey=busy))["runIds"] == [slow] * outlives
        assert (await api.ended(slow))["state"] == ("aborted" if outlives else "interrupted")
        async with api.stream(0, session=busy) as stream:
            await stream.until("run.ended", runId=slow)
        assert [frame.type for frame in stream.seen].count("run.started") == 1


@on(*WITH_A_MODEL)
async def test_a_crash_of_the_runtime_ends_the_run_and_chat_goes_on(api, runtime):
    await api.streaming(run_id := await api.send("@slow", session := runtime.session()))

    await runtime.stop()
    try:
        if runtime.name == "claude-code":  # it would ask again, and be answered
            await api.ended(run_id)
        await api.status("connection_refused")
    finally:
        await runtime.start()

    assert (await api.ended(run_id))["state"] in ("failed", "interrupted")
    await api.status("connected")
    await api.intent("chat-abort", sessionKey=session)  # protocol 4 takes the turn up again
    await chat_goes_on(api, runtime)


@on(*WITH_A_MODEL, "demo")
async def test_an_unknown_agent_is_refused_by_name(api, runtime):
    body = {"sessionKey": "agent:nobody:main", "message": "Hi", "idempotencyKey": new_session()}

    status, error = await api.post("chat-send", **body)

    assert (status, "nobody" in error["error"]) == (400, True)


@on(*WITH_APPROVALS, "demo")
@pytest.mark.parametrize("decision", ["allow-once", "deny"])
async def test_a_command_runs_only_if_it_is_allowed(api, runtime, decision):
    run_id = await api.send("@exec", session_for(runtime, "@exec"))
    (approval,) = await api.pending()
    assert (approval["runId"], (await api.run(run_id))["state"]) == (run_id, "waiting")
    assert runtime.name == "demo" or (COMMAND in approval["command"] and not runtime.ran_command())

    await api.intent("exec-approval-resolve", id=approval["id"], decision=decision)

    assert (await api.ended(run_id))["state"] == "done"
    assert runtime.name == "demo" or runtime.ran_command() == (decision != "deny")
    assert [a["decision"] for a in (await api.get("approvals"))["approvals"]] == [decision]
    other = "deny" if decision != "deny" else "allow-once"
    assert (await api.post("exec-approval-resolve", id=approval["id"], decision=other))[0] == 400


@on("anthropic", "openrouter", CLAUDE_CODE)
async def test_what_is_said_before_a_tool_call_stands_before_it(api, runtime):
    await runtime.attach(api)
    session = runtime.session()
    await api.ended(await api.send("@aside @tool missing {}", session))

    (turn,) = (await api.get("turns", sessionKey=session))["turns"]

    assert [part["kind"] for part in turn["parts"]] == ["message", "reply", "tool", "reply"]
    assert turn["parts"][1]["text"] == model.ASIDE
    assert turn["parts"][3]["text"].startswith("Tool said:")

import pytest

from tests.clients import new_session


async def test_every_demo_agent_says_that_it_is_one(api):
    agents = (await api.get("agents"))["agents"]

    assert len(agents) == 4
    assert all(agent["name"].startswith("Demo") for agent in agents)


async def test_the_researcher_calls_a_tool_and_streams(api):
    async with api.stream(await api.head()) as stream:
        await api.send("Crabs?", new_session("researcher"))
        call = await stream.until("agent", stream="tool")
        await stream.until("run.ended", state="done")

    assert call.payload["data"]["args"] == {"query": "Crabs?"}
    assert "This is a demo" in (await api.get("runs"))["runs"][0]["text"]


@pytest.mark.parametrize(
    ("decision", "words"), [("allow-once", "You allowed"), ("deny", "not allowed")]
)
async def test_the_operator_asks_and_is_answered_once(api, decision, words):
    run_id = await api.send("Clean up", new_session("operator"))
    (approval,) = await api.pending()

    async def answer(decision):
        body = {"id": approval["id"], "decision": decision}
        return await api.request("POST", "/api/intents/exec-approval-resolve", json=body)

    assert (await answer("allow-always"))[0] == 400
    assert await api.pending() == [approval]
    assert (
        await answer(decision)
        == await answer(decision)
        == (200, {"ok": True, "payload": {"ok": True}})
    )
    status, error = await answer("deny" if decision != "deny" else "allow-once")
    assert (status, error["details"]) == (400, {"reason": "APPROVAL_ALREADY_RESOLVED"})
    assert words in (await api.ended(run_id))["text"]


async def test_a_session_answers_in_turn_and_each_run_can_be_stopped(api):
    session = new_session("storyteller")
    first, second = await api.send("One", session), await api.send("Two", session)
    await api.streaming(first)
    assert (await api.run(second))["text"] == ""

    assert (await api.intent("chat-abort", sessionKey=session, runId=first))["runIds"] == [first]
    await api.streaming(second)
    assert (await api.intent("chat-abort", sessionKey=session))["runIds"] == [second]

    assert [run["state"] for run in (await api.get("runs"))["runs"]] == ["aborted"] * 2


async def test_a_restart_interrupts_runs_and_keeps_history(start_plane):
    async with start_plane() as api:
        run_id = await api.send("Clean up", "agent:operator:main")
        await api.pending()

    async with start_plane() as api:
        assert (await api.ended(run_id))["state"] == "interrupted"
        assert "restarted" in (await api.get("approvals"))["approvals"][0]["reason"]
        assert await api.transcript("agent:operator:main") == [("user", "Clean up")]


async def test_what_the_demo_cannot_do_is_refused(api):
    status, error = await api.request("POST", "/api/runtime/call", json={"method": "cron.list"})

    assert (status, error["code"]) == (400, "UNSUPPORTED")

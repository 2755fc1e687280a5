from tests.fakes.model import REPLY
from tests.runtimes import LOOKALIKES, on


@on(*LOOKALIKES)
async def test_it_is_known_by_its_hello_and_what_it_only_pretends_is_refused(api, runtime):
    profile = await api.put_profile("it", **runtime.fields | {"kind": "openclaw"})

    assert (profile["status"], profile["capabilities"]) == (
        "connected",
        ["chat", "abort", "agents"],
    )
    for method in ("health", "config.set", "exec.approvals.set", "cron.list"):
        _, error = await api.request("POST", "/api/runtime/call", json={"method": method})
        assert error["code"] == "UNSUPPORTED"


@on(*LOOKALIKES)
async def test_runs_that_overlap_are_no_gap(api, runtime):
    await runtime.attach(api)
    async with api.stream(await api.head()) as stream:
        await api.streaming(await api.send("@slow", runtime.session()))
        run = await api.ended(await api.send("Hi", runtime.session()))
        await stream.until("run.ended")

    assert run["text"] == REPLY
    assert "runtime.gap" not in [frame.type for frame in stream.seen]


@on(*LOOKALIKES)
async def test_an_earlier_reply_to_the_same_words_is_not_taken_for_a_lost_one(api, runtime):
    await runtime.attach(api)
    await api.ended(await api.send("@long", session := runtime.session()))
    await api.streaming(lost := await api.send("@long", session))

    await runtime.stop()
    await runtime.start()

    assert (await api.ended(lost))["state"] == "interrupted"


@on(*LOOKALIKES)
async def test_agents_are_made_renamed_deleted_and_brought_back(api, runtime):
    await runtime.attach(api)
    agent_id = (await api.intent("agent-create", name="Owl"))["agentId"]
    await api.intent("agent-rename", agentId=agent_id, name="Lark")
    await api.intent("agent-file-set", agentId=agent_id, name="SOUL.md", content="Be kind")

    assert "new id" in (await api.intent("agent-delete", agentId=agent_id))["note"]
    again = (await api.intent("agent-restore", agentId=agent_id))["agentId"]

    assert (await api.get("agents", profile="it"))["agents"][-1]["name"] == "Lark"
    file = (await api.get("agent-file", agentId=again, name="SOUL.md"))["payload"]["file"]
    assert file["content"] == "Be kind"

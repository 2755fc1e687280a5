import pytest

from tests.runtimes import DIRECT, MODELS, on


async def agents_of(api):
    agents = (await api.get("agents", profile="it"))["agents"]
    return {agent["agentId"]: (agent["name"], agent["model"]) for agent in agents}


async def recall(api, agent):
    return (await api.ended(await api.send("@recall", f"agent:{agent}:main")))["text"].split()[1:]


@on(*DIRECT)
async def test_an_agent_keeps_its_name_instructions_and_history_across_a_restart(
    start_plane, runtime
):
    async with start_plane() as api:
        await runtime.attach(api)
        assert (await api.intent("agent-create", name="Night Owl"))["agentId"] == "night-owl"
        await api.intent("agent-rename", agentId="it/night-owl", name="夜の番")
        await api.intent("agent-file-set", agentId="night-owl", name="SOUL.md", content="Be #old_")
        await api.ended(await api.send("I am #ann_", "agent:night-owl:main"))
        await api.intent("agent-file-set", agentId="night-owl", name="SOUL.md", content="Be #kind_")

    async with start_plane() as api:
        await api.status("connected")
        file = (await api.get("agent-file", agentId="night-owl", name="SOUL.md"))["payload"]["file"]
        assert ((await agents_of(api))["night-owl"][0], file["content"]) == ("夜の番", "Be #kind_")
        assert await recall(api, "night-owl") == ["kind_", "ann_"]
        assert await recall(api, "main") == []


@on(*MODELS)
async def test_a_sessions_model_outranks_its_agents_and_that_the_profiles(api, runtime):
    async def asked_for():
        await api.ended(await api.send("Hi", "agent:main:main"))
        return runtime.server.requests[-1].body["model"]

    first, kind = await asked_for(), runtime.name
    assert (await agents_of(api))["main"][1] == first
    assert await api.intent("agent-model-set", agentId="main", model="big") == {"model": "big"}
    assert await asked_for() == "big"

    # Studio's UI puts the provider in front.
    await api.intent("session-settings-sync", sessionKey="main", model=f"{kind}/other")
    assert await asked_for() == "other"
    assert (await api.get("sessions"))["payload"]["sessions"][0]["model"] == "other"
    fleet = await api.ok("POST", "/api/runtime/fleet")
    assert fleet["result"]["seeds"][0]["model"] == f"{kind}/other"

    await api.intent("session-settings-sync", sessionKey="main", model=None)
    await api.intent("agent-model-set", agentId="main", model="")
    assert await asked_for() == first


@on("local")
async def test_a_deleted_agent_comes_back_whole_and_a_namesake_gets_nothing_of_it(api):
    await api.intent("agent-create", name="Owl")
    await api.intent("agent-file-set", agentId="owl", name="AGENTS.md", content="Be #kind_")
    await api.ended(await api.send("I am #ann_", "agent:owl:main"))
    await api.streaming(busy := await api.send("@slow", "agent:owl:busy"))
    assert (await api.post("agent-create", name="owl"))[0] == 400

    await api.intent("agent-delete", agentId="owl")

    assert (await api.ended(busy))["state"] == "aborted"
    assert list(await agents_of(api)) == ["main"]
    assert (await api.intent("agent-create", name="Owl"))["agentId"] == "owl-2"
    assert await recall(api, "owl-2") == []
    assert (await api.intent("agent-restore", agentId="owl"))["agentId"] == "owl"
    assert await recall(api, "owl") == ["kind_", "ann_"]


@on("anthropic")
@pytest.mark.parametrize(
    ("intent", "body", "status", "words"),
    [
        ("agent-file-set", {"name": "../x", "content": ""}, 400, "unsupported file"),
        ("agent-file-set", {"name": "HEARTBEAT.md", "content": "x"}, 400, "nothing would read"),
        ("agent-file-set", {"name": "SOUL.md", "content": "é" * 100_001}, 413, "200,000"),
        ("agent-delete", {}, 400, "cannot be deleted"),
        ("agent-skills-allowlist", {"mode": "none"}, 400, "cannot manage skills"),
        ("exec-approvals-set", {"role": "autonomous"}, 400, "cannot manage permissions"),
        (
            "session-settings-sync",
            {"sessionKey": "main", "thinkingLevel": "x"},
            400,
            "thinkingLevel",
        ),
    ],
)
async def test_what_cannot_be_done_is_refused_by_name(api, intent, body, status, words):
    answer, error = await api.post(intent, agentId="main", **body)

    assert (answer, words in error["error"]) == (status, True), error


@on("custom")
async def test_an_orchestrators_roles_are_its_agents(api, runtime):
    assert await agents_of(api) == {
        "main": ("Main", "echo"),
        "code-reviewer": ("Code Reviewer", "big"),
    }

    await api.ended(await api.send("Hi", session := "agent:code-reviewer:main"))
    await api.intent("sessions-reset", key=session)
    await api.ended(await api.send("Hi", session))

    first, second = (request.body for request in runtime.server.requests)
    assert [first[key] for key in ("role", "lane", "session_id")] == [
        *["Code Reviewer"] * 2,
        session,
    ]
    assert first["messages"] == second["messages"] == [{"role": "user", "content": "Hi"}]
    assert second["conversation_id"] == second["session_id"] != session


@on("custom")
@pytest.mark.parametrize(
    ("pages", "agents"),
    [
        ({}, {"main": ("Assistant", None)}),
        ({"/registry": {"models": ["a"]}}, {"main": ("Assistant", None)}),
        ({"/state": {}, "/registry": {"models": {"m": {}}}}, {"assistant": ("Assistant", "m")}),
        (
            {"/state": {"identity": {"name": "Ada", "lane": "ops", "model_id": "m"}, "active": 3}},
            {"ops": ("Ada", "m")},
        ),
    ],
)
async def test_an_orchestrator_needs_only_a_health_check(api, runtime, pages, agents):
    runtime.server.pages = {"/health": "fine", **pages}
    await runtime.attach(api, kind="claw3d")

    assert await agents_of(api) == agents
    assert (await api.ended(await api.send("Hi", "main")))["state"] == "done"


@on("local")
async def test_changing_one_profile_leaves_anothers_run_alone(api, runtime):
    await runtime.attach(api, "other")
    ours, theirs = await api.send("@slow"), await api.send("@slow", profile="other")
    await api.streaming(ours)

    await api.put_profile("other", model="big")

    assert (await api.ended(theirs))["state"] == "interrupted"
    assert (await api.run(ours))["state"] == "running"

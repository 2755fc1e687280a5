"""OpenClaw Studio's routes, on both protocols. With test_chat.py, this drives every route."""

import asyncio
import base64
import json
from functools import partial
from pathlib import Path

import pytest

from tests.clients import new_session
from tests.fakes.model import REPLY
from tests.studio import fleet_of, job_for, jobs_of, permit, read_file
from tests.waiting import until

FILES = [
    f"{name}.md" for name in ("AGENTS", "SOUL", "IDENTITY", "USER", "TOOLS", "HEARTBEAT", "MEMORY")
]
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


async def try_command(api, gateway, session):
    """Returns what came of it. A command that is asked about is denied."""
    run_id = await api.send("@exec", session)

    async def outcome():
        return (state := (await api.run(run_id))["state"]) != "running" and state

    asked = await until(outcome) == "waiting"
    if asked:
        await api.intent(
            "exec-approval-resolve", id=(await api.pending())[0]["id"], decision="deny"
        )
        await api.ended(run_id)
    await api.idle(session)
    return "ran" if gateway.ran_command() else "asked" if asked else "refused"


@pytest.fixture
async def agent(api, gateway):
    await api.attach(gateway, local=api.shares_disk)
    gateway.ran_command()
    return await api.new_agent()


@pytest.mark.parametrize(
    ("name", "start"), [("Ops & Billing!", "ops-billing"), ("小助手", "agent-")]
)
async def test_a_new_agent_can_be_used_at_once(api, gateway, name, start):
    await api.attach(gateway)

    agent = (await api.intent("agent-create", name=name))["agentId"]

    assert agent.startswith(start)
    assert (await fleet_of(api, agent))[0]["name"] == name
    assert (await api.post("agent-create", name=name))[1][
        "error"
    ] == f'agent "{agent}" already exists'
    assert await api.intent("agent-rename", agentId=agent, name="Renamed") == {
        "ok": True,
        "agentId": agent,
    }
    listed = {
        a["agentId"]: a["name"] for a in (await api.get("agents", profile="openclaw"))["agents"]
    }
    assert listed[agent] == "Renamed"
    assert (await api.ended(await api.send("Hi", f"agent:{agent}:main")))["text"] == REPLY


async def test_a_new_agent_asks_even_where_the_gateway_would_not(api, gateway):
    await api.attach(gateway)

    async def set_default(policy):
        snapshot = await api.call("config.get")
        config = snapshot["sourceConfig"]
        before, config["tools"]["exec"] = config["tools"]["exec"], policy
        await api.call("config.set", raw=json.dumps(config), baseHash=snapshot["hash"])
        return before

    stock = {"mode": "full"} if gateway.protocol == 4 else {"security": "full", "ask": "off"}
    before = await set_default({"host": "gateway", **stock})
    try:
        agent = await api.new_agent()

        assert await try_command(api, gateway, new_session("main")) == "ran"
        assert await try_command(api, gateway, new_session(agent)) == "asked"
    finally:
        await set_default(before)
        await api.new_agent()  # returns once the gateway obeys its latest config


async def test_permissions_decide_what_the_agent_can_do(api, gateway, agent):
    main = f"agent:{agent}:main"
    steps = [
        ("auto", True, False, "ran"),
        ("off", False, True, "refused"),
        ("ask", True, True, "asked"),
    ]
    for mode, web, files, outcome in steps:
        await permit(api, agent, mode, web, files)

        for session in (main, new_session(agent)):
            assert await try_command(api, gateway, session) == outcome, (mode, session)
        tools = (await api.ended(await api.send("@tools", new_session(agent))))["text"].split()
        assert [tool in tools for tool in ("exec", "web_fetch", "write")] == [
            mode != "off",
            web,
            files,
        ]
        seed, fleet = await fleet_of(api, agent)
        assert (
            seed["sessionExecSecurity"] == {"auto": "full", "off": "deny", "ask": "allowlist"}[mode]
        )
        entry = next(
            e for e in fleet["configSnapshot"]["config"]["agents"]["list"] if e["id"] == agent
        )
        assert ("group:web" in entry["tools"].get("deny", ())) != web


async def test_a_config_write_changes_nothing_else(api, gateway, agent):
    before = (await api.call("config.get"))["sourceConfig"]

    await permit(api, agent, "off")

    after = (await api.call("config.get"))["sourceConfig"]
    assert {key for key in {*before, *after} - {"meta"} if before.get(key) != after.get(key)} == {
        "agents"
    }
    assert before["agents"]["defaults"] == after["agents"]["defaults"]
    if (file := gateway.home / ".openclaw/openclaw.json").exists():
        assert gateway.token in file.read_text()
        assert "${HOME}" in file.read_text()


async def test_the_approvals_file_by_role_or_whole(api, gateway, agent):
    await permit(api, agent, "auto")
    assert await api.post("exec-approvals-set", agentId=agent, role="collaborative") == (
        200,
        {"ok": True},
    )
    assert await try_command(api, gateway, new_session(agent)) == "asked"

    now = await api.call("exec.approvals.get")
    now["file"]["agents"][agent] = {"security": "full", "ask": "off"}
    status, error = await api.post("exec-approvals-set", file=now["file"], baseHash="stale")
    assert (status, error["code"], error["conflict"]) == (
        409,
        "INVALID_REQUEST",
        "base_hash_mismatch",
    )
    await api.intent("exec-approvals-set", file=now["file"], baseHash=now["hash"])
    assert await try_command(api, gateway, new_session(agent)) == "ran"


async def test_all_seven_files_are_saved_at_once_and_read_back(api, agent):
    contents = {name: f"# {name}\n\n## Tools\n完成\n" for name in FILES}

    await asyncio.gather(
        *(
            api.intent("agent-file-set", agentId=agent, name=n, content=c)
            for n, c in contents.items()
        )
    )

    assert {name: await read_file(api, agent, name) for name in FILES} == contents
    await api.intent("agent-file-set", agentId=agent, name="TOOLS.md", content="")
    assert not await read_file(api, agent, "TOOLS.md")
    assert await read_file(api, agent, "AGENTS.md") == contents["AGENTS.md"]
    assert (await api.post("agent-file-set", agentId=agent, name="../x.md", content=""))[0] == 400


async def test_sessions_history_previews_and_the_fleet(api, gateway, agent):
    key = f"agent:{agent}:main"

    async def synced():
        """For a moment after an agent is made, a gateway may not say that it cannot think."""
        seed, _ = await fleet_of(api, agent)
        level = seed["thinkingLevel"] or "high"  # as Studio's UI does, and this model cannot think
        settings = {"thinkingLevel": level, "model": "scripted/echo", "execHost": "gateway"}
        own = {"execSecurity": seed["sessionExecSecurity"], "execAsk": seed["sessionExecAsk"]}
        _, answer = await api.post("session-settings-sync", sessionKey=key, **settings, **own)
        return answer["ok"] and level

    level = await until(synced)
    await api.ended(await api.send("Hi", key))
    await api.idle(key)

    sessions = (await api.get("sessions", agentId=agent))["payload"]["sessions"]
    assert [(s["key"], s["thinkingLevel"]) for s in sessions] == [(key, level)]
    history = (await api.get("chat-history", sessionKey=key))["payload"]["messages"]
    assert [message["role"] for message in history] == ["user", "assistant"]
    preview = await api.get(f"agents/{agent}/preview")
    assert [(item["role"], item["text"]) for item in preview["items"]] == [
        ("user", "Hi"),
        ("assistant", REPLY),
    ]
    seed, fleet = await fleet_of(api, agent)
    assert (seed["sessionKey"], seed["model"], seed["thinkingLevel"]) == (
        key,
        "scripted/echo",
        level,
    )
    # Protocol 3's list does not show a session's command settings, so the UI sends them again.
    assert (agent in fleet["sessionSettingsSyncedAgentIds"]) == (gateway.protocol == 4)
    assert fleet["suggestedSelectedAgentId"] == agent
    patch = next(p["patch"] for p in fleet["summaryPatches"] if p["agentId"] == agent)
    assert (patch["lastUserMessage"], patch["latestPreview"]) == ("Hi", REPLY)
    assert (await api.get("models"))["payload"]["models"][0]["id"] == "echo"
    assert [
        r["sessionKey"] for r in (await api.get("search", q="scripted", agent=agent))["results"]
    ] == [key]

    await api.intent("session-settings-sync", sessionKey=key, thinkingLevel=None)
    assert not (await api.get("sessions", agentId=agent))["payload"]["sessions"][0].get(
        "thinkingLevel"
    )
    await api.transcript(key)  # so that there is a shared answer to go stale
    await api.intent("sessions-reset", key=key)
    assert [role for role, _ in await api.transcript(key) if role != "system"] == []


async def test_a_session_can_be_given_its_own_command_policy(api, gateway, agent):
    await permit(api, agent, "auto")
    key = new_session(agent)

    await api.intent(
        "session-settings-sync", sessionKey=key, execSecurity="allowlist", execAsk="always"
    )
    assert await try_command(api, gateway, key) == "asked"

    await api.intent("session-settings-sync", sessionKey=key, execSecurity=None, execAsk=None)
    assert await try_command(api, gateway, key) == "ran"


@pytest.mark.parametrize("way", ["permissions", "approvals"])
async def test_tightening_an_agent_holds_in_a_session_that_was_looser(api, gateway, agent, way):
    await permit(api, agent, "ask")
    key = new_session(agent)
    await api.intent("session-settings-sync", sessionKey=key, execSecurity="full", execAsk="off")

    if way == "permissions":
        await permit(api, agent, "ask")
    else:
        assert (await api.post("exec-approvals-set", agentId=agent, role="collaborative"))[0] == 200

    assert await try_command(api, gateway, key) == "asked"


async def test_a_change_keeps_a_secret_that_is_masked_when_read(api, gateway, agent):
    save = partial(api.post, "agent-file-set", agentId=agent)
    await save(name="AGENTS.md", content=f"Use {gateway.token}")
    await api.intent("cron-add", **job_for(agent, description=gateway.token))
    shown = await read_file(api, agent, "AGENTS.md")

    assert (await save(name="TOOLS.md", content="Hammer"))[0] == 200
    assert (await save(name="AGENTS.md", content=shown))[0] == 200
    assert (await save(name="AGENTS.md", content=f"{shown}!"))[0] == 400

    workspace = (await api.get("agent-file", agentId=agent, name="SOUL.md"))["payload"]["workspace"]
    assert gateway.token not in shown
    assert gateway.token in (Path(workspace) / "AGENTS.md").read_text()
    assert gateway.token not in str(await api.intent("cron-remove-agent", agentId=agent))


async def test_schedules(api, agent):
    first = await api.intent("cron-add", **job_for(agent, "First"))
    await api.intent("cron-add", **job_for(agent, "Paused", enabled=False))
    assert await jobs_of(api, agent) == ["First", "Paused"]  # and none of the gateway's own
    assert await jobs_of(api, agent, includeDisabled="false") == ["First"]
    async with api.stream(await api.head()) as stream:
        await api.intent("cron-run", id=first["id"])
        await stream.until("cron", action="finished", status="ok")

    removed = (await api.intent("cron-remove-agent", agentId=agent))["removedJobs"]
    assert (await jobs_of(api, agent), len(removed)) == ([], 2)
    assert all("id" not in job and "state" not in job for job in removed)

    bad = job_for(agent, schedule={"kind": "never"})
    assert (await api.post("cron-restore", jobs=[*removed, bad]))[0] == 400
    assert await jobs_of(api, agent) == []
    assert await api.intent("cron-restore", jobs=removed) == {"restored": 2}
    (job,) = [
        j
        for j in (await api.get("cron"))["payload"]["jobs"]
        if (j["agentId"], j["name"]) == (agent, "First")
    ]
    assert (await api.intent("cron-remove", id=job["id"]))["removed"]
    assert await jobs_of(api, agent) == ["Paused"]


@pytest.mark.one_process
async def test_skills(api, gateway, agent):
    async def status():
        return (await api.get("skills/status", agentId=agent))["payload"]

    async def skill(**expected):
        async def probe():
            return next(
                (
                    s
                    for s in (await status())["skills"]
                    if s["name"] == agent and expected.items() <= s.items()
                ),
                None,
            )

        return await until(probe)

    folder = Path((await status())["workspaceDir"]) / "skills" / agent
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(f"---\nname: {agent}\ndescription: For a test\n---\nWave.\n")
    await api.call("agents.list")  # any call drops the shared answers
    listed = await skill(blockedByAgentFilter=False)

    for mode, names, blocked in (
        ("none", [], True),
        ("allowlist", [agent], False),
        ("all", [], False),
    ):
        assert await api.intent(
            "agent-skills-allowlist", agentId=agent, mode=mode, skillNames=names
        ) == {"updated": True}
        entries = (await api.get("config"))["payload"]["config"]["agents"]["list"]
        entry = next(entry for entry in entries if entry["id"] == agent)
        assert entry.get("skills") == (None if mode == "all" else names)
        if gateway.protocol == 4:  # only there does the status show it
            await skill(blockedByAgentFilter=blocked)
    assert "skill-api-key" not in json.dumps(
        await api.intent("skills-update", skillKey=agent, apiKey="skill-api-key")
    )
    await api.intent("skills-update", skillKey=agent, enabled=False)
    await skill(disabled=True)
    code, error = await api.post("skills-install", name="no-such-skill", installId="none")
    assert (code, error["code"]) == (400, "UNAVAILABLE")

    places = {key: value for key, value in (await status()).items() if key.endswith("Dir")}
    fields = {key: listed[key] for key in ("skillKey", "source", "baseDir")} | places
    result = (await api.post("skills-remove", **fields))[1]["result"]
    assert (result["removed"], folder.exists()) == (True, False)
    assert (Path(result["trashDir"]) / "SKILL.md").exists()
    assert (await api.post("skills-remove", **fields))[1]["result"]["removed"] is False


@pytest.mark.parametrize("way", ["local", "remote", "as Studio's UI does"])
@pytest.mark.one_process
async def test_a_deleted_agent_can_be_brought_back(api, gateway, way):
    await api.attach(gateway, local=way != "remote")
    created = await api.intent("agent-create", name=f"Doomed {new_session()[-6:]}")
    agent, workspace = created["agentId"], Path(created["workspace"])
    await api.intent("agent-file-set", agentId=agent, name="MEMORY.md", content="Remember me")
    (workspace / "notes.txt").write_text("Mine")
    await permit(api, agent, "auto", web=False)
    await api.ended(await api.send("Hi", talk := new_session(agent)))
    await api.idle(talk)
    async with api.stream(await api.head()) as stream:  # a job that has run has a session too
        await api.intent("cron-run", id=(await api.intent("cron-add", **job_for(agent)))["id"])
        await stream.until("cron", action="finished")

    if way == "as Studio's UI does":
        await api.ok("POST", "/api/runtime/agent-state", json={"agentId": agent})
        await api.intent("cron-remove-agent", agentId=agent)
    await api.intent("agent-delete", agentId=agent)

    assert (await fleet_of(api, agent))[0] is None
    assert await jobs_of(api, agent) == []
    assert workspace.exists() == (way == "remote")
    assert [(a["agentId"], a["name"]) for a in (await api.get("trash"))["agents"]] == [
        (agent, created["name"])
    ]

    # An agent of the same name inherits nothing.
    await api.intent("agent-create", name=created["name"])
    assert await read_file(api, agent, "MEMORY.md") != "Remember me"
    assert await try_command(api, gateway, new_session(agent)) == "asked"
    await api.intent("agent-delete", agentId=agent)

    oldest = (await api.get("trash"))["agents"][-1]["id"]
    answer = await api.intent("agent-restore", agentId=agent, trashId=oldest)

    if "conversations" not in answer.get("note", ""):
        assert ("user", "Hi") in await api.transcript(talk)
    assert ("note" in answer) == (gateway.protocol == 4 or way == "remote")
    assert (await fleet_of(api, agent))[0]["name"] == created["name"]
    assert await read_file(api, agent, "MEMORY.md") == "Remember me"
    assert (workspace / "notes.txt").read_text() == "Mine"
    assert await jobs_of(api, agent) == ["Hourly"]
    assert await try_command(api, gateway, new_session(agent)) == "ran"
    assert len((await api.get("trash"))["agents"]) == 1


@pytest.mark.one_process
async def test_a_deletion_can_be_called_off(api, agent):
    await api.intent("agent-file-set", agentId=agent, name="SOUL.md", content="Kind")
    await api.intent("cron-add", **job_for(agent))
    path = "/api/runtime/agent-state"

    aside = (await api.ok("POST", path, json={"agentId": agent}))["result"]
    await api.intent("cron-remove-agent", agentId=agent)
    await api.ok("PUT", path, json={"agentId": agent, "trashDir": aside["trashDir"]})

    assert await jobs_of(api, agent) == ["Hourly"]
    assert await read_file(api, agent, "SOUL.md") == "Kind"
    assert (await api.ended(await api.send("Hi", new_session(agent))))["text"] == REPLY


async def test_main_cannot_be_deleted_or_put_aside(api, agent):
    for path in ("/api/intents/agent-delete", "/api/runtime/agent-state"):
        status, error = await api.request("POST", path, json={"agentId": "Main"})
        assert (status, error["error"]) == (400, '"main" cannot be deleted')


@pytest.mark.parametrize("local", [True, False], ids=["local", "remote"])
@pytest.mark.one_process
async def test_an_image_in_a_workspace(api, gateway, local):
    await api.attach(gateway, local=local)
    image = Path((await api.intent("agent-create", name=new_session()))["workspace"]) / "chart.PNG"
    image.write_bytes(PIXEL)

    for path in (str(image), f"~/{image.relative_to(gateway.home)}"):
        async with api.http.get(
            "/api/runtime/media", params={"path": path}, headers=dict(api.metadata)
        ) as response:
            if local or gateway.protocol == 4:
                assert (response.content_type, await response.read()) == ("image/png", PIXEL)
            else:
                assert "Set the profile's folder" in (await response.json())["remedy"]


@pytest.mark.one_process
async def test_connecting_and_disconnecting_as_studios_ui_does(api, gateway):
    async def attempt(token):
        body = {"gateway": {"url": gateway.url, "token": token}}
        return await api.ok("POST", "/api/studio/test-connection", json=body)

    assert (await api.ok("GET", "/api/studio"))["settings"]["gateway"] is None
    assert (await attempt(gateway.token))["ok"]
    assert (await attempt("wrong"))["startFailure"]["code"] == "INVALID_REQUEST"

    saved = await api.ok(
        "PUT", "/api/studio", json={"gateway": {"url": gateway.url, "token": gateway.token}}
    )
    url = f"ws://localhost:{gateway.port}"
    assert saved["settings"]["gateway"] == {"url": url, "token": ""}
    assert saved["runtimeReconnect"] == {
        "attempted": True,
        "restarted": True,
        "previousStatus": "stopped",
    }
    assert (await attempt(""))["ok"]
    assert (await api.get("config"))["payload"]["config"]["agents"]["defaults"]

    assert (await api.ok("POST", "/api/runtime/disconnect"))["summary"]["status"] == "stopped"
    assert (await api.request("GET", "/api/runtime/config"))[0] == 503
    again = await api.ok("PUT", "/api/studio", json={"gateway": {"url": url}})
    assert (again["runtimeReconnect"]["restarted"], again["gatewayMeta"]) == (
        True,
        {"hasStoredToken": True},
    )


async def test_an_agent_is_given_a_model(api, gateway):
    await api.attach(gateway)
    agent_id = await api.new_agent()

    for model, named in (("scripted/other",) * 2, ("", "scripted/echo")):
        assert await api.intent("agent-model-set", agentId=agent_id, model=model) == {
            "model": named
        }
        agents = (await api.get("agents", profile="openclaw"))["agents"]
        assert [agent["model"] for agent in agents if agent["agentId"] == agent_id] == [named]

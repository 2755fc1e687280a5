"""Making, deleting and restoring agents, by OpenClaw Studio's routes on both protocols."""

from pathlib import Path

import pytest

from tests.clients import new_session
from tests.fakes.model import REPLY
from tests.studio import fleet_of, job_for, jobs_of, permit, read_file, try_command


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


async def test_an_agent_is_given_a_model(api, gateway):
    await api.attach(gateway)
    agent_id = await api.new_agent()

    for model, named in (("scripted/other",) * 2, ("", "scripted/echo")):
        assert await api.intent("agent-model-set", agentId=agent_id, model=model) == {
            "model": named
        }
        agents = (await api.get("agents", profile="openclaw"))["agents"]
        assert [agent["model"] for agent in agents if agent["agentId"] == agent_id] == [named]

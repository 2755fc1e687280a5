"""What an agent may do, by OpenClaw Studio's routes on both protocols."""

import json

import pytest

from tests.clients import new_session
from tests.studio import fleet_of, permit, try_command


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

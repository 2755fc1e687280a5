import pytest

from tests.runtimes import CLAUDE_CODE, OPENCLAW, on


async def granted(api, agent):
    body = await api.get("agent-permissions", agentId=agent)
    return body["commandMode"], body["webAccess"], body["fileTools"]


@on(*OPENCLAW, CLAUDE_CODE)
async def test_what_is_set_is_read_back(api, runtime):
    await runtime.attach(api)
    agent = await api.new_agent()
    assert await granted(api, agent) == ("ask", True, True)

    for wanted in (("auto", False, True), ("off", True, False), ("ask", False, False)):
        body = dict(zip(("commandMode", "webAccess", "fileTools"), wanted, strict=True))
        status, _ = await api.post(
            "agent-permissions-update", agentId=agent, sessionKey=f"agent:{agent}:main", **body
        )

        assert (status, await granted(api, agent)) == (200, wanted)


@pytest.mark.parametrize(
    ("shared", "own", "floors", "wanted"),
    [
        ({}, {}, {}, ("auto", True, True)),
        ({"exec": {"mode": "ask"}}, {"exec": {"mode": "full"}}, {}, ("auto", True, True)),
        ({"exec": {"security": "full", "ask": "always"}}, {}, {}, ("ask", True, True)),
        ({"exec": {"mode": "auto"}}, {}, {}, ("auto", True, True)),
        ({}, {}, {"defaults": {"security": "allowlist"}}, ("ask", True, True)),
        ({}, {}, {"agents": {"*": {"security": "deny"}}}, ("off", True, True)),
        ({"deny": ["group:web"]}, {"alsoAllow": ["group:web"]}, {}, ("auto", False, True)),
        ({}, {"deny": ["web_search", "write"]}, {}, ("auto", True, True)),
        ({}, {"deny": ["WEB_*"]}, {}, ("auto", False, True)),
        ({}, {"allow": ["read"]}, {}, ("off", False, True)),
        ({}, {"allow": ["bash", "group:web"]}, {}, ("auto", True, False)),
        ({"profile": "minimal"}, {"alsoAllow": ["group:fs"]}, {}, ("off", False, True)),
    ],
)
async def test_settings_that_others_wrote(api, fake, shared, own, floors, wanted):
    fake.management.config["tools"] = shared
    fake.management.add_agent("it", tools=own)
    fake.management.approvals |= floors
    await api.attach(fake)

    assert await granted(api, "it") == wanted


async def test_a_runtime_without_permissions_says_so(api):
    status, body = await api.request("GET", "/api/runtime/agent-permissions?agentId=main")

    assert (status, body["code"]) == (400, "UNSUPPORTED")


@on("openclaw-4", OPENCLAW[-1])
async def test_a_session_that_escapes_is_named_until_permissions_are_saved(api, runtime):
    await runtime.attach(api)
    agent = await api.new_agent()
    await api.call("sessions.patch", key=(key := f"agent:{agent}:free"), permissionMode="full")
    assert (await api.get("agent-permissions", agentId=agent))["looserSessions"] == [key]

    same = {"commandMode": "ask", "webAccess": True, "fileTools": True}
    await api.post("agent-permissions-update", agentId=agent, sessionKey="main", **same)

    assert (await api.get("agent-permissions", agentId=agent))["looserSessions"] == []

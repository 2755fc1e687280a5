import copy
from functools import partial

import pytest

from clawplane.adapter import runtime
from tests.studio import permit

OFF = {"commandMode": "off", "webAccess": False, "fileTools": False}
OTHER = {"agentId": "other", "sessionKey": "agent:other:main"}


def tools(gateway):
    return gateway.management.entries()["other"].get("tools")


async def test_a_concurrent_deny_survives_the_retry(api, local):
    theirs = partial(local.management.add_agent, "other", tools={"deny": ["browser"]})
    local.before["config.set"].append(theirs)

    await permit(api, "other", "ask", web=False)

    assert tools(local)["deny"] == ["browser", "group:web"]
    assert len(local.calls("config.set")) == 2


async def test_endless_conflicts_are_a_409(api, local):
    local.before["config.set"] += [partial(local.management.add_agent, f"a{n}") for n in range(5)]

    status, error = await api.post("agent-permissions-update", **OTHER, **OFF)

    assert (status, error["conflict"], tools(local)) == (409, "base_hash_mismatch", None)


@pytest.mark.parametrize("method", ["config.set", "exec.approvals.set", "sessions.patch"])
async def test_a_failure_at_any_step_is_undone(api, local, refuse, method):
    await permit(api, "other", "auto")
    before = copy.deepcopy((local.management.config, local.management.approvals))
    local.before[method].append(refuse)

    status, error = await api.post("agent-permissions-update", **OTHER, **OFF)

    assert (status, error["error"]) == (400, "The gateway says no.")
    assert (local.management.config, local.management.approvals) == before


@pytest.mark.parametrize("trouble", ["a rate limit", "a restart"])
async def test_a_change_outlasts(api, local, refuse, trouble):
    limited = partial(refuse, kind="UNAVAILABLE", retry_after_ms=500)
    local.before["config.set"].append(
        limited if trouble == "a rate limit" else local.drop_connections
    )

    await permit(api, "other", "off")

    assert tools(local)["exec"] == {"mode": "deny"}
    assert local.management.approvals["agents"]["other"]["security"] == "deny"


async def test_what_else_an_agent_has_is_kept(api, local):
    allowlist = [{"pattern": "/bin/ls", "id": "x", "lastUsedAt": 1}]
    local.management.approvals["agents"]["other"] = {"allowlist": allowlist, "askFallback": "deny"}
    local.management.add_agent(
        "other", tools={"profile": "coding", "exec": {"timeoutSec": 5, "ask": "off"}}
    )

    await permit(api, "other", "ask")

    assert local.management.approvals["agents"]["other"] == {
        "allowlist": allowlist,
        "askFallback": "deny",
        "security": "allowlist",
        "ask": "on-miss",
    }
    assert (tools(local)["profile"], tools(local)["exec"]) == (
        "coding",
        {"timeoutSec": 5, "mode": "ask"},
    )


async def test_an_allow_list_is_never_emptied_as_that_would_allow_everything(api, local):
    local.management.add_agent("other", tools={"allow": ["group:fs"]})

    await permit(api, "other", "off", web=False, files=False)

    assert tools(local)["allow"] == ["group:fs"]
    assert "group:fs" in tools(local)["deny"]


@pytest.mark.parametrize(
    ("names", "status"),
    [
        ({"agentId": "ghost", "sessionKey": "agent:ghost:main"}, 404),
        ({"agentId": "other", "sessionKey": "agent:main:main"}, 400),
    ],
)
async def test_the_agent_must_exist_and_own_the_session(api, local, names, status):
    assert (await api.post("agent-permissions-update", **names, **OFF))[0] == status
    assert local.calls("config.set") == local.calls("sessions.patch") == []


async def test_a_config_that_quotes_our_token_is_written_back_whole(api, local):
    local.management.config["careless"] = [local.token]

    await permit(api, "other", "off")

    assert local.management.config["careless"] == [local.token]


async def test_a_config_that_is_never_applied_is_an_error(start_plane, fake, monkeypatch):
    answer = fake.management._config_get
    monkeypatch.setattr(
        fake.management, "_config_get", lambda: answer() | {"appliedConfigHash": "x"}
    )
    monkeypatch.setattr(runtime, "_APPLY_SECONDS", 1)
    async with start_plane() as api:
        await api.attach(fake)

        _, error = await api.post("agent-permissions-update", **OTHER, **OFF)

    assert (error["error"], tools(fake)) == (
        "The gateway did not apply its new config in time.",
        None,
    )


async def test_tightening_reaches_every_session(api, local):
    sessions = local.management.sessions
    sessions |= {f"agent:other:{n}": {"permissionMode": "full"} for n in range(210)}
    sessions["agent:other:locked"] = {"permissionMode": "read-only"}

    await permit(api, "other", "ask")

    assert [key for key in sessions if "permissionMode" in sessions[key]] == ["agent:other:locked"]

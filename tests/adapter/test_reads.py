"""Reads that many consoles repeat, and reads while the gateway is down."""

import asyncio
from collections import Counter

from clawplane.core.masking import REDACTED
from tests.clients import Api
from tests.fakes.model import REPLY
from tests.fakes.refusal import Refusal
from tests.studio import fleet_of, job_for

MAIN = "agent:main:main"


async def open_console(api):
    await api.ok("POST", "/api/runtime/fleet")
    for route in ("config", "models", "cron", "sessions", "agents/main/preview"):
        await api.get(route)
    await api.get("agents/main/history", view="semantic")
    for name in ("SOUL.md", "HEARTBEAT.md"):
        await api.get("agent-file", agentId="main", name=name)
    await api.get("skills/status", agentId="main")


async def test_fifty_consoles_cause_no_more_calls_than_one(api, local):
    await api.ended(await api.send("Hi", MAIN))

    async def calls_of(count):
        await api.call("models.list")  # drops the shared answers
        local.requests.clear()
        await asyncio.gather(*(open_console(api) for _ in range(count)))
        # These two are also what the reconciler asks, whenever it likes.
        return Counter(
            r["method"]
            for r in local.requests
            if r["method"] not in ("agents.list", "exec.approval.list")
        )

    assert await calls_of(50) == await calls_of(1)


async def test_a_shared_answer_goes_when_what_it_is_about_changes(api, local):
    async def history():
        return await api.get("agents/main/history", sessionKey=MAIN)

    assert [(await history())["cacheStatus"] for _ in range(2)] == ["miss", "hit"]
    await api.ended(await api.send("Elsewhere"))
    assert (await history())["cacheStatus"] == "hit"

    local.agents.call(
        "chat.send", {"sessionKey": MAIN, "message": "Hi", "idempotencyKey": "theirs"}
    )
    await api.ended("theirs")
    assert len((await history())["messages"]) == 2

    await api.get("cron")
    async with api.stream(await api.head()) as stream:
        local.agents.call("cron.add", job_for("main"))
        await stream.until("cron")
    assert len((await api.get("cron"))["payload"]["jobs"]) == 1


async def test_a_reset_shows_even_if_no_event_follows(api, local):
    await api.ended(await api.send("Hi", MAIN))
    await api.transcript(MAIN)

    with local.dropping_events():
        await api.intent("sessions-reset", key=MAIN)
        assert await api.transcript(MAIN) == []


async def test_with_the_gateway_down_the_log_answers(api, local):
    await api.ended(await api.send("Forgotten", MAIN))
    await api.intent("sessions-reset", key=MAIN)
    await api.ended(await api.send("Hi", MAIN))
    doomed = await api.new_agent()
    await api.ended(await api.send("Hi", f"agent:{doomed}:main"))
    await api.intent("agent-delete", agentId=doomed)
    await local.stop()
    await api.status("connection_refused")

    fleet = await api.ok("POST", "/api/runtime/fleet", json={"cachedConfigSnapshot": {"old": 1}})
    sessions = await api.get("sessions", agentId="main")
    history = await api.get("chat-history", sessionKey=MAIN)
    preview = await api.get("agents/main/preview")

    for body in (fleet, sessions, history, preview):
        assert (body["freshness"]["source"], body["freshness"]["stale"]) == ("projection", True)
    assert (fleet["degraded"], fleet["code"], fleet["reason"]) == (
        True,
        "GATEWAY_UNAVAILABLE",
        "gateway_unavailable",
    )
    # The quiet agent is there, and the deleted one is not.
    assert [seed["agentId"] for seed in fleet["result"]["seeds"]] == ["main", "other"]
    assert fleet["result"]["configSnapshot"] == {"old": 1}
    assert fleet["result"]["summaryPatches"][0]["patch"]["latestPreview"] == REPLY
    assert [session["key"] for session in sessions["payload"]["sessions"]] == [MAIN]
    assert len(history["payload"]["messages"]) == 2
    assert [item["text"] for item in preview["items"]] == ["Hi", REPLY]
    assert (await api.get("search", q="forgotten"))["results"]


async def test_the_demo_has_a_fleet_too(api):
    seed, fleet = await fleet_of(api, "operator")

    assert seed["sessionKey"] == "agent:operator:main"
    assert len(fleet["sessionSettingsSyncedAgentIds"]) == 4


async def test_a_main_session_is_found_among_many(api, local):
    local.management.sessions |= {f"agent:main:{n}": {} for n in range(300)}
    local.management.sessions["agent:other:main"] = {"thinkingLevel": "high"}

    assert (await fleet_of(api, "other"))[0]["thinkingLevel"] == "high"


async def test_a_seed_resolves_its_model_sandbox_and_picture(api, local):
    local.management.config["agents"]["defaults"]["models"] = {"acme/big": {"alias": "Big"}}
    local.management.add_agent("aliased", model="big", sandbox={"mode": "all"})
    local.management.add_agent("bare", model={"primary": "claude"})
    local.management.approvals["agents"]["aliased"] = {"security": "full"}
    await api.ok("PUT", "/api/studio", json={"avatars": {local.url: {"bare": "seed"}}})

    aliased, bare = [(await fleet_of(api, agent))[0] for agent in ("aliased", "bare")]

    assert (aliased["model"], aliased["sessionExecHost"]) == ("acme/big", "sandbox")
    assert (bare["model"], bare["avatarSeed"], "sessionExecHost" in bare) == (
        "anthropic/claude",
        "seed",
        False,
    )


async def test_a_viewer_gets_the_same_seeds_as_an_admin(api, local):
    local.management.add_agent("boxed", model="acme/big", sandbox={"mode": "all"})
    local.management.approvals["agents"]["boxed"] = {"security": "full"}
    token = (await api.intent("token-create", name="eyes", role="viewer"))["token"]

    async with Api(api.url, api.grpc_address, token) as viewer:
        seed, _ = await fleet_of(viewer, "boxed")

    assert (seed["model"], seed["sessionExecHost"]) == ("acme/big", "sandbox")
    assert seed == (await fleet_of(api, "boxed"))[0]


async def test_secrets_that_a_gateway_leaves_in_its_config_are_masked(api, local):
    local.management.config["extra"] = {
        "botToken": "s1",
        "env": {"vars": {"ANYTHING": "s2"}},
        "baseUrl": "https://me:s3@models.example/v1?api_key=s4&v=1",
        "args": ["--token", "s5", "--api-key=s6", "plain"],
        "mainKey": "main",
        "maxTokens": 5,
    }

    snapshot = (await api.get("config"))["payload"]

    assert snapshot["raw"] is None
    assert (
        snapshot["config"]["extra"]
        == snapshot["sourceConfig"]["extra"]
        == {
            "botToken": REDACTED,
            "env": {"vars": {"ANYTHING": REDACTED}},
            "baseUrl": f"https://{REDACTED}@models.example/v1?api_key={REDACTED}&v=1",
            "args": ["--token", REDACTED, f"--api-key={REDACTED}", "plain"],
            "mainKey": "main",
            "maxTokens": 5,
        }
    )
    assert (await fleet_of(api, "main"))[1]["configSnapshot"] == snapshot


async def test_a_missing_scope_degrades_the_fleet_and_is_not_retried(api, local):
    def refuse():
        raise Refusal("missing scope: operator.read")

    await api.call("agents.list")
    local.before["agents.list"] += [refuse] * 3

    fleet = await api.ok("POST", "/api/runtime/fleet")

    assert (fleet["code"], len(local.calls("connect"))) == ("INSUFFICIENT_SCOPE", 1)
    assert [seed["agentId"] for seed in fleet["result"]["seeds"]] == ["main", "other"]

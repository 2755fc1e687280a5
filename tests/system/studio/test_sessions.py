"""Connecting, sessions and schedules, by OpenClaw Studio's routes on both protocols."""

import pytest

from tests.fakes.model import REPLY
from tests.studio import fleet_of, job_for, jobs_of
from tests.waiting import until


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

"""Steps that tests of OpenClaw Studio's routes share."""

from tests.waiting import until


def job_for(agent, name="Hourly", **fields):
    return {
        "name": name,
        "agentId": agent,
        "enabled": True,
        "wakeMode": "now",
        "schedule": {"kind": "every", "everyMs": 3_600_000},
        "sessionTarget": "isolated",
        "payload": {"kind": "agentTurn", "message": "Say hello"},
        "delivery": {"mode": "none"},
        **fields,
    }


async def jobs_of(api, agent, **query):
    jobs = (await api.get("cron", **query))["payload"]["jobs"]
    return sorted(job["name"] for job in jobs if job["agentId"] == agent)


async def read_file(api, agent, name):
    file = (await api.get("agent-file", agentId=agent, name=name))["payload"]["file"]
    return None if file["missing"] else file["content"]


async def fleet_of(api, agent):
    fleet = (await api.ok("POST", "/api/runtime/fleet"))["result"]
    return next((seed for seed in fleet["seeds"] if seed["agentId"] == agent), None), fleet


async def permit(api, agent, mode, web=True, files=True):
    fields = {"commandMode": mode, "webAccess": web, "fileTools": files}
    key = f"agent:{agent}:main"
    answer = await api.post("agent-permissions-update", agentId=agent, sessionKey=key, **fields)
    assert answer == (200, {"ok": True})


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

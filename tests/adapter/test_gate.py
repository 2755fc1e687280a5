import pytest

from clawplane.adapter import gate
from clawplane.core import clock
from tests.clients import new_session
from tests.runtimes import OPENCLAW, on
from tests.studio import job_for
from tests.waiting import until


async def refusals(api, agent="main"):
    """The codes with which each way of starting a run answers."""
    send = {"sessionKey": f"agent:{agent}:main", "message": "Hi"}
    call = {"method": "chat.send", "params": {**send, "idempotencyKey": new_session()}}
    chat = {"model": agent, "messages": [{"role": "user", "content": "Hi"}]}
    return {
        (await api.post("chat-send", **send, idempotencyKey=new_session()))[1].get("code"),
        (await api.request("POST", "/api/runtime/call", json=call))[1].get("code"),
        (await api.request("POST", "/v1/chat/completions", json=chat))[1]["error"]["code"].upper(),
    }


async def test_a_pause_lets_work_finish_starts_nothing_and_outlives_a_restart(start_plane, fake):
    async with start_plane() as api:
        await api.attach(fake)
        cron = await api.intent("cron-add", **job_for("main"))
        running = await api.send("@long")
        await api.intent("fleet-pause", reason="audit")
        job_id = await api.submit("Hi")
        assert (await api.ended(running))["state"] == "done"

    async with start_plane() as api:
        await api.status("connected")
        assert (
            await refusals(api)
            == {(await api.post("cron-run", id=cron["id"]))[1]["code"]}
            == {"FLEET_PAUSED"}
        )
        assert await api.send("Again", key=running) == running
        await api.job_with(job_id, "reason", "The fleet is paused (audit).")
        assert ((await api.get("budgets"))["pause"]["by"], len(fake.calls("chat.send"))) == (
            "admin",
            1,
        )

        await api.intent("fleet-resume")
        assert (await api.job_ended(job_id))["attempts"] == 1


@on("local")
async def test_a_message_behind_a_busy_session_waits_out_a_pause(api, runtime):
    await runtime.attach(api)
    first, second = await api.send("@hang", "main"), await api.send("Hi", "main")
    await until(lambda: runtime.server.requests)
    await api.intent("fleet-pause")

    await api.intent("chat-abort", sessionKey="main", runId=first)
    await api.job_with(await api.submit("Hi", "demo/main"), "reason")

    assert len(runtime.server.requests) == 1
    await api.intent("fleet-resume")
    assert (await api.ended(second))["state"] == "done"


@on("anthropic")
@pytest.mark.parametrize(
    ("budget", "others_go_on"),
    [
        ({"agent": "main", "tokens": 250}, True),
        ({"profile": "it", "cost": 0.0008}, False),
        ({"tokens": 250}, False),
    ],
)
async def test_a_cap_warns_then_stops_running_and_new_work(
    start_plane, runtime, budget, others_go_on
):
    async with start_plane() as api, api.stream(0, profile="*") as stream:
        await runtime.attach(api)
        await api.intent("agent-create", name="Other")
        await api.intent("budget-set", **budget, period="month")
        await api.job_with(long := await api.submit("@slow", thread="long"), "text")
        *allowed, held = [await api.submit("Hi") for _ in range(4)]

        stopped = await api.job_ended(long)
        await api.job_with(held, "reason", "monthly budget")
        await stream.until("budget.exceeded")

        assert (stopped["state"], "budget" in stopped["error"]) == ("failed", True)
        assert len(runtime.server.requests) == 1 + len(allowed)
        assert [f.type for f in stream.seen if f.type.startswith("budget")] == [
            "budget.warning",
            "budget.exceeded",
        ]

    async with start_plane() as api:
        await api.status("connected")
        assert await refusals(api) == {"OVER_BUDGET"}
        status, _ = await api.post(
            "chat-send", sessionKey="agent:other:main", message="Hi", idempotencyKey="k"
        )
        assert status == (200 if others_go_on else 429)
        (shown,) = (await api.get("budgets"))["budgets"]
        assert (shown["state"], shown["spentTokens"] >= 330) == ("exceeded", True)

        removal = {key: value for key, value in budget.items() if key in ("agent", "profile")}
        assert await api.intent("budget-set", **removal, period="month") == {"budget": None}
        assert (await api.job_ended(held))["state"] == "done"


@on("local")
async def test_a_days_cap_lifts_with_the_day(api, runtime, monkeypatch):
    await runtime.attach(api)
    await api.ended(await api.send("Hi"))
    assert (await api.intent("budget-set", period="day", tokens=100))["budget"][
        "state"
    ] == "exceeded"
    assert await refusals(api) == {"OVER_BUDGET"}

    monkeypatch.setattr(clock, "now_ms", lambda now=clock.now_ms: now() + 86_400_000)
    monkeypatch.setattr(gate, "now_ms", clock.now_ms)

    assert (await api.ended(await api.send("Hi")))["state"] == "done"


@on("anthropic")
async def test_a_cap_on_money_never_ignores_a_model_with_no_price(api, runtime):
    await runtime.attach(api)
    await api.intent("agent-create", name="Odd")
    await api.intent("agent-model-set", agentId="odd", model="unlisted")

    status, error = await api.post("budget-set", period="day", cost=5)
    assert (status, "it/odd has the model 'unlisted'" in error["error"]) == (400, True)

    await api.intent("budget-set", agent="main", period="day", cost=5)
    await api.intent("agent-model-set", agentId="main", model="unlisted")
    await api.ended(await api.send("Hi"))
    await api.job_with(job_id := await api.submit("Hi"), "reason", "no known price")
    await api.intent("agent-model-set", agentId="main", model="")
    assert (await api.job_ended(job_id))["state"] == "done"


@on(*OPENCLAW)
@pytest.mark.parametrize(
    ("shut", "target"),
    [
        (("fleet-pause", {}), "session:night"),
        (("budget-set", {"period": "day", "tokens": 0}), "isolated"),
    ],
    ids=["pause", "cap"],
)
async def test_a_run_that_a_gateway_starts_itself_is_stopped(api, runtime, shut, target):
    if (runtime.name, target) == ("real-openclaw-3", "isolated"):
        target = "session:day"  # no method of that version reaches an isolated run
    await runtime.attach(api)
    await api.intent(shut[0], **shut[1])

    if runtime.name.startswith("real"):
        soon = {"kind": "at", "at": clock.to_iso(clock.now_ms() + 3000)}
        payload = {"kind": "agentTurn", "message": "@slow"}
        cron = job_for("main", schedule=soon, payload=payload, sessionTarget=target)
        added = await api.intent("cron-add", **cron)
    else:
        runtime.server.agents.start_by_itself("agent:main:night", "@slow")

    async def begun():
        return (await api.get("runs"))["runs"]

    try:
        run = await api.ended((await until(begun))[-1]["runId"])
    finally:
        if runtime.name.startswith("real"):
            await api.post("cron-remove", id=added["id"])
    assert (run["state"], "tick60" in run["text"]) == ("aborted", False)


async def test_an_agents_cap_holds_for_its_cron_job(api, fake):
    await api.attach(fake)
    cron = await api.intent("cron-add", **job_for("main"))
    await api.intent("budget-set", agent="main", period="day", tokens=0)
    call = {"method": "cron.run", "params": {"jobId": cron["id"]}}

    answers = [
        await api.post("cron-run", id=cron["id"]),
        await api.request("POST", "/api/runtime/call", json=call),
    ]

    assert [error["code"] for _, error in answers] == ["OVER_BUDGET"] * 2


@on("anthropic")
async def test_the_stop_for_no_price_outlives_a_restart_and_other_budgets(start_plane, runtime):
    async with start_plane() as api:
        await runtime.attach(api)
        await api.intent("budget-set", agent="main", period="day", cost=5)
        await api.intent("agent-model-set", agentId="main", model="unlisted")
        await api.ended(await api.send("Hi"))
        await api.intent("budget-set", agent="demo/main", period="day", tokens=5)

    async with start_plane() as api:
        await api.status("connected")
        await api.job_with(await api.submit("Hi"), "reason", "no known price")

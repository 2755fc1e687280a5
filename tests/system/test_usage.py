import datetime

import pytest

from tests.runtimes import CLAUDE, OPENCLAW, on
from tests.waiting import until

_PRICES = """
[prices."it/echo"]
input = 1
output = 10.0
cache_read = 0.5

[prices."lab/echo"]
input = 1000
output = 1000

[prices."free/*"]
input = 0
output = 0
"""


@pytest.fixture
async def api(start_plane, tmp_path):
    (config := tmp_path / "clawplane.toml").write_text(_PRICES)
    async with start_plane(config=config) as api:
        yield api


async def test_a_price_comes_from_the_runtime_else_the_config_else_the_list(api, start_runtime):
    local, routed = await start_runtime("local"), await start_runtime("openrouter")
    routed.server.extra_usage = {"cost": 0.25}
    await local.attach(api, "it")
    await local.attach(api, "free")
    await local.attach(api, "unpriced", model=CLAUDE)  # on one's own machine, whatever its name
    await routed.attach(api, "routed")
    await (await start_runtime("anthropic")).attach(api, "claude")
    costs = {"routed": 0.25, "claude": 0.000369, "it": 0.000185, "free": 0, "unpriced": None}

    for profile, cost in costs.items():
        assert (await api.ended(await api.send("Hi", profile=profile)))["usage"]["cost"] == cost
    assert (await api.ended(await api.send("Hi", profile="demo")))["usage"] is None

    usage = await api.get("usage")
    today = datetime.datetime.now(datetime.UTC).date()
    assert usage["totals"] == {
        "input": 350,
        "output": 50,
        "cacheRead": 150,
        "cacheWrite": 0,
        "cost": 0.250554,
        "unpricedTokens": 110,
        "uncountedRuns": 1,
    }
    assert [(a["profile"], a["cost"]) for a in usage["byAgent"]] == [*costs.items(), ("demo", None)]
    assert usage["byAgent"][-1]["input"] is None
    by_model = [(m["model"], m["input"]) for m in usage["byModel"]]
    assert by_model == [("lab/echo", 70), (CLAUDE, 140), ("echo", 140), (None, None)]
    assert sum(day["input"] or 0 for day in usage["byDay"]) == 350
    assert (await api.get("usage", agent="routed/main"))["totals"]["cost"] == 0.25
    earlier = await api.get("usage", until=str(today - datetime.timedelta(2)))
    assert (earlier["totals"]["cost"], earlier["byDay"]) == (0, [])


@on(*OPENCLAW[2:])
async def test_a_run_that_a_gateway_starts_itself_is_counted(api, runtime):
    await runtime.attach(api)
    job = {
        "name": "Counted",
        "agentId": "main",
        "sessionTarget": "isolated",
        "wakeMode": "now",
        "schedule": {"kind": "every", "everyMs": 86_400_000},
        "delivery": {"mode": "none"},
        "payload": {"kind": "agentTurn", "message": "Say hello"},
    }
    job_id = (await api.intent("cron-add", **job))["id"]
    try:
        async with api.stream(await api.head()) as stream:
            await api.intent("cron-run", id=job_id)
            await stream.until("cron", action="finished")

        async def counted():
            runs = (await api.get("runs"))["runs"]
            return runs and runs[0]["usage"] and runs[0]["endedAt"] and runs

        (run,) = await until(counted)
    finally:
        await api.intent("cron-remove", id=job_id)

    assert (run["message"], run["model"], run["usage"]["cost"]) == (None, "echo", 0.0002)
    totals = (await api.get("usage"))["totals"]
    assert (totals["input"], totals["uncountedRuns"]) == (100, 0)


@pytest.mark.parametrize(
    "query", [{"since": "yesterday"}, {"since": "2027-02-01", "until": "2027-01-01"}]
)
async def test_a_bad_range_is_named(api, query):
    status, error = await api.request("GET", "/api/runtime/usage", params=query)

    assert (status, error["field"]) == (400, "since")


@on("anthropic")
async def test_the_command_marks_what_is_unknown(machine, runtime):
    await machine.start("up")
    async with machine.api() as api:
        await runtime.attach(api)
        for profile in ("it", "demo"):
            await api.ended(await api.send("Hi", profile=profile))

    rows = [line.split()[-4:] for line in (await machine.run("usage")).out.splitlines()[1:]]

    assert rows == [
        ["70", "30", "10", "$0.0004"],
        ["unknown"] * 4,
        ["70+", "30+", "10+", "$0.0004+"],
    ]

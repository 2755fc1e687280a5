import asyncio
from contextlib import nullcontext

import pytest

from tests.real.hermes import RealHermes
from tests.runtimes import HERMES, REAL, on
from tests.waiting import until


async def answer(api, approval, decision="allow-once"):
    return (await api.post("exec-approval-resolve", id=approval["id"], decision=decision))[0]


async def next_after(api, approval):
    async def probe():
        pending = (await api.get("approvals", state="pending"))["approvals"]
        return next((other for other in pending if other["id"] != approval["id"]), None)

    return await until(probe)


async def expired(api, count=1):
    async def probe():
        approvals = (await api.get("approvals", state="expired"))["approvals"]
        return len(approvals) == count and approvals

    return await until(probe)


@on(*HERMES)
async def test_many_answers_to_one_approval_never_allow_the_next(api, runtime):
    run_id = await api.send("@twice")
    (first,) = await api.pending()

    assert await answer(api, first, "allow-always") == 400  # it would allow every `rm -r`
    await asyncio.gather(*(answer(api, first) for _ in range(10)))
    second = await next_after(api, first)
    assert await answer(api, first) == 200
    call = {
        "method": "exec.approval.resolve",
        "params": {"id": first["id"], "decision": "allow-once"},
    }
    await api.ok("POST", "/api/runtime/call", json=call)

    assert await api.pending() == [second]
    assert await answer(api, second, "deny") == 200
    await api.ended(run_id)
    assert (runtime.ran_command(), runtime.ran_command("second.txt")) == (True, False)


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=REAL)])
async def test_a_late_answer_does_not_allow_the_next_command(
    start_plane, start_runtime, tmp_path, model_server, real
):
    runtime = await start_runtime("hermes")
    async with (
        RealHermes(tmp_path, model_server.url, 4) if real else nullcontext() as hermes,
        start_plane() as api,
    ):
        hermes = hermes if real else runtime.server
        await runtime.attach(api, url=hermes.url, token=hermes.token)
        run_id = await api.send("@twice")
        (first,) = await api.pending()
        if not real:
            hermes.time_out()
        second = await next_after(api, first)

        assert await answer(api, first) == 400

        assert "timeout" in (await expired(api))[0]["reason"]
        assert await answer(api, second, "deny") == 200
        await api.ended(run_id)
        assert not any(map(hermes.ran_command, ("approved.txt", "second.txt")))


@on("hermes")
async def test_an_answer_is_not_sent_if_the_next_request_is_still_on_its_way(api, runtime):
    await api.send("@twice")
    (first,) = await api.pending()
    (run,) = runtime.server.runs.values()
    run.events, run.state["updated_at"] = None, run.state["updated_at"] + 60

    assert await answer(api, first) == 400
    assert len(run.waiting) == 1


@on("hermes")
async def test_a_timeout_in_the_instant_of_an_answer_stops_the_run_and_says_so(api, runtime):
    run_id = await api.send("@twice")
    (first,) = await api.pending()
    (run,) = runtime.server.runs.values()

    async def time_out():
        runtime.server.time_out()
        await until(lambda: run.waiting)

    runtime.server.before_answer = time_out
    await answer(api, first)

    assert "may have run: rm -rf gone && touch second.txt" in (await api.ended(run_id))["error"]


@on("hermes")
async def test_two_requests_at_once_are_both_denied(api, runtime):
    run_id = await api.send("@exec")
    await api.pending()
    (run,) = runtime.server.runs.values()

    assert not await runtime.server.ask(run, "rm -rf other")

    assert (await api.ended(run_id))["text"] == "Tool said: BLOCKED"
    assert all("two commands at once" in a["reason"] for a in await expired(api, 2))


@on(*HERMES)
async def test_an_approval_outlives_a_restart_and_one_that_went_unheard_is_denied(
    start_plane, runtime
):
    async with start_plane() as api:
        await runtime.attach(api)
        run_id = await api.send("@twice")
        (approval,) = await api.pending()

    async with start_plane() as api:
        await api.status("connected")
        assert await api.pending() == [approval]
        assert await answer(api, approval) == 200

        run = await api.ended(run_id)
        assert (run["state"], run["usage"]["output"]) == ("done", 30)
        assert "could not be heard" in (await expired(api))[0]["reason"]
        assert (runtime.ran_command(), runtime.ran_command("second.txt")) == (True, False)


@on(*HERMES)
async def test_an_abort_denies_the_command_that_waits(api, runtime):
    run_id = await api.send("@exec", "main")
    (approval,) = await api.pending()

    assert (await api.intent("chat-abort", sessionKey="main"))["runIds"] == [run_id]

    assert (await answer(api, approval), runtime.ran_command()) == (400, False)


@on("hermes")
async def test_usage_is_what_the_session_grew_by_and_its_own_sessions_count_too(api, runtime):
    runs = [await api.ended(await api.send("Hi", "main")) for _ in range(2)]
    usage = {"input": 70, "output": 10, "cacheRead": 30, "cacheWrite": 0, "cost": None}
    assert [(run["usage"], run["model"]) for run in runs] == [(usage, "scripted")] * 2

    async def cost_of_cron():
        models = (await api.get("usage"))["byModel"]
        return next(((m["input"], m["cost"]) for m in models if m["model"] == "big"), None)

    for count in (1, 3):
        row = {"id": "cron_1", "model": "big", "input_tokens": count, "actual_cost_usd": count / 2}
        runtime.server.sessions["cron_1"] = row
        await api.put_profile("it", model="hermes-agent" * (count > 1) or "x")

        async def counted(expected=(count, count / 2)):
            return await cost_of_cron() == expected

        await until(counted)
    assert (await api.get("usage"))["totals"]["input"] == 143


@on("hermes")
async def test_a_model_that_hermes_would_ignore_is_refused(api):
    status, error = await api.post("agent-model-set", agentId="main", model="gpt-5")

    assert (status, error["remedy"]) == (400, "Use one of: hermes-agent.")


@on("hermes")
async def test_another_model_gets_another_session_to_be_counted_in(api, runtime):
    for model in ("", "", "alias"):
        await api.put_profile("it", model=model)
        await api.ended(await api.send("Hi", "main"))

    first, second, third = (request["session_id"] for request in runtime.server.requests)
    assert first == second != third

from zoneinfo import ZoneInfo

import pytest

from clawplane.core import clock
from clawplane.scheduler import service, timing
from tests.runtimes import on
from tests.studio import job_for, jobs_of
from tests.waiting import until

HOUR = 3_600_000


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the scheduler's clock on. It must come before `api` among a test's fixtures."""
    skipped = []
    monkeypatch.setattr(service, "now_ms", lambda: clock.now_ms() + sum(skipped))
    return skipped.append


async def outcomes(api, count, schedule="s"):
    async def probe():
        await api.post("schedule-remove", id="none")  # any call has it look at its clock
        slots = await api.pages(f"schedules/{schedule}/slots", "slots", limit=3)
        return len(slots) >= count and [
            slot["outcome"] for slot in sorted(slots, key=lambda s: s["at"])
        ]

    return await until(probe)


async def test_slots_that_passed_while_we_were_down_each_leave_a_record(
    on_each_store, skip_ahead, start_plane
):
    async with start_plane() as api:
        body = {
            "id": "s",
            "agent": "main",
            "message": "Report",
            "every": "1h",
            "catchUpMs": 2 * HOUR,
        }
        made = (await api.intent("schedule-set", **body))["schedule"]
    assert (made["description"], len(made["nextTimes"])) == ("Every hour", 5)
    skip_ahead(5 * HOUR + 60_000)

    async with start_plane() as api:
        assert await outcomes(api, 5) == ["missed", "missed", "missed", "skipped", "late"]
        (schedule,) = (await api.get("schedules"))["schedules"]
        assert schedule["slots"] == {"ran": 0, "late": 1, "skipped": 1, "missed": 3}
        assert "Report" in (await api.job_ended(schedule["lastJobId"]))["text"]


async def test_a_slot_that_only_a_wrong_clock_missed_comes_again(skip_ahead, api):
    at = clock.to_iso(clock.now_ms() + 24 * HOUR)
    await api.intent("schedule-set", id="s", agent="main", message="Hi", at=at)
    skip_ahead(1000 * HOUR)
    assert await outcomes(api, 1) == ["missed"]

    skip_ahead(-1000 * HOUR)
    await api.job_ended(await api.submit("Hi"))

    assert (await api.get("schedules/s"))["schedule"]["nextTimes"] == [at]


async def test_a_clock_that_is_put_back(skip_ahead, api):
    async def next_slot():
        await api.post("schedule-remove", id="none")
        await api.post("schedule-remove", id="none")
        return clock.from_iso((await api.get("schedules"))["schedules"][0]["nextTimes"][0])

    skip_ahead(1000 * HOUR)
    await api.intent("schedule-set", id="s", agent="main", message="Hi", every="10m")
    first = await next_slot()

    skip_ahead(-2 * HOUR)
    assert await next_slot() == first
    skip_ahead(-998 * HOUR)
    assert await next_slot() < clock.now_ms() + HOUR


@pytest.mark.parametrize(
    ("overlap", "running", "queued"), [("skip", 1, 0), ("queue", 1, 1), ("allow", 3, 0)]
)
async def test_overlap(skip_ahead, api, fake, overlap, running, queued):
    await api.attach(fake)
    body = {"id": "s", "agent": "main", "message": "@hang", "every": "1h", "catchUpMs": 9 * HOUR}
    await api.intent("schedule-set", **body, overlap=overlap, timeoutMs=9 * HOUR)
    skip_ahead(3 * HOUR)

    assert (await outcomes(api, 3 - queued)).count("skipped") == 3 - running - queued

    states = [job["state"] for job in (await api.get("jobs", scheduleId="s"))["jobs"]]
    assert states == ["queued"] * queued + ["running"] * running
    await api.intent("schedule-remove", id="s")
    assert len(await outcomes(api, 3)) == 3


async def test_a_slot_that_is_held_past_its_window_is_missed_with_the_reason(skip_ahead, api):
    await api.intent("fleet-pause", reason="audit")
    at = clock.to_iso(clock.now_ms() + HOUR)
    await api.intent("schedule-set", id="s", agent="main", message="Hi", at=at)
    skip_ahead(HOUR)
    await api.post("schedule-remove", id="none")
    (job,) = (await api.get("jobs"))["jobs"]
    skip_ahead(HOUR)

    assert await outcomes(api, 1) == ["missed"]
    assert (await api.job(job["jobId"]))[
        "error"
    ] == "It could not start in time. The fleet is paused (audit)."


async def test_a_change_keeps_what_it_does_not_name(api):
    async def change(**fields):
        return (await api.intent("schedule-set", id="s", **fields))["schedule"]

    first = await change(agent="main", message="One", cron="0 9 * * *", thread="Daily", maxRuns=2)
    job_id = (await api.intent("schedule-run", id="s"))["jobId"]
    moved = await change(timezone="Asia/Tokyo", message="Two", agent="researcher")

    assert [moved[key] for key in ("cron", "thread", "message", "agentId")] == [
        "0 9 * * *",
        "daily",
        "Two",
        "researcher",
    ]
    assert [s["nextTimes"][-1][10:16] for s in (first, moved)] == ["T09:00", "T00:00"]
    assert (len(moved["nextTimes"]), (await change(enabled=False))["nextTimes"]) == (2, [])
    assert (await api.job(job_id))["message"] == "One"
    assert (await api.get("schedules", agent="main"))["schedules"] == []
    assert (await api.get("schedule-preview", every="15m"))["description"] == "Every 15 minutes"
    assert (await api.post("schedule-set", id="new", every="1h", message="Hi"))[1][
        "field"
    ] == "agent"


@on("local")
async def test_a_deleted_agents_schedules_go_with_it_and_come_back(skip_ahead, api, runtime):
    await runtime.attach(api)
    await api.intent("agent-create", name="Owl")
    await api.intent("schedule-set", id="s", agent="owl", message="Hoot", every="1h")

    await api.intent("agent-delete", agentId="owl")
    assert (await api.get("schedules"))["schedules"] == await jobs_of(api, "owl") == []
    skip_ahead(HOUR)
    await api.post("schedule-remove", id="none")
    await api.intent("agent-restore", agentId="owl")

    assert await jobs_of(api, "owl") == ["s"]
    assert (await api.get("jobs"))["jobs"] == []


@on("local", "hermes-ws", "demo")
async def test_studios_cron_routes_work_where_the_runtime_has_no_cron(api, runtime):
    await runtime.attach(api)
    agent = runtime.agent
    daily = {
        "schedule": {"kind": "cron", "expr": "0 9 * * *", "tz": "Europe/Paris"},
        "sessionTarget": "main",
    }
    daily["payload"] = {"kind": "systemEvent", "text": "Wake up"}
    added = await api.intent("cron-add", **job_for(agent))
    await api.intent("cron-add", **job_for(f"it/{agent}", "Daily", **daily, enabled=False))

    await api.job_ended((await api.intent("cron-run", id=added["id"]))["jobId"])

    (listed,) = (await api.get("cron", includeDisabled="false"))["payload"]["jobs"]
    assert (listed["state"]["lastStatus"], listed["state"]["nextRunAtMs"]) == (
        "ok",
        added["state"]["nextRunAtMs"],
    )
    removed = (await api.intent("cron-remove-agent", agentId=agent))["removedJobs"]
    assert (removed[0]["schedule"], await jobs_of(api, agent)) == (daily["schedule"], [])
    bad = job_for(agent, schedule={"kind": "cron", "expr": "0 9 * * *", "tz": "Paris"})
    status, error = await api.post("cron-restore", jobs=[*removed, bad])
    assert (status, "'Paris'" in error["error"], await jobs_of(api, agent)) == (400, True, [])
    await api.intent("cron-restore", jobs=removed)
    assert await jobs_of(api, agent) == ["Daily", "Hourly"]
    assert await api.intent("cron-remove", id=added["id"]) == {"ok": True, "removed": False}
    assert (await api.post("cron-add", **job_for(agent, delivery={"mode": "announce"})))[1][
        "code"
    ] == "UNSUPPORTED"


async def test_a_one_shot_of_studios_runs_on_time_and_is_then_deleted(api):
    soon = {"kind": "at", "at": clock.to_iso(clock.now_ms() + 1500)}
    added = await api.intent("cron-add", **job_for("main", schedule=soon, deleteAfterRun=True))

    assert await outcomes(api, 1, added["id"]) in (["ran"], ["late"])
    assert await jobs_of(api, "main") == []


async def test_a_schedule_that_cannot_be_worked_out_holds_up_no_other_work(
    skip_ahead, api, monkeypatch, caplog
):
    await api.intent("schedule-set", id="s", agent="main", message="Hi", cron="0 * * * *")
    monkeypatch.setattr(timing, "ZoneInfo", lambda _: ZoneInfo("No/Where"))
    skip_ahead(HOUR)

    assert await outcomes(api, 1) == ["missed"]
    assert (await api.job_ended(await api.submit("Hi")))["state"] == "done"
    await api.intent("schedule-remove", id="s")
    assert "No/Where" in caplog.text
    caplog.clear()


async def test_a_moved_schedule_leaves_its_old_agents_session(api):
    await api.intent("fleet-pause")
    await api.intent(
        "schedule-set", id="s", agent="main", message="Hi", every="1h", overlap="queue"
    )
    await api.intent("schedule-run", id="s")
    await api.intent("schedule-set", id="s", agent="researcher")

    job = await api.job((await api.intent("schedule-run", id="s"))["jobId"])

    assert job["sessionKey"].startswith("agent:researcher:")
    assert (await api.intent("cron-remove-agent", agentId="researcher"))["removedJobs"] == []


async def test_a_deleted_agent_is_sent_nothing_after_a_restart(skip_ahead, start_plane, fake):
    async with start_plane() as api:
        await api.attach(fake)
        await api.intent("agent-create", name="Bob")
        await api.intent("schedule-set", id="s", agent="bob", message="Hi", every="1h")
        await api.intent("fleet-pause")
        queued = await api.submit("Hi", "openclaw/bob")
        await api.intent("agent-delete", agentId="bob")
    skip_ahead(HOUR)

    async with start_plane() as api:
        await api.intent("fleet-resume")
        assert (await api.job_ended(queued))["error"] == "openclaw/bob was deleted."
        await api.job_ended(await api.submit("Last"))
    assert [call["message"] for call in fake.calls("chat.send")] == ["Last"]

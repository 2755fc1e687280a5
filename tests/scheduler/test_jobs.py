import asyncio

import pytest

from clawplane.adapter.gateway.handover import Handover
from clawplane.scheduler import attempts, runner
from tests.fakes.model import REPLY
from tests.fakes.refusal import Refusal
from tests.runtimes import CLAUDE_CODE, HERMES, OPENCLAW, on
from tests.waiting import until


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(attempts, "RETRY_MS", (10, 10))


@on("local", "hermes-ws", *HERMES, CLAUDE_CODE, *OPENCLAW)
async def test_a_sessions_jobs_run_in_order_and_each_has_its_own_reply(api, runtime):
    await runtime.attach(api)
    thread, words = runtime.session(), ["a_", "b_", "c_"]

    ids = [await api.submit(f"#{word} @recall", runtime.agent, thread=thread) for word in words]

    replies = [(await api.job_ended(id_))["text"].split()[1:] for id_ in ids]
    assert replies == [words[:1], words[:2], words]


async def test_a_stored_run_is_sent_though_the_scheduler_hangs_up(api, fake, monkeypatch):
    async def hang_up(*_):
        calls[0].cancel()
        await asyncio.sleep(0.2)  # for the adapter to hear of it

    async def start(self, some, start=runner.Runner._start):
        calls.append(asyncio.current_task())
        await start(self, some)

    calls = []
    await api.attach(fake)
    monkeypatch.setattr(runner.Runner, "_start", start)
    monkeypatch.setattr(Handover, "wait", hang_up)

    job = await api.job_ended(await api.submit("Hi"))

    assert (job["state"], job["attempts"], calls[0].cancelled()) == ("done", 1, True)


async def test_a_job_waits_for_its_runtime_across_a_restart_and_runs_once(
    on_each_store, start_plane, fake
):
    async with start_plane() as api:
        await api.attach(fake)
        await fake.stop()
        await api.status("connection_refused")
        job_id = await api.submit("Hi", idempotencyKey="k")
        await api.job_with(job_id, "reason", "openclaw is not connected. Nothing is listening")

    async with start_plane() as api, api.stream(0) as stream:
        again = await api.intent(
            "job-submit", agent="demo/main", message="Other", idempotencyKey="k"
        )
        await fake.start()
        job = await api.job_ended(job_id)
        await stream.until("job.changed", state="done")

    assert again == {"jobId": job_id, "repeated": True}
    assert [job[key] for key in ("state", "text", "attempts", "runId")] == [
        "done",
        REPLY,
        1,
        f"{job_id}:1",
    ]
    assert [f.data["state"] for f in stream.seen if f.type == "job.changed"] == [
        "queued",
        "running",
        "done",
    ]
    assert len(fake.calls("chat.send")) == 1


async def test_a_restart_finds_the_run_that_it_started(on_each_store, start_plane, fake):
    async with start_plane() as api:
        await api.attach(fake)
        await api.job_with(job_id := await api.submit("@exec"), "state", "running")
        (approval,) = await api.pending()

    async with start_plane() as api:
        await api.status("connected")
        await api.intent("exec-approval-resolve", id=approval["id"], decision="deny")

        assert (await api.job_ended(job_id))["text"] == "Tool said: Exec denied"
    assert len(fake.calls("chat.send")) == 1


@on("local")
async def test_a_profiles_places_are_shared_fairly_and_waits_have_reasons(api, runtime):
    await runtime.attach(api, maxJobs=2)
    await api.intent("agent-create", name="Other")
    hog = [await api.submit("@hang", thread=f"t{n}") for n in range(5)]
    behind, other = await api.submit("Hi", thread="T0"), await api.submit("@hang", "other")

    await api.job_with(other, "reason", "it is running its limit of 2 jobs")
    await api.job_with(behind, "reason", f"busy with {hog[0]}")
    await api.intent("job-cancel", jobId=hog[1])

    running = (await api.get("jobs", state="running"))["jobs"]
    assert [job["jobId"] for job in running] == [other, hog[0]]
    await api.put_profile("it", maxJobs=3)
    await api.job_with(hog[2], "state", "running")
    assert (await api.job(hog[0]))["attempts"] == 1


async def test_cancel_timeout_and_retry(on_each_store, api, fake):
    await api.attach(fake)
    running, queued, late = [await api.submit("@slow", timeoutMs=ms) for ms in (0, 0, 300)]
    await api.job_with(running, "text")
    assert (await api.post("job-retry", jobId=running))[0] == 409

    dropped, stopped = [
        (await api.intent("job-cancel", jobId=id_))["job"] for id_ in (queued, running)
    ]

    assert (dropped["state"], dropped["attempts"]) == ("cancelled", 0)
    assert (stopped["state"], stopped["text"][:5]) == ("cancelled", "tick0")
    assert (await api.job_ended(late))["error"] == "It took longer than its limit of 0.3 seconds."
    assert [job["jobId"] for job in (await api.get("jobs", state="failed"))["jobs"]] == [late]
    await api.intent("job-retry", jobId=late)
    assert (await api.job_ended(late))["runId"] == f"{late}:2"


async def test_only_what_is_safe_is_retried_and_only_so_often(api, fake, quick_retries):
    def refuse():
        raise Refusal("Busy.", retry_after_ms=1)

    async def outcome(job_id):
        job = await api.job_ended(job_id)
        return job["state"], job["attempts"]

    await api.attach(fake)
    for refusals, expected in ((2, ("done", 3)), (3, ("failed", 3))):
        fake.before["chat.send"] += [refuse] * refusals
        assert await outcome(await api.submit("Hi")) == expected
    assert await outcome(await api.submit("@reject")) == ("failed", 1)
    await api.job_with(lost := await api.submit("@slow"), "text")
    await fake.stop(crash=True)
    await fake.start()
    assert await outcome(lost) == ("unknown", 1)


@on("local", "custom")
async def test_a_broken_stream_is_retried_for_a_model_and_not_for_an_orchestrator(
    api, runtime, quick_retries
):
    await runtime.attach(api)
    runtime.server.canned.append((200, "", {"Content-Type": "text/event-stream"}))

    job = await api.job_ended(await api.submit("Hi"))

    assert (job["state"], job["attempts"]) == (
        ("done", 2) if runtime.name == "local" else ("failed", 1)
    )


async def test_a_job_for_a_busy_session_has_the_reply_that_absorbed_it(api, fake):
    await api.attach(fake)
    await api.streaming(first := await api.send("@long", "main"))

    job = await api.job_ended(await api.submit("And hello"))

    assert (job["state"], job["runId"], job["text"].endswith(REPLY)) == ("done", first, True)


async def test_lists_are_filtered_and_paged(on_each_store, api):
    await api.intent("fleet-pause")
    ids = [await api.submit("x" * 3000, ("main", "operator")[n % 2]) for n in range(7)]
    for job_id in ids[:3]:
        await api.intent("job-cancel", jobId=job_id)

    async def listed(**query):
        return [
            ids.index(job["jobId"]) for job in await api.pages("jobs", "jobs", limit=2, **query)
        ]

    assert await listed() == await listed(profile="demo") == [6, 5, 4, 3, 2, 1, 0]
    assert await listed(agent="operator") == [5, 3, 1]
    assert await listed(agent="demo/main", state="cancelled") == [2, 0]
    assert await listed(profile="other") == []
    assert len((await api.get("jobs"))["jobs"][0]["message"]) == 2000


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"agent": "nobody"}, 404, "no agent demo/nobody"),
        ({"agent": "nowhere/main"}, 404, "no profile 'nowhere'"),
        ({"thread": "agent:operator:main"}, 400, "another agent"),
        ({"timeoutMs": 10**10}, 400, "a week"),
        ({"message": "x" * (10**6 + 1)}, 413, "1,000,000"),
        ({"attachmentIds": [f"file-{n}" for n in range(11)]}, 413, "10 files"),
        ({"message": "Do /exec ask=off"}, 403, "admin"),
    ],
    ids=range(7),
)
async def test_a_bad_job_is_refused_and_not_stored(api, fields, status, words):
    token = (await api.intent("token-create", name="op", role="operator"))["token"]
    body = {"agent": "main", "message": "Hi", "idempotencyKey": "k", **fields}

    answer = await api.request(
        "POST", "/api/intents/job-submit", {"authorization": f"Bearer {token}"}, json=body
    )

    assert (answer[0], words in answer[1]["error"]) == (status, True)
    assert (await api.get("jobs"))["jobs"] == []


async def test_while_redis_is_down_nothing_is_acknowledged(redis, start_plane, monkeypatch):
    monkeypatch.setenv("CLAWPLANE_REDIS_URL", redis.url)
    body = {"agent": "main", "message": "Hi", "idempotencyKey": "k"}
    async with start_plane() as api:
        await api.ready()
        await redis.stop(crash=True)
        answers = await asyncio.gather(*(api.post("job-submit", **body) for _ in range(3)))
        assert {(status, error["error"][:12]) for status, error in answers} == {
            (503, "Redis failed")
        }

        await redis.start()

        async def submitted():
            return (await api.post("job-submit", **body))[1].get("payload")

        assert (await api.job_ended((await until(submitted))["jobId"]))["state"] == "done"

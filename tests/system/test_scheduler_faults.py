"""Two schedulers on Redis, with `kill -9` of each at random."""

import asyncio
import random
from collections import Counter, defaultdict
from datetime import datetime
from itertools import pairwise

import pytest

from tests.processes import kill
from tests.waiting import free_port, until

JOBS, SESSIONS = 1000, 25


@pytest.mark.faults
@pytest.mark.timeout(400)
async def test_each_job_ends_once_and_in_order_and_each_slot_has_one_record(machine, fake, redis):
    chance, ports = random.Random(5), [free_port(), free_port()]
    machine.env["CLAWPLANE_REDIS_URL"] = redis.url
    machine.env["CLAWPLANE_SCHEDULER"] = "ipv4:" + ",".join(f"127.0.0.1:{port}" for port in ports)

    def start(port):
        return machine.start("serve", "scheduler", "--scheduler", f"127.0.0.1:{port}")

    schedulers = {port: await start(port) for port in ports}
    for name in ("projection", "adapter", "facade"):
        await machine.start("serve", name)

    async def insist(api, intent, **body):
        async def probe():
            status, answer = await api.post(intent, **body)
            assert status in (200, 503), answer
            return answer.get("payload")

        return await until(probe)

    kills = Counter()

    async def submit(api, session):
        for n in range(JOBS // SESSIONS):
            await until(
                lambda n=n: kills.total() >= n // 3
            )  # so that the kills fall among the jobs
            body = {"agent": "main", "thread": f"s{session}", "message": str(n)}
            await insist(api, "job-submit", **body, idempotencyKey=f"{session}-{n}")

    async def wreck():
        for victim in chance.sample([*ports, "redis"] * 5, 15):
            sent = len(fake.calls("chat.send")) + chance.randrange(1, 30)
            await until(lambda sent=sent: len(fake.calls("chat.send")) >= min(sent, JOBS))
            if victim == "redis":
                await redis.stop(crash=True)
                await redis.start()
            else:
                await kill(schedulers[victim])
                schedulers[victim] = await start(victim)
            kills[victim] += 1

    async with machine.api() as api:
        await api.ready()
        await api.attach(fake)
        await insist(
            api, "schedule-set", id="s", agent="main", message="Tick", every="1s", catchUpMs=3000
        )
        await asyncio.gather(wreck(), *(submit(api, session) for session in range(SESSIONS)))
        await insist(api, "schedule-set", id="s", enabled=False)

        async def settled():
            return not [
                job
                for state in ("queued", "running")
                for job in (await api.get("jobs", state=state))["jobs"]
            ]

        await until(settled)
        jobs, slots = (
            await api.pages("jobs", "jobs", limit=200),
            await api.pages("schedules/s/slots", "slots"),
        )
        last = await api.job_ended(await api.submit("Last"))
        async with api.stream(1) as stream:
            await stream.until("job.changed", jobId=last["jobId"], state="done")

    plain = [job for job in jobs if job["kind"] == "plain"]
    assert Counter((job["state"], job["attempts"]) for job in plain) == {("done", 1): JOBS}
    changes = [frame.data for frame in stream.seen if frame.type == "job.changed"]
    ends = Counter(c["jobId"] for c in changes if c["state"] not in ("queued", "running"))
    assert ends == {job["jobId"]: 1 for job in [*jobs, last]}
    sends, heard = fake.calls("chat.send"), defaultdict(list)
    assert len({send["idempotencyKey"] for send in sends}) == len(sends)
    for send in (send for send in sends if send["message"].isdigit()):
        heard[send["sessionKey"]].append(int(send["message"]))
    assert list(heard.values()) == [list(range(JOBS // SESSIONS))] * SESSIONS
    times = sorted(datetime.fromisoformat(slot["at"]) for slot in slots)
    assert {(later - earlier).total_seconds() for earlier, later in pairwise(times)} == {1}
    assert sum(frame.type == "slot.recorded" for frame in stream.seen) == len(slots)
    assert sum(send["message"] == "Tick" for send in sends) == sum(
        s["outcome"] in ("ran", "late") for s in slots
    )

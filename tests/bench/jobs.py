"""Jobs from their submission to their stored end, on a gateway that answers at once."""

import asyncio
import itertools
import statistics
import time

from tests.bench.gateway import AGENTS
from tests.bench.workloads import rate
from tests.waiting import free_port

_numbers = itertools.count()


async def intent(server, route, **body):
    async with server.http.post(f"/api/intents/{route}", json=body) as response:
        if not response.ok:
            raise SystemExit(f"FAILED: {await response.text()}")
        return (await response.json())["payload"]


async def submit(server, profile="openclaw"):
    number = next(_numbers)
    job = {"agent": f"{profile}/{AGENTS[number % len(AGENTS)]}", "thread": f"t{number % 200}"}
    payload = await intent(server, "job-submit", message="Hi", idempotencyKey=str(number), **job)
    return payload["jobId"]


async def finish(server, job_id):
    async with server.http.get(f"/api/runtime/jobs/{job_id}?waitMs=60000") as response:
        if (job := (await response.json())["job"])["text"] != "Done.":
            raise SystemExit(f"FAILED: a job ended as {job}")


async def dispatch_ms(server):
    times = []
    for _ in range(200):
        await asyncio.sleep(0.005)
        start = time.perf_counter()
        await finish(server, await submit(server))
        times.append((server.gateway.last_started_at - start) * 1000)
    return statistics.quantiles(times, n=20)[-1]


async def jobs_per_second(server, count):
    async def one():
        ids.append(await submit(server))

    ids, start = [], time.perf_counter()
    server.gateway.started.clear()
    await rate(one, 32, count)
    while True:
        await finish(server, ids[-1])
        if not await any_job(server, "queued") and not await any_job(server, "running"):
            break
    elapsed = time.perf_counter() - start
    keys = sorted(f"{id_}:1" for id_ in ids)
    if sorted(server.gateway.started) != keys or await any_job(server, "failed"):
        raise SystemExit("FAILED: the jobs did not each run once")
    return len(ids) / elapsed


async def any_job(server, state):
    async with server.http.get(f"/api/runtime/jobs?profile=openclaw&state={state}&limit=1") as page:
        return (await page.json())["jobs"]


async def figures(server, scale):
    await jobs_per_second(server, 6400)  # a store is faster while it is nearly empty
    return await jobs_per_second(server, 3200 * scale), -await dispatch_ms(server)


async def jobs(server, scale):
    """Alone, then beside jobs that wait for another runtime and schedules that are not due."""

    async def add_schedule():
        number = next(_numbers)
        cron = f"{number % 60} {number % 24} 29 2 *"
        await intent(server, "schedule-set", agent=AGENTS[0], message="Hi", cron=cron)

    alone = await figures(server, scale)
    down = {"kind": "openclaw", "url": f"ws://127.0.0.1:{free_port()}"}
    await server.http.put("/api/studio/profiles/down", json=down)
    await rate(lambda: submit(server, "down"), 64, 100_000)
    await rate(add_schedule, 50, 10_000)
    loaded = await figures(server, scale)
    return {
        "jobs/s": alone[0],
        "submit to dispatch p95, ms": alone[1],
        "with a backlog, jobs/s": loaded[0],
        "with a backlog, share of the rate": loaded[0] / alone[0],
        "with a backlog, dispatch p95, ms": loaded[1],
        "with a backlog, memory (PSS), MB": -server.pss_mb(),
    }

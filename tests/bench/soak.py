"""Twenty minutes of 1,000 stream clients that come and go, under events, chat and jobs."""

import asyncio
import itertools
import random
import statistics
import time

from prometheus_client.parser import text_string_to_metric_families

from clawplane.core.tasks import background

CLIENTS, SECONDS, SAMPLE_SECONDS = 1000, 1200, 5


async def client(server, chance, visits):
    """Most resume near the head. Some replay from disk, stop reading, or leave with a reset."""
    while True:
        head, kind = server.head, chance.random()
        reader = await server.reader(max(1, head - (15_000 if kind < 0.01 else 20)), keep=False)
        if kind > 0.95:
            reader.transport.pause_reading()
        try:
            await asyncio.sleep(chance.uniform(1, 60))
        finally:
            reader.transport.abort() if chance.random() < 0.5 else reader.transport.close()
        visits.append(reader.last > 0)


async def work(server):
    for n in itertools.count():
        await server.gateway.send([server.gateway.marked() for _ in range(2)])
        route, body = ("job-submit", {"agent": "agent-1", "thread": f"t{n}"})
        if n % 4:
            route, body = "chat-send", {"sessionKey": f"agent:agent-0:s{n}"}
        body |= {"message": "Hi", "idempotencyKey": f"key-{n}"}
        async with server.http.post(f"/api/intents/{route}", json=body) as response:
            response.raise_for_status()
        server.head = (await server.summary())["outboxHead"]
        await asyncio.sleep(0.1)


async def sample(server):
    async with server.http.get("/metrics") as response:
        families = text_string_to_metric_families(await response.text())
    found = {one.name: one.value for family in families for one in family.samples}
    names = ("process_resident_memory_bytes", "process_open_fds", "clawplane_tasks")
    return [*(found[name] for name in names), found["clawplane_stream_clients"]]


async def soak(server, scale):
    chance, visits, samples = random.Random(1), [], []
    (reader,) = await server.readers(1)
    await server.push(40_000, [reader])  # fills the rings and the page caches, which have bounds
    reader.transport.close()
    server.head = (await server.summary())["outboxHead"]
    await asyncio.sleep(2)  # the tasks are counted once a second
    before, end = await sample(server), time.monotonic() + SECONDS * scale
    async with background(work(server), *(client(server, chance, visits) for _ in range(CLIENTS))):
        while time.monotonic() < end:
            await asyncio.sleep(SAMPLE_SECONDS)
            samples.append(await sample(server))
    await asyncio.sleep(SAMPLE_SECONDS)
    after, quarter = await sample(server), len(samples) // 4
    # In the first quarter the clients arrive, and the heap finds its size.
    early, late = (
        [statistics.median(column) for column in zip(*part, strict=True)]
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    if sum(visits) < 0.9 * len(visits) or late[3] < 0.95 * CLIENTS:
        raise SystemExit("FAILED: the clients were not served")
    per_client = [100 * (late[n] / late[3] / (early[n] / early[3]) - 1) for n in (1, 2)]
    return {
        "visits": len(visits),
        "events": server.head,
        "memory (RSS) at the end, MB": -late[0] / 1e6,
        "memory growth, MB": (early[0] - late[0]) / 1e6,
        "descriptors per client, growth, %": -per_client[0],
        "tasks per client, growth, %": -per_client[1],
        "descriptors left over": before[1] - after[1],
        "tasks left over": before[2] - after[2],
    }

"""Each workload checks what it received, so a lost, repeated or reordered event fails the run."""

import asyncio
import os
import re
import statistics
import time
from functools import partial

from tests.bench import model


async def idle(server, scale):
    await asyncio.sleep(1)
    return {"start to connected, s": -server.start_s, "idle memory (PSS), MB": -server.pss_mb()}


async def ingest(server, scale):
    """Gateway to disk to one client; then the same events again from disk."""
    readers, count = await server.readers(1), 30_000 * scale
    await server.push(2000, readers)
    head = (await server.summary())["outboxHead"]
    wall, cpu = await server.push(count, readers)
    start = time.perf_counter()
    late = await server.reader(after=head)
    await late.until(server.gateway.marks)
    replay = time.perf_counter() - start
    late.check(server.gateway.marks - count + 1, server.gateway.marks)
    return {
        "ingest, events/s": count / wall,
        "ingest CPU, us/event": -cpu / count * 1e6,
        "replay, events/s": count / replay,
    }


async def fanout(server, scale):
    readers, count = await server.readers(200), 2000 * scale
    wall, _ = await server.push(count, readers)
    return {"fan-out to 200, deliveries/s": count * len(readers) / wall}


async def latency(server, scale):
    """Gateway write to client read, one event at a time, at a quiet and at a busy pace."""
    figures = {}
    for rate, clients in ((100, 1), (500, 100)):
        readers, sent, start = await server.readers(clients), {}, time.perf_counter()
        for n in range(rate * 4):
            await asyncio.sleep(max(0, start + n / rate - time.perf_counter()))
            frame = server.gateway.marked()
            sent[server.gateway.marks] = time.perf_counter()
            server.gateway.ws.transport.write(frame)
        delays = []
        for reader in readers:
            await reader.until(server.gateway.marks)
            arrivals = iter(reader.arrivals)
            seen, at = next(arrivals)
            for mark, when in sent.items():
                while seen < mark:
                    seen, at = next(arrivals)
                delays.append((at - when) * 1000)
            reader.transport.close()
        cuts = statistics.quantiles(delays, n=100)
        figures |= {f"p{p} at {rate}/s to {clients}, ms": -cuts[p - 1] for p in (50, 99)}
    return figures


async def rate(call, clients, count):
    async def client():
        for _ in range(count // clients):
            await call()

    start = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    return count / (time.perf_counter() - start)


async def requests(server, scale):
    async def chat():
        key = os.urandom(16).hex()
        sent.append(key)
        body = {"sessionKey": f"agent:agent-1:{key}", "message": "hello", "idempotencyKey": key}
        async with server.http.post("/api/intents/chat-send", json=body) as response:
            if (await response.json())["payload"]["runId"] != key:
                raise SystemExit("FAILED: chat-send answered for another request")

    sent = []
    await rate(chat, 4, 400)
    await rate(server.summary, 4, 400)
    figures = {
        "chat-send alone, ms": -1000 / await rate(chat, 1, 300),
        "chat-send x32, requests/s": await rate(chat, 32, 1600 * scale),
        "summary x32, requests/s": await rate(server.summary, 32, 1600 * scale),
    }
    if sorted(sent) != sorted(server.gateway.started):
        raise SystemExit("FAILED: the gateway did not get each chat-send exactly once")
    return figures


async def stalled(server, scale):
    """Ten clients stop reading (closed laptops) while one keeps up."""
    live, *asleep = await server.readers(11)
    await server.push(2000, [live, *asleep])
    for reader in asleep:
        reader.transport.pause_reading()
    before = server.pss_mb()
    await server.push(40_000 * scale, [live])
    return {"memory growth, 10 stalled clients, MB": -max(1, server.pss_mb() - before)}


async def storage(server, scale):
    readers, before, count = await server.readers(1), server.disk(), 200 * scale
    head = (await server.summary())["outboxHead"]
    for _ in range(count):
        await server.gateway.send(server.gateway.reply(150))
        await server.push(1, readers)
        readers[0].parts.clear()
    await asyncio.sleep(5)
    late = await server.reader(after=head)
    await late.until(server.gateway.marks)
    if len(re.findall(rb'"state":\s*"final"', b"".join(late.parts))) != count:
        raise SystemExit("FAILED: a replay does not hold every final message once")
    return {"disk per 150-chunk reply, kB": -max(1, (server.disk() - before) / count / 1000)}


async def completions(server, scale):
    """A client, through our OpenAI route and a stored run, to a model that answers at once."""

    async def complete(words=20, **fields):
        body = {"model": "local/main", "messages": [{"role": "user", "content": str(words)}]}
        async with server.http.post("/v1/chat/completions", json=body | fields) as response:
            if (await response.read()).count(b"word") != words:
                raise SystemExit("FAILED: a completion does not hold every word once")

    async with model.serving() as url:
        await server.http.put("/api/studio/profiles/local", json={"url": url})
        await rate(complete, 4, 100)
        long, session = 100_000 * scale, partial(complete, session_id="long")
        await rate(session, 1, 500 * scale)
        return {
            "completion alone, ms": -1000 / await rate(complete, 1, 200),
            "completion after 500 others, ms": -1000 / await rate(session, 1, 50),
            "completions x32, requests/s": await rate(complete, 32, 960 * scale),
            "a long stream, chunks/s": long
            * await rate(partial(complete, long, stream=True), 1, 1),
        }

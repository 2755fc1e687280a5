"""Memory with its default model: how well it recalls, and how fast at 100,000 facts."""

import asyncio
import json
import random
import statistics
import time
from pydoc_data.topics import topics

from tests.bench.jobs import intent
from tests.bench.workloads import latency

FACTS = 100_000
AUTHORS = ("Ann Lee", "Bo Berg", "openclaw/main", "hermes/main")


async def recall(server, **query):
    async with server.http.get("/api/runtime/memory", params=query) as response:
        found = await response.json()
    if not response.ok or "did not load" in found.get("note", ""):
        raise SystemExit(f"FAILED: {found}")
    return found


async def embedded(server, space=""):
    while not (await recall(server, space=space, limit=1))["semantic"]:  # noqa: ASYNC110
        await asyncio.sleep(0.5)


async def locomo(file, server, scale):
    """Each conversation is a space, and each of its turns a fact."""
    shares = []
    for talk in json.loads(file.read_text("utf-8")):
        turns, space = talk["turns"], talk["id"]
        facts = [
            {"content": t["text"], "author": t["speaker"], "occurredAt": t["time"], "thread": space}
            for t in turns
        ]
        ids = (await intent(server, "memory-save", space=space, facts=facts))["ids"]
        names = dict(zip(ids, (turn["id"] for turn in turns), strict=True))
        await embedded(server, space)
        for asked in talk["questions"]:
            found = (await recall(server, space=space, q=asked["question"], limit=10))["facts"]
            evidence = set(asked["evidence"])
            shares.append(len(evidence & {names[fact["id"]] for fact in found}) / len(evidence))
    return {"evidence recall@10, %": 100 * statistics.mean(shares)}


async def memory(server, scale):
    """The facts and questions are stretches of Python's manual, so words repeat as in prose."""
    words, chance = " ".join(topics.values()).split(), random.Random(1)
    words = [word for word in words if any(map(str.isalpha, word))]

    def stretch(least, most):
        start = chance.randrange(len(words) - most)
        return " ".join(words[start : start + chance.randint(least, most)])

    def fact(n):
        when = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(1_700_000_000 + 600 * n))
        fields = {"author": chance.choice(AUTHORS), "thread": f"t{n // 20}", "occurredAt": when}
        return {"content": stretch(8, 30), **fields}

    async def timed(count):
        times = []
        for _ in range(count):
            q = f"{stretch(4, 12)} {chance.choice(('', '', 'by Ann', 'in March'))}"
            start = time.perf_counter()
            if not (await recall(server, q=q))["facts"]:
                raise SystemExit(f"FAILED: nothing fits {q!r}")
            times.append((time.perf_counter() - start) * 1000)
        return times

    quiet = await latency(server, scale)
    batches = [[fact(n) for n in range(start, start + 1000)] for start in range(0, FACTS, 1000)]
    start = time.perf_counter()
    for batch in batches:
        await intent(server, "memory-save", facts=batch)
    figures = {"saving, facts/s": FACTS / (time.perf_counter() - start)}
    figures["first recall, ms"] = -(await timed(1))[0]
    busy = await latency(server, scale)
    if (await recall(server))["semantic"]:
        raise SystemExit("FAILED: embedding ended before the stream was measured")
    figures["embedding: recall p95, ms"] = -statistics.quantiles(await timed(200), n=20)[-1]
    await embedded(server)
    figures["embedding, facts/s"] = FACTS / (time.perf_counter() - start)
    await timed(1)
    cuts = statistics.quantiles(await timed(500), n=20)
    return {
        **figures,
        **{f"quiet: {name}": value for name, value in quiet.items()},
        **{f"embedding: {name}": value for name, value in busy.items()},
        "embedding: p50 added to the stream, ms": -max(
            0, *(quiet[n] - busy[n] for n in quiet if "p50" in n)
        ),
        "recall p50, ms": -cuts[9],
        "recall p95, ms": -cuts[-1],
        "with the facts, memory (PSS), MB": -server.pss_mb(),
    }

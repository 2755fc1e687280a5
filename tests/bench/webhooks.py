"""Slack's webhooks at a steady rate, while their jobs run and their replies go back."""

import asyncio
import statistics
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

from tests.bench.gateway import AGENTS
from tests.bench.server import running
from tests.fakes.platforms.slack import FakeSlack
from tests.waiting import until

RATE, THREADS, SECONDS = 200, 1000, 30


@asynccontextmanager
async def with_slack(command):
    with tempfile.TemporaryDirectory() as folder:
        async with FakeSlack("webhook") as slack:
            (config := Path(folder, "c.toml")).write_text(
                slack.toml(f"openclaw/{AGENTS[0]}", allowFrom=["*"])
            )
            async with running(f"CLAWPLANE_CONFIG={config} {command}") as server:
                server.slack, slack.plane_url = slack, f"http://127.0.0.1:{server.port}"
                yield server


async def webhooks(server, scale):
    """Each is timed from when it was due, so a stall counts against all that it holds up."""

    async def send(n, due):
        status, _ = await slack.post_webhook(slack.event("Hello", f"U{n % THREADS}"))
        if status != 200:
            raise SystemExit(f"FAILED: a webhook was answered with {status}")
        times.append((time.perf_counter() - due) * 1000)

    slack, times, count, start = server.slack, [], RATE * SECONDS * scale, time.perf_counter()
    async with asyncio.TaskGroup() as group:
        for n in range(count):
            await asyncio.sleep(max(0, start + n / RATE - time.perf_counter()))
            group.create_task(send(n, start + n / RATE))
    sent_at = time.perf_counter()
    await until(lambda: len(slack.messages) >= count, 300)
    drained = time.perf_counter() - sent_at
    await asyncio.sleep(2)
    replies = Counter((message.chat, message.text) for message in slack.messages)
    if (
        replies != {(f"D{n}", "Done."): count // THREADS for n in range(THREADS)}
        or slack.violations
    ):
        raise SystemExit(
            f"FAILED: not every message had one reply, within the limits: {slack.violations[:3]}"
        )
    cuts = statistics.quantiles(times, n=100)
    return {
        "acknowledgement p50, ms": -cuts[49],
        "acknowledgement p99, ms": -cuts[98],
        "last message to last reply, s": -drained,
    }

"""Benchmarks the HTTP and SSE API from outside, and fails if a target is missed.

--peer is a shell command that starts another server with OpenClaw Studio's API, with {port},
{access}, {state}, {gateway} and {token} filled in. It must serve 127.0.0.1:{port} to the access
token {access}, keep its data under {state}, and connect with {token} to the gateway at {gateway}.
That URL and token are also in {state}/openclaw-studio/settings.json.
"""

import argparse
import asyncio
import shlex
import statistics
import sys
import tempfile
from collections import defaultdict
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import uvloop

from tests.bench import workloads
from tests.bench.console import console
from tests.bench.jobs import jobs
from tests.bench.managed import managed, with_an_agent
from tests.bench.memory import locomo, memory
from tests.bench.server import running
from tests.bench.soak import soak
from tests.bench.webhooks import webhooks, with_slack
from tests.processes import COMMAND
from tests.real.redis import RealRedis

CLAWPLANE = (
    "CLAWPLANE_TOKEN={access} OPENCLAW_STATE_DIR={state} OPENCLAW_GATEWAY_TOKEN={token}"
    f" exec {shlex.quote(str(COMMAND))} up"
    " --port {port} --grpc-port 0 --state-dir {state}/clawplane --gateway {gateway}"
)
# A workload returns its figures by name, negated where less is better.
AS_STUDIO = ("idle", "ingest", "fanout", "latency", "requests", "stalled", "storage")
WORKLOADS = {name: getattr(workloads, name) for name in (*AS_STUDIO, "completions")}
WORKLOADS |= {
    "jobs": jobs,
    "jobs-on-redis": jobs,
    "console": console,
    "memory": memory,
    "webhooks": webhooks,
    "managed": managed,
}
# For two cores. Negated where less is better, as the figures are.
TARGETS = {
    "idle memory (PSS), MB": -90,
    "ingest, events/s": 40_000,
    "replay, events/s": 250_000,
    "fan-out to 200, deliveries/s": 2_000_000,
    "memory growth, 10 stalled clients, MB": -40,
    "disk per 150-chunk reply, kB": -25,
    "jobs/s": 500,
    "submit to dispatch p95, ms": -10,
    "with a backlog, jobs/s": 500,
    "with a backlog, share of the rate": 0.9,  # runs differ by a tenth
    "with a backlog, dispatch p95, ms": -10,
    "evidence recall@10, %": 82,
    "recall p95, ms": -30,
    "with the facts, memory (PSS), MB": -500,
    "embedding: p50 added to the stream, ms": -0.5,  # runs differ by that much
    "acknowledgement p99, ms": -100,
    "added to a warm turn, ms": -20,
    "added to the first token, ms": -3,
    "streams at once that came whole": 200,
    "memory growth, MB": -5,
    "descriptors left over": -10,
    "tasks left over": -10,
    "descriptors per client, growth, %": -5,
    "tasks per client, growth, %": -5,
    "script, gzipped, kB": -120,
    **{f"{screen}, usable, ms": -500 for screen in ("fleet", "chat")},
    **{f"{screen}, key to frame p95, ms": -50 for screen in ("fleet", "chat")},
    **{f"{screen}, scrolling frame p95, ms": -20 for screen in ("fleet", "chat")},  # none dropped
}
LIMIT_SECONDS = 1500


@asynccontextmanager
async def on_redis(command):
    with tempfile.TemporaryDirectory() as folder:
        async with (
            RealRedis(Path(folder)) as redis,
            running(f"CLAWPLANE_REDIS_URL={redis.url} {command}") as server,
        ):
            yield server


async def measure(command, name, options):
    starts = {"jobs-on-redis": on_redis, "webhooks": with_slack, "managed": with_an_agent}
    workload, start = WORKLOADS[name], starts.get(name, running)
    samples = defaultdict(list)
    for _ in range(options.runs):
        async with start(command) as server, asyncio.timeout(LIMIT_SECONDS * options.scale):
            for figure, value in (await workload(server, options.scale)).items():
                samples[figure].append(value)
    return {figure: statistics.median(values) for figure, values in samples.items()}


def _sign(target, value):
    """A difference may come out on either side of zero."""
    return -1 if (target or value) < 0 else 1


async def main(options):
    missed, WORKLOADS["soak"] = [], soak  # which takes too long to be run unasked
    if options.locomo:
        WORKLOADS["locomo"], options.only = partial(locomo, options.locomo), "locomo"
    peer_headings = f"{'peer':>14}{'times better':>14}" if options.peer else ""
    print(f"{'':55}{'median':>14}{'target':>14}{peer_headings}")
    for name in options.only.split(","):
        ours = await measure(CLAWPLANE, name, options)
        compared = options.peer and name in AS_STUDIO
        theirs = await measure(options.peer, name, options) if compared else {}
        for figure, value in ours.items():
            target = TARGETS.get(figure)
            shown, goal = value * _sign(target, value), f"{abs(target):,}" if target else ""
            row = f"{name:15}{figure:40}{shown:14,.2f}{goal:>14}"
            if peer := theirs.get(figure):
                row += f"{abs(peer):14,.2f}{value / peer if value > 0 else peer / value:14.1f}"
            print(row, flush=True)
            if target and value < target:
                missed.append(figure)
    return f"Missed: {'; '.join(missed)}" if missed else 0


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--peer")
parser.add_argument("--only", default=",".join(WORKLOADS), help="default: %(default)s")
parser.add_argument(
    "--locomo", type=Path, help="measure only recall, on this file: docs/performance.md"
)
parser.add_argument("--runs", type=int, default=3, help="report the median of this many runs")
parser.add_argument("--scale", type=int, default=1, help="multiply the event and request counts")
sys.exit(uvloop.run(main(parser.parse_args())))

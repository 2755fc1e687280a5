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
from collections import defaultdict

import uvloop

from tests.bench.server import running
from tests.bench.workloads import WORKLOADS
from tests.processes import COMMAND

CLAWPLANE = (
    "CLAWPLANE_TOKEN={access} OPENCLAW_STATE_DIR={state} OPENCLAW_GATEWAY_TOKEN={token}"
    f" exec {shlex.quote(str(COMMAND))} up"
    " --port {port} --grpc-port 0 --state-dir {state}/clawplane --gateway {gateway}"
)
# For two cores. Negated where less is better, as the figures are.
TARGETS = {
    "idle memory (PSS), MB": -90,
    "ingest, events/s": 40_000,
    "replay, events/s": 250_000,
    "fan-out to 200, deliveries/s": 2_000_000,
    "memory growth, 10 stalled clients, MB": -40,
    "disk per 150-chunk reply, kB": -25,
}
LIMIT_SECONDS = 180


async def measure(command, workload, options):
    samples = defaultdict(list)
    for _ in range(options.runs):
        async with running(command) as server, asyncio.timeout(LIMIT_SECONDS * options.scale):
            for figure, value in (await workload(server, options.scale)).items():
                samples[figure].append(value)
    return {figure: statistics.median(values) for figure, values in samples.items()}


async def main(options):
    missed = []
    peer_headings = f"{'peer':>14}{'times better':>14}" if options.peer else ""
    print(f"{'':40}{'median':>14}{'target':>14}{peer_headings}")
    for name in options.only.split(","):
        ours = await measure(CLAWPLANE, WORKLOADS[name], options)
        compared = options.peer and name != "completions"  # Studio has no such route
        theirs = await measure(options.peer, WORKLOADS[name], options) if compared else {}
        for figure, value in ours.items():
            target = TARGETS.get(figure)
            row = f"{figure:40}{abs(value):14,.2f}{f'{abs(target):,}' if target else '':>14}"
            if peer := theirs.get(figure):
                row += f"{abs(peer):14,.2f}{value / peer if value > 0 else peer / value:14.1f}"
            print(row, flush=True)
            if target and value < target:
                missed.append(figure)
    return f"Missed: {'; '.join(missed)}" if missed else 0


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--peer")
parser.add_argument("--only", default=",".join(WORKLOADS), help="default: %(default)s")
parser.add_argument("--runs", type=int, default=3, help="report the median of this many runs")
parser.add_argument("--scale", type=int, default=1, help="multiply the event and request counts")
sys.exit(uvloop.run(main(parser.parse_args())))

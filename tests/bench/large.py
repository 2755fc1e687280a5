"""Times each read, and some changes, through each interface, on a small store and a large one.

The large one has 5 million events, 1,000 agents over 20 profiles, 100,000 jobs and 100,000 facts.
It takes 3 GB and some minutes to fill; with --folder it is kept, and used again.
"""

import argparse
import asyncio
import contextlib
import itertools
import random
import resource
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics
from subprocess import DEVNULL
from urllib.parse import parse_qsl

import aiohttp
import psutil
import uvloop
from starlette.routing import compile_path
from websockets.asyncio.server import serve

from clawplane.core import codec
from clawplane.facade.routes import ROUTES
from tests.bench.console import loading_times
from tests.bench.gateway import Gateway
from tests.bench.server import ACCESS, Server
from tests.bench.workloads import rate
from tests.processes import Machine
from tests.waiting import free_port, until

PROFILES, AGENTS, LARGE, SMALL = 20, 50, 100_000, 1000
TOOL_CALLS, CLIENTS, TIMES = 44, 5000, 40
SERVICES = ("projection", "memory", "adapter", "scheduler", "channels", "proxy", "facade")
WORDS = [word for word in " ".join(topics.values()).split() if word.isalpha()]
DISTINCT = sorted(set(WORDS))

_AGENT, _SESSION = "profile=p3&agentId=a3", "profile=p3&sessionKey=agent:a3:main"
READS = (
    *("summary", "summary?profile=*", "agents", "agents?profile=p3", "usage", f"usage?{_AGENT}"),
    *("runs?profile=*", "runs?profile=p3", f"runs?{_AGENT}", f"runs?{_SESSION}"),
    *("runs?profile=*&state=failed", "runs?profile=*&state=running", "runs?profile=demo"),
    *("runs/{run}?profile=*", "approvals?profile=*", "approvals?profile=*&state=denied"),
    *("agents/a3/history?profile=p3", f"agents/a3/history?{_SESSION}"),
    *(f"agents/a3/preview?{_SESSION}", f"turns?{_SESSION}", f"chat-history?{_SESSION}"),
    *("sessions?profile=p3", f"sessions?{_AGENT}", "sessions?profile=p3&search=t7"),
    *("search?q={rare}", "search?q=the", "search?q=the+obj", f"search?q=the&{_AGENT}"),
    *("search?q=the&profile=demo", f"search?q={{rare}}&{_SESSION}"),
    *("audit", "audit?action=CreateToken", "audit?actor=nobody"),
    *("jobs", f"jobs?{_AGENT}", "jobs?state=failed", f"jobs?state=done&{_AGENT}", "jobs/{job}"),
    *("schedules", "budgets", "deliveries", "alerts", "workers", "trash?profile=p3"),
    *("memory", "memory?q={rare}+the+value", "memory/spaces", "memory/entities", "memory/export"),
)
CHANGES = {
    "chat-send": {"profile": "p3", "sessionKey": "agent:a4:{key}", "message": "Hi"},
    "job-submit": {"agent": "p3/a4", "thread": "{key}", "message": "Hi"},
    "schedule-set": {"id": "s", "agent": "p3/a4", "message": "{key}", "cron": "0 0 29 2 *"},
    "memory-save": {"facts": [{"content": "A fact."}]},
}
TOOLS = {
    "search_knowledge": {"query": "the value of a name"},
    "read_knowledge": {},
    "save_knowledge": {"content": "A fact."},
    "list_agents": {},
}
SCREENS = (
    *("/", "/agents/p3/a3", "/inbox", "/work", "/work/schedules", "/usage", "/memory"),
    *("/search?q=the", "/settings", "/settings/audit"),
)
COMMANDS = ("agents", "jobs", "approvals", "usage", "profile", "memory search value", "schedules")
# In milliseconds at p95.
LIMITS = {"HTTP": 50, "gRPC": 50, "MCP": 50, "CLI": 400}

chance = random.Random(1)


def prose(least, most):
    start = chance.randrange(len(WORDS) - most)
    return " ".join(WORDS[start : start + chance.randint(least, most)])


class Working(Gateway):
    """Calls tools before each reply, and keeps no history, so that all is read from the log."""

    def __init__(self):
        super().__init__()
        self.agents = [f"a{n}" for n in range(AGENTS)]

    def reply(self, chunks, run_id=None, session=None):
        run = {"runId": run_id, "sessionKey": session}
        data = {"phase": "result", "name": "read", "result": prose(40, 40)}
        calls = (
            self.frame("agent", run | {"stream": "tool", "data": data | {"toolCallId": f"c{n}"}})
            for n in range(TOOL_CALLS)
        )
        frames = b"".join(calls)
        message = {"role": "assistant", "content": [{"type": "text", "text": prose(20, 100)}]}
        return [frames + self.frame("chat", run | {"state": "final", "message": message})]


@contextlib.asynccontextmanager
async def plane(machine, split):
    """Yields the API, the processes, and the seconds until it was ready."""
    start, commands = time.perf_counter(), [("serve", n) for n in SERVICES] if split else [("up",)]
    processes = await asyncio.gather(*(machine.start(*c, stderr=DEVNULL) for c in commands))
    async with machine.api() as api:
        await api.ready()
        seconds = time.perf_counter() - start
        await api.http.close()
        api.http = aiohttp.ClientSession(
            api.url, headers=dict(api.metadata)
        )  # it keeps its sockets
        yield api, processes, seconds
    for process in processes:
        process.terminate()
    await asyncio.gather(*(process.wait() for process in processes))


async def fill(api, count):
    numbers = itertools.count()

    async def job():
        n = next(numbers)
        thread = "main" if chance.random() < 0.5 else f"t{n}"
        await api.submit(prose(5, 30), f"p{n % PROFILES}/a{n // PROFILES % AGENTS}", thread=thread)

    async def idle():
        return not any([(await api.get("jobs", state=s))["jobs"] for s in ("queued", "running")])

    for _ in range(count // 1000):
        await api.remember(*(prose(8, 30) for _ in range(1000)))
        await rate(job, 20, 1000)
        await until(idle)


async def p95(call, times=TIMES):
    found = []
    for _ in range(times + 1):
        start = time.perf_counter()
        await call()
        found.append((time.perf_counter() - start) * 1000)
    return statistics.quantiles(found[1:], n=20, method="inclusive")[-1]


def as_rpc(verb, path, fields):
    for route in (route for route in ROUTES if route.verb == verb):
        if (match := compile_path(route.path)[0].match(path)) and (
            not route.when or fields.keys() & route.when
        ):
            return route.rpc.path, codec.from_json(fields | match.groupdict(), route.request)
    raise LookupError(path)


async def timings(api, machine):
    job = (await api.get("jobs", limit=1, state="done"))["jobs"][0]

    def filled(text):
        fresh = {"key": f"k{time.time_ns()}", "rare": chance.choice(DISTINCT)}
        return text.format(run=job["runId"], job=job["jobId"], **fresh)

    async def over_http(verb, path, fields):
        fields = {k: filled(v) if isinstance(v, str) else v for k, v in fields.items()}
        given = {"params": fields} if verb == "GET" else {"json": fields}
        async with api.http.request(verb, filled(path), **given) as response:
            assert response.ok, await response.text()
            await response.read()

    async def over_grpc(verb, path, fields):
        fields = {k: filled(v) if isinstance(v, str) else v for k, v in fields.items()}
        method, request = as_rpc(verb, filled(path), fields)
        await api.channel.unary_unary(method)(request.SerializeToString(), metadata=api.metadata)

    async def tool(name):
        assert not isinstance(answer := await api.tool(name, **TOOLS[name]), str), answer

    async def command(words):
        assert not (await machine.run(*words.split())).status

    calls = {}
    for read in READS:
        path, _, query = read.partition("?")
        calls[read] = ("GET", f"/api/runtime/{path}", dict(parse_qsl(query)))
    for name, body in CHANGES.items():
        calls[name] = ("POST", f"/api/intents/{name}", body | {"idempotencyKey": "{key}"})
    for name, call in calls.items():
        yield "HTTP", name, await p95(partial(over_http, *call))
        yield "gRPC", name, await p95(partial(over_grpc, *call))
    for name in TOOLS:
        yield "MCP", name, await p95(partial(tool, name))
    for words in COMMANDS:
        yield "CLI", words, await p95(partial(command, words), 8)
    async for path, milliseconds in loading_times(api, SCREENS):
        yield "Page", path, milliseconds


async def crowd(api, machine, gateway, processes):
    """The seconds for 500 events to reach 5,000 clients, and the megabytes that these take."""
    server = Server(processes[-1], machine.port, None, gateway, api.http)
    before, readers = server.pss_mb(), await server.readers(CLIENTS)
    seconds, grown = (await server.push(500, readers))[0], server.pss_mb() - before
    for reader in readers:
        reader.transport.close()
    return seconds, grown


async def measure(folder, count, split, gateways):
    folder.mkdir(exist_ok=True)
    async with Machine(folder) as machine:
        machine.env |= {"CLAWPLANE_TOKEN": ACCESS, "CLAWPLANE_BACKUP_PASSPHRASE": ACCESS}
        async with plane(machine, split=False) as (api, *_):
            for n, (_, port) in enumerate(gateways):
                await api.put_profile(
                    f"p{n}", url=f"127.0.0.1:{port}", token="t", maxJobs=100, default=not n
                )
                await api.status("connected", f"p{n}")
            if not (await api.get("jobs", limit=1))["jobs"]:
                await fill(api, count)
        async with plane(machine, split) as (api, processes, seconds):
            await api.status("connected", "*")
            yield "", "start to ready, s", seconds
            yield "", "events, thousands", await api.head() / 1000
            async for row in timings(api, machine):
                yield row
            used = sum(psutil.Process(one.pid).memory_full_info().pss for one in processes)
            yield "", "memory (PSS), MB", used / 1e6
            seconds, grown = await asyncio.wait_for(
                crowd(api, machine, gateways[0][0], processes), 120
            )
            yield "", "500 events to 5,000 clients, s", seconds
            yield "", "those clients, MB", grown
            yield (
                "",
                "disk, MB",
                sum(f.stat().st_size for f in machine.state_dir.glob("*.db")) / 1e6,
            )
            if not split:
                start = time.perf_counter()
                assert not await (await machine.spawn("backup", "backup")).wait()
                yield "", "backup, s", time.perf_counter() - start
                yield "", "backup, MB", (folder / "backup").stat().st_size / 1e6
                (folder / "backup").unlink()


async def main(options):
    table, missed = defaultdict(dict), []
    async with contextlib.AsyncExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        gateways = [(Working(), free_port()) for _ in range(PROFILES)]
        for gateway, port in gateways:
            await stack.enter_async_context(
                serve(gateway.handle, "127.0.0.1", port, compression=None, ping_interval=None)
            )
        for column in (columns := options.only.split(",")):
            size, _, split = column.partition("-")
            count = {"small": SMALL, "large": LARGE}[size]
            async for way, name, value in measure(folder / size, count, split, gateways):
                table[way, name][column] = value
                missed += [f"{way} {name} ({column})"] * (value > LIMITS.get(way, value))
    print(f"{'p95, ms':70}", *(f"{column:>12}" for column in columns))
    for (way, name), row in table.items():
        print(f"{way:5}{name:65}", *(f"{row[c]:12,.1f}" if c in row else " " * 12 for c in columns))
    return f"Missed: {'; '.join(missed)}" if missed else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--only", default="small,small-split,large,large-split")
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    sys.exit(uvloop.run(main(parser.parse_args())))

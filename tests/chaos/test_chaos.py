"""Seeded faults under load. CHAOS_ROUNDS and CHAOS_SEED choose them."""

import asyncio
import contextlib
import os
import random
import signal
import sqlite3
import time
from collections import Counter
from dataclasses import replace

import pytest

from clawplane.core.tasks import background
from tests.chaos import checker
from tests.chaos.load import Load
from tests.fakes.model import REPLY
from tests.fakes.relay import Relay
from tests.processes import kill
from tests.waiting import until

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(3600)]

SERVICES = ("projection", "memory", "adapter", "scheduler", "channels", "proxy", "facade")
ROUNDS, SEED = int(os.environ.get("CHAOS_ROUNDS", 200)), int(os.environ.get("CHAOS_SEED", 1))
# A run that the gateway cannot account for is given up on after a minute or two.
SETTLE_SECONDS = 240


class Wrecker:
    def __init__(self, machine, redis, gateway, relay, log):
        self.told = None
        self._machine, self._redis, self._gateway, self._relay = machine, redis, gateway, relay
        self._log = log
        self._running = {}

    async def start(self, name):
        self._running[name] = await self._machine.start("serve", name, stderr=self._log)

    async def play(self, fault, seconds):
        match fault.split():
            case ["kill", "redis"]:
                await self._redis.stop(crash=True)
                await asyncio.sleep(seconds)
                await self._redis.start()
            case ["kill", name]:
                await kill(self._running[name])
                await self.start(name)
            case ["freeze", "network"] | ["cut", "network"]:
                getattr(self._relay, fault.split()[0])()
                await asyncio.sleep(2 * seconds)
                self._relay.mend()
            case ["freeze", name]:
                self._running[name].send_signal(signal.SIGSTOP)
                await asyncio.sleep(2 * seconds)
                self._running[name].send_signal(signal.SIGCONT)
            case ["restart", "gateway"]:
                async with self._machine.api() as api:
                    await api.ready()
                    began = time.time()
                    await self._gateway.stop(crash=seconds < 0.5)
                    await asyncio.sleep(seconds)
                    path, headers = "/api/runtime/stream", dict(api.metadata)
                    async with api.http.get(path, headers=headers) as stream:
                        self.told.stream_statuses.add(stream.status)
                await self._gateway.start()
                self.told.restarts.append((began, time.time()))


def faults(chance):
    """Each kind comes before any comes twice."""
    kinds = [f"kill {name}" for name in (*SERVICES, "redis")]
    kinds += [f"freeze {name}" for name in ("projection", "adapter", "scheduler", "network")]
    kinds += ["cut network", "restart gateway"]
    while True:
        yield from chance.sample(kinds, len(kinds))


async def read_all(api, fake, log):
    last = await api.job_ended(await api.submit(f"Last at {time.time()}"))
    async with api.stream(1, profile="*") as stream:
        await stream.until("job.changed", jobId=last["jobId"], state="done")
    events = [(frame.id, frame.data) for frame in stream.seen]
    async with api.stream(10**15) as stream:
        beyond = (await stream.next()).type
    started = {e["runId"]: e.get("message") or "" for _, e in events if e["type"] == "run.started"}
    runs = await api.pages("runs", "runs", limit=200)
    return checker.Found(
        events=events,
        runs=[run | {"message": started.get(run["runId"], "")} for run in runs],
        jobs=await api.pages("jobs", "jobs", limit=200),
        approvals=await api.pages("approvals", "approvals"),
        slots=await api.pages("schedules/s/slots", "slots"),
        facts=await api.pages("memory", "facts"),
        printed=log.read_text(),
        secrets=[fake.token, api.token],
        sends=fake.calls("chat.send"),
        decisions=fake.agents.decisions,
        beyond=beyond,
        reply=REPLY,
    )


async def test_nothing_is_lost_doubled_or_stuck(machine, redis, fake, tmp_path):
    chance, log = random.Random(SEED), tmp_path / "services.log"
    machine.env["CLAWPLANE_REDIS_URL"] = redis.url
    fake.agents.pauses[""] = 0.1  # so that faults fall in the middle of replies
    async with contextlib.AsyncExitStack() as stack:
        relay = await stack.enter_async_context(Relay(fake.port))
        wrecker = Wrecker(machine, redis, fake, relay, stack.enter_context(log.open("a")))
        for name in SERVICES:
            await wrecker.start(name)
        api = await stack.enter_async_context(machine.api())
        await api.ready()
        await api.attach(fake, url=relay.url)
        await api.intent("schedule-set", id="s", agent="main", message="Hi slot", every="1s")
        load = Load(api, random.Random(SEED))
        wrecker.told = load.told

        async def settled():
            kinds = {"jobs": ("queued", "running"), "runs": ("running", "waiting")}
            return not any([(await api.get(k, state=s))[k] for k in kinds for s in kinds[k]])

        async with background(load.follow(), load.answer()) as group:
            work = group.create_task(load.make_work())
            for _, fault in zip(range(ROUNDS), faults(chance), strict=False):
                await asyncio.sleep(chance.uniform(0.2, 1.5))
                began = time.time()
                await wrecker.play(fault, chance.random())
                if fault.split()[1] in ("adapter", "projection", "network"):
                    load.told.breaks.append((began, time.time()))
            load.stopping = True
            await work
            await api.ready()
            load.told.disabled_at = time.time()
            await api.intent("schedule-set", id="s", enabled=False)
            with contextlib.suppress(AssertionError):  # the checker names what is stuck
                await until(settled, SETTLE_SECONDS)
            told, found = load.told, await read_all(api, fake, log)
            with contextlib.suppress(AssertionError):
                await until(lambda: told.events[-1][0] >= found.events[-1][0])
        told.events[:] = [pair for pair in told.events if pair[0] <= found.events[-1][0]]

        print(f"\n{ROUNDS} rounds, {len(told.events):,} events, {len(told.facts):,} facts")
        for name in ("runs", "jobs", "approvals"):
            print(name, dict(Counter(item["state"] for item in getattr(found, name))))
        for error, count in Counter(job["error"] for job in found.jobs if job["error"]).items():
            print(f"jobs: {count} with {error}")
        assert not (problems := checker.faults(told, found)), "\n".join(problems)
        assert all((told.events, told.runs, told.jobs, told.facts, told.decisions, found.slots))
        assert list(plants_missed(told, found)) == []

        with contextlib.closing(sqlite3.connect(machine.state_dir / "runtime.db")) as db, db:
            db.execute("DELETE FROM events WHERE type = 'run.ended' AND run_id = ?", told.runs[:1])
        await wrecker.play("kill facade", 0)  # or it would still have that event in memory
        await api.ready()
        planted = checker.faults(told, await read_all(api, fake, log))
        assert {fault.partition(":")[0] for fault in planted} >= {"durable", "ended_once"}


def plants_missed(told, found):
    """Plants each fault in a copy of the record, for the check that must catch it."""
    ended = [pair for pair in found.events if pair[1]["type"] == "run.ended"]
    plants = [
        (checker.durable, {}, {"facts": found.facts[1:]}),
        (checker.resumed, {"events": told.events + told.events[-1:]}, {}),
        (checker.resumed, {"events": told.events[:1]}, {}),
        (checker.resumed, {}, {"beyond": "run.ended"}),
        (checker.reconciled, {}, {"runs": [found.runs[0] | {"state": "running"}]}),
        (checker.reconciled, {}, {"jobs": [found.jobs[0] | {"state": "failed"}]}),
        (checker.reconciled, {}, {"jobs": [job for job in found.jobs if job["kind"] != "result"]}),
        (checker.reconciled, {}, {"sends": []}),
        (checker.ended_once, {}, {"events": found.events + ended[:1]}),
        (checker.idempotent, {}, {"sends": found.sends + found.sends[:1]}),
        (checker.idempotent, {}, {"slots": found.slots[-1:]}),
        (checker.answered_once, {}, {"decisions": dict.fromkeys(found.decisions, "allow-always")}),
        (checker.closed, {"without_token": {200}}, {}),
        (checker.secret, {}, {"printed": found.secrets[0]}),
        (checker.bounded, {"oversized": {200}}, {}),
    ]
    for check, said, stored in plants:
        if not any(check(replace(told, **said), replace(found, **stored))):
            yield check.__name__, *said, *stored

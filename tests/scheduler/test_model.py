"""Random days in the life of two schedulers on one store, against a plain model of what must hold.

Commits fail before and after they are made, replicas restart and go stale, and the runtime's
answers come late, twice or never.
"""

import random
from collections import Counter, defaultdict

import msgspec
import pytest

from clawplane.core.clock import to_timestamp
from clawplane.core.errors import ServiceUnavailable
from clawplane.scheduler import attempts, chains, jobs, schedules
from clawplane.scheduler.desk import advance
from clawplane.scheduler.fleet import Fleet
from clawplane.scheduler.records import Job, Order, Schedule
from clawplane.scheduler.replica import Replica
from clawplane.scheduler.store import END
from clawplane.scheduler.transaction import Entry
from clawplane.v1 import job_pb2, run_pb2
from clawplane.v1.dispatch_pb2 import WatchFleetResponse
from clawplane.v1.schedule_pb2 import SetScheduleRequest

LIMIT, EVERY_MS = 3, 7000
ENDINGS = [
    *[{"state": "RUN_STATE_DONE"}] * 5,
    {"state": "RUN_STATE_FAILED"},
    *[{"state": "RUN_STATE_FAILED", "retryable": True}] * 3,
    {"state": "RUN_STATE_INTERRUPTED"},
]


class Unreliable:
    def __init__(self, store, world):
        self._store, self._world = store, world

    def __getattr__(self, name):
        return getattr(self._store, name)

    async def commit(self, commit):
        fault = self._world.random.random() if self._world.faulty else 1
        if fault < 0.03:
            raise ServiceUnavailable("before")
        if (made := await self._store.commit(commit)) and commit.entry:
            self._world.events += map(
                msgspec.json.decode, msgspec.msgpack.decode(commit.entry, type=Entry).documents
            )
        if made and fault < 0.06:
            raise ServiceUnavailable("after")
        return made


class World:
    def __init__(self, seed, stores):
        self.random, self.now, self.faulty = random.Random(seed), 1_800_000_000_000, True
        self.stores = [Unreliable(store, self) for store in stores]
        self.replicas = [Replica(store, lambda: self.now) for store in self.stores]
        self.paused, self.events, self.acknowledged = False, [], set()
        self.runs, self.job_of, self.in_flight = {}, {}, []

    def fleet(self):
        profiles = {"p": {"max_jobs": LIMIT}}
        return Fleet(
            WatchFleetResponse(profiles=profiles, holds={"*": "Paused."} if self.paused else {})
        )

    async def transact(self, *steps):
        replica = self.random.choice(self.replicas)
        replica.relayed = END
        try:
            if self.random.random() < 0.5:
                await replica.catch_up()
            *outcomes, work = await replica.transact(
                [*steps, lambda tx: advance(tx, self.fleet(), {})], []
            )
        except ServiceUnavailable:
            return None
        for job in work.starts:
            self.send(job)
        for job in work.checks:  # what the log says now is heard later
            self.in_flight.append((job, self.runs.get(job.run_id), self.now))
        return outcomes

    def send(self, job):
        if job.run_id in self.runs or (self.faulty and self.random.random() < 0.1):
            return
        assert not self.paused
        running = [self.job_of[id_] for id_ in self.open_runs()]
        assert len(running) < LIMIT
        assert job.order.session_key not in [other.order.session_key for other in running]
        self.runs[job.run_id], self.job_of[job.run_id] = run_pb2.Run(state="RUN_STATE_RUNNING"), job

    def open_runs(self):
        return [id_ for id_, run in self.runs.items() if not run.HasField("ended_at")]

    def end(self, run_id, **fields):
        self.runs[run_id] = run_pb2.Run(ended_at=to_timestamp(self.now), **fields)
        for _ in range(self.random.randrange(3)):
            self.in_flight.append((self.job_of[run_id], self.runs[run_id], self.now))

    async def hear(self):
        job, run, at = self.in_flight.pop(self.random.randrange(len(self.in_flight)))
        outcomes = await self.transact(lambda tx: attempts.settle(tx, job, run, at, self.fleet()))
        if outcomes and outcomes[0] and job.run_id in self.open_runs():
            self.end(job.run_id, state="RUN_STATE_ABORTED")

    async def submit(self):
        job_id, agent = jobs.id_for(self.random.randrange(150)), self.random.choice("abc")
        order = Order("p", agent, f"agent:{agent}:{self.random.randrange(2)}", job_id, 10**9)
        if self.random.random() < 0.7:
            outcomes = await self.transact(lambda tx: jobs.submit(tx, job_id, order, "Hi"))
        else:
            order = msgspec.structs.replace(order, kind=job_pb2.JOB_KIND_HANDOFF, source="p/a")
            letter = chains.Letter(job_id, order, "Hi", None)
            outcomes = await self.transact(lambda tx: chains.send(tx, letter, returns=True))
        if outcomes:
            assert outcomes[0][1] or job_id not in self.acknowledged
            self.acknowledged.add(job_id)

    async def step(self):
        choice, job_id = self.random.random(), jobs.id_for(self.random.randrange(150))
        if choice < 0.2:
            await self.submit()
        elif choice < 0.45 and self.open_runs():
            self.end(self.random.choice(self.open_runs()), **self.random.choice(ENDINGS))
        elif choice < 0.8 and self.in_flight:
            await self.hear()
        elif choice < 0.84:
            await self.transact(lambda tx: chains.cancel(tx, job_id))
        elif choice < 0.88:
            await self.transact(lambda tx: jobs.retry(tx, job_id))
        elif choice < 0.89:
            self.replicas[0] = Replica(self.stores[0], lambda: self.now)
        elif choice < 0.9:
            self.paused = not self.paused and self.random.random() < 0.5
        else:
            self.now += self.random.choice([100, 3000, 6000, 40_000])
            await self.transact()

    async def listed(self, name):
        replica = self.replicas[1]
        return await replica.read_keys(
            [key for _, key in await replica.store.page(name, END, 10**5)]
        )


@pytest.mark.parametrize("seed", range(4))
async def test_every_job_ends_once_and_in_order_and_every_slot_has_one_record(open_store, seed):
    world = World(seed, [await open_store(), await open_store()])
    world.faulty, began = False, world.now
    for overlap in (1, 2, 3):
        asked = SetScheduleRequest(
            id=f"s{overlap}", message="Tick", overlap=overlap, catch_up_ms=20_000
        )
        asked.timing.every = f"{EVERY_MS}ms"
        await world.transact(lambda tx, asked=asked: schedules.set_schedule(tx, asked, ("p", "a")))

    world.faulty = True
    for _ in range(1000):
        await world.step()

    world.faulty = world.paused = False
    await world.transact()
    stopped = world.now
    for id_ in ("s1", "s2", "s3"):
        await world.transact(lambda tx, id_=id_: schedules.remove(tx, tx.get(Schedule, id_)))
    while await world.listed("jobs:state:queued") or await world.listed("jobs:state:running"):
        for run_id in world.open_runs():
            world.end(run_id, state="RUN_STATE_DONE")
        while world.in_flight:
            await world.hear()
        world.now += 31_000
        await world.transact()

    stored = {job.id: job for job in await world.listed("jobs")}
    assert world.acknowledged <= stored.keys()
    changes = defaultdict(list)
    for event in (event for event in world.events if event["type"] == "job.changed"):
        changes[event["jobId"]].append(event["state"])
    for job in stored.values():
        states = changes[job.id]
        ends = [n for n, state in enumerate(states) if state not in ("queued", "running")]
        # Only a person's retry follows an end, and never `done`.
        assert ends[-1] == len(states) - 1
        assert all(states[n + 1] == "queued" and states[n] != "done" for n in ends[:-1])
        assert job in await world.listed(f"jobs:state:{states[-1]}")
        runs = [run for id_, run in world.runs.items() if id_.startswith(job.id)]
        assert len(runs) == job.attempts
        assert [run.state for run in runs].count(run_pb2.RUN_STATE_DONE) == (states[-1] == "done")
        assert job.tries <= 3
        results = [
            r
            for r in stored.values()
            if r.order.kind == job_pb2.JOB_KIND_RESULT and r.order.chain.parent == job.id
        ]
        assert len(results) == len(ends) * bool(job.order.return_to)
    places = defaultdict(list)
    for job in world.job_of.values():
        places[job.order.session_key].append(job.place)
    assert all(order == sorted(order) for order in places.values())
    for id_ in ("s1", "s2", "s3"):
        times = sorted(slot.at for slot in await world.listed(f"slots:{id_}"))
        assert times == list(range(began + EVERY_MS, stopped + 1, EVERY_MS))
    for replica in world.replicas:
        await replica.catch_up()
        assert (replica.board.records, replica.board.counts[Job], replica.board.soonest()) == (
            {},
            0,
            None,
        )
    outcomes = Counter(event.get("outcome") or event["state"] for event in world.events)
    assert outcomes.keys() >= {
        "done",
        "failed",
        "cancelled",
        "unknown",
        "late",
        "skipped",
        "missed",
    }

"""Clients that keep working through every fault, and note what they are told."""

import asyncio
import contextlib
import io
import itertools

import aiohttp

from tests.chaos.checker import Told

_BROKEN = (aiohttp.ClientError, EOFError, TimeoutError)
_PASSING = (502, 503, 504)
# The gateway went away in mid-call, which is a 500 as in OpenClaw Studio.
_MAYBE_DONE = ("GATEWAY_TIMEOUT", "GATEWAY_DISCONNECTED")


class Load:
    def __init__(self, api, chance):
        self.told, self.stopping = Told(), False
        self._api, self._chance = api, chance

    async def make_work(self):
        """Returns once it is `stopping`."""
        kinds = (self._chat, self._job, self._command, self._handoff, self._fact, self._knock)
        await asyncio.gather(*map(self._repeat, kinds))

    async def follow(self):
        events, head = self.told.events, await self._api.head()
        self.told.first_cursor = head
        while True:
            with contextlib.suppress(*_BROKEN, AssertionError):
                async with self._api.stream(
                    events[-1][0] if events else head, profile="*"
                ) as stream:
                    while frame := await stream.next():
                        events.append((frame.id, frame.data))
            await asyncio.sleep(0.1)

    async def answer(self):
        """Two people answer each approval at once, and they disagree."""
        while True:
            status, body = await self._try("GET", "/api/runtime/approvals?state=pending")
            for approval in body["approvals"] if status == 200 else ():
                both = self._chance.sample(["allow-once", "deny"], 2)
                await asyncio.gather(*(self._decide(approval["id"], choice) for choice in both))
            await asyncio.sleep(0.3)

    async def _repeat(self, work):
        for n in itertools.count():
            if self.stopping:
                return
            await work(n)
            await asyncio.sleep(self._chance.uniform(0.1, 0.8))

    async def _chat(self, n):
        key = f"chat-{n}"
        await self._insist("chat-send", sessionKey=key, message=f"Hi {key}", idempotencyKey=key)
        self.told.runs.append(key)

    async def _job(self, n, text="Hi"):
        key = f"{text} job {n}"
        fields = {"agent": "main", "thread": f"{text}-{n // 20}-{n % 4}".strip("@"), "message": key}
        for _ in "12":
            answer = await self._insist("job-submit", **fields, idempotencyKey=key)
            self.told.jobs[key].append(answer["jobId"])

    async def _command(self, n):
        await self._job(n, "@exec")
        await asyncio.sleep(1)

    async def _handoff(self, n):
        ends = {"sourceAgentId": "main", "targetAgentId": "other", "sourceThread": f"asks-{n}"}
        key = f"handoff {n}"
        answer = await self._insist(
            "agents-handoff", **ends, task=key, thread=f"h{n}", idempotencyKey=key, parentJobId=""
        )
        self.told.jobs[key].append(answer["jobId"])

    async def _fact(self, n):
        fact = {"content": f"Fact {n}", "key": f"fact-{n}"}
        (id_,) = (await self._insist("memory-save", facts=[fact]))["ids"]
        self.told.facts[id_] = fact["content"]

    async def _knock(self, n):
        if status := (await self._try("GET", "/api/runtime/runs", headers={}))[0]:
            self.told.without_token.add(status)
        if n % 10 == 0:
            body = io.BytesIO(b" " * 9 * 2**20)
            if status := (await self._try("POST", "/api/intents/job-submit", data=body))[0]:
                self.told.oversized.add(status)

    async def _decide(self, id_, decision):
        body = {"id": id_, "decision": decision}
        if (await self._try("POST", "/api/intents/exec-approval-resolve", json=body))[0] == 200:
            self.told.decisions[id_].add(decision)

    async def _insist(self, intent, **body):
        while True:
            status, answer = await self._try("POST", f"/api/intents/{intent}", json=body)
            if status == 200:
                return answer["payload"]
            assert status in (0, *_PASSING), (intent, status, answer)
            await asyncio.sleep(0.1)

    async def _try(self, verb, path, **options):
        """The status is zero if no answer came."""
        try:
            status, body = await self._api.request(verb, path, **options)
        except _BROKEN:
            return 0, None
        if status == 500 and body["code"] in _MAYBE_DONE:
            return 0, None
        if status == 500:
            self.told.failures.append(body)
        return status, body

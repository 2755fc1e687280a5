"""`/metrics`: this process's own, and the state of the fleet as the services tell it just then."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.core.fields import words_of
from clawplane.v1 import (
    approval_pb2,
    budget_pb2,
    channel_pb2,
    job_pb2,
    memory_pb2,
    options_pb2,
    profile_pb2,
    status_pb2,
    worker_pb2,
)

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SECONDS = 3
_MOST_APPROVALS = 1000


async def exposition(client: Client) -> bytes:
    scrape = _Scrape(client)
    readers = ("projection", "adapter", "scheduler", "memory", "channels", "proxy")
    await asyncio.gather(*(scrape.read(name, getattr(scrape, name)) for name in readers))
    return generate_latest() + generate_latest(scrape.registry)


class _Scrape:
    """A service that does not answer is down, and its figures are absent."""

    def __init__(self, client: Client) -> None:
        self.registry = CollectorRegistry()
        self._call, self._check = client.call, client.check
        self._up = self._gauge("service_up", "Whether it answers.", "service")

    async def read(self, service: str, ask: Callable[[], Awaitable[None]]) -> None:
        self._up.labels(service).set(0)
        with suppress(PlaneError, TimeoutError):
            async with asyncio.timeout(_SECONDS):
                await ask()
            self._up.labels(service).set(1)

    async def projection(self) -> None:
        summary = await self._call(status_pb2.GetSummaryRequest(), status_pb2.GetSummaryResponse)
        self._gauge("log_head", "The last event's id.").set(summary.summary.outbox_head)
        asked = approval_pb2.ListApprovalsRequest(
            state=approval_pb2.APPROVAL_STATE_PENDING, limit=_MOST_APPROVALS
        )
        pending = (await self._call(asked, approval_pb2.ListApprovalsResponse)).approvals
        self._gauge("approvals_pending", f"Up to {_MOST_APPROVALS}.").set(len(pending))

    async def adapter(self) -> None:
        listed = await self._call(
            profile_pb2.ListProfilesRequest(), profile_pb2.ListProfilesResponse
        )
        connected = self._gauge("profile_connected", "Whether its runtime is.", "profile")
        for profile in listed.profiles:
            connected.labels(profile.name).set(profile.status == status_pb2.STATUS_CONNECTED)
        gate = await self._call(budget_pb2.ListBudgetsRequest(), budget_pb2.ListBudgetsResponse)
        self._gauge("paused", "Whether the fleet is.").set(gate.HasField("pause"))
        spent = sum(budget.state == budget.STATE_EXCEEDED for budget in gate.budgets)
        self._gauge("budgets_spent", "Those that hold work back.").set(spent)
        found = await self._call(worker_pb2.ListWorkersRequest(), worker_pb2.ListWorkersResponse)
        fit = sum(worker.connected and not worker.error for worker in found.workers)
        self._gauge("workers_ready", "Those that can start sandboxes.").set(fit)
        sandboxes = self._gauge("sandboxes", "Those that workers hold.", "state")
        for state, word in words_of(worker_pb2.Sandbox.State.DESCRIPTOR).items():
            sandboxes.labels(word).set(sum(one.state == state for one in found.sandboxes))

    async def scheduler(self) -> None:
        counts = await self._call(job_pb2.CountJobsRequest(), job_pb2.CountJobsResponse)
        jobs = self._gauge("jobs", "Those that are open.", "state")
        jobs.labels("queued").set(counts.queued)
        jobs.labels("running").set(counts.running)

    async def memory(self) -> None:
        await self._call(memory_pb2.ListSpacesRequest(), memory_pb2.ListSpacesResponse)

    async def channels(self) -> None:
        asked = channel_pb2.ListConnectionsRequest()
        connections = (await self._call(asked, channel_pb2.ListConnectionsResponse)).connections
        up = self._gauge("connection_up", "Whether it carries messages.", "connection")
        waiting = self._gauge("deliveries_waiting", "What it has yet to send.", "connection")
        for one in connections:
            up.labels(one.id).set(one.state == one.STATE_CONNECTED)
            waiting.labels(one.id).set(one.waiting)

    async def proxy(self) -> None:
        await self._check(options_pb2.OWNER_PROXY)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"clawplane_{name}", meaning, labels, registry=self.registry)

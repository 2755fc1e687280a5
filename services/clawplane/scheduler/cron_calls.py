"""The handlers of CronService: a runtime's own schedules where it has any, and ours elsewhere."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import msgspec
from google.protobuf.message import Message

from clawplane.core import addresses, callers, codec, cron_jobs, slash_commands
from clawplane.core.client import Client
from clawplane.core.openclaw import Json
from clawplane.core.rpcs import RPCS
from clawplane.core.server import Method, methods_of
from clawplane.scheduler import cron_shapes, schedules
from clawplane.scheduler.parts import Parts
from clawplane.scheduler.records import Job, Schedule
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import cron_pb2 as pb
from clawplane.v1.dispatch_pb2 import ManageCronRequest, ManageCronResponse


def cron_calls(client: Client, parts: Parts) -> dict[str, Method]:
    async def route(name: str, ours: Callable[[Any], Awaitable[Message]], request: Any) -> Message:
        named = getattr(request, "job", request)
        if getattr(named, "agent_id", "")[:1].isalnum():
            request.profile, named.agent_id = addresses.split_address(
                request.profile, named.agent_id
            )
        fleet = await parts.fleet.latest()
        request.profile = fleet.profile(request.profile)
        outline = fleet.view.profiles.get(request.profile)
        if outline and not outline.has_cron:
            return await ours(request)
        passed = ManageCronRequest(**{name: request}).SerializeToString()
        answer = await client.call_bytes(RPCS[ManageCronRequest], passed, callers.current.get())
        return RPCS[type(request)].response.FromString(
            ManageCronResponse.FromString(answer).response
        )

    return {name: partial(route, name, ours) for name, ours in methods_of(_Ours(parts)).items()}


class _Ours:
    def __init__(self, parts: Parts) -> None:
        self._replica, self._desk, self._fleet, self._reader = parts

    async def list_cron_jobs(self, request: pb.ListCronJobsRequest) -> pb.ListCronJobsResponse:
        disabled = cron_jobs.wants_disabled(request)
        found = await self._all(f"profile:{request.profile}")
        jobs = await self._listed([schedule for schedule in found if disabled or schedule.due_at])
        return cron_jobs.as_one_page(jobs)

    async def add_cron_job(self, request: pb.AddCronJobRequest) -> pb.AddCronJobResponse:
        (job,) = await self._listed(await self._add(request.profile, [request.job]))
        return codec.view(msgspec.json.encode(job), pb.AddCronJobResponse)

    async def run_cron_job(self, request: pb.RunCronJobRequest) -> pb.RunCronJobResponse:
        def run(tx: Transaction) -> Job:
            if not (schedule := _find(tx, request.profile, request.id)):
                raise schedules.not_found(request.id)
            return schedules.run_now(tx, schedule)

        payload = {"ok": True, "enqueued": True, "jobId": (await self._desk.apply(run)).id}
        return pb.RunCronJobResponse(payload=msgspec.json.encode(payload))

    async def remove_cron_job(self, request: pb.RemoveCronJobRequest) -> pb.RemoveCronJobResponse:
        removed = await self._desk.apply(partial(_remove, request.profile, [request.id]))
        payload = {"ok": True, "removed": bool(removed)}
        return codec.view(msgspec.json.encode(payload), pb.RemoveCronJobResponse)

    async def remove_agent_cron_jobs(
        self, request: pb.RemoveAgentCronJobsRequest
    ) -> pb.RemoveAgentCronJobsResponse:
        found = await self._all(f"agent:{request.profile}/{request.agent_id.lower()}")
        # The rest could not be put back as they were. They go with their agent in any case.
        ids = [schedule.id for schedule in found if cron_shapes.is_whole(schedule)]
        removed = await self._desk.apply(partial(_remove, request.profile, ids))
        recipes = map(cron_shapes.recipe, removed, await self._replica.messages(removed))
        return pb.RemoveAgentCronJobsResponse(
            removed_jobs=[codec.from_json(r, pb.CronJob) for r in recipes]
        )

    async def restore_cron_jobs(
        self, request: pb.RestoreCronJobsRequest
    ) -> pb.RestoreCronJobsResponse:
        cron_jobs.check_size(request)
        return pb.RestoreCronJobsResponse(
            restored=len(await self._add(request.profile, request.jobs))
        )

    async def _add(self, profile: str, jobs: Sequence[pb.CronJob]) -> list[Schedule]:
        planned = []
        for job in jobs:
            slash_commands.check(cron_shapes.message_of(job))
            agent = await self._fleet.agent(profile, job.agent_id, "agentId")
            planned.append((job, secrets.token_hex(6), agent))
        return await self._desk.apply(lambda tx: [cron_shapes.add(tx, *plan) for plan in planned])

    async def _all(self, narrowed: str) -> list[Schedule]:
        found, _ = await self._reader.page([f"schedules:{narrowed}"], "", schedules.MAX_SCHEDULES)
        return [schedule for schedule in found if not self._fleet.current.has_lost(schedule)]

    async def _listed(self, some: Sequence[Schedule]) -> list[Json]:
        last = await self._replica.read(Job, [schedule.last_job_id for schedule in some])
        return list(map(cron_shapes.listed, some, await self._replica.messages(some), last))


def _find(tx: Transaction, profile: str, schedule_id: str) -> Schedule | None:
    schedule = tx.get(Schedule, schedule_id)
    return schedule if schedule and schedule.order.profile == profile else None


def _remove(profile: str, ids: Sequence[str], tx: Transaction) -> list[Schedule]:
    found = [schedule for id_ in ids if (schedule := _find(tx, profile, id_))]
    for schedule in found:
        schedules.remove(tx, schedule)
    return found

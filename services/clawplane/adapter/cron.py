"""A runtime's own schedules."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import msgspec

from clawplane.adapter.driver import SLOW_CALL_SECONDS, Params
from clawplane.adapter.runtime import OnFailure, Runtime
from clawplane.core import addresses, callers, codec, cron_jobs, openclaw, slash_commands
from clawplane.core.errors import InvalidArgument, RuntimeRefused
from clawplane.core.masking import REDACTED, without_webhooks
from clawplane.core.openclaw import Json
from clawplane.v1 import cron_pb2
from clawplane.v1.cron_pb2 import CronJob
from clawplane.v1.options_pb2 import ROLE_ADMIN
from clawplane.v1.profile_pb2 import CAPABILITY_CRON

# What a gateway adds to a job, and will not be given back.
_DERIVED = (
    *("id", "state", "createdAtMs", "updatedAtMs", "configRevision", "effectiveAgentId"),
    *("scheduledToolPolicy", "nextRunAtMs"),
)
# Protocol 4 has further keys and kinds, some of which run commands with no agent to ask.
_PLAIN_KINDS = ("agentTurn", "systemEvent", "at", "every", "cron", None)


class _Page(openclaw.Shape):
    jobs: list[Json] = []
    next_offset: int | None = None


# A runtime's `read_as`, or its `ask` if a change depends on the answer.
_Read = Callable[[str, Params, type[_Page]], Awaitable[_Page]]


class _Kind(openclaw.Shape):
    kind: str | None = None
    message: str | None = None


async def list_cron_jobs(
    runtime: Runtime, request: cron_pb2.ListCronJobsRequest
) -> cron_pb2.ListCronJobsResponse:
    jobs = await _all_jobs(runtime.read_as, cron_jobs.wants_disabled(request))
    return cron_jobs.as_one_page(list(map(without_webhooks, jobs)))


async def add_cron_job(
    runtime: Runtime, request: cron_pb2.AddCronJobRequest
) -> cron_pb2.AddCronJobResponse:
    _check_new(request.job)
    payload = await runtime.call("cron.add", codec.to_json(request.job))
    return codec.view(payload, cron_pb2.AddCronJobResponse)


async def run_cron_job(
    runtime: Runtime, request: cron_pb2.RunCronJobRequest
) -> cron_pb2.RunCronJobResponse:
    return cron_pb2.RunCronJobResponse(
        payload=await run(runtime, {"id": request.id, "mode": "force"})
    )


async def run(runtime: Runtime, params: Params) -> bytes:
    journal, named = runtime.journal, (params.get("id"), params.get("jobId"))
    jobs = [job for job in await _all_jobs(runtime.ask, True) if job.get("id") in named]
    for job in jobs or [{}]:
        agent_id = job.get("agentId") or addresses.agent_of(journal.full_key("main"))
        await journal.gate.check(journal.profile, str(agent_id).lower())
    return await runtime.call("cron.run", params, SLOW_CALL_SECONDS)


async def remove_cron_job(
    runtime: Runtime, request: cron_pb2.RemoveCronJobRequest
) -> cron_pb2.RemoveCronJobResponse:
    payload = await runtime.call("cron.remove", {"id": request.id})
    return codec.view(payload, cron_pb2.RemoveCronJobResponse)


async def remove_agent_cron_jobs(
    runtime: Runtime, request: cron_pb2.RemoveAgentCronJobsRequest
) -> cron_pb2.RemoveAgentCronJobsResponse:
    runtime.require(CAPABILITY_CRON)
    async with runtime.all_or_nothing() as on_failure:
        removed = await remove_all(runtime, request.agent_id, on_failure)
    response = cron_pb2.RemoveAgentCronJobsResponse(removed_jobs=removed)
    shown = runtime.journal.mask(msgspec.json.encode(codec.to_json(response)))
    return codec.from_json(msgspec.json.decode(shown), type(response))


async def restore_cron_jobs(
    runtime: Runtime, request: cron_pb2.RestoreCronJobsRequest
) -> cron_pb2.RestoreCronJobsResponse:
    cron_jobs.check_size(request)
    jobs = [_recipe(codec.to_plain(job)) for job in request.jobs]
    for number, job in enumerate(jobs):
        _check_complete(job, f"jobs[{number}]")
        _check_new(job)
    runtime.require(CAPABILITY_CRON)
    async with runtime.all_or_nothing() as on_failure:
        await add_all(runtime, jobs, on_failure)
    return cron_pb2.RestoreCronJobsResponse(restored=len(jobs))


async def jobs_of(runtime: Runtime, agent_id: str) -> dict[str, CronJob]:
    """By id."""
    if CAPABILITY_CRON not in runtime.driver.capabilities:
        return {}
    jobs = await _all_jobs(runtime.ask, True)
    return {job["id"]: _recipe(job) for job in jobs if _belongs(job, agent_id)}


async def built_in_job(read: _Read, declaration: str) -> str | None:
    """The id of one of the jobs that a gateway keeps for itself."""
    jobs = await _all_jobs(read, True, True)
    return next((job["id"] for job in jobs if job["declarationKey"] == declaration), None)


async def remove_all(runtime: Runtime, agent_id: str, on_failure: OnFailure) -> list[CronJob]:
    jobs = await jobs_of(runtime, agent_id)
    on_failure(partial(put_back, runtime, agent_id, list(jobs.values())))
    for id_ in jobs:
        await _remove(runtime, id_)
    return list(jobs.values())


async def put_back(runtime: Runtime, agent_id: str, jobs: Sequence[CronJob]) -> None:
    """Adds those that the agent lacks. They go by name, as a job that is added gets a new id."""
    left = list((await jobs_of(runtime, agent_id)).values())
    missing = Counter(job.name for job in jobs) - Counter(job.name for job in left)
    for job in sorted(jobs, key=lambda job: job in left):
        if missing[job.name]:
            missing[job.name] -= 1
            await runtime.call("cron.add", codec.to_json(job))


async def add_all(runtime: Runtime, jobs: Sequence[CronJob], on_failure: OnFailure) -> None:
    for job in jobs:
        added = codec.view(
            await runtime.call("cron.add", codec.to_json(job)), cron_pb2.AddCronJobResponse
        )
        on_failure(partial(_remove, runtime, added.id))


async def _remove(runtime: Runtime, id_: str) -> None:
    try:
        await runtime.persist(partial(runtime.call, "cron.remove", {"id": id_}))
    except RuntimeRefused as refusal:
        if b"CRON_JOB_NOT_FOUND" not in refusal.details:
            raise


async def _all_jobs(read: _Read, include_disabled: bool, built_in: bool = False) -> list[Json]:
    params: Json = {"includeDisabled": include_disabled}
    jobs: list[Json] = []
    while True:
        page = await read("cron.list", params, _Page)
        jobs += [job for job in page.jobs if bool(job.get("declarationKey")) == built_in]
        if not page.jobs or (page.next_offset or 0) <= params.get("offset", 0):
            return jobs
        params = {**params, "offset": page.next_offset}


def _belongs(job: Json, agent_id: str) -> bool:
    return str(job.get("agentId") or "").strip().lower() == agent_id.lower()


def _recipe(job: Json) -> CronJob:
    """What it takes to add the job again."""
    kept = {
        key: value
        for key, value in job.items()
        if key not in _DERIVED and not key.startswith("last")
    }
    return codec.from_json(kept, CronJob)


def _check_complete(job: CronJob, place: str) -> None:
    target = job.session_target
    faults = {
        "enabled must be boolean": not job.HasField("enabled"),
        "sessionTarget is invalid": target.partition(":")[0]
        not in ("main", "isolated", "current", "session"),
        "wakeMode is invalid": job.wake_mode not in ("now", "next-heartbeat"),
        "schedule is required": not job.schedule.startswith(b"{"),
        "payload is required": not job.payload.startswith(b"{"),
    }
    for fault, found in faults.items():
        if found:
            raise InvalidArgument(f"{place}.{fault}.", field=f"{place}.{fault.partition(' ')[0]}")


def _check_new(job: CronJob) -> None:
    if REDACTED.encode() in job.SerializeToString():
        raise InvalidArgument(f"The job holds {REDACTED}. Put the secret itself in its place.")
    parts = [openclaw.read(part, _Kind) or _Kind() for part in (job.schedule, job.payload)]
    slash_commands.check(parts[1].message or "")
    if job.others or not all(part.kind in _PLAIN_KINDS for part in parts):
        callers.current.get().require(ROLE_ADMIN, "A job that is more than a timed message")

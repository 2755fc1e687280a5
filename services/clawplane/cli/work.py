"""`clawplane jobs`, `schedules`, `budget`, `pause` and `resume`. Each takes its request as JSON."""

import sys
import uuid
from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from clawplane.cli.output import line, note, print_json, print_table
from clawplane.core import codec
from clawplane.core.client import Client, all_pages
from clawplane.core.errors import InvalidArgument
from clawplane.core.openclaw import Json
from clawplane.core.rpcs import RPCS
from clawplane.core.words import spelled_out
from clawplane.v1 import budget_pb2, job_pb2, schedule_pb2

_DURATIONS = {"timeoutMs": "--timeout", "catchUpMs": "--catch-up"}
_WIDTH = 70


async def list_jobs(client: Client, as_json: bool, fields: Json) -> None:
    def row(job: Json) -> tuple[str, ...]:
        said = " ".join((job["reason"] or job["error"] or job["message"]).split())
        brief = said if job["reason"] or len(said) <= _WIDTH else said[:_WIDTH] + "…"
        return (
            job["jobId"],
            f"{job['profile']}/{job['agentId']}",
            job["state"],
            job["createdAt"],
            brief,
        )

    listed = await _call(client, job_pb2.ListJobsRequest, fields)
    _print(as_json, listed, "jobs", ("JOB", "AGENT", "STATE", "CREATED", "DETAIL"), row)


async def submit(client: Client, as_json: bool, fields: Json) -> int:
    fields["message"] = fields["message"] or sys.stdin.read()
    fields["idempotencyKey"] = fields["idempotencyKey"] or str(uuid.uuid4())
    submitted = await _call(client, job_pb2.SubmitJobRequest, fields)
    if fields["wait"]:
        return await show_job(client, as_json, {"jobId": submitted["jobId"], "wait": True})
    print_json(submitted) if as_json else print(submitted["jobId"])
    return 0


async def show_job(client: Client, as_json: bool, fields: Json) -> int:
    fields["waitMs"] = 60_000 * fields["wait"]
    while True:
        shown = await _call(client, job_pb2.GetJobRequest, fields)
        if shown["job"]["endedAt"] or not fields["wait"]:
            _print_job(as_json, shown)
            return int(fields["wait"] and shown["job"]["state"] != "done")


async def cancel(client: Client, as_json: bool, fields: Json) -> None:
    _print_job(as_json, await _call(client, job_pb2.CancelJobRequest, fields))


async def retry(client: Client, as_json: bool, fields: Json) -> None:
    _print_job(as_json, await _call(client, job_pb2.RetryJobRequest, fields))


async def list_schedules(client: Client, as_json: bool, fields: Json) -> None:
    def row(schedule: Json) -> tuple[str, ...]:
        following = next(
            iter(schedule["nextTimes"]), "never" if schedule["enabled"] else "disabled"
        )
        address = f"{schedule['profile']}/{schedule['agentId']}"
        return schedule["id"], address, following, schedule["description"]

    request = codec.from_json(fields, schedule_pb2.ListSchedulesRequest)
    listed = codec.to_json(await all_pages(client, request, schedule_pb2.ListSchedulesResponse))
    _print(as_json, listed, "schedules", ("SCHEDULE", "AGENT", "NEXT", "WHEN"), row)


async def set_schedule(client: Client, as_json: bool, fields: Json) -> None:
    answer = await _call(client, schedule_pb2.SetScheduleRequest, fields)
    schedule = answer["schedule"]
    _say(
        as_json, answer, schedule["description"], *schedule["nextTimes"] or ["It has no next time."]
    )


async def list_slots(client: Client, as_json: bool, fields: Json) -> None:
    def row(slot: Json) -> tuple[str, ...]:
        return slot["at"], slot["outcome"], slot["jobId"] or "", slot["reason"] or ""

    listed = await _call(client, schedule_pb2.ListSlotsRequest, fields)
    _print(as_json, listed, "slots", ("SLOT", "OUTCOME", "JOB", "REASON"), row)


async def run_schedule(client: Client, as_json: bool, fields: Json) -> None:
    answer = await _call(client, schedule_pb2.RunScheduleRequest, fields)
    _say(as_json, answer, answer["jobId"])


async def remove_schedule(client: Client, as_json: bool, fields: Json) -> None:
    _say(as_json, await _call(client, schedule_pb2.RemoveScheduleRequest, fields), "Removed.")


async def list_budgets(client: Client, as_json: bool, fields: Json) -> None:
    def row(budget: Json) -> tuple[str, ...]:
        tokens = f"{budget['spentTokens']:,}" + (
            "" if budget["tokens"] is None else f" of {budget['tokens']:,}"
        )
        cost = f"${budget['spentCost']:,.2f}" + (
            "" if budget["cost"] is None else f" of ${budget['cost']:,g}"
        )
        return (
            budget["scope"].replace("*", "fleet"),
            budget["period"],
            budget["state"],
            tokens,
            cost,
        )

    listed = await _call(client, budget_pb2.ListBudgetsRequest, {})
    _print(as_json, listed, "budgets", ("SCOPE", "PERIOD", "STATE", "TOKENS", "COST"), row)
    if (paused := listed["pause"]) and not as_json:
        note(f"The fleet is paused, by {paused['by']} since {paused['since']}. {paused['reason']}")


async def set_budget(client: Client, as_json: bool, fields: Json) -> None:
    await _call(client, budget_pb2.SetBudgetRequest, fields)
    await list_budgets(client, as_json, {})


async def pause(client: Client, as_json: bool, fields: Json) -> None:
    answer = await _call(client, budget_pb2.PauseFleetRequest, fields)
    _say(as_json, answer, "The fleet is paused. Running work will finish.")


async def resume(client: Client, as_json: bool, fields: Json) -> None:
    _say(
        as_json, await _call(client, budget_pb2.ResumeFleetRequest, fields), "The fleet is running."
    )


async def _call(client: Client, kind: type[Message], fields: Json) -> Any:
    durations = {key: _duration(key, fields[key]) for key in _DURATIONS if fields.get(key)}
    request = codec.from_json(fields | durations, kind)
    return codec.to_json(await client.call(request, RPCS[kind].response))


def _duration(key: str, written: str) -> int:
    from clawplane.scheduler.timing import duration_of

    if (ms := duration_of(written)) is None:
        raise InvalidArgument(f"{_DURATIONS[key]} must be a duration, such as 90s or 1h 30m.")
    return ms


def _print(
    as_json: bool,
    listed: Json,
    key: str,
    headings: tuple[str, ...],
    row: Callable[[Json], tuple[str, ...]],
) -> None:
    if as_json or not listed[key]:
        _say(as_json, listed, f"There are no {key}.")
    else:
        print_table(headings, map(row, listed[key]))


def _print_job(as_json: bool, answer: Json) -> None:
    job = answer["job"]
    facts = {
        key: job.get(key) for key in ("jobId", "state", "reason", "error", "attempts", "sessionKey")
    }
    facts |= {
        "profile": job["profile"],
        "chain": " → ".join(job.get("chain", {}).get("agents", ())),
    }
    facts["handoff"] = job.get("handoff", {}).get("state")
    _say(as_json, answer, *(f"{name:<12}{value}" for name, value in facts.items() if value))
    if not as_json:
        print(spelled_out(f"\n> {job['message']}\n\n{job['text']}".rstrip()))


def _say(as_json: bool, answer: Json, *lines: str) -> None:
    print_json(answer) if as_json else print("\n".join(map(line, lines)))

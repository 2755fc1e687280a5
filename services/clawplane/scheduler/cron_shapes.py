"""Our schedules in the shape of OpenClaw's cron jobs, and back. No I/O."""

from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from clawplane.core import clock, openclaw
from clawplane.core.errors import InvalidArgument, Unsupported
from clawplane.core.openclaw import Json
from clawplane.scheduler import schedules
from clawplane.scheduler.records import Job, Schedule
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import job_pb2, schedule_pb2
from clawplane.v1.cron_pb2 import CronJob

T = TypeVar("T")


class _When(openclaw.Shape):
    kind: Literal["cron", "every", "at"]
    expr: str = ""
    tz: str = ""
    every_ms: openclaw.Milliseconds = 0
    anchor_ms: openclaw.Milliseconds | None = None
    at: str = ""


class _Payload(openclaw.Shape, forbid_unknown_fields=True):
    kind: Literal["agentTurn", "systemEvent"]
    message: str = ""
    text: str = ""
    timeout_seconds: openclaw.Count = 0


def _read(data: bytes, shape: type[T], field: str) -> T:
    try:
        return msgspec.json.decode(data or b"null", type=shape)
    except msgspec.ValidationError as error:
        raise InvalidArgument(
            f"{field} cannot be used on this runtime: {error}.", field=field
        ) from None


def message_of(job: CronJob) -> str:
    payload = _read(job.payload, _Payload, "payload")
    return payload.message or payload.text


def add(tx: Transaction, job: CronJob, schedule_id: str, agent: tuple[str, str]) -> Schedule:
    when, payload = _read(job.schedule, _When, "schedule"), _read(job.payload, _Payload, "payload")
    if (openclaw.read(job.delivery, Json) or {}).get("mode", "none") != "none":
        raise Unsupported("This runtime has no chat to deliver to, so delivery.mode must be none.")
    timing = {
        "cron": {"cron": when.expr},
        "every": {"every": f"{when.every_ms:.0f}ms"},
        "at": {"at": when.at},
    }
    isolated = job.session_target == "isolated" or (
        not job.session_target and payload.kind == "agentTurn"
    )
    asked = schedule_pb2.SetScheduleRequest(
        id=schedule_id,
        name=job.name,
        message=message_of(job),
        thread=""
        if isolated
        else job.session_key or job.session_target.partition(":")[2] or "main",
        timing=schedule_pb2.Timing(**timing[when.kind], timezone=when.tz),
        enabled=job.enabled or not job.HasField("enabled"),
        timeout_ms=payload.timeout_seconds * 1000,
    )
    schedule = schedules.set_schedule(tx, asked, agent)
    if when.kind == "every" and when.anchor_ms is not None:
        schedule = replace(schedule, timing=replace(schedule.timing, at=int(when.anchor_ms)))
    extras = {"description": job.description, "delete_after_run": job.delete_after_run}
    return schedules.save(tx, replace(schedule, **extras))


def recipe(schedule: Schedule, message: str) -> Json:
    """What it takes to add it again."""
    timing, order = schedule.timing, schedule.order
    if timing.cron:
        when: Json = {"kind": "cron", "expr": timing.cron, "tz": timing.zone}
    elif timing.every_ms:
        when = {"kind": "every", "everyMs": timing.every_ms, "anchorMs": timing.at}
    else:
        when = {"kind": "at", "at": clock.to_iso(timing.at)}
    said = (
        {"kind": "systemEvent", "text": message}
        if order.session_key
        else {"kind": "agentTurn", "message": message}
    )
    optional = {"sessionKey": order.session_key, "description": schedule.description}
    return {
        "name": schedule.name,
        "agentId": order.agent_id,
        "enabled": bool(schedule.due_at),
        "deleteAfterRun": schedule.delete_after_run,
        "schedule": when,
        "sessionTarget": "main" if order.session_key else "isolated",
        "wakeMode": "now",
        "payload": {**said, "timeoutSeconds": -(-order.timeout_ms // 1000)},
        "delivery": {"mode": "none"},
        **{key: value for key, value in optional.items() if value},
    }


def is_whole(schedule: Schedule) -> bool:
    """Whether its recipe has all that decides when it runs."""
    policy = (schedule.max_runs, schedule.overlap, schedule.catch_up_ms)
    return policy == (0, schedule_pb2.OVERLAP_SKIP, schedules.USUAL_CATCH_UP_MS)


def listed(schedule: Schedule, message: str, last: Job | None) -> Json:
    state: Json = {"nextRunAtMs": schedule.due_at}
    if last and last.live:
        state["runningAtMs"] = last.started_at
    elif last:
        status = (
            "ok"
            if last.state == job_pb2.JOB_STATE_DONE
            else "error"
            if last.attempts
            else "skipped"
        )
        state |= {"lastRunAtMs": last.started_at, "lastStatus": status, "lastError": last.error}
        state["lastDurationMs"] = last.started_at and last.ended_at - last.started_at
    return {
        "id": schedule.id,
        **recipe(schedule, message),
        "createdAtMs": schedule.created_at,
        "updatedAtMs": schedule.updated_at,
        "state": {key: value for key, value in state.items() if value},
    }

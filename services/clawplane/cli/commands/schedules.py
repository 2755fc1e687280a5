"""`clawplane schedules`."""

from typing import Annotated

import typer

from clawplane.cli import flags
from clawplane.cli.flags import command, default_command, flag
from clawplane.cli.output import print_lines, print_table
from clawplane.cli.plane import Plane
from clawplane.core import codec
from clawplane.core.client import all_pages
from clawplane.core.openclaw import Json
from clawplane.v1 import schedule_pb2 as pb

app = typer.Typer(name="schedules")

ScheduleId = Annotated[str, typer.Argument(metavar="ID", help="The schedule's id.")]


@default_command(app)
def schedules(plane: Plane, profile: flags.Profile = "", agent: flags.Agent = "") -> None:
    """List or change schedules."""
    request = pb.ListSchedulesRequest(profile=profile, agent_id=agent)
    listed = plane.run(all_pages, request, pb.ListSchedulesResponse)
    plane.exit_if_json(listed)
    rows = map(_row, codec.to_json(listed)["schedules"])
    print_table(("SCHEDULE", "AGENT", "NEXT", "WHEN"), rows, "There are no schedules.")


@command(app, "set")
def set_schedule(
    plane: Plane,
    schedule: ScheduleId,
    agent: Annotated[str | None, flag("agent", "profile/agentId.")] = None,
    message: Annotated[str | None, flag("message", "What the agent is sent.")] = None,
    cron: Annotated[str | None, flag("cron", "A cron expression, as in '30 7 * * 1-5'.")] = None,
    every: Annotated[str | None, flag("every", "Or a duration, as in 15m.")] = None,
    at: Annotated[str | None, flag("at", "Or one time, as in 2027-03-01T09:00.")] = None,
    timezone: Annotated[str | None, flag("timezone", "An IANA name. UTC by default.")] = None,
    overlap: Annotated[
        str | None,
        flag("overlap", "While the last job is open: skip (the default), queue or allow."),
    ] = None,
    catch_up: Annotated[
        str | None, flag("catch-up", "How late a job may start. 1h by default.")
    ] = None,
    max_runs: Annotated[int | None, flag("max-runs", "Stop after this many jobs.")] = None,
    enabled: Annotated[
        bool | None, flag("enable/--disable", "A disabled one has no slots.")
    ] = None,
    deliver_to: Annotated[
        str | None, flag("deliver-to", "The chat for its replies, as platform:connection:chat.")
    ] = None,
    approver: Annotated[
        str | None, flag("approver", "The chat for its approvals, if that is another.")
    ] = None,
    thread: flags.Thread = None,
    timeout: flags.Timeout = None,
) -> None:
    """Add or change a schedule, and show its next times. What is not given stays as it is."""
    saved = plane.ask(
        pb.SetScheduleRequest,
        id=schedule,
        agent=agent,
        message=message,
        cron=cron,
        every=every,
        at=at,
        timezone=timezone,
        overlap=overlap,
        catchUpMs=flags.milliseconds("--catch-up", catch_up),
        maxRuns=max_runs,
        enabled=enabled,
        deliverTo=deliver_to,
        approver=approver,
        thread=thread,
        timeoutMs=flags.milliseconds("--timeout", timeout),
    )["schedule"]
    print_lines(saved["description"], *saved["nextTimes"] or ["It has no next time."])


@command(app)
def slots(plane: Plane, schedule: ScheduleId, limit: flags.Limit = 30) -> None:
    """Show what became of a schedule's slots."""
    listed = plane.ask(pb.ListSlotsRequest, id=schedule, limit=limit)
    rows = [(s["at"], s["outcome"], s["jobId"] or "", s["reason"] or "") for s in listed["slots"]]
    print_table(("SLOT", "OUTCOME", "JOB", "REASON"), rows, "There are no slots.")


@command(app)
def run(plane: Plane, schedule: ScheduleId) -> None:
    """Submit a schedule's job now."""
    print_lines(plane.ask(pb.RunScheduleRequest, id=schedule)["jobId"])


@command(app)
def remove(plane: Plane, schedule: ScheduleId) -> None:
    """Remove a schedule."""
    plane.ask(pb.RemoveScheduleRequest, id=schedule)
    print("Removed.")


def _row(schedule: Json) -> tuple[str, ...]:
    following = next(iter(schedule["nextTimes"]), "never" if schedule["enabled"] else "disabled")
    agent = f"{schedule['profile']}/{schedule['agentId']}"
    return schedule["id"], agent, following, schedule["description"]

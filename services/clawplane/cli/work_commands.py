"""The commands for jobs, schedules and budgets, and their flags."""

from functools import partial
from typing import Annotated

import typer

from clawplane.cli import flags
from clawplane.cli.flags import Address, Json, Limit, StateDir, flag, run_in
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer()
jobs_app = typer.Typer(invoke_without_command=True)
schedules_app = typer.Typer(invoke_without_command=True)
budget_app = typer.Typer(invoke_without_command=True)
app.add_typer(jobs_app, name="jobs")
app.add_typer(schedules_app, name="schedules")
app.add_typer(budget_app, name="budget")

JobId = Annotated[str, typer.Argument(metavar="ID", help="The job's id.")]
ScheduleId = Annotated[str, typer.Argument(metavar="ID", help="The schedule's id.")]
Wait = Annotated[bool, flag("wait", "Wait for its end, and exit with 0 only if it is done.")]
Thread = Annotated[str | None, flag("thread", "The name of the session to run in.")]
Timeout = Annotated[str | None, flag("timeout", "The longest that an attempt may take, as in 10m.")]

_run = partial(run_in, "work")


@jobs_app.callback()
def jobs(
    context: typer.Context,
    state: Annotated[
        str | None, flag("state", "Only queued, running, done, failed, cancelled or unknown ones.")
    ] = None,
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    chain: Annotated[str, flag("chain", "Only the chain that began with this job.")] = "",
    limit: Limit = 30,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List, submit, show, cancel or retry jobs."""
    if context.invoked_subcommand is None:
        filters = {"state": state, "profile": profile, "agentId": agent, "chainId": chain}
        _run("list_jobs", Place(state_dir, address), json, **filters, limit=limit)


@jobs_app.command()
def submit(
    agent: Annotated[str, typer.Argument(help="profile/agentId, or an id on the default profile.")],
    message: Annotated[
        list[str] | None, typer.Argument(help="Else standard input is read.")
    ] = None,
    thread: Thread = None,
    key: Annotated[str, flag("key", "Repeating it gives the first job.")] = "",
    timeout: Timeout = None,
    wait: Wait = False,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Store a message, which is sent when the agent can take it. Prints the job's id."""
    fields = {
        "agent": agent,
        "message": " ".join(message or ()),
        "thread": thread,
        "timeoutMs": timeout,
    }
    _run("submit", Place(state_dir, address), json, **fields, idempotencyKey=key, wait=wait)


@jobs_app.command()
def show(
    job: JobId,
    wait: Wait = False,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show a job, with its message and reply."""
    _run("show_job", Place(state_dir, address), json, jobId=job, wait=wait)


@jobs_app.command()
def cancel(
    job: JobId, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Drop a queued job, or stop a running one."""
    _run("cancel", Place(state_dir, address), json, jobId=job)


@jobs_app.command()
def retry(
    job: JobId, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Queue a failed, unknown or cancelled job again."""
    _run("retry", Place(state_dir, address), json, jobId=job)


@schedules_app.callback()
def schedules(
    context: typer.Context,
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List or change schedules."""
    if context.invoked_subcommand is None:
        _run("list_schedules", Place(state_dir, address), json, profile=profile, agentId=agent)


@schedules_app.command("set")
def set_schedule(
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
    thread: Thread = None,
    timeout: Timeout = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Add or change a schedule, and show its next times. What is not given stays as it is."""
    fields = {"id": schedule, "agent": agent, "message": message, "thread": thread}
    fields |= {"cron": cron, "every": every, "at": at, "timezone": timezone, "overlap": overlap}
    fields |= {"catchUpMs": catch_up, "timeoutMs": timeout}
    fields |= {"deliverTo": deliver_to, "approver": approver}
    _run(
        "set_schedule", Place(state_dir, address), json, **fields, maxRuns=max_runs, enabled=enabled
    )


@schedules_app.command()
def slots(
    schedule: ScheduleId,
    limit: Limit = 30,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show what became of a schedule's slots."""
    _run("list_slots", Place(state_dir, address), json, id=schedule, limit=limit)


@schedules_app.command()
def run(
    schedule: ScheduleId,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Submit a schedule's job now."""
    _run("run_schedule", Place(state_dir, address), json, id=schedule)


@schedules_app.command()
def remove(
    schedule: ScheduleId,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Remove a schedule."""
    _run("remove_schedule", Place(state_dir, address), json, id=schedule)


@budget_app.callback()
def budget(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List or change the caps on tokens and money."""
    if context.invoked_subcommand is None:
        _run("list_budgets", Place(state_dir, address), json)


@budget_app.command("set")
def set_budget(
    scope: Annotated[str, typer.Argument(help="profile/agentId, a profile, or fleet.")],
    period: Annotated[str, typer.Argument(help="day or month.")],
    tokens: Annotated[int | None, flag("tokens", "The cap on tokens.")] = None,
    cost: Annotated[float | None, flag("cost", "The cap in US dollars.")] = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Set a budget. With neither cap, remove it."""
    named = {"agent": scope} if "/" in scope else {"profile": "*" if scope == "fleet" else scope}
    _run(
        "set_budget",
        Place(state_dir, address),
        json,
        **named,
        period=period,
        tokens=tokens,
        cost=cost,
    )


@app.command()
def pause(
    reason: Annotated[list[str] | None, typer.Argument(help="Waiting jobs show it.")] = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Let running work finish, and nothing new start."""
    _run("pause", Place(state_dir, address), json, reason=" ".join(reason or ()))


@app.command()
def resume(
    state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """End a pause."""
    _run("resume", Place(state_dir, address), json)

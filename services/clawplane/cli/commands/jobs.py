"""`clawplane jobs`."""

import uuid
from typing import Annotated

import typer

from clawplane.cli import flags
from clawplane.cli.flags import command, default_command, flag
from clawplane.cli.output import clipped, print_lines, print_table
from clawplane.cli.plane import Plane
from clawplane.core.openclaw import Json
from clawplane.core.words import spelled_out
from clawplane.v1 import job_pb2

app = typer.Typer(name="jobs")

JobId = Annotated[str, typer.Argument(metavar="ID", help="The job's id.")]
Wait = Annotated[bool, flag("wait", "Wait for its end, and exit with 0 only if it is done.")]

_WIDTH = 70
_POLL_MS = 60_000


@default_command(app)
def jobs(
    plane: Plane,
    state: Annotated[
        str | None, flag("state", "Only queued, running, done, failed, cancelled or unknown ones.")
    ] = None,
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    chain: Annotated[str, flag("chain", "Only the chain that began with this job.")] = "",
    limit: flags.Limit = 30,
) -> None:
    """List, submit, show, cancel or retry jobs."""
    filters = {"state": state, "profile": profile, "agentId": agent, "chainId": chain}
    listed = plane.ask(job_pb2.ListJobsRequest, limit=limit, **filters)
    headings = ("JOB", "AGENT", "STATE", "CREATED", "DETAIL")
    print_table(headings, map(_row, listed["jobs"]), "There are no jobs.")


@command(app)
def submit(
    plane: Plane,
    agent: Annotated[str, typer.Argument(help="profile/agentId, or an id on the default profile.")],
    message: flags.Text = None,
    thread: flags.Thread = None,
    key: Annotated[str, flag("key", "Repeating it gives the first job.")] = "",
    timeout: flags.Timeout = None,
    wait: Wait = False,
) -> None:
    """Store a message, which is sent when the agent can take it. Prints the job's id."""
    submitted = plane.call(
        job_pb2.SubmitJobRequest,
        agent=agent,
        timeoutMs=flags.milliseconds("--timeout", timeout),
        message=flags.text_of(message),
        thread=thread,
        idempotencyKey=key or str(uuid.uuid4()),
    )
    if wait:
        show(plane, submitted["jobId"], wait)
    else:
        plane.exit_if_json(submitted)
        print(submitted["jobId"])


@command(app)
def show(plane: Plane, job: JobId, wait: Wait = False) -> None:
    """Show a job, with its message and reply."""
    while True:
        shown = plane.call(job_pb2.GetJobRequest, jobId=job, waitMs=_POLL_MS if wait else 0)
        if shown["job"]["endedAt"] or not wait:
            break
    status = 1 if wait and shown["job"]["state"] != "done" else 0
    plane.exit_if_json(shown, status)
    _print(shown["job"])
    raise typer.Exit(status)


@command(app)
def cancel(plane: Plane, job: JobId) -> None:
    """Drop a queued job, or stop a running one."""
    _print(plane.ask(job_pb2.CancelJobRequest, jobId=job)["job"])


@command(app)
def retry(plane: Plane, job: JobId) -> None:
    """Queue a failed, unknown or cancelled job again."""
    _print(plane.ask(job_pb2.RetryJobRequest, jobId=job)["job"])


def _row(job: Json) -> tuple[str, ...]:
    said = " ".join((job["reason"] or job["error"] or job["message"]).split())
    detail = said if job["reason"] else clipped(said, _WIDTH)
    agent = f"{job['profile']}/{job['agentId']}"
    return job["jobId"], agent, job["state"], job["createdAt"], detail


def _print(job: Json) -> None:
    names = ("jobId", "state", "reason", "error", "attempts", "sessionKey", "profile")
    facts = {name: job.get(name) for name in names}
    facts["chain"] = " → ".join(job.get("chain", {}).get("agents", ()))
    facts["handoff"] = job.get("handoff", {}).get("state")
    print_lines(*(f"{name:<12}{value}" for name, value in facts.items() if value))
    print(spelled_out(f"\n> {job['message']}\n\n{job['text']}".rstrip()))

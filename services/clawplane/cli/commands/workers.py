"""`clawplane worker`."""

from typing import Annotated

import typer

from clawplane.cli.flags import command, default_command
from clawplane.cli.output import note, print_lines, print_table
from clawplane.cli.plane import Plane, Remote
from clawplane.core.errors import Misconfigured
from clawplane.core.openclaw import Json
from clawplane.v1 import worker_pb2 as pb
from clawplane.worker.installation import VERSION, Installation

app = typer.Typer(name="worker")


@default_command(app)
def overview(plane: Plane) -> None:
    """Show the workers that run managed agents, and their sandboxes."""
    found = plane.ask(pb.ListWorkersRequest)
    workers = [
        (w["id"], w["name"], str(w["capacity"]), str(w["workspaces"]), _state_of(w))
        for w in found["workers"]
    ]
    headings = ("WORKER", "MACHINE", "ROOM FOR", "WORKSPACES", "STATE")
    print_table(headings, workers, "There is no worker.")
    if sandboxes := [
        (s["name"], s["workerId"] or "", s["state"], f"{s['memoryBytes'] // 10**6:,} MB")
        for s in found["sandboxes"]
    ]:
        print()
        print_table(("SANDBOX", "WORKER", "STATE", "MEMORY"), sandboxes)
    for notice in found["notices"]:
        print_lines(notice)


@app.command()
def install() -> None:
    """Fetch the OpenClaw that sandboxes run, and a Node if need be, into the cache folder."""
    installation = Installation.usual()
    try:
        installation.check()
    except Misconfigured:
        note(f"Fetching OpenClaw {VERSION}, which takes about 900 MB with its Node.")
        installation.install()
    print(f"OpenClaw {VERSION} is in {installation.folder}")


@command(app)
def stop(plane: Remote, sandbox: str) -> None:
    """Stop a sandbox and interrupt its runs. Its workspace stays."""
    plane.call(pb.StopSandboxRequest, name=sandbox)
    note("It is stopped.")


@command(app)
def reset(plane: Remote, sandbox: str) -> None:
    """Give a sandbox an empty workspace. Its worker keeps the old one under another name."""
    plane.call(pb.ResetWorkspaceRequest, name=sandbox)
    note("Its next run starts in an empty workspace.")


@command(app)
def forget(
    plane: Remote, worker: Annotated[str, typer.Argument(metavar="ID", help="The worker's id.")]
) -> None:
    """Give up on a worker that is gone. Its workspaces start again, empty, on others."""
    forgotten = plane.call(pb.ForgetWorkerRequest, id=worker)
    note(f"Workspaces that will start again on another worker: {forgotten['workspaces']}.")


def _state_of(worker: Json) -> str:
    if worker["error"]:
        return f"{worker['error']} {worker['remedy']}"
    return "ready" if worker["connected"] else "away"

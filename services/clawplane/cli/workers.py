"""`clawplane worker`."""

from clawplane.cli.output import line, note, print_table
from clawplane.cli.remote import ask
from clawplane.core.client import Client
from clawplane.core.errors import Misconfigured
from clawplane.core.openclaw import Json
from clawplane.v1 import worker_pb2 as pb
from clawplane.worker.installation import VERSION, Installation


def install() -> None:
    installation = Installation.usual()
    try:
        installation.check()
    except Misconfigured:
        note(f"Fetching OpenClaw {VERSION}, which takes about 900 MB with its Node.")
        installation.install()
    print(f"OpenClaw {VERSION} is in {installation.folder}")


async def overview(client: Client, as_json: bool, fields: Json) -> None:
    if not (found := await ask(client, pb.ListWorkersRequest, {}, as_json)):
        return
    workers = [
        (w["id"], w["name"], str(w["capacity"]), str(w["workspaces"]), _state_of(w))
        for w in found["workers"]
    ]
    if workers:
        print_table(("WORKER", "MACHINE", "ROOM FOR", "WORKSPACES", "STATE"), workers)
    else:
        print("There is no worker.")
    if sandboxes := [
        (s["name"], s["workerId"] or "", s["state"], f"{s['memoryBytes'] // 10**6:,} MB")
        for s in found["sandboxes"]
    ]:
        print()
        print_table(("SANDBOX", "WORKER", "STATE", "MEMORY"), sandboxes)
    for notice in found["notices"]:
        print(line(notice))


async def stop(client: Client, as_json: bool, fields: Json) -> None:
    await ask(client, pb.StopSandboxRequest, fields, as_json)
    note("It is stopped.")


async def reset(client: Client, as_json: bool, fields: Json) -> None:
    await ask(client, pb.ResetWorkspaceRequest, fields, as_json)
    note("Its next run starts in an empty workspace.")


async def forget(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, pb.ForgetWorkerRequest, fields, as_json):
        note(f"Workspaces that will start again on another worker: {found['workspaces']}.")


def _state_of(worker: Json) -> str:
    if worker["error"]:
        return f"{worker['error']} {worker['remedy']}"
    return "ready" if worker["connected"] else "away"

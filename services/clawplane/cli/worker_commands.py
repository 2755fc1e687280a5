"""The commands for managed agents, and their flags."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import Address, Json, StateDir, flag, run_in
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer()
worker_app = typer.Typer(invoke_without_command=True)
app.add_typer(worker_app, name="worker")
_run = partial(run_in, "workers")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="It is made if it is missing.")] = Path(),
    provider: Annotated[str, flag("provider", "Such as openai, claude or gemini.")] = "openai",
    model: Annotated[str, flag("model", "If not the provider's usual one.")] = "",
    base_url: Annotated[str, flag("base-url", "For a server of your own.")] = "",
) -> None:
    """Write an example project, with one agent that Clawplane runs itself."""
    from clawplane.cli import example

    example.write(folder, provider, model, base_url)


@worker_app.callback()
def worker(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show the workers that run managed agents, and their sandboxes."""
    if context.invoked_subcommand is None:
        _run("overview", Place(state_dir, address), json)


@worker_app.command()
def install() -> None:
    """Fetch the OpenClaw that sandboxes run, and a Node if need be, into the cache folder."""
    from clawplane.cli import workers

    workers.install()


@worker_app.command()
def stop(sandbox: str, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None) -> None:
    """Stop a sandbox and interrupt its runs. Its workspace stays."""
    _run("stop", Place(state_dir, address), False, name=sandbox)


@worker_app.command()
def reset(sandbox: str, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None) -> None:
    """Give a sandbox an empty workspace. Its worker keeps the old one under another name."""
    _run("reset", Place(state_dir, address), False, name=sandbox)


@worker_app.command()
def forget(
    worker: Annotated[str, typer.Argument(metavar="ID", help="The worker's id.")],
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
) -> None:
    """Give up on a worker that is gone. Its workspaces start again, empty, on others."""
    _run("forget", Place(state_dir, address), False, id=worker)

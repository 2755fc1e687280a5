"""The commands for chat platforms, and their flags."""

from functools import partial
from typing import Annotated

import typer

from clawplane.cli.flags import Address, Json, Limit, StateDir, flag, run_in
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer(invoke_without_command=True)
_run = partial(run_in, "channels")


@app.callback()
def channels(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show chat connections, who may talk on them, and alerts."""
    if context.invoked_subcommand is None:
        _run("overview", Place(state_dir, address), json)


@app.command()
def pair(
    code: str, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Let whoever was given this code talk to the agent."""
    _run("pair", Place(state_dir, address), json, code=code)


@app.command()
def unpair(
    connection: str, sender: str, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None
) -> None:
    """End a pairing."""
    _run("unpair", Place(state_dir, address), False, connection=connection, sender=sender)


@app.command()
def deliveries(
    state: Annotated[
        str | None, flag("state", "Only waiting, sent, failed or unknown ones.")
    ] = None,
    limit: Limit = 30,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List what was sent to chats, newest first."""
    _run("deliveries", Place(state_dir, address), json, state=state, limit=limit)


@app.command()
def retry(
    delivery: Annotated[int, typer.Argument(metavar="ID", help="The delivery's id.")],
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Send the parts of a delivery that failed or are unknown again."""
    _run("retry", Place(state_dir, address), json, id=delivery)

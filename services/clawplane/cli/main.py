"""The `clawplane` command. Each of its own imports what it needs when it runs, to start quickly."""

import io
import os
import sys
from typing import Annotated

import typer

from clawplane.cli import (
    admin_commands,
    backup_commands,
    channel_commands,
    fleet_commands,
    memory_commands,
    server_commands,
    work_commands,
    worker_commands,
)

app = typer.Typer(
    help="A control plane for fleets of AI agents.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
)
app.add_typer(server_commands.app)
app.add_typer(fleet_commands.app)
app.add_typer(work_commands.app)
app.add_typer(memory_commands.app, name="memory")
app.add_typer(channel_commands.app, name="channels")
app.add_typer(worker_commands.app)
app.add_typer(admin_commands.app)
app.add_typer(backup_commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        from clawplane.core.version import version

        print(version())
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its log repeats our errors, less clearly
    # uvloop forks to start a program, and gRPC's threads would start again and crash the child.
    os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a reply can hold any character
    from clawplane.core.errors import PlaneError

    try:
        app()
    except PlaneError as error:
        from clawplane.cli.output import line

        sys.exit(line(f"clawplane: {error.explained}"))

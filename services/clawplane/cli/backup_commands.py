"""The commands for backups, and their flags."""

from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import Address, StateDir, flag
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer()

File = Annotated[Path, typer.Argument(help="Or - for standard input or output.")]


@app.command()
def backup(file: File, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None) -> None:
    """Write an encrypted backup of a running Clawplane."""
    from clawplane.cli import backup, remote

    remote.run(Place(state_dir, address), backup.make, file, backup.read_passphrase(twice=True))


@app.command()
def restore(
    file: File,
    only: Annotated[str, flag("only", "Only this service's files, as for a container.")] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
) -> None:
    """Fill an empty state folder, and Redis if there is one, from a backup."""
    from clawplane.cli import backup

    backup.restore(file, backup.read_passphrase(twice=False), state_dir, only)

"""`clawplane backup` and `clawplane restore`."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import StateDir, command, flag
from clawplane.cli.places import DEFAULT_STATE_DIR
from clawplane.cli.plane import Remote
from clawplane.core.errors import InvalidArgument

app = typer.Typer()

File = Annotated[Path, typer.Argument(help="Or - for standard input or output.")]

_PASSPHRASE, _SHORTEST = "CLAWPLANE_BACKUP_PASSPHRASE", 12


@command(app)
def backup(plane: Remote, file: File) -> None:
    """Write an encrypted backup of a running Clawplane."""
    from clawplane.cli.backup import make

    plane.run(make, file, _read_passphrase(twice=True))


@app.command()
def restore(
    file: File,
    only: Annotated[str, flag("only", "Only this service's files, as for a container.")] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
) -> None:
    """Fill an empty state folder, and Redis if there is one, from a backup."""
    from clawplane.cli.restore import restore

    restore(file, _read_passphrase(twice=False), state_dir, only)


def _read_passphrase(twice: bool) -> str:
    if not (passphrase := os.environ.get(_PASSPHRASE, "")):
        if not sys.stdin.isatty():
            raise InvalidArgument("There is no passphrase.", remedy=f"Set {_PASSPHRASE}.")
        passphrase = getpass.getpass("Passphrase: ")
        if twice and getpass.getpass("Again: ") != passphrase:
            raise InvalidArgument("The two differ.")
    if len(passphrase) < _SHORTEST:
        raise InvalidArgument(f"The passphrase must be at least {_SHORTEST} characters.")
    return passphrase

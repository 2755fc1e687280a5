"""`clawplane import`."""

from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import command, flag
from clawplane.cli.plane import Plane

app = typer.Typer(
    name="import",
    help="Move in from another program, whose files are only read.",
    no_args_is_help=True,
)

Folder = Annotated[Path | None, typer.Argument(help="Its folder, if not the one in ~/.openclaw.")]


@command(app)
def studio(
    plane: Plane,
    folder: Folder = None,
    profile: Annotated[str, flag("profile", "Put the events under this existing profile.")] = "",
) -> None:
    """Bring in OpenClaw Studio's gateway, preferences and event log. Repeating it is harmless."""
    from clawplane.cli import importing

    report = plane.run(importing.from_studio, folder, profile, plane.state_dir)
    raise typer.Exit(report.print(plane.json))


@command(app)
def claw3d(plane: Plane, folder: Folder = None) -> None:
    """Bring in Claw3D's saved profiles. Repeating it is harmless."""
    from clawplane.cli import importing

    report = plane.run(importing.from_claw3d, folder)
    raise typer.Exit(report.print(plane.json))

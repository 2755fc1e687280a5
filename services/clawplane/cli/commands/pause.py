"""`clawplane pause` and `clawplane resume`."""

from typing import Annotated

import typer

from clawplane.cli.flags import command
from clawplane.cli.plane import Plane
from clawplane.v1.budget_pb2 import PauseFleetRequest, ResumeFleetRequest

app = typer.Typer()


@command(app)
def pause(
    plane: Plane,
    reason: Annotated[list[str] | None, typer.Argument(help="Waiting jobs show it.")] = None,
) -> None:
    """Let running work finish, and nothing new start."""
    plane.ask(PauseFleetRequest, reason=" ".join(reason or ()))
    print("The fleet is paused. Running work will finish.")


@command(app)
def resume(plane: Plane) -> None:
    """End a pause."""
    plane.ask(ResumeFleetRequest)
    print("The fleet is running.")

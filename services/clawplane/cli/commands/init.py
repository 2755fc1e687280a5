"""`clawplane init`."""

from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import flag

app = typer.Typer()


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

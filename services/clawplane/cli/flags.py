"""Options that several commands share. Every flag has a CLAWPLANE_* variable."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from clawplane.cli.places import Place


def flag(name: str, summary: str, **settings: Any) -> Any:
    variable = "CLAWPLANE_" + name.partition("/")[0].upper().replace("-", "_")
    return typer.Option(f"--{name}", help=summary, **{"envvar": variable, **settings})


def _expand(path: Path | None) -> Path | None:
    return path and path.expanduser()


StateDir = Annotated[Path, flag("state-dir", "Where Clawplane keeps its data.", callback=_expand)]
Config = Annotated[Path | None, flag("config", "A clawplane.toml or lobu.toml.", callback=_expand)]
Discover = Annotated[
    bool, flag("discover/--no-discover", "Connect to a local OpenClaw, found by its config file.")
]
Address = Annotated[
    str | None,
    flag("address", "The gRPC host:port of a running Clawplane, if not the state folder's."),
]
Json = Annotated[bool, flag("json", "Print JSON, for scripts.")]
Profile = Annotated[str, flag("profile", "Only this profile.", show_default=False)]
Agent = Annotated[str, flag("agent", "Only this agent, as profile/agentId or an id.")]
Limit = Annotated[int, flag("limit", "How many to show.", min=1)]


def run_in(module: str, name: str, place: Place, as_json: bool, /, **fields: object) -> None:
    """Runs a function of that module as a client, and exits with what it returns."""
    from clawplane.cli import remote

    command = getattr(import_module(f"{__package__}.{module}"), name)
    raise typer.Exit(remote.run(place, command, as_json, fields) or 0)

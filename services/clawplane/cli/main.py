"""The `clawplane` command."""

import gc
import io
import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from clawplane.core.version import version

# Each command's module in `commands`, in the order of --help.
_MODULES = {
    "up": "server",
    "serve": "server",
    "doctor": "doctor",
    "agents": "agents",
    "chat": "chat",
    "tail": "tail",
    "usage": "usage",
    "approvals": "approvals",
    "pause": "pause",
    "resume": "pause",
    "jobs": "jobs",
    "schedules": "schedules",
    "budget": "budgets",
    "memory": "memory",
    "channels": "channels",
    "init": "init",
    "worker": "workers",
    "profile": "profiles",
    "token": "tokens",
    "import": "imports",
    "backup": "backups",
    "restore": "backups",
}
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False}


class _Commands(Mapping[str, Any]):
    """Imports and builds a command when it is first asked for, so that none pays for the rest."""

    def __init__(self) -> None:
        self._built: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._built:
            parent = typer.Typer(**_PLAIN)
            parent.add_typer(import_module(f"{__package__}.commands.{_MODULES[name]}").app)
            self._built.update(typer.main.get_group(parent).commands)
        return self._built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _Commands()
        super().__init__(**settings)


app = typer.Typer(cls=_Root, no_args_is_help=True, add_completion=False, **_PLAIN)


def _print_version(asked: bool) -> None:
    if asked:
        print(version())
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """A control plane for fleets of AI agents."""


def main() -> None:
    # Imports make many objects and little garbage, which the collector would keep searching for.
    gc.set_threshold(200_000)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its log repeats our errors, less clearly
    # uvloop forks to start a program, and gRPC's threads would start again and crash the child.
    os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a reply can hold any character
    # These import gRPC, which must find its variables set.
    from clawplane.cli.output import line
    from clawplane.core.errors import PlaneError

    try:
        app()
    except PlaneError as error:
        sys.exit(line(f"clawplane: {error.explained}"))
    except UnicodeEncodeError:  # Python keeps such bytes as surrogates, which protobuf refuses
        sys.exit("clawplane: An argument or a variable is not UTF-8 text.")
    finally:
        gc.freeze()  # or the collector goes through all those objects as Python exits

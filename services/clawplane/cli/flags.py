"""Options that several commands share. Every flag has a CLAWPLANE_* variable."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from clawplane.core.errors import InvalidArgument

_Command = Callable[..., None]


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
AsJson = Annotated[bool, flag("json", "Print JSON, for scripts.")]
Profile = Annotated[str, flag("profile", "Only this profile.", show_default=False)]
Agent = Annotated[str, flag("agent", "Only this agent, as profile/agentId or an id.")]
Limit = Annotated[int, flag("limit", "How many to show.", min=1)]
Thread = Annotated[str | None, flag("thread", "The name of the session to run in.")]
Timeout = Annotated[str | None, flag("timeout", "The longest that an attempt may take, as in 10m.")]
Text = Annotated[list[str] | None, typer.Argument(help="Else standard input is read.")]


def text_of(words: list[str] | None) -> str:
    """The value of a `Text`. What is not UTF-8 is replaced, as protobuf would refuse it."""
    if text := " ".join(words or ()):
        return text.encode(errors="replace").decode()
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace")


def milliseconds(name: str, duration: str | None) -> int | None:
    if duration is None:
        return None
    from clawplane.scheduler.timing import duration_of

    if (ms := duration_of(duration)) is None:
        raise InvalidArgument(f"{name} must be a duration, such as 90s or 1h 30m.")
    return ms


def command(app: typer.Typer, name: str | None = None) -> Callable[[_Command], _Command]:
    """As `app.command`, for a function whose first parameter is a dataclass of shared flags."""

    def register(function: _Command) -> _Command:
        app.command(name)(_with_shared_flags(function))
        return function

    return register


def default_command(app: typer.Typer) -> Callable[[_Command], _Command]:
    """As `command`, for what a group does when it is given no subcommand."""

    def register(function: _Command) -> _Command:
        run = _with_shared_flags(function)

        @wraps(run)
        def callback(context: typer.Context, **values: Any) -> None:
            if context.invoked_subcommand is None:
                run(**values)
            else:
                _refuse_early_flags(context)

        context = Parameter("context", Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
        _set_parameters(callback, context, *signature(run).parameters.values())
        app.callback(invoke_without_command=True)(callback)
        return function

    return register


def _with_shared_flags(function: _Command) -> _Command:
    first, *own = signature(function).parameters.values()
    shared = signature(first.annotation).parameters

    @wraps(function)
    def run(**values: Any) -> None:
        group = first.annotation(**{name: values.pop(name) for name in shared})
        function(group, **values)

    _set_parameters(run, *own, *shared.values())
    return run


def _set_parameters(function: Any, *parameters: Parameter) -> None:
    """Typer reads a command's flags from its signature."""
    function.__signature__ = Signature(parameters)


def _refuse_early_flags(context: typer.Context) -> None:
    """The subcommand would not see them, and so might act on another Clawplane or profile."""
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if source and source.name == "COMMANDLINE":
            context.fail(f"{option.opts[0]} cannot come before `{context.invoked_subcommand}`.")

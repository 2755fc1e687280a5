"""The commands for profiles, tokens and moving in, and their flags."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import Address, Json, StateDir, flag
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer()
profile_app = typer.Typer(invoke_without_command=True)
token_app = typer.Typer(invoke_without_command=True)
import_app = typer.Typer(
    help="Move in from another program, whose files are only read.", no_args_is_help=True
)
app.add_typer(profile_app, name="profile")
app.add_typer(token_app, name="token")
app.add_typer(import_app, name="import")


class Role(StrEnum):
    viewer = "viewer"
    operator = "operator"
    admin = "admin"
    chat = "chat"
    agent = "agent"


Folder = Annotated[Path | None, typer.Argument(help="Its folder, if not the one in ~/.openclaw.")]
Name = Annotated[str, typer.Argument(help="The profile's name.")]


@profile_app.callback()
def profile(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List or change the connections to runtimes."""
    if context.invoked_subcommand is None:
        list_profiles(state_dir, address, json)


@profile_app.command("list")
def list_profiles(
    state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Show each profile and the state of its connection."""
    from clawplane.cli import profiles, remote

    remote.run(Place(state_dir, address), profiles.show, json)


@profile_app.command("set")
def set_profile(
    name: Name,
    kind: Annotated[
        str | None,
        flag(
            "kind",
            "openclaw (the default), hermes, claude-code, anthropic, openrouter, local, claw3d,"
            " custom or demo.",
        ),
    ] = None,
    url: Annotated[
        str | None,
        # A script's own CLAWPLANE_URL must not repoint a profile.
        flag("url", "The runtime, such as ws://127.0.0.1:18789.", envvar="CLAWPLANE_PROFILE_URL"),
    ] = None,
    ask_token: Annotated[
        bool, flag("ask-token", "Read its token or API key from a prompt or a pipe.")
    ] = False,
    model: Annotated[
        str | None, flag("model", "The model of agents that have none of their own.")
    ] = None,
    folder: Annotated[
        str | None, flag("folder", "A gateway's state folder, or where Claude Code works.")
    ] = None,
    max_jobs: Annotated[
        int | None, flag("max-jobs", "The most jobs that run on it at once.")
    ] = None,
    default: Annotated[bool, flag("default", "Make it the default profile.")] = False,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Add or change a profile. What is not given stays as it is."""
    from clawplane.cli import profiles, remote

    token = profiles.read_token() if ask_token else None
    fields = {
        "name": name,
        "kind": kind,
        "url": url,
        "token": token,
        "model": model,
        "folder": folder,
        "maxJobs": max_jobs,
        "default": default,
    }
    remote.run(Place(state_dir, address), profiles.put, fields, json)


@profile_app.command()
def remove(
    name: Name, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Disconnect a profile and forget its token. Its history stays."""
    from clawplane.cli import profiles, remote

    remote.run(Place(state_dir, address), profiles.remove, name, json)


@token_app.callback()
def token(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List, make or revoke named access tokens."""
    if context.invoked_subcommand is None:
        list_tokens(state_dir, address, json)


@token_app.command("list")
def list_tokens(
    state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Show each token's name and role."""
    from clawplane.cli import remote, tokens

    remote.run(Place(state_dir, address), tokens.show, json)


@token_app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for. The audit shows this.")],
    role: Annotated[Role, flag("role", "What it may do.")] = Role.viewer,
    speaks_for: Annotated[
        str, flag("for", "With --role agent: profile/agentId, or a whole profile.")
    ] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Make a token, and print it once."""
    from clawplane.cli import remote, tokens

    remote.run(Place(state_dir, address), tokens.create, name, role.value, speaks_for, json)


@token_app.command()
def revoke(
    name: str, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Revoke a token, and end its open streams."""
    from clawplane.cli import remote, tokens

    remote.run(Place(state_dir, address), tokens.revoke, name, json)


@import_app.command()
def studio(
    folder: Folder = None,
    profile: Annotated[str, flag("profile", "Put the events under this existing profile.")] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Bring in OpenClaw Studio's gateway, preferences and event log. Repeating it is harmless."""
    from clawplane.cli import importing, remote

    report = remote.run(
        Place(state_dir, address), importing.from_studio, folder, profile, state_dir
    )
    raise typer.Exit(report.print(json))


@import_app.command()
def claw3d(
    folder: Folder = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Bring in Claw3D's saved profiles. Repeating it is harmless."""
    from clawplane.cli import importing, remote

    raise typer.Exit(
        remote.run(Place(state_dir, address), importing.from_claw3d, folder).print(json)
    )

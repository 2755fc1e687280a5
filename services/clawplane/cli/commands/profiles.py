"""`clawplane profile`."""

import getpass
import sys
from typing import Annotated

import typer

from clawplane.cli.flags import command, default_command, flag
from clawplane.cli.output import print_lines, print_table
from clawplane.cli.plane import Plane
from clawplane.core.openclaw import Json
from clawplane.v1.profile_pb2 import DeleteProfileRequest, ListProfilesRequest, PutProfileRequest

app = typer.Typer(name="profile", help="List or change the connections to runtimes.")

Name = Annotated[str, typer.Argument(help="The profile's name.")]

_WANTS_TOKEN = ("auth_required", "auth_failed", "auth_locked")


@default_command(app)
@command(app, "list")
def list_profiles(plane: Plane) -> None:
    """Show each profile and the state of its connection."""
    _print(plane, plane.call(ListProfilesRequest)["profiles"])


@command(app, "set")
def set_profile(
    plane: Plane,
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
) -> None:
    """Add or change a profile. What is not given stays as it is."""
    saved = plane.call(
        PutProfileRequest,
        name=name,
        kind=kind,
        url=url,
        token=_read_token() if ask_token else None,
        model=model,
        folder=folder,
        maxJobs=max_jobs,
        default=default,
    )
    _print(plane, saved["profiles"])


@command(app)
def remove(plane: Plane, name: Name) -> None:
    """Disconnect a profile and forget its token. Its history stays."""
    _print(plane, plane.call(DeleteProfileRequest, name=name)["profiles"])


def _read_token() -> str:
    """A token on the command line would be left in the shell's history and shown by `ps`."""
    return (
        getpass.getpass("Token, password or API key: ") if sys.stdin.isatty() else sys.stdin.read()
    )


def _print(plane: Plane, profiles: list[Json]) -> None:
    plane.exit_if_json({"profiles": profiles})
    rows = [
        (p["name"] + (" (default)" if p["default"] else ""), p["kind"], p["status"], p["url"])
        for p in profiles
    ]
    print_table(("PROFILE", "KIND", "STATUS", "URL"), rows)
    for profile in profiles:
        if error := profile.get("error"):
            print_lines("", f"{profile['name']}: {error} {profile.get('remedy') or ''}")
        if profile["reason"] in _WANTS_TOKEN and profile["origin"] == "saved":
            print_lines(f"Run: clawplane profile set {profile['name']} --ask-token")

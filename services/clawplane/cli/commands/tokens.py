"""`clawplane token`."""

from enum import StrEnum
from typing import Annotated

import typer

from clawplane.cli.flags import command, default_command, flag
from clawplane.cli.output import note, print_table
from clawplane.cli.plane import Plane
from clawplane.v1.token_pb2 import CreateTokenRequest, ListTokensRequest, RevokeTokenRequest

app = typer.Typer(name="token", help="List, make or revoke named access tokens.")


class Role(StrEnum):
    viewer = "viewer"
    operator = "operator"
    admin = "admin"
    chat = "chat"
    agent = "agent"


@default_command(app)
@command(app, "list")
def list_tokens(plane: Plane) -> None:
    """Show each token's name and role."""
    rows = [
        (t["name"], f"{t['role']} {t.get('agent', '')}", t["createdAt"], t["createdBy"])
        for t in plane.ask(ListTokensRequest)["tokens"]
    ]
    print_table(("NAME", "ROLE", "CREATED", "BY"), rows, "There are no named tokens.")


@command(app)
def create(
    plane: Plane,
    name: Annotated[str, typer.Argument(help="Who or what it is for. The audit shows this.")],
    role: Annotated[Role, flag("role", "What it may do.")] = Role.viewer,
    speaks_for: Annotated[
        str, flag("for", "With --role agent: profile/agentId, or a whole profile.")
    ] = "",
) -> None:
    """Make a token, and print it once."""
    created = plane.ask(CreateTokenRequest, name=name, role=role.value, agent=speaks_for)
    note(f"This {role} token is shown only once:")
    print(created["token"])


@command(app)
def revoke(plane: Plane, name: str) -> None:
    """Revoke a token, and end its open streams."""
    plane.ask(RevokeTokenRequest, name=name)
    note(f"Revoked {name}.")

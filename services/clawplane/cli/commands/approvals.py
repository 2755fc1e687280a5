"""`clawplane approvals`."""

from typing import Annotated

import typer

from clawplane.cli.flags import Profile, command, default_command, flag
from clawplane.cli.output import print_lines, print_table
from clawplane.cli.plane import Plane
from clawplane.core.client import all_pages
from clawplane.core.errors import Ambiguous, NotFound
from clawplane.core.fields import words_of
from clawplane.v1.approval_pb2 import (
    APPROVAL_STATE_PENDING,
    ApprovalState,
    ListApprovalsRequest,
    ListApprovalsResponse,
    ResolveApprovalRequest,
)

app = typer.Typer(name="approvals")

ApprovalId = Annotated[
    str, typer.Argument(metavar="ID", help="The approval's id, or the start of it.")
]

_SHORTEST_PREFIX = 4


@default_command(app)
def approvals(
    plane: Plane,
    every: Annotated[
        bool, flag("all", "Include those that have been answered or have expired.")
    ] = False,
    profile: Profile = "",
) -> None:
    """List the commands that agents are waiting to run, or answer one."""
    listed = _fetch(plane, profile, every)
    plane.exit_if_json(listed)
    states = words_of(ApprovalState.DESCRIPTOR)
    rows = [
        (a.id, f"{a.profile}/{a.agent_id}", states[a.state], a.command) for a in listed.approvals
    ]
    print_table(("ID", "AGENT", "STATE", "COMMAND"), rows, "No agent is waiting for an approval.")


@command(app)
def allow(
    plane: Plane,
    approval: ApprovalId,
    always: Annotated[
        bool, typer.Option("--always", help="And do not ask about it again.")
    ] = False,
    profile: Profile = "",
) -> None:
    """Let the command run."""
    _answer(plane, profile, approval, "allow-always" if always else "allow-once")


@command(app)
def deny(plane: Plane, approval: ApprovalId, profile: Profile = "") -> None:
    """Refuse the command."""
    _answer(plane, profile, approval, "deny")


def _answer(plane: Plane, profile: str, start: str, decision: str) -> None:
    pending = _fetch(plane, profile, every=False).approvals
    found = [approval for approval in pending if approval.id == start]
    if not found and len(start) >= _SHORTEST_PREFIX:
        found = [approval for approval in pending if approval.id.startswith(start)]
    if not found:
        raise NotFound(
            f"No pending approval has the id {start!r}.", remedy="See `clawplane approvals --all`."
        )
    if len(found) > 1:
        names = ", ".join(f"{approval.id} on {approval.profile}" for approval in found)
        raise Ambiguous(f"That could be {names}.", remedy="Give the whole id, and --profile.")
    fields = {"profile": found[0].profile, "id": found[0].id, "decision": decision}
    plane.call(ResolveApprovalRequest, **fields)
    plane.exit_if_json(fields)
    print_lines(f"{'Denied' if decision == 'deny' else 'Allowed'}: {found[0].command}")


def _fetch(plane: Plane, profile: str, every: bool) -> ListApprovalsResponse:
    request = ListApprovalsRequest(profile=profile, state=None if every else APPROVAL_STATE_PENDING)
    return plane.run(all_pages, request, ListApprovalsResponse)

"""`clawplane approvals`."""

from clawplane.cli.output import line, print_json, print_table
from clawplane.core import codec
from clawplane.core.client import Client, all_pages
from clawplane.core.errors import Ambiguous, NotFound
from clawplane.v1.approval_pb2 import (
    APPROVAL_STATE_PENDING,
    ListApprovalsRequest,
    ListApprovalsResponse,
    ResolveApprovalRequest,
    ResolveApprovalResponse,
)

_SHORTEST_PREFIX = 4


async def list_approvals(client: Client, profile: str, every: bool, as_json: bool) -> None:
    listed = await _fetch(client, profile, every)
    if as_json:
        print_json(listed)
    elif listed.approvals:
        approvals = map(codec.to_json, listed.approvals)
        rows = [
            (a["id"], f"{a['profile']}/{a['agentId']}", a["state"], a["command"]) for a in approvals
        ]
        print_table(("ID", "AGENT", "STATE", "COMMAND"), rows)
    else:
        print("No agent is waiting for an approval.")


async def answer(client: Client, profile: str, start: str, decision: str, as_json: bool) -> None:
    pending = (await _fetch(client, profile, every=False)).approvals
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
    await client.call(codec.from_json(fields, ResolveApprovalRequest), ResolveApprovalResponse)
    if as_json:
        print_json(fields)
    else:
        print(f"{'Denied' if decision == 'deny' else 'Allowed'}: {line(found[0].command)}")


async def _fetch(client: Client, profile: str, every: bool) -> ListApprovalsResponse:
    request = ListApprovalsRequest(profile=profile, state=None if every else APPROVAL_STATE_PENDING)
    return await all_pages(client, request, ListApprovalsResponse)

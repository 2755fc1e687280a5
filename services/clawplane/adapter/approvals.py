"""Answers approvals. An answer counts only once the runtime has confirmed it."""

import msgspec

from clawplane.adapter.runtimes import Runtimes
from clawplane.core.client import Client
from clawplane.core.errors import Ambiguous, RuntimeRefused
from clawplane.core.fields import words_of
from clawplane.v1.approval_pb2 import (
    Approval,
    Decision,
    ListApprovalsRequest,
    ListApprovalsResponse,
    ResolveApprovalRequest,
)

_WORDS = words_of(Decision.DESCRIPTOR)


async def resolve(runtimes: Runtimes, client: Client, request: ResolveApprovalRequest) -> bytes:
    runtime = runtimes.get(request.profile)
    await runtime.journal.outbox.flush()
    known = await _find(client, request, runtimes.default)
    if known and known.HasField("decision"):
        # Runtimes forget an answer within seconds. The log does not.
        if known.decision != request.decision:
            raise already_resolved()
        return b'{"ok":true}'
    runtime = runtimes.get(known.profile) if known else runtime
    answer = {"id": request.id, "decision": _WORDS[request.decision]}
    payload = await runtime.call("exec.approval.resolve", answer)
    if known:
        runtime.journal.recover("exec.approval.resolved", answer)
    await runtime.journal.outbox.try_to_flush()
    return payload


def refusal(message: str, reason: str) -> RuntimeRefused:
    """As a gateway words it, so that callers handle one shape."""
    return RuntimeRefused(message, "INVALID_REQUEST", msgspec.json.encode({"reason": reason}))


def already_resolved() -> RuntimeRefused:
    return refusal("approval already resolved", "APPROVAL_ALREADY_RESOLVED")


async def _find(client: Client, request: ResolveApprovalRequest, default: str) -> Approval | None:
    query = ListApprovalsRequest(profile=request.profile, id=request.id, limit=1000)
    found = list((await client.call(query, ListApprovalsResponse)).approvals)
    found = [approval for approval in found if approval.profile == default] or found
    if len(found) > 1:
        names = ", ".join(approval.profile for approval in found)
        raise Ambiguous(
            f"Several profiles have an approval {request.id!r}: {names}.",
            remedy="Name the profile.",
            field="profile",
        )
    return found[0] if found else None

"""Approvals as messages with buttons. A button holds only a random token and its decision."""

import secrets
from collections.abc import Iterable

from clawplane.channels import deliveries
from clawplane.channels.deliveries import Delivery
from clawplane.channels.spans import Span
from clawplane.channels.store import Tx
from clawplane.core.chats import Chat
from clawplane.core.errors import Conflict, NotFound
from clawplane.core.words import spelled_out
from clawplane.v1 import approval_pb2 as pb

EXPIRED = "It expired without an answer."

_LABELS = {
    pb.DECISION_ALLOW_ONCE: "Allow once",
    pb.DECISION_ALLOW_ALWAYS: "Always allow",
    pb.DECISION_DENY: "Deny",
}
_OUTCOMES = {
    pb.DECISION_ALLOW_ONCE: "Allowed once.",
    pb.DECISION_ALLOW_ALWAYS: "Always allowed.",
    pb.DECISION_DENY: "Denied.",
}
_LONGEST_COMMAND = 8000


def ask(tx: Tx, approval: pb.Approval, targets: Iterable[str]) -> None:
    """What cannot be shown whole can only be denied."""
    command, decisions = spelled_out(approval.command), list(approval.allowed_decisions)
    where = spelled_out(" ".join(filter(None, (approval.host, approval.cwd))))[:500]
    spans = [
        Span(f"{approval.profile}/{approval.agent_id} asks to run:", ("bold",)),
        Span("\n"),
        Span(command[:_LONGEST_COMMAND], ("pre",)),
        Span(f"\nIn: {where}" * bool(where)),
    ]
    if len(command) > _LONGEST_COMMAND:
        spans.append(Span("\nIt is too long to show here. It can be allowed in the console."))
        decisions = [pb.DECISION_DENY]
    for target in targets:
        token = secrets.token_urlsafe(16)
        if tx.run(
            "INSERT OR IGNORE INTO prompts VALUES (?, ?, ?, ?, NULL)",
            token,
            approval.profile,
            approval.id,
            target,
        ):
            buttons = [(_LABELS[decision], f"{token}:{decision}") for decision in decisions]
            deliveries.add(tx, f"ask:{token}", Delivery("approval", target, spans, buttons))


def outcome_of(approval: pb.Approval) -> str:
    return _OUTCOMES.get(approval.decision, EXPIRED)


def settle(tx: Tx, profile: str, approval_id: str, outcome: str) -> None:
    sql = "UPDATE prompts SET outcome = ? WHERE profile = ? AND approval_id = ?"
    sql += " AND outcome IS NULL RETURNING token, target"
    for token, target in tx.all(sql, outcome, profile, approval_id):
        told = Delivery("outcome", target, [Span(outcome, ("bold",))], amends=f"ask:{token}")
        deliveries.add(tx, f"outcome:{token}", told)


def answer_for(tx: Tx, connection: str, button: str) -> pb.ResolveApprovalRequest:
    """It must be a button that we made, on this connection."""
    token, _, decision = button.partition(":")
    row = tx.one("SELECT * FROM prompts WHERE token = ?", token)
    asked = deliveries.find(tx, "key = ?", f"ask:{token}")
    if not (
        row
        and asked
        and Chat.parse(row["target"]).connection == connection
        and any(button == value for _, value in asked.buttons)
    ):
        raise NotFound("This button is not one of ours.")
    if row["outcome"]:
        raise Conflict(f"It has been settled. {row['outcome']}")
    chosen = pb.Decision.Name(int(decision))
    return pb.ResolveApprovalRequest(profile=row["profile"], id=row["approval_id"], decision=chosen)

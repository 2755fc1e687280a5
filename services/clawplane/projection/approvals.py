"""The approval read model."""

import sqlite3

from clawplane.core import openclaw
from clawplane.core.addresses import ALL_PROFILES, one_profile
from clawplane.core.clock import to_timestamp
from clawplane.core.database import select, where
from clawplane.core.fields import words_of
from clawplane.core.paging import LAST_ID, read_token, take_page, write_token
from clawplane.core.ring import Scope
from clawplane.core.validation import page_size
from clawplane.projection import profiles
from clawplane.v1 import approval_pb2
from clawplane.v1.approval_pb2 import Approval, ListApprovalsRequest, ListApprovalsResponse
from clawplane.v1.log_pb2 import GetOpenWorkResponse

_DECISIONS = {word: n for n, word in words_of(approval_pb2.Decision.DESCRIPTOR).items()}


def from_payload(scope: Scope, heard: openclaw.Approval, answered: bool, at: int) -> Approval:
    request = heard.request or openclaw.Command()
    offered = request.allowed_decisions or _DECISIONS
    approval = Approval(
        profile=scope.profile,
        id=heard.id,
        agent_id=scope.agent_id,
        session_key=scope.session_key,
        run_id=scope.run_id,
        command=request.command,
        cwd=request.cwd,
        host=" ".join(filter(None, (request.host, request.node_id))) or None,
        state=approval_pb2.APPROVAL_STATE_PENDING,
        allowed_decisions=[_DECISIONS[word] for word in offered if word in _DECISIONS],  # type: ignore[misc]
        created_at=to_timestamp(int(heard.created_at_ms or at)),
        expires_at=to_timestamp(int(heard.expires_at_ms or 0) or None),
    )
    if answered:
        approval.ended_at.FromMilliseconds(at)
        approval.state = approval_pb2.APPROVAL_STATE_EXPIRED
        if heard.decision in _DECISIONS:
            approval.decision = _DECISIONS[heard.decision]  # type: ignore[assignment]
            denied = approval.decision == approval_pb2.DECISION_DENY
            approval.state = (
                approval_pb2.APPROVAL_STATE_DENIED
                if denied
                else approval_pb2.APPROVAL_STATE_ALLOWED
            )
    return approval


def find(db: sqlite3.Connection, profile: str, approval_id: str) -> Approval | None:
    sql = "SELECT * FROM approvals WHERE approval_id = ? AND profile = ?"
    row = select(db, sql, approval_id, profile).fetchone()
    return _approval(row) if row else None


def brought_by(db: sqlite3.Connection, event_id: int) -> Approval | None:
    row = select(db, "SELECT * FROM approvals WHERE id = ?", event_id).fetchone()
    return _approval(row) if row else None


def add(db: sqlite3.Connection, event_id: int, approval: Approval) -> None:
    db.execute(
        "INSERT INTO approvals (id, profile, approval_id, agent_id, session_key, run_id, state,"
        " allowed_decisions, created_at, expires_at, cwd, command, host)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            event_id,
            approval.profile,
            approval.id,
            approval.agent_id,
            approval.session_key,
            approval.run_id,
            approval_pb2.APPROVAL_STATE_PENDING,
            " ".join(map(str, approval.allowed_decisions)),
            approval.created_at.ToMilliseconds(),
            approval.expires_at.ToMilliseconds() or None,
            approval.cwd,
            approval.command,
            approval.host or None,
        ),
    )


def close(db: sqlite3.Connection, approval: Approval, at: int) -> None:
    outcome = (approval.state, approval.decision or None, approval.reason or None, at)
    db.execute(
        "UPDATE approvals SET state = ?, decision = ?, reason = ?, ended_at = ?"
        " WHERE approval_id = ? AND profile = ?",
        (*outcome, approval.id, approval.profile),
    )


def pending(db: sqlite3.Connection, profile: str, session_key: str = "") -> list[Approval]:
    sql, values = where({"profile = ?": profile, "session_key = ?": session_key})
    rows = select(db, f"SELECT * FROM approvals WHERE {sql} AND ended_at IS NULL", *values)
    return list(map(_approval, rows))


def open_links(db: sqlite3.Connection, profile: str) -> list[GetOpenWorkResponse.Link]:
    rows = select(
        db,
        "SELECT approvals.*, follow_up_id FROM links JOIN approvals USING (profile, approval_id)"
        " WHERE profile = ? AND NOT ended ORDER BY id",
        profile,
    )
    return [
        GetOpenWorkResponse.Link(approval=_approval(r), follow_up_id=r["follow_up_id"])
        for r in rows
    ]


def list_approvals(db: sqlite3.Connection, request: ListApprovalsRequest) -> ListApprovalsResponse:
    profile, agent_id = profiles.resolve_agent(db, request.profile, request.agent_id, ALL_PROFILES)
    sql, values = where(
        {
            "profile = ?": one_profile(profile),
            "agent_id = ?": agent_id,
            "approval_id = ?": request.id,
            "state = ?": request.state,
            "rank >= ?": 2**62 if request.state == approval_pb2.APPROVAL_STATE_PENDING else 0,
        }
    )
    before = read_token(request.page_token, LAST_ID)
    rows = select(
        db, f"SELECT * FROM approvals WHERE {sql} AND rank < ? ORDER BY rank DESC", *values, before
    )
    ranked = ((row["rank"], _approval(row)) for row in rows)
    page, last = take_page(ranked, page_size(request.limit, 200, 1000))
    return ListApprovalsResponse(
        approvals=page, next_page_token=write_token(last), freshness=profiles.freshness(db, profile)
    )


def _approval(row: sqlite3.Row) -> Approval:
    return Approval(
        profile=row["profile"],
        id=row["approval_id"],
        agent_id=row["agent_id"],
        session_key=row["session_key"],
        run_id=row["run_id"],
        command=row["command"],
        cwd=row["cwd"],
        host=row["host"],
        state=row["state"],
        allowed_decisions=map(int, row["allowed_decisions"].split()),  # type: ignore[arg-type]
        decision=row["decision"],
        reason=row["reason"],
        created_at=to_timestamp(row["created_at"]),
        expires_at=to_timestamp(row["expires_at"]),
        ended_at=to_timestamp(row["ended_at"]),
    )

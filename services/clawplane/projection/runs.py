"""Reads the run read model. `open_runs` writes it."""

import sqlite3
from typing import NamedTuple

from clawplane.core.addresses import ALL_PROFILES, one_profile, stored_key
from clawplane.core.clock import from_timestamp, to_timestamp
from clawplane.core.database import select, where
from clawplane.core.errors import Ambiguous, NotFound
from clawplane.core.openclaw import MATCHED_LENGTH
from clawplane.core.paging import LAST_ID, read_token, take_page, write_token
from clawplane.core.validation import page_size
from clawplane.projection import approvals, profiles, usage
from clawplane.v1 import run_pb2
from clawplane.v1.log_pb2 import (
    GetOpenWorkRequest,
    GetOpenWorkResponse,
    GetRunsRequest,
    GetRunsResponse,
)
from clawplane.v1.run_pb2 import GetRunResponse, ListRunsRequest, ListRunsResponse, Run

_OPEN_STATES = (run_pb2.RUN_STATE_RUNNING, run_pb2.RUN_STATE_WAITING)
# The most runs that one reconciliation takes on. The next one takes the rest.
_MAX_OPEN_WORK = 2000

SHOWN_STATE = f"""
    CASE WHEN runs.ended_at IS NULL AND EXISTS (
        SELECT 1 FROM approvals WHERE profile = runs.profile AND agent_id = runs.agent_id
            AND run_id = runs.run_id AND ended_at IS NULL
    ) THEN {run_pb2.RUN_STATE_WAITING} ELSE runs.state END AS shown_state
"""
_SELECT = f"""
    SELECT runs.*, {SHOWN_STATE},
        (SELECT text FROM messages WHERE id = runs.id) AS message,
        coalesce(draft, (SELECT text FROM messages WHERE id = reply_id)) AS text
    FROM runs
"""


class Found(NamedTuple):
    run: Run
    start_id: int
    end_id: int | None


def find(db: sqlite3.Connection, profile: str, run_id: str, prefer: str = "") -> Found | None:
    """A bare id is looked up in every profile. If several have it, `prefer` may settle which."""
    profile = profiles.resolve(db, profile or ALL_PROFILES)
    sql, values = where({"run_id = ?": run_id, "profile = ?": one_profile(profile)})
    rows = select(db, f"{_SELECT} WHERE {sql}", *values).fetchall()
    rows = [row for row in rows if row["profile"] == prefer] or rows
    if len(rows) > 1:
        names = ", ".join(row["profile"] for row in rows)
        raise Ambiguous(
            f"Several profiles have a run {run_id!r}: {names}.",
            remedy="Name the profile.",
            field="profile",
        )
    return Found(_run(rows[0]), rows[0]["id"], rows[0]["end_id"]) if rows else None


def find_by_default(db: sqlite3.Connection, profile: str, run_id: str) -> Found | None:
    return find(db, profile, run_id, prefer=profiles.current(db).default)


def require(db: sqlite3.Connection, profile: str, run_id: str) -> Found:
    if found := find(db, profile, run_id):
        return found
    raise NotFound(f"There is no run {run_id!r}.", field="runId")


def get_run(db: sqlite3.Connection, request: run_pb2.GetRunRequest) -> GetRunResponse:
    run = require(db, request.profile, request.run_id).run
    return GetRunResponse(run=run, freshness=profiles.freshness(db, run.profile))


def list_runs(db: sqlite3.Connection, request: ListRunsRequest) -> ListRunsResponse:
    profile, agent_id = profiles.resolve_agent(db, request.profile, request.agent_id, ALL_PROFILES)
    sql, values = where(
        {
            "profile = ?": one_profile(profile),
            "agent_id = ?": agent_id,
            "session_key = ?": stored_key(request.session_key, agent_id),
            "shown_state = ?": request.state,
        }
    )
    if request.state in _OPEN_STATES:
        sql += " AND id IN (SELECT id FROM runs WHERE ended_at IS NULL)"
    elif not (agent_id or request.session_key):  # which have indexes of their own
        ended = f" AND state = {request.state} AND ended_at IS NOT NULL"
        sql += ended if request.state not in (0, run_pb2.RUN_STATE_DONE) else " AND id > 0"
    before = read_token(request.page_token, LAST_ID)
    rows = select(db, f"{_SELECT} WHERE {sql} AND id < ? ORDER BY id DESC", *values, before)
    page, last = take_page(((r["id"], _run(r)) for r in rows), page_size(request.limit, 50, 1000))
    return ListRunsResponse(
        runs=page, next_page_token=write_token(last), freshness=profiles.freshness(db, profile)
    )


def get_runs(db: sqlite3.Connection, request: GetRunsRequest) -> GetRunsResponse:
    sql = f"{_SELECT} WHERE run_id = ? AND profile = ?"
    rows = (select(db, sql, name.run_id, name.profile).fetchone() for name in request.runs)
    found = GetRunsResponse(runs=map(_run, filter(None, rows)))
    for run in found.runs:
        run.text, run.error = run.text[: request.text_length], run.error[:MATCHED_LENGTH]
        run.ClearField("message")
    return found


def open_work(db: sqlite3.Connection, request: GetOpenWorkRequest) -> GetOpenWorkResponse:
    session_key = request.session_key.lower()
    sql, values = where({"profile = ?": request.profile, "session_key = ?": session_key})
    if request.HasField("ended_after"):
        sql += f" AND (ended_at IS NULL OR ended_at > {from_timestamp(request.ended_after)})"
    else:
        sql += " AND ended_at IS NULL"
    rows = select(db, f"{_SELECT} WHERE {sql} ORDER BY +id LIMIT ?", *values, _MAX_OPEN_WORK)
    work = GetOpenWorkResponse(
        runs=map(_outline, rows),
        pending=approvals.pending(db, request.profile, session_key),
        links=approvals.open_links(db, request.profile),
        heard_at=to_timestamp(profiles.heard_at(db, request.profile)),
    )
    for approval in (*work.pending, *(link.approval for link in work.links)):
        approval.ClearField("command")
    return work


def _outline(row: sqlite3.Row) -> Run:
    run = _run(row)
    run.text = run.text[:MATCHED_LENGTH]
    run.ClearField("error")
    if run.HasField("message"):
        run.message = run.message[:MATCHED_LENGTH]
    return run


def _run(row: sqlite3.Row) -> Run:
    return Run(
        profile=row["profile"],
        run_id=row["run_id"],
        agent_id=row["agent_id"],
        session_key=row["session_key"],
        state=row["shown_state"],
        message=row["message"],
        text=row["text"],
        error=row["error"],
        merged_into=row["merged_into"],
        refused=bool(row["refused"]) or None,
        retryable=bool(row["retryable"]) or None,
        usage=usage.of_run(row),
        model=row["model"] or None,
        started_at=to_timestamp(row["started_at"]),
        updated_at=to_timestamp(row["updated_at"]),
        ended_at=to_timestamp(row["ended_at"]),
    )

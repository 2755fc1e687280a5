"""The fleet read model."""

import sqlite3

from clawplane.core.addresses import ALL_PROFILES, one_profile
from clawplane.core.clock import to_timestamp
from clawplane.core.database import select, where
from clawplane.core.paging import read_token, take_page, write_token
from clawplane.core.validation import page_size
from clawplane.projection import profiles, runs
from clawplane.v1.agent_pb2 import Agent, LastRun, ListAgentsRequest, ListAgentsResponse
from clawplane.v1.event_pb2 import RuntimeAgents
from clawplane.v1.status_pb2 import STATUS_CONNECTED

_LAST_TEXT = 200
_OWN = "profile = agents.profile AND agent_id = lower(agents.agent_id)"


def current(db: sqlite3.Connection, profile: str) -> RuntimeAgents:
    sql = (
        "SELECT agent_id, name, session_key, model FROM agents WHERE profile = ? ORDER BY position"
    )
    return RuntimeAgents(agents=[RuntimeAgents.Entry(**row) for row in select(db, sql, profile)])


def replace(db: sqlite3.Connection, profile: str, roster: RuntimeAgents) -> None:
    db.execute("DELETE FROM agents WHERE profile = ?", (profile,))
    db.executemany(
        "INSERT INTO agents VALUES (?, ?, ?, ?, ?, ?)",
        [
            (profile, n, a.agent_id, a.name, a.session_key, a.model or None)
            for n, a in enumerate(roster.agents)
        ],
    )


def list_agents(db: sqlite3.Connection, request: ListAgentsRequest) -> ListAgentsResponse:
    profile = profiles.resolve(db, request.profile or ALL_PROFILES)
    limit, skipped = page_size(request.limit, 1000, 5000), read_token(request.page_token, 0)
    sql, values = where({"agents.profile = ?": one_profile(profile)})
    rows = select(
        db,
        f"""
        SELECT agents.*, status,
            (SELECT count(*) FROM approvals WHERE {_OWN} AND ended_at IS NULL) AS pending,
            EXISTS (SELECT 1 FROM runs INDEXED BY runs_open WHERE {_OWN} AND ended_at IS NULL)
                AS busy,
            runs.updated_at AS active_at, runs.run_id, runs.session_key AS run_session,
            {runs.SHOWN_STATE},
            substr(coalesce(runs.error, draft, (
                SELECT text FROM messages WHERE id = coalesce(reply_id, runs.id)
            ), ''), 1, {_LAST_TEXT}) AS text
        FROM agents JOIN profiles ON profiles.name = agents.profile
            LEFT JOIN runs ON runs.id = (SELECT max(id) FROM runs WHERE {_OWN})
        WHERE {sql} ORDER BY agents.profile, position LIMIT ? OFFSET ?
        """,
        *values,
        limit + 1,
        skipped,
    )
    page, last = take_page(enumerate(map(_agent, rows), skipped + 1), limit)
    return ListAgentsResponse(
        agents=page, next_page_token=write_token(last), freshness=profiles.freshness(db, profile)
    )


def _agent(row: sqlite3.Row) -> Agent:
    if row["status"] != STATUS_CONNECTED:
        state = Agent.STATE_OFFLINE
    elif row["pending"]:
        state = Agent.STATE_WAITING
    else:
        state = Agent.STATE_RUNNING if row["busy"] else Agent.STATE_IDLE
    return Agent(
        profile=row["profile"],
        agent_id=row["agent_id"],
        name=row["name"],
        state=state,
        session_key=row["session_key"],
        model=row["model"],
        pending_approvals=row["pending"],
        last_active_at=to_timestamp(row["active_at"]),
        last_run=row["run_id"]
        and LastRun(
            run_id=row["run_id"],
            session_key=row["run_session"],
            state=row["shown_state"],
            text=row["text"],
        ),
    )

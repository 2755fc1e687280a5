"""The sessions that the log has heard a run in."""

import sqlite3

from clawplane.core.addresses import UNOWNED_SESSIONS
from clawplane.core.database import where
from clawplane.core.validation import page_size
from clawplane.projection import profiles
from clawplane.v1.log_pb2 import ListHeardSessionsResponse
from clawplane.v1.session_pb2 import ListSessionsRequest, Session


def list_heard(db: sqlite3.Connection, asked: ListSessionsRequest) -> ListHeardSessionsResponse:
    limit, (global_key, unknown_key) = page_size(asked.limit, 200, 5000), UNOWNED_SESSIONS
    sql, values = where(
        {
            "profile = ?": asked.profile,
            "agent_id = ?": asked.agent_id.lower(),
            "instr(session_key, ?)": asked.search.lower(),
            "session_key != ?": not asked.include_global and global_key,
            "NOT session_key = ?": not asked.include_unknown and unknown_key,
        }
    )
    rows = db.execute(
        "SELECT session_key, max(updated_at), max(ended_at IS NULL) FROM runs"
        f" WHERE {sql} AND NOT refused GROUP BY session_key ORDER BY 2 DESC LIMIT ?",
        (*values, limit + 1),
    ).fetchall()
    return ListHeardSessionsResponse(
        sessions=[
            Session(key=k, updated_at=at, has_active_run=busy) for k, at, busy in rows[:limit]
        ],
        has_more=len(rows) > limit,
        freshness=profiles.freshness(db, asked.profile),
    )

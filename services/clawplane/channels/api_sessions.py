"""The sessions of Lobu's HTTP API. Each key stands for one session of one agent."""

import hashlib
import secrets

from clawplane.channels.store import Tx
from clawplane.core import addresses
from clawplane.core.callers import session_name
from clawplane.core.errors import Conflict, NotFound
from clawplane.v1.channel_pb2 import ApiSession, OpenApiSessionRequest


def open_session(tx: Tx, request: OpenApiSessionRequest, agent: str) -> ApiSession:
    """`agent` is the address of the one that the request names."""
    key = "_".join(filter(None, (request.agent, request.user, request.thread))).replace("/", ".")
    old = _find(tx, key)
    if old and (old.user, old.thread) != (request.user, request.thread):
        remedy = "Use a userId or thread with no underscore."
        raise Conflict(f"The key {key!r} is another user's or thread's.", remedy=remedy)
    if old and old.agent == agent and not request.force_new:
        return old
    user = hashlib.sha256(request.user.encode()).hexdigest()[:16]
    name = session_name("api", user, True, secrets.token_hex(6))
    session = ApiSession(
        key=key,
        agent=agent,
        user=request.user,
        thread=request.thread,
        secret=secrets.token_urlsafe(32),
        session_key=addresses.session_key(agent.partition("/")[2], name),
    )
    session.created_at.FromMilliseconds(tx.now)
    tx.run("REPLACE INTO api_sessions VALUES (?, ?)", key, session.SerializeToString())
    return session


def require(tx: Tx, key: str) -> ApiSession:
    if session := _find(tx, key):
        return session
    raise NotFound(f"There is no session {key[:200]!r}.", remedy="POST /api/v1/agents makes one.")


def close(tx: Tx, key: str) -> None:
    tx.run("DELETE FROM api_sessions WHERE key = ?", key)


def _find(tx: Tx, key: str) -> ApiSession | None:
    row = tx.one("SELECT record FROM api_sessions WHERE key = ?", key)
    return ApiSession.FromString(row[0]) if row else None

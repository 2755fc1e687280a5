"""Named access tokens. They are random, so a plain hash is enough to keep them from the disk."""

import re
import secrets
import sqlite3

from clawplane.core.addresses import split_address
from clawplane.core.callers import ADMIN, SYSTEM, digest_of
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.database import select
from clawplane.core.errors import Conflict, InvalidArgument, NotFound, TooLarge
from clawplane.projection import profiles
from clawplane.v1.log_pb2 import WatchTokensResponse
from clawplane.v1.options_pb2 import ROLE_AGENT
from clawplane.v1.token_pb2 import (
    CreateTokenRequest,
    CreateTokenResponse,
    ListTokensResponse,
    Token,
)

MAX_TOKENS = 10_000

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")


def create(
    db: sqlite3.Connection, request: CreateTokenRequest, creator: str
) -> CreateTokenResponse:
    name = request.name
    if not _NAME.fullmatch(name):
        raise InvalidArgument("name must be up to 64 letters, digits and ._@-", field="name")
    taken = db.execute("SELECT 1 FROM tokens WHERE name = ?", (name,)).fetchone()
    if taken or name.lower() in (ADMIN.name, SYSTEM.name):
        raise Conflict(f"The name {name!r} is taken.", remedy="Choose another.", field="name")
    if db.execute("SELECT count(*) FROM tokens").fetchone()[0] >= MAX_TOKENS:
        raise TooLarge(f"There can be at most {MAX_TOKENS:,} tokens.", field="name")
    token = "clawplane_" + secrets.token_urlsafe(32)  # the prefix lets secret scanners find it
    db.execute(
        "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)",
        (name, request.role, digest_of(token), now_ms(), creator, _agent_of(db, request)),
    )
    return CreateTokenResponse(name=name, role=request.role, token=token)


def revoke(db: sqlite3.Connection, name: str) -> None:
    if not db.execute("DELETE FROM tokens WHERE name = ?", (name,)).rowcount:
        remedy = "Change CLAWPLANE_TOKEN or delete admin-token, and restart." * (name == ADMIN.name)
        raise NotFound(f"There is no named token {name!r}.", remedy=remedy, field="name")


def list_tokens(db: sqlite3.Connection) -> ListTokensResponse:
    sql = "SELECT name, role, created_at, created_by, agent FROM tokens ORDER BY name"
    return ListTokensResponse(
        tokens=[
            Token(**{**row, "created_at": to_timestamp(row["created_at"])})
            for row in map(dict, select(db, sql))
        ]
    )


def grants(db: sqlite3.Connection) -> WatchTokensResponse:
    return WatchTokensResponse(
        grants=map(dict, select(db, "SELECT name, role, digest, agent FROM tokens"))
    )


def _agent_of(db: sqlite3.Connection, request: CreateTokenRequest) -> str | None:
    if (request.role == ROLE_AGENT) != bool(agent := request.agent.lower()):
        raise InvalidArgument(
            "The agent role needs an agent, and no other role takes one.",
            remedy="Give profile/agentId, or a profile's name for all its agents.",
            field="agent",
        )
    if agent:
        profiles.require_one(db, split_address("", agent)[0] or agent)
    return agent or None

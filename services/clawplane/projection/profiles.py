"""The status read model: which profiles exist, and the state of their connections."""

import sqlite3

from clawplane.core.addresses import ALL_PROFILES, one_profile, split_address, unknown_profile
from clawplane.core.clock import to_timestamp
from clawplane.core.database import select, where
from clawplane.core.errors import InvalidArgument, ServiceUnavailable
from clawplane.projection import log
from clawplane.v1 import status_pb2
from clawplane.v1.event_pb2 import RuntimeProfiles
from clawplane.v1.status_pb2 import Connection, Freshness, GetSummaryResponse, Summary

_WORST_FIRST = (
    status_pb2.STATUS_ERROR,
    status_pb2.STATUS_RECONNECTING,
    status_pb2.STATUS_STOPPED,
    status_pb2.STATUS_CONNECTING,
    status_pb2.STATUS_CONNECTED,
)


def current(db: sqlite3.Connection) -> RuntimeProfiles:
    rows = db.execute("SELECT name, is_default FROM profiles WHERE NOT removed").fetchall()
    default = next((name for name, is_default in rows if is_default), "")
    return RuntimeProfiles(names=sorted(name for name, _ in rows), default=default)


def replace(db: sqlite3.Connection, profiles: RuntimeProfiles) -> None:
    db.execute("UPDATE profiles SET removed = 1, is_default = 0")
    db.executemany(
        "INSERT INTO profiles (name, is_default, status) VALUES (?, ?, ?)"
        " ON CONFLICT DO UPDATE SET removed = 0, is_default = excluded.is_default",
        [(name, name == profiles.default, status_pb2.STATUS_STOPPED) for name in profiles.names],
    )


def require_one(db: sqlite3.Connection, profile: str) -> str:
    if (name := resolve(db, profile)) == ALL_PROFILES:
        raise InvalidArgument("profile must name one profile here.", field="profile")
    return name


def connection_of(db: sqlite3.Connection, profile: str) -> Connection | None:
    sql = "SELECT status, reason, error, remedy FROM profiles WHERE name = ?"
    row = select(db, sql, profile).fetchone()
    return Connection(**row) if row else None


def set_connection(db: sqlite3.Connection, profile: str, connection: Connection) -> None:
    texts = (connection.reason or None, connection.error or None, connection.remedy or None)
    db.execute(
        "UPDATE profiles SET status = ?, reason = ?, error = ?, remedy = ? WHERE name = ?",
        (connection.status, *texts, profile),
    )


def set_times(db: sqlite3.Connection, profile: str, as_of: int, heard_at: int | None) -> None:
    db.execute(
        "UPDATE profiles SET as_of = max(?, coalesce(as_of, 0)), heard_at = coalesce(?, heard_at)"
        " WHERE name = ?",
        (as_of, heard_at, profile),
    )


def set_gap(db: sqlite3.Connection, profile: str, since: int | None) -> None:
    """None means that every gap has been searched."""
    db.execute(
        "UPDATE profiles SET gap_since = min(?, coalesce(gap_since, ?)) WHERE name = ?",
        (since, since, profile),
    )


def heard_at(db: sqlite3.Connection, profile: str) -> int | None:
    sql = "SELECT coalesce(gap_since, heard_at) FROM profiles WHERE name = ?"
    row = db.execute(sql, (profile,)).fetchone()
    return row[0] if row else None


def resolve(db: sqlite3.Connection, profile: str) -> str:
    """Empty means the default. A deleted profile still resolves, as its history stays."""
    if profile == ALL_PROFILES:
        return profile
    if profile:
        if connection_of(db, profile) is None:
            raise unknown_profile(profile, list(current(db).names))
        return profile
    if default := current(db).default:
        return default
    raise ServiceUnavailable("The adapter service has not started yet.")


def resolve_agent(db: sqlite3.Connection, profile: str, address: str, bare: str) -> tuple[str, str]:
    """`bare` is the profile that is meant when neither the request nor the address names one."""
    profile, agent_id = split_address(profile, address)
    return resolve(db, profile or bare), agent_id.lower()


def summary(db: sqlite3.Connection, profile: str) -> GetSummaryResponse:
    head = log.head(db)
    rows = _covered(db, resolve(db, profile)) if head else []
    if not rows:
        empty = Summary(status=status_pb2.STATUS_STOPPED, outbox_head=head)
        return GetSummaryResponse(summary=empty, freshness=_freshness(rows))
    worst, fresh = rows[0], _freshness(rows)
    as_of = fresh.as_of if fresh.HasField("as_of") else None
    return GetSummaryResponse(
        profile=worst["name"],
        summary=Summary(
            status=worst["status"], reason=worst["reason"], as_of=as_of, outbox_head=head
        ),
        freshness=fresh,
        error=worst["error"],
        remedy=worst["remedy"],
    )


def freshness(db: sqlite3.Connection, profile: str) -> Freshness:
    return _freshness(_covered(db, profile))


def _covered(db: sqlite3.Connection, profile: str) -> list[sqlite3.Row]:
    sql, values = where({"name = ?": one_profile(profile), "removed < ?": not one_profile(profile)})
    rows = select(db, f"SELECT * FROM profiles WHERE {sql}", *values)
    return sorted(rows, key=lambda row: _WORST_FIRST.index(row["status"]))


def _freshness(rows: list[sqlite3.Row]) -> Freshness:
    as_of = to_timestamp(max((row["as_of"] for row in rows if row["as_of"]), default=None))
    status = rows[0]["status"] if rows else status_pb2.STATUS_STOPPED
    if status == status_pb2.STATUS_CONNECTED:
        return Freshness(source=Freshness.SOURCE_GATEWAY, as_of=as_of)
    if rows and rows[0]["reason"]:
        reason = "gateway_unavailable"
    else:
        reason = "startup" if status == status_pb2.STATUS_STOPPED else "controlplane_not_connected"
    return Freshness(source=Freshness.SOURCE_PROJECTION, stale=True, as_of=as_of, reason=reason)

"""The audit trail."""

import sqlite3

from clawplane.core.addresses import one_profile
from clawplane.core.clock import from_timestamp, to_timestamp
from clawplane.core.database import select, where
from clawplane.core.paging import LAST_ID, read_token, take_page, write_token
from clawplane.core.validation import page_size
from clawplane.v1.audit_pb2 import AuditEntry, ListAuditRequest, ListAuditResponse


def record(db: sqlite3.Connection, entry: AuditEntry) -> None:
    """An entry with an error completes the earlier one with its id, which is near the end."""
    if entry.error:
        db.execute(
            "UPDATE audit SET error = ?"
            " WHERE id = (SELECT id FROM audit WHERE entry_id = ? ORDER BY id DESC LIMIT 1)",
            (entry.error, entry.id),
        )
    else:
        db.execute(
            "INSERT INTO audit (entry_id, at, actor, action, profile, request)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (
                entry.id,
                from_timestamp(entry.at),
                entry.actor,
                entry.action,
                entry.profile,
                entry.request,
            ),
        )


def list_audit(db: sqlite3.Connection, request: ListAuditRequest) -> ListAuditResponse:
    sql, values = where(
        {
            "profile = ?": one_profile(request.profile),
            "actor = ?": request.actor,
            "action = ?": request.action,
            "id < ?": read_token(request.page_token, LAST_ID),
        }
    )
    rows = select(db, f"SELECT * FROM audit WHERE {sql} ORDER BY id DESC", *values)
    page, last = take_page(
        ((r["id"], _entry(r)) for r in rows), page_size(request.limit, 100, 1000)
    )
    return ListAuditResponse(entries=page, next_page_token=write_token(last))


def _entry(row: sqlite3.Row) -> AuditEntry:
    texts = {name: row[name] for name in ("actor", "action", "profile", "request", "error")}
    return AuditEntry(id=row["entry_id"], at=to_timestamp(row["at"]), **texts)

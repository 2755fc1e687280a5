"""The transcript read model: what users and agents said, in the order that the log heard it."""

import sqlite3

import msgspec

from clawplane.core.clock import to_timestamp
from clawplane.core.database import select
from clawplane.core.openclaw import MATCHED_LENGTH, Message, chat_message
from clawplane.core.ring import Scope
from clawplane.projection import profiles, search
from clawplane.v1.log_pb2 import ListMessagesRequest, ListMessagesResponse
from clawplane.v1.transcript_pb2 import ChatMessage

# How far back a runtime's report of a user's message is matched with those that we have.
_MATCH_WINDOW = 100
# A gateway's own limit on a history.
_MAX_BYTES = 6 * 2**20


def add(
    db: sqlite3.Connection,
    event_id: int,
    scope: Scope,
    message: tuple[str, str],
    at: int,
    runtime_id: str | None = "",
    imported: bool = False,
) -> None:
    """`message` is a role and a text."""
    role, text = message
    place = (scope.profile, scope.session_key, scope.run_id)
    db.execute(
        "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (event_id, *place, role, at, runtime_id, not imported, text),
    )
    search.add(db, event_id, text)


def remove(db: sqlite3.Connection, event_id: int) -> None:
    for (text,) in db.execute(
        "DELETE FROM messages WHERE id = ? RETURNING text", (event_id,)
    ).fetchall():
        search.remove(db, event_id, text)


def reset(db: sqlite3.Connection, scope: Scope) -> None:
    """What was said stays for search. A message that still awaits its run is not reset."""
    db.execute(
        "UPDATE messages SET era = -1 WHERE session_key = ? AND profile = ? AND era >= 0"
        " AND id NOT IN (SELECT id FROM runs WHERE ended_at IS NULL AND NOT begun)",
        (scope.session_key, scope.profile),
    )


def has(db: sqlite3.Connection, scope: Scope, message: Message) -> bool:
    return bool(message.id) and any(row["runtime_id"] == message.id for row in _recent(db, scope))


def add_reported(
    db: sqlite3.Connection, event_id: int, scope: Scope, message: Message, at: int
) -> None:
    """Adds a user's message that the runtime reports, unless it is one that we sent."""
    for row in reversed(_recent(db, scope)):
        if row["runtime_id"] is None and (
            row["run_id"] == scope.run_id or (not message.run_id and message.repeats(row["text"]))
        ):
            db.execute("UPDATE messages SET runtime_id = ? WHERE id = ?", (message.id, row["id"]))
            return
    add(db, event_id, scope, ("user", message.text), at, message.id)


def _recent(db: sqlite3.Connection, scope: Scope) -> list[sqlite3.Row]:
    return select(
        db,
        "SELECT id, run_id, runtime_id, iif(runtime_id IS NULL, substr(text, 1, ?), '') AS text"
        " FROM messages WHERE session_key = ? AND profile = ? ORDER BY era DESC, id DESC LIMIT ?",
        MATCHED_LENGTH,
        scope.session_key,
        scope.profile,
        _MATCH_WINDOW,
    ).fetchall()


def list_messages(db: sqlite3.Connection, request: ListMessagesRequest) -> ListMessagesResponse:
    messages: list[ChatMessage] = []
    size = 0
    for role, text, at, run_id in db.execute(
        "SELECT role, text, at, run_id FROM messages"
        " WHERE session_key = ? AND profile = ? AND era >= 0 ORDER BY era DESC, id DESC LIMIT ?",
        (request.session_key.lower(), request.profile, request.limit),
    ):
        json = msgspec.json.encode({**chat_message(role, text, at), "runId": run_id or None})
        size += len(json)
        if messages and size > _MAX_BYTES:
            break
        messages.append(
            ChatMessage(role=role, text=text, time=to_timestamp(at), json=json, run_id=run_id)
        )
    return ListMessagesResponse(
        messages=messages[::-1], freshness=profiles.freshness(db, request.profile)
    )

"""Each thread is a session, and has the jobs that are open in it."""

import re
import sqlite3

from clawplane.channels import deliveries
from clawplane.channels.connection import Connection
from clawplane.channels.heard import Said
from clawplane.channels.store import Tx
from clawplane.core.callers import session_name
from clawplane.core.chats import Chat

_EXCUSE_MS = 30_000
_EXCUSE = "The agent cannot answer right now. Your message is kept, and it will answer when it can."
_UNEXCUSED = """
    SELECT id, target, NOT EXISTS (
        SELECT 1 FROM jobs AS other WHERE other.target = jobs.target AND other.rowid < jobs.rowid
    ) FROM jobs WHERE watched AND NOT running AND NOT excused AND since <= ? LIMIT 1000
"""


def find(tx: Tx, chat: Chat | str) -> sqlite3.Row | None:
    return tx.one("SELECT * FROM threads WHERE target = ?", str(chat))


def of_session(tx: Tx, session_key: str) -> sqlite3.Row | None:
    name = re.sub(r"~new\d+$", "", session_key.split(":", 2)[-1])
    return tx.one("SELECT * FROM threads WHERE name = ?", name)


def note(tx: Tx, connection: Connection, said: Said) -> None:
    name = session_name(connection.id, said.chat, said.direct, said.thread)
    stranger = said.direct and not connection.is_approver(said.sender)
    tx.run(
        "INSERT INTO threads (target, name, stranger, last_ref) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET stranger = excluded.stranger, last_ref = excluded.last_ref",
        *(str(connection.chat(said.chat, said.thread)), name, stranger, said.ref),
    )


def session_of(tx: Tx, chat: Chat) -> str:
    row = find(tx, chat)
    assert row
    return str(row["name"]) + (f"~new{row['fresh_starts']}" if row["fresh_starts"] else "")


def start_afresh(tx: Tx, chat: Chat) -> None:
    tx.run("UPDATE threads SET fresh_starts = fresh_starts + 1 WHERE target = ?", str(chat))


def add_job(tx: Tx, job_id: str, chat: Chat) -> None:
    """The log may have told of it, or of its end, already."""
    if not deliveries.find(tx, "job_id = ?", job_id):
        sql = "INSERT OR IGNORE INTO jobs (id, target, since, watched) VALUES (?, ?, ?, 1)"
        tx.run(sql, job_id, str(chat), tx.now)


def note_job(tx: Tx, job_id: str, target: str, running: bool, watched: bool) -> None:
    tx.run(
        "INSERT INTO jobs (id, target, since, running, watched) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET since = excluded.since, running = excluded.running",
        *(job_id, target, tx.now, running, watched),
    )


def remove_job(tx: Tx, job_id: str) -> None:
    tx.run("DELETE FROM jobs WHERE id = ?", job_id)


def open_jobs(tx: Tx, chat: Chat) -> list[str]:
    """The newest first, so that stopping one starts no other."""
    sql = "SELECT id FROM jobs WHERE target = ? AND watched ORDER BY rowid DESC"
    return [job_id for (job_id,) in tx.all(sql, str(chat))]


def excuse_delays(tx: Tx, unit: float) -> None:
    """One that only waits behind another in its thread needs no excuse."""
    for job_id, target, is_first in tx.all(_UNEXCUSED, tx.now - _EXCUSE_MS * unit):
        tx.run("UPDATE jobs SET excused = 1 WHERE id = ?", job_id)
        if is_first:
            deliveries.notify(tx, f"excuse:{job_id}", target, _EXCUSE)

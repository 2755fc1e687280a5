"""Who may talk: those in `allowFrom`, and those whom an operator has paired."""

import re
import secrets
import sqlite3

from clawplane.channels import deliveries
from clawplane.channels.connection import Connection
from clawplane.channels.heard import Said
from clawplane.channels.store import Tx
from clawplane.core.clock import to_timestamp
from clawplane.core.errors import NotFound
from clawplane.v1.channel_pb2 import Sender

_CODE_MS = 3_600_000
# On one connection. Past that, strangers get no answer, and so cannot use up its rate.
_MOST_REQUESTS = 50
_MOST_LISTED = 10_000
_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"


def may_talk(tx: Tx, connection: Connection, said: Said) -> bool:
    sql = "SELECT 1 FROM senders WHERE connection = ? AND id = ? AND paired_by IS NOT NULL"
    allowed = connection.config.allow_from
    return "*" in allowed or any(
        id_ in allowed or tx.one(sql, connection.id, id_) for id_ in said.sender
    )


def request_pairing(tx: Tx, connection: Connection, said: Said) -> None:
    """A stranger is told their code once."""
    _expire(tx)
    sql = "SELECT count(*) FROM senders WHERE connection = ? AND code IS NOT NULL"
    if tx.all(sql, connection.id)[0][0] >= _MOST_REQUESTS:
        return
    code = "".join(secrets.choice(_LETTERS) for _ in range(8))
    chat = connection.chat(said.chat, said.thread)
    values = (connection.id, said.sender[0], said.name[:100], str(chat), tx.now, code)
    if tx.run("INSERT OR IGNORE INTO senders VALUES (?, ?, ?, ?, ?, ?, NULL)", *values):
        text = f"I do not know you yet. Give an operator the pairing code {code} within an hour."
        deliveries.notify(tx, f"code:{code}", chat, text)


def pair(tx: Tx, typed: str, by: str) -> Sender:
    _expire(tx)
    code = re.sub(r"[\s.-]", "", typed.upper())
    sql = "UPDATE senders SET code = NULL, paired_by = ?, since = ? WHERE code = ? RETURNING *"
    if (row := tx.one(sql, by, tx.now, code)) is None:
        remedy = "A code lasts an hour. Their next message gets a new one."
        raise NotFound(f"Nobody is waiting with the code {code}.", remedy=remedy, field="code")
    deliveries.notify(
        tx, f"paired:{code}", row["target"], "You are paired. Please send your message again."
    )
    return _shown(row)


def remove(tx: Tx, connection: str, sender: str) -> None:
    if not tx.run("DELETE FROM senders WHERE connection = ? AND id = ?", connection, sender):
        remedy = "One in allowFrom is removed in the config file."
        raise NotFound(
            f"{sender!r} is not paired on {connection!r}.", remedy=remedy, field="sender"
        )


def list_senders(tx: Tx) -> list[Sender]:
    sql = "SELECT * FROM senders WHERE code IS NULL OR since > ?"
    sql += " ORDER BY code IS NULL, since DESC LIMIT ?"
    return list(map(_shown, tx.all(sql, tx.now - _CODE_MS, _MOST_LISTED)))


def _expire(tx: Tx) -> None:
    tx.run("DELETE FROM senders WHERE code IS NOT NULL AND since <= ?", tx.now - _CODE_MS)


def _shown(row: sqlite3.Row) -> Sender:
    fields = {name: row[name] for name in ("connection", "name", "code", "paired_by")}
    return Sender(sender=row["id"], since=to_timestamp(row["since"]), **fields)

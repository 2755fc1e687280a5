"""What platforms have told us. It is stored before it is acknowledged, and dealt with after."""

from collections.abc import Sequence
from typing import NamedTuple

from clawplane.channels import deliveries, heard, senders, threads
from clawplane.channels.connection import Connection
from clawplane.channels.heard import Heard, Said
from clawplane.channels.store import Tx
from clawplane.core.chats import Chat
from clawplane.core.clock import DAY_MS
from clawplane.core.errors import ServiceUnavailable

MAX_OPEN = 100_000

# WhatsApp redelivers for a week, and its webhooks have no time in their signature.
_KEYS_MS = 30 * DAY_MS
_CHECK_EVERY = 1000
# Slack's last retry comes after five minutes.
_ASIDE, _ASIDE_MS = "Aside", 600_000
_CLOSE = "UPDATE inbox SET lane = NULL, rank = NULL, record = NULL WHERE id = ?"


class Item(NamedTuple):
    id: int
    connection: str
    at: int
    heard: Heard


def take(tx: Tx, connection: Connection, all_heard: Sequence[Heard]) -> None:
    for one in all_heard:
        chat = connection.chat(one.chat, one.thread)
        # A click must not wait behind a file that is being fetched.
        lane = _lane(type(one).__name__, chat)
        if isinstance(one, Said) and not threads.find(tx, chat):
            if not one.addressed:
                _set_aside(tx, connection, one, chat)
                continue
            # The same message may come again as one that is addressed to us.
            tx.run("DELETE FROM inbox WHERE lane = ? AND key = ?", _lane(_ASIDE, chat), one.key)
        sql = "INSERT OR IGNORE INTO inbox (connection, key, at) VALUES (?, ?, ?) RETURNING id"
        if (row := tx.one(sql, connection.id, one.key, tx.now)) is None:
            continue
        if row[0] % _CHECK_EVERY == 0:
            _keep_in_bounds(tx)
        if isinstance(one, Said):
            if not senders.may_talk(tx, connection, one):
                if one.addressed:
                    senders.request_pairing(tx, connection, one)
                continue
            threads.note(tx, connection, one)
            sql = "UPDATE inbox SET lane = ? WHERE lane = ? AND rank > ?"
            tx.run(sql, lane, _lane(_ASIDE, chat), one.rank)
            if connection.platform.bounces:
                deliveries.reopen(tx, chat)
            # Nor must `/stop`.
            if one.command == "stop" and any(said.files for _, said in _said_in(tx, chat)):
                lane = _lane("Stop", chat)
        sql = "UPDATE inbox SET lane = ?, rank = ?, record = ? WHERE id = ?"
        tx.run(sql, lane, one.rank, heard.encode(one), row[0])
        tx.incoming.add(lane)


def first(tx: Tx, lane: str) -> Item | None:
    sql = "SELECT id, connection, at, record FROM inbox WHERE lane = ? ORDER BY rank, id LIMIT 1"
    row = tx.one(sql, lane)
    return (
        Item(row["id"], row["connection"], row["at"], heard.decode(row["record"])) if row else None
    )


def is_open(tx: Tx, item: Item) -> bool:
    return bool(tx.one("SELECT 1 FROM inbox WHERE id = ? AND lane IS NOT NULL", item.id))


def close(tx: Tx, item: Item) -> None:
    tx.run(_CLOSE, item.id)


def drop_before(tx: Tx, item: Item, chat: Chat) -> int:
    """Closes the thread's earlier messages that are no jobs yet, and returns their number."""
    earlier = (i for i, s in _said_in(tx, chat) if s.rank < item.heard.rank and not s.command)
    return sum(tx.run(_CLOSE, id_) for id_ in earlier)


def open_lanes(tx: Tx) -> set[str]:
    sql = "SELECT lane FROM inbox WHERE lane IS NOT NULL AND lane NOT GLOB ?"
    return {lane for (lane,) in tx.all(sql, f"{_ASIDE} *")}


def _lane(kind: str, chat: Chat) -> str:
    return f"{kind} {chat}"


def _said_in(tx: Tx, chat: Chat) -> list[tuple[int, Said]]:
    rows = tx.all("SELECT id, record FROM inbox WHERE lane = ? LIMIT 100", _lane("Said", chat))
    return [(id_, said) for id_, data in rows if isinstance(said := heard.decode(data), Said)]


def _set_aside(tx: Tx, connection: Connection, said: Said, chat: Chat) -> None:
    """It may have overtaken the mention that brings the agent into its thread."""
    if said.thread and senders.may_talk(tx, connection, said):
        sql = "DELETE FROM inbox WHERE lane > ? AND lane < ? AND at < ?"
        tx.run(sql, f"{_ASIDE} ", f"{_ASIDE}!", tx.now - _ASIDE_MS)
        values = (connection.id, said.key, tx.now, _lane(_ASIDE, chat), said.rank)
        sql = "INSERT OR IGNORE INTO inbox VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        tx.run(sql, *values, heard.encode(said))


def _keep_in_bounds(tx: Tx) -> None:
    """A refusal takes the id back, so the next message is checked too."""
    if tx.all("SELECT count(*) FROM inbox WHERE lane IS NOT NULL")[0][0] >= MAX_OPEN:
        raise ServiceUnavailable(f"{MAX_OPEN:,} messages are waiting, which is the limit.")
    tx.run(
        "DELETE FROM inbox WHERE id IN (SELECT id FROM inbox ORDER BY id LIMIT ?)"
        " AND lane IS NULL AND at < ?",
        *(2 * _CHECK_EVERY, tx.now - _KEYS_MS),
    )

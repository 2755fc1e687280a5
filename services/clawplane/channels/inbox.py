"""What platforms have told us. It is stored before it is acknowledged, and dealt with after."""

from collections.abc import Sequence
from typing import NamedTuple

from clawplane.channels import deliveries, heard, senders, threads
from clawplane.channels.connection import Connection
from clawplane.channels.heard import Heard, Said
from clawplane.channels.store import Tx
from clawplane.core.errors import ServiceUnavailable

MAX_OPEN = 100_000

# WhatsApp redelivers for a week, and its webhooks have no time in their signature.
_KEYS_MS = 30 * 86_400_000
_CHECK_EVERY = 1000


class Item(NamedTuple):
    id: int
    connection: str
    at: int
    heard: Heard


def take(tx: Tx, connection: Connection, all_heard: Sequence[Heard]) -> None:
    for one in all_heard:
        chat = connection.chat(one.chat, one.thread)
        # This comes first, as the same message may come again as one that is addressed to us.
        if isinstance(one, Said) and not (one.addressed or threads.find(tx, chat)):
            continue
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
            if connection.platform.bounces:
                deliveries.reopen(tx, chat)
        # A click must not wait behind a file that is being fetched.
        lane = f"{type(one).__name__} {chat}"
        tx.run(
            "UPDATE inbox SET lane = ?, rank = ?, record = ? WHERE id = ?",
            lane,
            one.rank,
            heard.encode(one),
            row[0],
        )
        tx.incoming.add(lane)


def first(tx: Tx, lane: str) -> Item | None:
    sql = "SELECT id, connection, at, record FROM inbox WHERE lane = ? ORDER BY rank, id LIMIT 1"
    row = tx.one(sql, lane)
    return (
        Item(row["id"], row["connection"], row["at"], heard.decode(row["record"])) if row else None
    )


def close(tx: Tx, item: Item) -> None:
    tx.run("UPDATE inbox SET lane = NULL, rank = NULL, record = NULL WHERE id = ?", item.id)


def open_lanes(tx: Tx) -> set[str]:
    return {lane for (lane,) in tx.all("SELECT lane FROM inbox WHERE lane IS NOT NULL")}


def _keep_in_bounds(tx: Tx) -> None:
    """A refusal takes the id back, so the next message is checked too."""
    if tx.all("SELECT count(*) FROM inbox WHERE lane IS NOT NULL")[0][0] >= MAX_OPEN:
        raise ServiceUnavailable(f"{MAX_OPEN:,} messages are waiting, which is the limit.")
    tx.run(
        "DELETE FROM inbox WHERE id IN (SELECT id FROM inbox ORDER BY id LIMIT ?)"
        " AND lane IS NULL AND at < ?",
        *(2 * _CHECK_EVERY, tx.now - _KEYS_MS),
    )

"""What is wrong now. Each thing is told once, and once more when it is over."""

import uuid
from collections.abc import Mapping, Sequence

import msgspec

from clawplane.channels import deliveries
from clawplane.channels.deliveries import Delivery
from clawplane.channels.spans import Span
from clawplane.channels.store import Tx
from clawplane.core.clock import to_iso, to_timestamp
from clawplane.core.errors import NotFound
from clawplane.v1.channel_pb2 import Alert

# A restart or a hiccup is over by then.
_LASTING_MS = 30_000
# Something that comes and goes is told at most this often.
_QUIET_MS = 600_000
_LENGTH = 600
_MOST_LISTED = 500


class Alerts:
    """A key is a kind, a colon and what it is about."""

    def __init__(self, targets: Sequence[str], unit: float) -> None:
        self._targets = targets
        self._unit = unit

    def sound(self, tx: Tx, key: str, text: str, lasting: bool = False) -> None:
        """If it must be `lasting`, it counts only once it has been so for a while."""
        tx.run(
            "INSERT INTO alerts (key, text, since) VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
            " SET text = excluded.text, since = excluded.since WHERE since IS NULL",
            *(key, text[:_LENGTH], tx.now + int(_LASTING_MS * self._unit * lasting)),
        )

    def clear(self, tx: Tx, key: str) -> bool:
        sql = "SELECT * FROM alerts WHERE key = ? AND since IS NOT NULL"
        if tx.one(sql, key) is None:
            return False
        self.tell_due(tx)  # a missed slot is news, even if the next has run by now
        row = tx.all(sql, key)[0]
        quiet_until = tx.now + int(_QUIET_MS * self._unit) if row["told_at"] else row["quiet_until"]
        tx.run(
            "UPDATE alerts SET since = NULL, told_at = NULL, quiet_until = ? WHERE key = ?",
            quiet_until,
            key,
        )
        if row["told_at"]:
            self._tell(tx, key, row["text"], cleared=True)
        return True

    def match(self, tx: Tx, kind: str, texts: Mapping[str, str], lasting: bool = False) -> None:
        """Takes all that is wrong of one kind, by what it is about."""
        for (key,) in tx.all(
            "SELECT key FROM alerts WHERE key GLOB ? AND since IS NOT NULL", f"{kind}:*"
        ):
            if key.partition(":")[2] not in texts:
                self.clear(tx, key)
        for about, text in texts.items():
            self.sound(tx, f"{kind}:{about}", text, lasting)

    def of_delivery(self, tx: Tx, ended: Delivery) -> None:
        name = ended.chat.connection
        self.clear(tx, f"stalled:{name}")
        if ended.state != deliveries.SENT:
            self.sound(
                tx, f"delivery:{name}", f"A message on {name} was not delivered. {ended.error}"
            )
        elif ended.queued_at != ended.created_at and not deliveries.count(
            tx, name, deliveries.FAILED, deliveries.UNKNOWN
        ):
            self.clear(tx, f"delivery:{name}")

    def tell_due(self, tx: Tx) -> None:
        sql = "SELECT key, text FROM alerts WHERE max(since, quiet_until) <= ? AND told_at IS NULL"
        for key, text in tx.all(sql, tx.now):
            tx.run("UPDATE alerts SET told_at = ? WHERE key = ?", tx.now, key)
            self._tell(tx, key, text, cleared=False)
        tx.run("DELETE FROM alerts WHERE since IS NULL AND quiet_until < ?", tx.now)

    def dismiss(self, tx: Tx, key: str) -> None:
        """It is not known to be over, so no all-clear is told."""
        if not tx.run("DELETE FROM alerts WHERE key = ? AND since IS NOT NULL", key):
            raise NotFound(f"There is no alert {key!r}.", field="key")

    def _tell(self, tx: Tx, key: str, text: str, cleared: bool) -> None:
        id_ = uuid.uuid4().hex
        fields = {"id": id_, "key": key, "state": "cleared" if cleared else "raised"}
        as_json = msgspec.json.encode({**fields, "text": text, "at": to_iso(tx.now)}).decode()
        in_words = [
            Span("All clear. This is over:" if cleared else "Alert:", ("bold",)),
            Span(f" {text}"),
        ]
        for target in self._targets:
            spans = [Span(as_json)] if target.startswith("webhook:") else in_words
            delivery = Delivery("alert", target, spans, preview=deliveries.preview_of(in_words))
            deliveries.add(tx, f"alert:{id_}:{target}", delivery)


def forget_all(tx: Tx) -> None:
    tx.run("DELETE FROM alerts")


def list_alerts(tx: Tx) -> list[Alert]:
    sql = "SELECT key, text, since FROM alerts WHERE since <= ? ORDER BY since DESC LIMIT ?"
    return [
        Alert(key=key, text=text, since=to_timestamp(since))
        for key, text, since in tx.all(sql, tx.now, _MOST_LISTED)
    ]

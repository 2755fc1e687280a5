"""What is to be sent to chats, and how far each has come."""

import sqlite3
from typing import Literal

import msgspec

from clawplane.channels.heard import Bounced
from clawplane.channels.spans import Span
from clawplane.channels.store import Tx
from clawplane.core.chats import Chat
from clawplane.core.clock import to_timestamp
from clawplane.core.database import where
from clawplane.core.errors import Conflict, NotFound
from clawplane.core.paging import LAST_ID, read_token, take_page, write_token
from clawplane.core.validation import page_size
from clawplane.v1 import channel_pb2 as pb

WAITING, SENT = pb.DELIVERY_STATE_WAITING, pb.DELIVERY_STATE_SENT
FAILED, UNKNOWN = pb.DELIVERY_STATE_FAILED, pb.DELIVERY_STATE_UNKNOWN

Kind = Literal["reply", "notice", "approval", "outcome", "alert"]

_PREVIEW_LENGTH = 200
_BY_MESSAGE = "id = (SELECT delivery FROM sent WHERE message_id = ?)"


class Step(msgspec.Struct, omit_defaults=True):
    """One call of the platform."""

    # `upload` sends the agent's file at the path `text`, and `attach` the text itself as a file.
    # `prepare` stands in for all the others, if they could not be worked out, and `look` for the
    # uploads that have yet to be.
    how: Literal["prepare", "look", "post", "edit", "delete", "upload", "attach"]
    text: str = ""
    message_id: str = ""
    buttons: list[tuple[str, str]] = []
    # It is `sending` from before the call until its answer is stored.
    mark: Literal["waiting", "sending", "sent", "failed", "unknown"] = "waiting"


class Delivery(msgspec.Struct, omit_defaults=True):
    kind: Kind
    target: str
    # A reply's are those of its job's text, which is fetched when its turn comes.
    spans: list[Span] = []
    buttons: list[tuple[str, str]] = []
    job_id: str = ""
    # For a reply's files: the address of its agent, and its run.
    agent: str = ""
    session_key: str = ""
    run_id: str = ""
    # For an outcome: the key of its approval's delivery.
    amends: str = ""
    steps: list[Step] | None = None
    preview: str = ""
    error: str = ""
    # Why it is being tried again.
    stalled_by: str = ""
    until_heard: bool = False
    id: int = 0
    created_at: int = 0
    queued_at: int = 0

    @property
    def chat(self) -> Chat:
        return Chat.parse(self.target)

    @property
    def state(self) -> pb.DeliveryState:
        marks = {"waiting"} if self.steps is None else {step.mark for step in self.steps}
        if marks & {"waiting", "sending"}:
            return WAITING
        return UNKNOWN if "unknown" in marks else FAILED if "failed" in marks else SENT

    def give_up(self, error: str, unsent: Literal["failed", "unknown"]) -> None:
        """Ends it. `unsent` is the mark for the steps that had not begun."""
        self.steps, self.error = self.steps or [Step("prepare")], error
        for step in self.steps:
            if step.mark == "waiting":
                step.mark = unsent
            elif step.mark == "sending":
                step.mark = "unknown"


def lane_of(chat: Chat) -> str:
    """A chat's threads share its limits, so they share its order."""
    return str(chat._replace(thread=""))


def add(tx: Tx, key: str, delivery: Delivery) -> None:
    """A key is added once."""
    chat = delivery.chat
    delivery.created_at = delivery.queued_at = tx.now
    delivery.preview = delivery.preview or preview_of(delivery.spans)
    values = (key, chat.connection, lane_of(chat), delivery.target, delivery.job_id or None)
    sql = "INSERT OR IGNORE INTO deliveries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
    if tx.run(sql, *values, WAITING, msgspec.json.encode(delivery)):
        tx.outgoing.add(lane_of(chat))


def notify(tx: Tx, key: str, target: object, text: str, job_id: str = "") -> None:
    add(tx, key, Delivery("notice", str(target), [Span(text)], job_id=job_id))


def preview_of(spans: list[Span]) -> str:
    return "".join(span.text[:_PREVIEW_LENGTH] for span in spans[:50])[:_PREVIEW_LENGTH]


def save(tx: Tx, delivery: Delivery, may_bounce: bool = True) -> None:
    """What has arrived is in the log already, so no second copy is kept."""
    if delivery.state == SENT and not (may_bounce or delivery.kind == "approval"):
        delivery = msgspec.structs.replace(delivery, steps=[])
    sql = "UPDATE deliveries SET state = ?, record = ? WHERE id = ?"
    tx.run(sql, delivery.state, msgspec.json.encode(delivery), delivery.id)


def note_sent(tx: Tx, delivery: Delivery) -> None:
    """So that a bounce, which names only a message, finds its delivery."""
    for step in delivery.steps or ():
        if step.message_id:
            tx.run("INSERT OR IGNORE INTO sent VALUES (?, ?)", step.message_id, delivery.id)


def find(tx: Tx, condition: str, *values: object) -> Delivery | None:
    row = tx.one(f"SELECT * FROM deliveries WHERE {condition} ORDER BY id LIMIT 1", *values)
    return _read(row) if row else None


def waiting_lanes(tx: Tx) -> set[str]:
    return {row[0] for row in tx.all("SELECT lane FROM deliveries WHERE state = ?", WAITING)}


def count(tx: Tx, connection: str, *states: int) -> int:
    sql = "SELECT count(*) FROM deliveries WHERE state = ? AND connection = ?"
    return sum(tx.all(sql, state, connection)[0][0] for state in states)


def retry(tx: Tx, delivery_id: int) -> pb.Delivery:
    if (delivery := find(tx, "id = ?", delivery_id)) is None:
        raise NotFound(f"There is no delivery {delivery_id}.", field="id")
    if delivery.state not in (FAILED, UNKNOWN):
        raise Conflict("Only a failed or unknown delivery can be sent again.", field="id")
    _requeue(tx, delivery)
    return _shown(delivery)


def prune(tx: Tx, cutoff: int) -> bool:
    """Deletes the oldest that are over, with the buttons that they carried."""
    sql = "SELECT * FROM deliveries WHERE state != ?"
    sql += " AND json_extract(CAST(record AS TEXT), '$.queued_at') <= ? ORDER BY id LIMIT 200"
    old = [
        (row["key"], one)
        for row in tx.all(sql, WAITING, tx.now)
        if (one := _read(row)).queued_at < cutoff
    ]
    for key, delivery in old:
        tx.run("DELETE FROM deliveries WHERE id = ?", delivery.id)
        tx.run("DELETE FROM prompts WHERE token = ?", key.removeprefix("ask:"))
        for step in delivery.steps or ():
            tx.run("DELETE FROM sent WHERE message_id = ?", step.message_id)
    return bool(old)


def reopen(tx: Tx, chat: Chat) -> None:
    """The person has written, so what waited for that can go."""
    for row in tx.all(
        "SELECT * FROM deliveries WHERE lane = ? AND state = ?", lane_of(chat), FAILED
    ):
        if (delivery := _read(row)).until_heard:
            _requeue(tx, delivery)


def overtaken(tx: Tx, connection: str, bounced: Bounced) -> bool:
    """It can come before the answer that gives its message's id, or the rest of its delivery."""
    if delivery := find(tx, _BY_MESSAGE, bounced.ref):
        return delivery.state == WAITING
    return bool(find(tx, "state = ? AND connection = ?", WAITING, connection))


def bounce(tx: Tx, bounced: Bounced) -> Delivery | None:
    if delivery := find(tx, _BY_MESSAGE, bounced.ref):
        for step in delivery.steps or ():
            if step.message_id == bounced.ref:
                step.mark, delivery.error = "failed", bounced.error
        delivery.until_heard = bounced.until_heard
        save(tx, delivery)
    return delivery


def list_deliveries(tx: Tx, request: pb.ListDeliveriesRequest) -> pb.ListDeliveriesResponse:
    filters = {"state = ?": request.state, "connection = ?": request.connection}
    sql, values = where({**filters, "job_id = ?": request.job_id})
    before, limit = read_token(request.page_token, LAST_ID), page_size(request.limit, 50, 200)
    sql = f"SELECT * FROM deliveries WHERE {sql} AND id < ? ORDER BY id DESC LIMIT ?"
    rows = tx.all(sql, *values, before, limit + 1)
    page, last = take_page(((row["id"], _shown(_read(row))) for row in rows), limit)
    return pb.ListDeliveriesResponse(deliveries=page, next_page_token=write_token(last))


def _requeue(tx: Tx, delivery: Delivery) -> None:
    for step in delivery.steps or ():
        step.mark = "sent" if step.mark == "sent" else "waiting"
    if delivery.steps and delivery.steps[0].how == "prepare":
        delivery.steps = None
    delivery.error, delivery.until_heard, delivery.queued_at = "", False, tx.now
    save(tx, delivery)
    tx.outgoing.add(lane_of(delivery.chat))


def _read(row: sqlite3.Row) -> Delivery:
    delivery = msgspec.json.decode(row["record"], type=Delivery)
    delivery.id = row["id"]
    return delivery


def _shown(delivery: Delivery) -> pb.Delivery:
    return pb.Delivery(
        id=delivery.id,
        connection=delivery.chat.connection,
        to=delivery.target,
        kind=delivery.kind,
        state=delivery.state,
        text=delivery.preview,
        error=delivery.stalled_by or delivery.error or None,
        job_id=delivery.job_id or None,
        created_at=to_timestamp(delivery.created_at),
    )

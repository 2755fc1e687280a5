"""A session as turns: its runs with their messages and steps, and messages that have no run."""

import sqlite3
from typing import NamedTuple

from clawplane.core import parts
from clawplane.core.addresses import stored_key
from clawplane.core.cleaning import clean
from clawplane.core.clock import to_timestamp
from clawplane.core.database import select
from clawplane.core.errors import InvalidArgument
from clawplane.core.paging import LAST_ID, take_page
from clawplane.core.validation import page_size
from clawplane.projection import log, profiles, runs, steps, usage
from clawplane.v1.run_pb2 import RUN_STATE_DONE
from clawplane.v1.turn_pb2 import ListTurnsRequest, ListTurnsResponse, Part, Turn

# What was imported is older than what we heard, though its ids are higher. So a position is an id,
# plus this if we heard it. It stays exact in JavaScript.
_HEARD = 2**52
_END = 2 * _HEARD
_OF_SESSION = "session_key = :key AND profile = :profile"
_ITS_RUN = f"""
    runs.run_id = messages.run_id AND runs.profile = messages.profile
    AND runs.session_key = messages.session_key
    AND messages.id BETWEEN runs.id AND coalesce(end_id, {LAST_ID})
"""


class _Head(NamedTuple):
    position: int
    row: sqlite3.Row
    is_run: bool = True


class _Session:
    def __init__(self, db: sqlite3.Connection, profile: str, key: str) -> None:
        self._db = db
        self._names = {"profile": profile, "key": key}

    def heads(self, after: int, before: int, count: int, newest_first: bool) -> list[_Head]:
        """The first `count` from one end of the range."""
        found: list[_Head] = []
        order = "DESC" if newest_first else "ASC"
        for base in sorted((0, _HEARD), reverse=newest_first):
            if len(found) < count and after < base + _HEARD - 1 and before > base + 1:
                rows = self._select(
                    f"SELECT *, {runs.SHOWN_STATE} FROM runs INDEXED BY runs_by_session"
                    f" WHERE {_OF_SESSION} AND id > :after AND id < :before"
                    f" AND imported = :imported ORDER BY id {order} LIMIT {count - len(found)}",
                    after=after - base,
                    before=before - base,
                    imported=not base,
                )
                found += (_Head(base + row["id"], row) for row in rows)
        if len(found) == count:
            edge = found[-1].position
            after, before = (edge, before) if newest_first else (after, edge)
        rows = self._select(
            f"SELECT * FROM messages WHERE {_OF_SESSION} AND era IN (-1, 1)"
            " AND id > :after AND id < :before AND role = 'user'"
            f" AND NOT EXISTS (SELECT 1 FROM runs WHERE {_ITS_RUN})"
            f" ORDER BY id {order} LIMIT {count}",
            after=after - _HEARD,
            before=before - _HEARD,
        )
        found += (_Head(_HEARD + row["id"], row, is_run=False) for row in rows)
        return sorted(found, key=lambda head: head.position, reverse=newest_first)[:count]

    def page(self, after: int, before: int, count: int, newest_first: bool) -> list[Turn]:
        heads = self.heads(after, before, count, newest_first)
        turns, _ = take_page(((head.position, self._turn(head)) for head in heads), count)
        return turns[::-1] if newest_first else turns

    def position_of(self, message_id: int) -> int:
        """Zero if the session has no such message."""
        rows = self._select(
            f"SELECT coalesce(runs.id, messages.id) + iif(imported, 0, {_HEARD}) FROM messages"
            f" LEFT JOIN runs ON {_ITS_RUN} WHERE messages.id = :id"
            " AND messages.session_key = :key AND messages.profile = :profile",
            id=message_id,
        )
        return rows[0][0] if rows else 0

    def of_run(self, run_id: str) -> list[Turn]:
        sql = (
            f"SELECT *, {runs.SHOWN_STATE} FROM runs WHERE profile = :profile AND run_id = :run_id"
        )
        rows = [
            row
            for row in self._select(sql, run_id=run_id)
            if row["session_key"] == self._names["key"]
        ]
        return [self._turn(_Head(row["id"] + _HEARD * (not row["imported"]), row)) for row in rows]

    def forgotten_through(self) -> int:
        sql = f"SELECT max(id) FROM messages WHERE {_OF_SESSION} AND era = -1"
        return self.position_of(self._select(sql)[0][0] or 0)

    def _turn(self, head: _Head) -> Turn:
        row = head.row
        if not head.is_run:
            return Turn(
                position=head.position,
                state=RUN_STATE_DONE,
                parts=_said([row]),
                started_at=to_timestamp(row["at"]),
            )
        done = steps.of_run(self._db, row)
        said = _said(
            self._select(
                f"SELECT * FROM messages WHERE {_OF_SESSION} AND era IN (-1, 0, 1)"
                " AND id BETWEEN :start AND :end AND run_id = :run_id ORDER BY id",
                start=row["id"],
                end=row["end_id"] or LAST_ID,
                run_id=row["run_id"],
            ),
            run_start=row["id"],
        )
        if row["refused"] and done.started.message:  # the transcript leaves it out
            said.append(Part(id=row["id"], kind=Part.KIND_MESSAGE, text=done.started.message))
        for part in (part for part in said if part.kind == Part.KIND_REPLY):
            if any(parts.media_in(part.text)):  # only a gateway takes those lines out itself
                done.show(part.id, part.text)
                part.text = parts.without_media(part.text)
        draft = [Part(kind=Part.KIND_REPLY, text=row["draft"])] if row["draft"] else []
        replies = [part for part in (*said, *draft) if part.kind == Part.KIND_REPLY]
        placed = [*((p.id, p) for p in said if p.kind != Part.KIND_REPLY), *done.placed(replies)]
        return Turn(
            position=head.position,
            run_id=row["run_id"],
            job_id=done.started.job_id or None,
            state=row["shown_state"],
            error=row["error"],
            parts=[part for _, part in sorted(placed, key=_order)],
            started_at=to_timestamp(row["started_at"]),
            model=row["model"] or None,
            usage=usage.of_run(row),
        )

    def _select(self, sql: str, **values: object) -> list[sqlite3.Row]:
        return select(self._db, sql, **self._names, **values).fetchall()


def list_turns(db: sqlite3.Connection, request: ListTurnsRequest) -> ListTurnsResponse:
    if sum(map(bool, (request.before, request.after, request.around))) > 1:
        raise InvalidArgument("Give only one of before, after and around.", field="before")
    profile = profiles.require_one(db, request.profile)
    session = _Session(db, profile, stored_key(request.session_key, ""))
    count, before = page_size(request.limit, 30, 200), min(request.before or _END, _END)
    if request.run_id:
        turns = session.of_run(request.run_id)
    elif middle := session.position_of(request.around):
        turns = session.page(0, middle, count // 2, newest_first=True) if count > 1 else []
        turns += session.page(middle - 1, _END, count - count // 2, newest_first=False)
    else:
        turns = session.page(request.after, before, count, newest_first=not request.after)
    first = turns[0].position if turns else min(request.after + 1, _END) if request.after else 0
    last = turns[-1].position if turns else before - 1
    return ListTurnsResponse(
        turns=turns,
        has_older=bool(session.heads(0, first, 1, newest_first=True)),
        has_newer=bool(session.heads(last, _END, 1, newest_first=False)),
        forgotten_through=session.forgotten_through(),
        head=log.head(db),
    )


def _said(rows: list[sqlite3.Row], run_start: int = 0) -> list[Part]:
    """A message that we sent has its run's id. Any other may be wrapped in words for the model."""
    found: list[Part] = []
    for row in rows:
        kind, text = Part.KIND_REPLY, row["text"]
        if row["role"] == "user":
            kind = Part.KIND_NOTE if found else Part.KIND_MESSAGE
            text = text if row["id"] == run_start else clean("user", text)
        if text:
            found.append(Part(id=row["id"], kind=kind, text=text))
    return found


def _order(placed: tuple[float, Part]) -> tuple[bool, bool, float]:
    """A gateway may report the message after the first steps, and an image before the reply."""
    place, part = placed
    return part.kind != Part.KIND_MESSAGE, part.kind in (Part.KIND_IMAGE, Part.KIND_FILE), place

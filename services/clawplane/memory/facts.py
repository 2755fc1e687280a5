"""Facts: saving, superseding, reading and forgetting them."""

import sqlite3
import uuid
from collections.abc import Iterable, Sequence

from clawplane.core.clock import from_timestamp, now_ms, to_timestamp
from clawplane.core.database import select
from clawplane.core.errors import Conflict, Forbidden, NotFound, TooLarge
from clawplane.core.words import words_of
from clawplane.memory import entities, question
from clawplane.memory.contents import checked_object, checked_text
from clawplane.memory.spaces import Visit
from clawplane.v1.memory_pb2 import Fact, GetFactRequest, GetFactResponse
from clawplane.v1.options_pb2 import ROLE_ADMIN, ROLE_AGENT

MAX_AT_ONCE = 10_000
SPACE_BITS = 40

_MOST_ENTITIES = 50
_MOST_VERSIONS = 100
_TEXTS = ("key", "kind", "author", "thread", "saved_by", "source_url", "title", "content")
_OPTIONAL = ("owner", "audience", "session_key", "run_id", "supersedes")
_COLUMNS = (
    *_TEXTS,
    *_OPTIONAL,
    "metadata",
    "space",
    "occurred_at",
    "saved_at",
    "first_id",
    "traits",
)
_INSERT = f"INSERT INTO facts ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
SELECT = """
    SELECT *, (
        SELECT group_concat(slug, ' ') FROM subjects JOIN entities ON entities.id = entity
        WHERE fact = facts.id
    ) AS entities FROM facts
"""


def save(visit: Visit, facts: Sequence[Fact]) -> list[int]:
    if len(facts) > MAX_AT_ONCE:
        raise TooLarge(f"facts must be at most {MAX_AT_ONCE:,} at once.", field="facts")
    caller, now = visit.caller, now_ms()
    for fact in facts:
        fact.saved_by = caller.agent or caller.name
        if caller.role == ROLE_AGENT or not fact.author:
            fact.author = fact.saved_by
        fact.session_key, fact.run_id = caller.session_key, caller.run_id
        fact.saved_at.FromMilliseconds(now)
        if caller.is_in_private:  # what one person says is for nobody else
            fact.owner, fact.audience = caller.agent, caller.audience
        if fact.owner and caller.role != ROLE_ADMIN and fact.owner.lower() != caller.agent:
            raise Forbidden("Only an agent itself, or an admin, may save for it alone.")
    return [add(visit, fact, f"facts[{n}].")[0] for n, fact in enumerate(facts)]


def add(visit: Visit, fact: Fact, path: str) -> tuple[int, bool]:
    """Stores it as it is. Returns its id, and whether it is new."""
    db = visit.db
    if fact.key and (known := id_of(visit, fact.key)):
        return known, False
    checked_text(fact.content, f"{path}content")
    checked_object(fact.metadata, f"{path}metadata")
    if len(fact.entities) > _MOST_ENTITIES:
        raise TooLarge(f"{path}entities must be at most {_MOST_ENTITIES}.", field=f"{path}entities")
    fact.owner, first_id = fact.owner.lower(), None
    if fact.supersedes:
        first_id = _take_over(visit, fact, f"{path}supersedes")
    about = {entities.require(visit, name, f"{path}entities")["id"] for name in fact.entities}
    fact.key, fact.kind = fact.key or uuid.uuid4().hex, fact.kind.lower() or "fact"
    saved_at = from_timestamp(fact.saved_at) or now_ms()
    occurred_at = from_timestamp(fact.occurred_at) if fact.HasField("occurred_at") else saved_at
    values = (
        *(getattr(fact, name) for name in _TEXTS),
        *(getattr(fact, name) or None for name in _OPTIONAL),
        *(fact.metadata, visit.space, occurred_at, saved_at, first_id),
        question.traits_of(fact.content),
    )
    fact_id = db.execute(_INSERT, values).lastrowid or 0
    db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", _entry(visit, fact_id, fact))
    db.executemany("INSERT INTO subjects VALUES (?, ?)", [(fact_id, entity) for entity in about])
    if fact.supersedes:
        db.execute("UPDATE facts SET superseded_by = ? WHERE id = ?", (fact_id, fact.supersedes))
    return fact_id, True


def id_of(visit: Visit, key: str) -> int | None:
    sql = "SELECT id FROM facts WHERE space = ? AND key = ?"
    row = visit.db.execute(sql, (visit.space, key)).fetchone()
    return int(row[0]) if row else None


def read(db: sqlite3.Connection, ids: Iterable[int]) -> list[Fact]:
    return [to_fact(select(db, f"{SELECT} WHERE id = ?", id_).fetchone()) for id_ in ids]


def get_fact(visit: Visit, request: GetFactRequest) -> GetFactResponse:
    row = _require(visit, request.id, "id")
    history = read(visit.db, _versions(visit, row)[:_MOST_VERSIONS])
    return GetFactResponse(fact=to_fact(row), history=history)


def forget(visit: Visit, fact_id: int) -> list[int]:
    """Leaves no copy in a free page, an old segment of the index, or the write-ahead log."""
    db, ids = visit.db, _versions(visit, _require(visit, fact_id, "id"))
    for fact in read(db, ids):
        sql = "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)"
        db.execute(sql, _entry(visit, fact.id, fact))
        db.execute("DELETE FROM facts WHERE id = ?", (fact.id,))
        for table in ("vectors", "subjects"):
            db.execute(f"DELETE FROM {table} WHERE fact = ?", (fact.id,))
    # A deletion only adds a marker to the index. Its words go when the whole index is rewritten.
    # FTS5's `secure-delete` would spare that, but needs SQLite 3.42 ever after, even to read.
    db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.commit()
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return ids


def holding(visit: Visit, match: str, after: int = 0) -> str:
    """The ids of the facts that an FTS expression matches, as one text, which is quick to make."""
    start = visit.space << SPACE_BITS
    found: str = visit.db.execute(
        "SELECT coalesce(group_concat(rowid - ?), '') FROM words(?) WHERE rowid > ? AND rowid < ?",
        (start, match, start + after, start + (1 << SPACE_BITS)),
    ).fetchone()[0]
    return found


def to_fact(row: sqlite3.Row) -> Fact:
    return Fact(
        **{name: row[name] for name in ("id", "superseded_by", "metadata", *_TEXTS, *_OPTIONAL)},
        entities=(row["entities"] or "").split(),
        occurred_at=to_timestamp(row["occurred_at"]),
        saved_at=to_timestamp(row["saved_at"]),
    )


def _require(visit: Visit, fact_id: int, field: str) -> sqlite3.Row:
    """One that is hidden from the caller is the same as one that is not there."""
    sql = f"{SELECT} WHERE id = ? AND space = ?"
    row: sqlite3.Row | None = select(visit.db, sql, fact_id, visit.space).fetchone()
    if row and visit.sees(row["owner"], row["audience"]):
        return row
    raise NotFound(f"There is no fact {fact_id} in this space.", field=field)


def _take_over(visit: Visit, fact: Fact, field: str) -> int:
    """Returns the id of their first version. All versions have the same readers."""
    row = _require(visit, fact.supersedes, field)
    old = to_fact(row)
    if old.superseded_by:
        raise Conflict(
            f"The fact {old.id} has been superseded already.",
            remedy=f"Its latest version is {_versions(visit, row)[0]}.",
            field=field,
        )
    if fact.owner not in ("", old.owner) or fact.audience not in ("", old.audience):
        raise Conflict("A private fact cannot supersede one that others see.", field=field)
    fact.owner, fact.audience = old.owner, old.audience
    fact.kind, fact.title = fact.kind or old.kind, fact.title or old.title
    fact.entities[:] = list(fact.entities or old.entities)
    return int(row["first_id"] or old.id)


def _versions(visit: Visit, row: sqlite3.Row) -> list[int]:
    first = row["first_id"] or row["id"]
    later = visit.db.execute("SELECT id FROM facts WHERE first_id = ? ORDER BY id DESC", (first,))
    return [*(id_ for (id_,) in later), first]


def _entry(visit: Visit, fact_id: int, fact: Fact) -> tuple[int, str]:
    return (visit.space << SPACE_BITS) + fact_id, words_of(f"{fact.title}\n{fact.content}")

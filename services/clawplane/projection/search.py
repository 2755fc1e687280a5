"""Full-text search over transcripts."""

import re
import sqlite3

from clawplane.core.addresses import ALL_PROFILES, agent_of, one_profile, session_key, stored_key
from clawplane.core.clock import to_timestamp
from clawplane.core.database import select, where
from clawplane.core.errors import InvalidArgument
from clawplane.core.paging import read_token, write_token
from clawplane.core.validation import MAX_NAME_LENGTH, page_size
from clawplane.core.words import phrase, words_of
from clawplane.projection import profiles
from clawplane.v1.transcript_pb2 import SearchRequest, SearchResponse

# Ranking costs something for each match, and a common word has millions.
_RANKED = 10_000
_MAX_TERMS = 32
_SHORTEST_START = 3
_SNIPPET, _LEAD = 240, 60


def add(db: sqlite3.Connection, message_id: int, text: str) -> None:
    db.execute("INSERT INTO search (rowid, words) VALUES (?, ?)", (message_id, words_of(text)))


def remove(db: sqlite3.Connection, message_id: int, text: str) -> None:
    sql = "INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)"
    db.execute(sql, (message_id, words_of(text)))


def clear(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO search (search) VALUES ('delete-all')")


def search(db: sqlite3.Connection, request: SearchRequest) -> SearchResponse:
    profile, agent_id = profiles.resolve_agent(db, request.profile, request.agent_id, ALL_PROFILES)
    limit, skipped = page_size(request.limit, 20, 200), read_token(request.page_token, 0)
    terms = _terms(request.q)
    if not terms:
        return SearchResponse()
    start = agent_id and session_key(agent_id, "")
    sql, values = where(
        {
            "profile = ?": one_profile(profile),
            "session_key >= ?": start,
            "session_key < ?": start and start[:-1] + chr(ord(start[-1]) + 1),
            "session_key = ?": stored_key(request.session_key, agent_id),
        }
    )
    # With the plus, the set is read once from an index, and is not asked of FTS5 row by row.
    narrowed = f"AND +rowid IN (SELECT id FROM messages WHERE {sql})" if values else ""
    expression = " ".join(map(phrase, terms))
    if _may_be_a_start(terms, request.q) and not _is_common(db, phrase(terms[-1])):
        expression += "*"
    rows = select(
        db,
        f"""
        SELECT messages.*, matches FROM (
            SELECT *, count() OVER () AS matches FROM (
                SELECT rowid AS id, bm25(search) AS score FROM search
                WHERE search MATCH ? {narrowed} ORDER BY rowid DESC LIMIT {_RANKED + 1}
            ) ORDER BY score, id DESC LIMIT ? OFFSET ?
        ) JOIN messages USING (id) ORDER BY score, id DESC
        """,
        expression,
        *values,
        limit + 1,
        skipped,
    ).fetchall()
    return SearchResponse(
        results=[_result(row, terms) for row in rows[:limit]],
        next_page_token=write_token(skipped + limit if len(rows) > limit else None),
        truncated=bool(rows) and rows[0]["matches"] > _RANKED,
    )


def _terms(query: str) -> list[str]:
    found = re.findall(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)', query.replace("\0", " "))
    terms = [term for term in map("".join, found) if any(map(str.isalnum, term))]
    if len(query) > MAX_NAME_LENGTH or len(terms) > _MAX_TERMS:
        raise InvalidArgument(
            f"q must be at most {_MAX_TERMS} words and {MAX_NAME_LENGTH:,} characters.", field="q"
        )
    return terms


def _may_be_a_start(terms: list[str], query: str) -> bool:
    last = re.split(r"[\W_]", words_of(terms[-1]))[-1]
    return query.endswith(terms[-1]) and len(last) >= _SHORTEST_START


def _is_common(db: sqlite3.Connection, expression: str) -> bool:
    """Such a word is taken as whole. As a start, it would have its many matches merged first."""
    sql = f"SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET {_RANKED}"
    return bool(db.execute(sql, (expression,)).fetchone())


def _result(row: sqlite3.Row, terms: list[str]) -> SearchResponse.Result:
    return SearchResponse.Result(
        id=row["id"],
        profile=row["profile"],
        agent_id=agent_of(row["session_key"]),
        session_key=row["session_key"],
        run_id=row["run_id"],
        role=row["role"],
        time=to_timestamp(row["at"]),
        snippet=_snippet(row["text"], terms),
    )


def _snippet(text: str, terms: list[str]) -> str:
    # A word's first letters stand in for its other forms.
    patterns = ("|".join(re.escape(term[:length]) for term in terms) for length in (None, 4))
    match = next(filter(None, (re.search(p, text, re.IGNORECASE) for p in patterns)), None)
    start = max(0, min(match.start() - _LEAD, len(text) - _SNIPPET)) if match else 0
    piece = " ".join(text[start : start + _SNIPPET].split())
    return "…" * (start > 0) + piece + "…" * (start + _SNIPPET < len(text))

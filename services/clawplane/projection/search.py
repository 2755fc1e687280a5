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
    sql, values = where(
        {
            "profile = ?": one_profile(profile),
            "instr(session_key, ?) = 1": agent_id and session_key(agent_id, ""),
            "session_key = ?": stored_key(request.session_key, agent_id),
        }
    )
    narrowed = f"AND EXISTS (SELECT 1 FROM messages WHERE id = search.rowid AND {sql})" * bool(
        values
    )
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
        _expression(terms, request.q),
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


def _expression(terms: list[str], query: str) -> str:
    strings = list(map(phrase, terms))
    if (
        query.endswith(terms[-1])
        and len(re.split(r"[\W_]", words_of(terms[-1]))[-1]) >= _SHORTEST_START
    ):
        strings[-1] += "*"
    return " ".join(strings)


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

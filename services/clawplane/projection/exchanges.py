"""Runs that ended well, in the order that they ended, for a follower with a cursor."""

import sqlite3

from clawplane.core.cleaning import clean
from clawplane.projection import log, runs
from clawplane.v1.log_pb2 import ListExchangesRequest, ListExchangesResponse
from clawplane.v1.run_pb2 import RUN_STATE_DONE

_WINDOW, _PAGE = 20_000, 100
# A run that began elsewhere has its message only in the transcript.
_REPORTED = """
    SELECT text FROM messages WHERE session_key = ? AND profile = ? AND era IN (-1, 1)
        AND id BETWEEN ? AND ? AND run_id = ? AND role = 'user' ORDER BY id LIMIT 1
"""


def list_exchanges(db: sqlite3.Connection, request: ListExchangesRequest) -> ListExchangesResponse:
    head = log.head(db)
    if not request.HasField("after"):
        return ListExchangesResponse(through=head)
    through = min(head, log.window_after(db, request.after, _WINDOW))
    ended = db.execute(
        "SELECT events.id, profile, run_id FROM events JOIN runs USING (profile, run_id)"
        " WHERE events.id > ? AND events.id <= ? AND type = 'run.ended' AND state = ?"
        " AND NOT imported ORDER BY events.id LIMIT ?",
        (request.after, through, RUN_STATE_DONE, _PAGE),
    ).fetchall()
    through = ended[-1][0] if len(ended) == _PAGE else through
    page = ListExchangesResponse(through=through, has_more=through < head)
    for end, profile, run_id in ended:
        run, *span = runs.require(db, profile, run_id)
        if not run.message:
            row = db.execute(_REPORTED, (run.session_key, profile, *span, run_id)).fetchone()
            run.message = clean("user", row[0]) if row else ""
        run.message, run.text = run.message[: request.text_length], run.text[: request.text_length]
        if run.message and run.text:
            page.runs.append(run)
            page.ends.append(end)
    return page

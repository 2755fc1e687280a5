"""Deletes the deltas of ended runs, wherever a later event holds their text.

Each delta repeats the whole text so far, so a reply's deltas grow with the square of its length.
"""

import sqlite3
from dataclasses import dataclass, field

from clawplane.core import openclaw
from clawplane.core.paging import LAST_ID
from clawplane.projection.entries import payload_of, read_entry

# A step stops after this much, so that appends wait only a few milliseconds behind it.
_STEP_BYTES = 2 * 2**20

# A run's text is rebuilt from `chat` events alone, so only they may stand in for one another.
_HOLDERS = {"chat": ("chat",), "assistant": ("chat", "assistant"), "thinking": ("thinking",)}


@dataclass
class _Progress:
    """One run is walked from its end. After a crash it is simply walked again."""

    row_id: int
    profile: str
    run_id: str
    before: int = LAST_ID
    kept: dict[str, str] = field(default_factory=dict)  # the last text kept, by stream


class Compactor:
    def __init__(self) -> None:
        self._progress: _Progress | None = None

    def step(self, db: sqlite3.Connection) -> bool:
        """Does a bounded piece of work, and says whether any may be left."""
        budget = _STEP_BYTES
        while budget > 0:
            if self._progress is None:
                row = db.execute("SELECT rowid, * FROM compactions LIMIT 1").fetchone()
                if row is None:
                    return False
                self._progress = _Progress(*row)
            budget = _walk(db, self._progress, budget)
            if budget > 0:
                db.execute("DELETE FROM compactions WHERE rowid = ?", (self._progress.row_id,))
                self._progress = None
        return True


def _walk(db: sqlite3.Connection, run: _Progress, budget: int) -> int:
    """Returns what is left of the budget, which is more than zero only if the run is finished."""
    superseded = []
    for event_id, document in db.execute(
        "SELECT id, document FROM events WHERE run_id = ? AND profile = ? AND streamed AND id < ?"
        " ORDER BY id DESC",
        (run.run_id, run.profile, run.before),
    ):
        if _is_held(document, run.kept):
            superseded.append((event_id,))
        run.before = event_id
        budget -= len(document)
        if budget <= 0:
            break
    db.executemany("DELETE FROM events WHERE id = ?", superseded)
    return budget


def _is_held(document: bytes, kept: dict[str, str]) -> bool:
    if read_entry(document).event == "chat":
        chat = openclaw.read(payload_of(document), openclaw.Chat)
        if chat is None:
            return False
        stream, text, is_delta = "chat", chat.text, chat.state == "delta"
    else:
        event = openclaw.read(payload_of(document), openclaw.AgentStream)
        if event is None or event.data.text is None:
            return False
        stream, text, is_delta = event.stream, event.data.text, True
    # Gateways trim the final text.
    if is_delta and any(text.strip() in kept[name] for name in _HOLDERS[stream] if name in kept):
        return True
    if text:
        kept[stream] = text
    return False

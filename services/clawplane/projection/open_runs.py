"""Writes the run read model. Open runs are also held in memory, so that a delta costs no query."""

import sqlite3
from dataclasses import dataclass, field

from clawplane.core import clock, openclaw
from clawplane.core.documents import GATEWAY_EVENT
from clawplane.core.ring import Scope
from clawplane.projection import transcripts
from clawplane.projection.entries import payload_of
from clawplane.v1.event_pb2 import RunEnded, RunStarted
from clawplane.v1.run_pb2 import RUN_STATE_RUNNING


@dataclass(slots=True, eq=False)
class OpenRun:
    id: int
    scope: Scope  # of its gateway events
    begun: bool = False
    streamed: bool = False
    imported: bool = False
    follow_ups: set[str] = field(default_factory=set)
    # What `save` has yet to write.
    heard: str = ""
    deltas: list[bytes] = field(default_factory=list)


class OpenRuns:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # By profile and the id that the runtime uses, which may be a follow-up's.
        self.by_id: dict[tuple[str, str | None], OpenRun] = {}
        self.unsaved: set[OpenRun] = set()
        for id_, begun, streamed, imported, *names in db.execute(
            "SELECT id, begun, streamed, imported, profile, agent_id, session_key, run_id"
            " FROM runs WHERE ended_at IS NULL"
        ):
            self._hold(OpenRun(id_, Scope(GATEWAY_EVENT, *names), begun, streamed, bool(imported)))
        for profile, follow_up_id, run_id in db.execute(
            "SELECT profile, follow_up_id, run_id FROM links WHERE NOT ended"
        ):
            self._hold_follow_up(self.by_id[profile, run_id], follow_up_id)

    def of_profile(self, profile: str) -> list[OpenRun]:
        return list(dict.fromkeys(run for key, run in self.by_id.items() if key[0] == profile))

    def known_as(self, profile: str, run_id: str) -> str | None:
        """The run that an id belongs to, ended or not. A refused run's id is free again."""
        row = self._db.execute(
            "SELECT run_id FROM runs WHERE profile = ? AND run_id = ? AND NOT refused"
            " UNION ALL SELECT run_id FROM links WHERE profile = ? AND follow_up_id = ?",
            (profile, run_id) * 2,
        ).fetchone()
        return row[0] if row else None

    def is_new(self, profile: str, started: RunStarted) -> bool:
        """A job's key stays used, as its next attempt may be under way with another."""
        if not started.job_id:
            return not self.known_as(profile, started.run_id)
        sql = "SELECT 1 FROM runs WHERE profile = ? AND run_id = ?"
        return not self._db.execute(sql, (profile, started.run_id)).fetchone()

    def in_session(self, scope: Scope, imported: bool) -> list[OpenRun]:
        """The session's open runs: those that the runtime has begun first, each newest first."""
        rows = self._db.execute(
            "SELECT run_id FROM runs INDEXED BY runs_open"
            " WHERE profile = ? AND agent_id = ? AND session_key = ? AND ended_at IS NULL",
            (scope.profile, scope.agent_id, scope.session_key),
        )
        runs = (self.by_id[scope.profile, run_id] for (run_id,) in rows)
        runs = (run for run in runs if run.imported == imported)
        return sorted(runs, key=lambda run: (run.begun, run.id), reverse=True)

    def was_imported(self, profile: str, run_id: str | None) -> bool:
        sql = "SELECT 1 FROM runs WHERE run_id = ? AND profile = ? AND imported"
        return self._db.execute(sql, (run_id, profile)).fetchone() is not None

    def last_begun(self, scope: Scope) -> str | None:
        """The run that the session was last heard working on, ended or not."""
        self.save()
        row = self._db.execute(
            "SELECT run_id FROM (SELECT * FROM runs WHERE session_key = ? AND profile = ?"
            " ORDER BY id DESC LIMIT 50) WHERE begun ORDER BY updated_at DESC, id DESC LIMIT 1",
            (scope.session_key, scope.profile),
        ).fetchone()
        return row[0] if row else None

    def start(self, event_id: int, scope: Scope, started: RunStarted, at: int) -> None:
        ours = started.HasField("message")
        self._db.execute(
            "INSERT OR REPLACE INTO runs (id, profile, agent_id, session_key, run_id, state,"
            " counted, imported, started_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (event_id, *scope[1:], RUN_STATE_RUNNING, ours or None, started.imported, at, at),
        )
        if ours:
            transcripts.add(self._db, event_id, scope, ("user", started.message), at, None)
        self._hold(OpenRun(event_id, scope._replace(type=GATEWAY_EVENT), imported=started.imported))

    def link(self, run: OpenRun, approval_id: str, follow_up_id: str) -> None:
        self._db.execute(
            "INSERT INTO links (profile, follow_up_id, approval_id, run_id) VALUES (?, ?, ?, ?)",
            (run.scope.profile, follow_up_id, approval_id, run.scope.run_id),
        )
        self._hold_follow_up(run, follow_up_id)

    def end_follow_up(self, run: OpenRun, follow_up_id: str) -> None:
        key = (run.scope.profile, follow_up_id)
        self._db.execute("UPDATE links SET ended = 1 WHERE profile = ? AND follow_up_id = ?", key)
        run.follow_ups.remove(follow_up_id)
        del self.by_id[key]

    def reply(self, run: OpenRun, event_id: int, text: str, at: int) -> None:
        """Moves the reply into the transcript. With no text, it is what was streamed."""
        if text:
            run.deltas.clear()
        elif run.streamed:
            self.save()
            (text,) = self._db.execute("SELECT draft FROM runs WHERE id = ?", (run.id,)).fetchone()
        if text:
            transcripts.add(
                self._db, event_id, run.scope, ("assistant", text), at, "", run.imported
            )
            sql = "UPDATE runs SET draft = NULL, reply_id = ? WHERE id = ?"
            self._db.execute(sql, (event_id, run.id))

    def end(self, run: OpenRun, event_id: int, ended: RunEnded, at: int) -> None:
        self.reply(run, event_id, "", at)
        outcome = (ended.state, ended.error or None, ended.merged_into or None, ended.refused)
        self._db.execute(
            "UPDATE runs SET state = ?, error = ?, merged_into = ?, refused = ?, retryable = ?,"
            " begun = ?, streamed = 0, updated_at = ?, ended_at = ?, end_id = ? WHERE id = ?",
            (*outcome, ended.retryable, run.begun, at, at, event_id, run.id),
        )
        if ended.refused:
            transcripts.remove(self._db, run.id)
        self.unsaved.discard(run)
        del self.by_id[run.scope.profile, run.scope.run_id]
        for follow_up_id in run.follow_ups:  # if one comes after all, it is a run of its own
            key = (run.scope.profile, follow_up_id)
            self._db.execute("DELETE FROM links WHERE profile = ? AND follow_up_id = ?", key)
            del self.by_id[key]

    def reopen(self, profile: str, run_id: str | None, error: str) -> OpenRun | None:
        """Takes back the ending of an imported run, if it ended with that error."""
        row = self._db.execute(
            "SELECT id, reply_id, profile, agent_id, session_key, run_id FROM runs"
            " WHERE profile = ? AND run_id = ? AND error = ?",
            (profile, run_id, error),
        ).fetchone()
        if row is None:
            return None
        id_, reply_id, *names = row
        self._db.execute(
            "UPDATE runs SET ended_at = NULL, reply_id = NULL,"
            " draft = (SELECT text FROM messages WHERE id = reply_id) WHERE id = ?",
            (id_,),
        )
        if reply_id:
            transcripts.remove(self._db, reply_id)
        run = OpenRun(id_, Scope(GATEWAY_EVENT, *names), begun=True, streamed=True, imported=True)
        self._hold(run)
        return run

    def start_counting(self, scope: Scope) -> None:
        """The run's start or first message was heard, so none of its model calls came before."""
        self._db.execute(
            "UPDATE runs SET counted = 1 WHERE run_id = ? AND profile = ? AND counted IS NULL",
            (scope.run_id, scope.profile),
        )

    def stop_counting(self, profile: str) -> None:
        sql = "UPDATE runs SET counted = 0 WHERE profile = ? AND ended_at IS NULL"
        self._db.execute(sql, (profile,))

    def save(self) -> None:
        self._db.executemany(
            "UPDATE runs SET begun = ?, streamed = ?, updated_at = ?, draft = coalesce(?, draft)"
            " WHERE id = ?",
            [
                (run.begun, run.streamed, clock.from_iso(run.heard), _take_draft(run), run.id)
                for run in self.unsaved
            ],
        )
        self.unsaved.clear()

    def _hold(self, run: OpenRun) -> None:
        self.by_id[run.scope.profile, run.scope.run_id] = run

    def _hold_follow_up(self, run: OpenRun, follow_up_id: str) -> None:
        run.follow_ups.add(follow_up_id)
        self.by_id[run.scope.profile, follow_up_id] = run


def _take_draft(run: OpenRun) -> str | None:
    """Each delta holds the whole text so far, so only the last one with text is parsed."""
    chats = (openclaw.read(payload_of(delta), openclaw.Chat) for delta in reversed(run.deltas))
    text = next((chat.text for chat in chats if chat and chat.text), None)
    run.deltas.clear()
    return text

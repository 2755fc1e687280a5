"""The rules that turn events into read models.

The same rules run when an event is appended and when the read models are rebuilt. They also decide
what the log does not take because it already knows it, and derive the events that start and end a
run, so that each run has exactly one of each. Only a run that one import cut off, and a later one
completes, ends twice.
"""

import sqlite3
from typing import Protocol

from google.protobuf.message import Message

from clawplane.core import clock, openclaw
from clawplane.core.documents import GATEWAY_EVENT, body_of
from clawplane.core.ring import Scope
from clawplane.projection import agents, approvals, profiles, transcripts, usage
from clawplane.projection.entries import (
    LAST_STATES,
    TEXT_STREAMS,
    Entry,
    payload_of,
    read_entry,
    scope_of,
)
from clawplane.projection.open_runs import OpenRun, OpenRuns
from clawplane.v1 import approval_pb2, event_pb2, run_pb2, status_pb2
from clawplane.v1.approval_pb2 import Approval
from clawplane.v1.budget_pb2 import Pause
from clawplane.v1.event_pb2 import RunEnded, RunStarted
from clawplane.v1.schedule_pb2 import Slot

_SNAPSHOTS = ("health", "presence")
_IMPORTED = "The log that this run was imported from does not say how it ended."
_TIMED_OUT = "Its time ran out."
_REMOVED = "The profile was deleted."


class Log(Protocol):
    """Where the fold puts events."""

    def store(self, scope: Scope, document: bytes, streamed: bool = False) -> int:
        """Returns the event's id."""

    def derive(self, profile: str, body: Message, at: int) -> None:
        """Adds an event that follows from the one being folded."""

    def supersede(self, profile: str, name: str, event_id: int) -> None:
        """The event makes the previous one of its name worthless."""

    def compact(self, scope: Scope) -> None:
        """The run has ended, so most of its deltas are worthless."""


class Fold:
    def __init__(self, db: sqlite3.Connection, log: Log) -> None:
        self._db = db
        self._log = log
        self._runs = OpenRuns(db)
        self._as_of: dict[str, str] = {}
        self._heard: dict[str, str] = {}

    def take(self, document: bytes) -> None:
        """Folds one event and stores it, unless it is a repeat."""
        entry = read_entry(document)
        if entry.type != GATEWAY_EVENT:
            self._take_own(entry, document)
            return
        if entry.imported and self._is_stale(entry):
            return
        if entry.event in ("agent", "chat"):
            taken = self._take_run_event(entry, document)
        elif entry.event in ("exec.approval.requested", "exec.approval.resolved"):
            taken = self._take_approval(entry, document)
        else:
            taken = self._take_other(entry, document)
        if taken and not entry.imported:
            self._as_of[entry.profile] = entry.as_of
            if not entry.recovered:
                self._heard[entry.profile] = entry.as_of

    def save(self) -> None:
        """Writes what was put off while events were being taken."""
        self._runs.save()
        for profile, as_of in self._as_of.items():
            heard = self._heard.get(profile)
            profiles.set_times(
                self._db, profile, clock.from_iso(as_of), clock.from_iso(heard) if heard else None
            )
        self._as_of.clear()
        self._heard.clear()

    def close_imported(self, profile: str, at: int) -> None:
        """What another log left open is not ours to wait for."""
        for approval in approvals.pending(self._db, profile):
            if 0 < clock.from_timestamp(approval.expires_at) < at:
                self._log.derive(
                    profile, event_pb2.ApprovalExpired(id=approval.id, reason=_TIMED_OUT), at
                )
        for run in self._runs.of_profile(profile):
            if run.imported:
                self._interrupt(run, _IMPORTED, at)

    def _is_stale(self, entry: Entry) -> bool:
        """Whether an imported event says only what we know better."""
        profile, run_id = entry.profile, entry.payload.run_id
        if entry.event in (*_SNAPSHOTS, "tick", "sessions.changed", "session.message"):
            return True
        if run := self._runs.by_id.get((profile, run_id)):
            return not run.imported
        known = run_id and self._runs.known_as(profile, run_id)
        return bool(known) and not self._runs.was_imported(profile, run_id)

    def _take_run_event(self, entry: Entry, document: bytes) -> bool:
        about = entry.payload
        run = self._runs.by_id.get((entry.profile, about.run_id)) or self._discover(entry)
        if run is None and entry.imported and about.state in LAST_STATES:
            run = self._runs.reopen(entry.profile, about.run_id, _IMPORTED)
        if run is None:
            if not entry.recovered:
                self._log.store(self._late_scope(entry), document)
            return not entry.recovered
        run.heard = entry.as_of
        self._runs.unsaved.add(run)
        if entry.event == "agent":
            streamed = about.stream in TEXT_STREAMS
            if about.stream == "lifecycle" and not run.begun:
                heard = openclaw.read(payload_of(document), openclaw.AgentStream)
                if heard and heard.data.phase == "start":
                    self._runs.start_counting(run.scope)
        elif about.state in LAST_STATES:
            self._finish(run, entry, document)
            return True
        elif streamed := about.state == "delta":
            run.deltas.append(document)
        run.begun = True
        run.streamed |= streamed
        self._log.store(run.scope, document, streamed)
        return True

    def _discover(self, entry: Entry) -> OpenRun | None:
        """Opens a run that began elsewhere."""
        run_id, session_key = entry.payload.run_id, entry.payload.session_key
        if not run_id or not session_key or self._runs.known_as(entry.profile, run_id):
            return None
        started = RunStarted(
            run_id=run_id, session_key=session_key, imported=entry.imported or None
        )
        self._log.derive(entry.profile, started, clock.from_iso(entry.as_of))
        return self._runs.by_id.get((entry.profile, run_id))

    def _late_scope(self, entry: Entry) -> Scope:
        scope = entry.scope()
        return scope._replace(
            run_id=self._runs.known_as(scope.profile, scope.run_id) or scope.run_id
        )

    def _finish(self, run: OpenRun, entry: Entry, document: bytes) -> None:
        at = clock.from_iso(entry.as_of)
        chat = openclaw.read(payload_of(document), openclaw.Chat)
        chat = chat or openclaw.Chat("error", error_message="The runtime's reply was malformed.")
        event_id = self._log.store(run.scope, document, run.streamed)
        self._runs.reply(run, event_id, chat.text, at)
        if entry.payload.run_id in run.follow_ups:
            self._runs.end_follow_up(run, entry.payload.run_id)
        if chat.state != "final" or not run.follow_ups:
            self._log.derive(entry.profile, self._ending(run, chat), at)

    def _ending(self, run: OpenRun, chat: openclaw.Chat) -> RunEnded:
        ended = RunEnded(run_id=run.scope.run_id, session_key=run.scope.session_key)
        if chat.state == "aborted":
            ended.state = run_pb2.RUN_STATE_ABORTED
        elif chat.state == "error":
            lost = chat.stop_reason == openclaw.INTERRUPTED
            ended.state = run_pb2.RUN_STATE_INTERRUPTED if lost else run_pb2.RUN_STATE_FAILED
            ended.error = chat.error_message or "The runtime gave no reason."
            if chat.retryable:
                ended.retryable = True
        elif chat.stop_reason == "length":
            ended.state = run_pb2.RUN_STATE_FAILED
            ended.error = "The reply was cut off at the model's limit on output."
        elif merged_into := chat.merged_into or self._absorbed_by(run, chat):
            ended.state, ended.merged_into = run_pb2.RUN_STATE_MERGED, merged_into
        else:
            ended.state = run_pb2.RUN_STATE_DONE
        return ended

    def _absorbed_by(self, run: OpenRun, chat: openclaw.Chat) -> str | None:
        """A message to a busy session gets an empty final, and nothing before it."""
        if run.begun or chat.message:
            return None
        others = (
            other for other in self._runs.in_session(run.scope, run.imported) if other is not run
        )
        busy = (other for other in others if other.begun or other.id < run.id)
        return next((other.scope.run_id for other in busy), None)

    def _take_approval(self, entry: Entry, document: bytes) -> bool:
        heard = openclaw.read(payload_of(document), openclaw.Approval)
        if heard is None:
            return self._take_other(entry, document)
        answered, at = entry.event == "exec.approval.resolved", clock.from_iso(entry.as_of)
        known = approvals.find(self._db, entry.profile, heard.id)
        if known and (not answered or known.HasField("decision")):
            return False
        scope = _scope_of_approval(entry, known) if known else self._place(entry, heard)
        event_id = self._log.store(scope, document)
        approval = approvals.from_payload(scope, heard, answered, at)
        if not known:
            approvals.add(self._db, event_id, approval)
        if answered:
            approvals.close(self._db, approval, at)
        return True

    def _place(self, entry: Entry, heard: openclaw.Approval) -> Scope:
        """A request that names no run belongs to the one that its session is busy with."""
        request = heard.request or openclaw.Command()
        scope = scope_of(entry, request.session_key or "", request.agent_id, request.run_id)
        if scope.run_id:
            return scope
        return next((run.scope for run in self._runs.in_session(scope, entry.imported)), scope)

    def _take_other(self, entry: Entry, document: bytes) -> bool:
        if entry.event == "session.message" and (
            said := openclaw.read(payload_of(document), openclaw.SessionMessage)
        ):
            return self._take_message(entry, document, said.message)
        event_id = self._log.store(self._late_scope(entry), document)
        if entry.event in _SNAPSHOTS:
            self._log.supersede(entry.profile, entry.event, event_id)
        elif entry.event == "sessions.changed" and entry.payload.reason in openclaw.FRESH_STARTS:
            transcripts.reset(self._db, entry.scope())
        return True

    def _take_message(self, entry: Entry, document: bytes, message: openclaw.Message) -> bool:
        """A line of the runtime's own transcript. It brings what `chat` events leave out."""
        scope = self._late_scope(entry)
        if not scope.run_id and not entry.recovered:
            scope = scope._replace(run_id=message.run_id or self._runs.last_begun(scope) or "")
        if message.role == "user" and transcripts.has(self._db, scope, message):
            return False
        event_id = self._log.store(scope, document)
        if message.role == "user" and message.text:
            transcripts.add_reported(
                self._db, event_id, scope, message, clock.from_iso(entry.as_of)
            )
            if not entry.recovered:
                self._runs.start_counting(scope)
        return True

    def _take_own(self, entry: Entry, document: bytes) -> None:
        db, profile, at = self._db, entry.profile, clock.from_iso(entry.as_of)

        def store(scope: Scope | None = None) -> int:
            self._as_of[profile] = entry.as_of
            return self._log.store((scope or entry.scope())._replace(type=entry.type), document)

        match body := body_of(document):
            case RunStarted() if self._runs.is_new(profile, body):
                scope = scope_of(entry, body.session_key, None, body.run_id)
                self._runs.start(store(scope), scope, body, at)
            case RunEnded() if run := self._runs.by_id.get((profile, body.run_id)):
                if run.streamed:
                    self._log.compact(run.scope)
                self._runs.end(run, store(run.scope), body, at)
            case event_pb2.RunLinked() if not self._runs.known_as(profile, body.follow_up_id):
                approval = approvals.find(db, profile, body.approval_id)
                if approval and (run := self._runs.by_id.get((profile, approval.run_id))):
                    store(run.scope)
                    self._runs.link(run, body.approval_id, body.follow_up_id)
            case event_pb2.RunUsage():
                scope = scope_of(entry, body.session_key, None, body.run_id)
                # A follow-up's total is only a part of its run's, and names no row of its own.
                if not body.total:
                    scope = scope._replace(run_id=self._run_behind(scope))
                store(scope)
                usage.add(db, scope, body, clock.from_timestamp(body.spent_at) or at)
            case event_pb2.JobChanged():
                store(scope_of(entry, body.session_key, None, None))
            case Slot():
                store(scope_of(entry, "", body.agent_id, None))
            case event_pb2.BudgetWarning() | event_pb2.BudgetExceeded():
                store(scope_of(entry, "", body.budget.scope.partition("/")[2], None))
            case Pause() | event_pb2.FleetResumed() | event_pb2.RuntimeReset():
                store()
            case event_pb2.ApprovalExpired():
                approval = approvals.find(db, profile, body.id)
                if approval and not approval.HasField("ended_at"):
                    store(_scope_of_approval(entry, approval))
                    approval.state, approval.reason = (
                        approval_pb2.APPROVAL_STATE_EXPIRED,
                        body.reason,
                    )
                    approvals.close(db, approval, at)
            case status_pb2.Connection() if profiles.connection_of(db, profile) not in (None, body):
                store()
                profiles.set_connection(db, profile, body)
                if body.status == status_pb2.STATUS_CONNECTED:
                    self._heard[profile] = entry.as_of
            case event_pb2.RuntimeGap():
                store()
                self._runs.stop_counting(profile)
                profiles.set_gap(db, profile, clock.from_timestamp(body.since))
            case event_pb2.RuntimeReconciled():
                store()
                profiles.set_gap(db, profile, None)
            case event_pb2.RuntimeAgents() if agents.current(db, profile) != body:
                store()
                agents.replace(db, profile, body)
            case event_pb2.RuntimeProfiles() if (before := profiles.current(db)) != body:
                for name in sorted(set(before.names) - set(body.names)):
                    self._wind_up(name, at)
                store()
                profiles.replace(db, body)

    def _run_behind(self, scope: Scope) -> str:
        if scope.run_id:
            return self._runs.known_as(scope.profile, scope.run_id) or scope.run_id
        return self._runs.last_begun(scope) or ""

    def _interrupt(self, run: OpenRun, reason: str, at: int) -> None:
        lost = openclaw.Chat("error", error_message=reason, stop_reason=openclaw.INTERRUPTED)
        self._log.derive(run.scope.profile, self._ending(run, lost), at)

    def _wind_up(self, profile: str, at: int) -> None:
        """Nothing more will be heard from a deleted profile, so nothing of it may stay open."""
        for approval in approvals.pending(self._db, profile):
            self._log.derive(
                profile, event_pb2.ApprovalExpired(id=approval.id, reason=_REMOVED), at
            )
        for run in self._runs.of_profile(profile):
            self._interrupt(run, _REMOVED, at)
        self._log.derive(profile, event_pb2.RuntimeAgents(), at)
        stopped = status_pb2.Connection(
            status=status_pb2.STATUS_STOPPED, reason="profile_deleted", error=_REMOVED
        )
        self._log.derive(profile, stopped, at)


def _scope_of_approval(entry: Entry, approval: Approval) -> Scope:
    return scope_of(entry, approval.session_key, approval.agent_id, approval.run_id)

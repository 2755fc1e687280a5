"""Works out from a session's history what happened while nobody was listening. No I/O.

Protocol 4 marks messages with their run. Protocol 3 mostly does not, so there a run is matched with
a turn by its text and time. A run is ended only on evidence; in doubt it stays open.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from clawplane.adapter.gateway.dialect import Dialect
from clawplane.core import openclaw
from clawplane.core.clock import from_timestamp
from clawplane.v1.approval_pb2 import APPROVAL_STATE_ALLOWED
from clawplane.v1.log_pb2 import GetOpenWorkResponse
from clawplane.v1.run_pb2 import Run

# How long a gateway may take to show a run that it has accepted.
GRACE_MS = 20_000
# How long a run that the gateway cannot account for may stay quiet. An approved command gets half
# an hour, and protocol 3 shows nothing while it runs.
PATIENCE_MS = 3_600_000
# How far a run's first event may lie from its turn's timestamp.
_SLACK_MS = 2000

_OMITTED = "[chat.history omitted"
_RESTARTED = "The gateway restarted before the run ended."
_VANISHED = "The gateway is no longer running it, and has no reply for it."
_NO_REPLY = "The run ended unheard, and its reply is not in the gateway's history."
_TOO_LONG = "The reply was missed, and is too long for the gateway's history to return."


class Recovered(NamedTuple):
    name: str
    payload: object
    # For the end of a run that the history holds whole: its id, and all its replies.
    whole: tuple[str, Sequence[openclaw.Message]] | None = None


class Waited(openclaw.Shape):
    """The answer to `agent.wait`. Protocol 3 says `ok` for failed runs, so it comes last."""

    status: str = "timeout"
    error: str | None = None
    terminal_reply: openclaw.Block | None = None


@dataclass(frozen=True)
class Session:
    """What the gateway says of one session."""

    key: str
    messages: Sequence[bytes] = ()
    listed: bool = False
    busy: bool = False
    active_ids: frozenset[str] = frozenset()  # empty if the gateway does not say which
    waited: Mapping[str, Waited] = field(default_factory=dict)
    # Its clock minus ours. An underestimate, so that no turn is taken for older than it is.
    skew_ms: int = 0


@dataclass(frozen=True)
class Times:
    """By our clock."""

    now: int
    booted_at: int
    gap_since: int | None
    grace_ms: float = GRACE_MS


@dataclass
class _Turn:
    run_id: str | None
    at: int  # by our clock
    prompt: openclaw.Message | None = None
    document: bytes = b""
    replies: list[openclaw.Message] = field(default_factory=list)

    @property
    def text(self) -> str:
        """As a live reply would have had it."""
        return "\n\n".join(filter(None, (reply.text.strip() for reply in self.replies)))


def awaited(work: GetOpenWorkResponse) -> dict[str, Run]:
    """The open runs, by the ids under which the gateway will end them."""
    ids: dict[str, Run] = {}
    for run in work.runs:
        if not run.HasField("ended_at"):
            links = [link for link in work.links if link.approval.run_id == run.run_id]
            ids |= {link.follow_up_id: run for link in links} or {run.run_id: run}
    return ids


def recover(
    session: Session, work: GetOpenWorkResponse, times: Times, dialect: Dialect
) -> Iterator[Recovered]:
    """`work` holds the session's open runs, and those that ended since the gap began."""
    turns = _split(session, dialect)
    _match(turns, work.runs, times)
    known = {run.run_id for run in work.runs}
    open_runs = awaited(work)
    for turn in turns:
        missed = times.gap_since is not None and turn.at > times.gap_since
        run_id = turn.run_id or f"recovered:{turn.prompt.id if turn.prompt else ''}:{turn.at}"
        if missed and turn.prompt:
            said = {
                "runId": run_id,
                "sessionKey": session.key,
                "message": msgspec.Raw(turn.document),
            }
            yield Recovered("session.message", said)
        ending = None
        if run := open_runs.pop(run_id, None):
            ending = _verdict(session, work, times, run_id, run, turn)
        elif missed and run_id not in known and run_id not in session.active_ids:
            ending = _ending_of(turn, run_id, session.key)
        if ending:
            yield Recovered("chat", ending, (run_id, turn.replies) if turn.prompt else None)
    for run_id, run in open_runs.items():
        if ending := _verdict(session, work, times, run_id, run, None):
            yield Recovered("chat", ending)


def _split(session: Session, dialect: Dialect) -> list[_Turn]:
    turns: list[_Turn] = []
    by_id: dict[str | None, _Turn] = {}
    for document in session.messages:
        message = openclaw.read(document, openclaw.Message)
        if message is None or message.role not in ("user", "assistant"):
            continue
        run_id, at = dialect.run_of(message), (message.time_ms or 0) - session.skew_ms
        if message.role == "user":
            turn = _Turn(run_id, at, message, document)
            turns.append(turn)
        else:
            if run_id in by_id:
                turn = by_id[run_id]
            elif turns and not (run_id and turns[-1].run_id):
                turn = turns[-1]
            else:
                turn = _Turn(run_id, at)
                turns.append(turn)
            turn.run_id = turn.run_id or run_id
            turn.replies.append(message)
        if turn.run_id:
            by_id[turn.run_id] = turn
    return turns


def _match(turns: list[_Turn], runs: Sequence[Run], times: Times) -> None:
    """Names the turns that the gateway did not. Our own runs choose first, having their text."""
    named = {turn.run_id for turn in turns}
    for run in sorted(runs, key=lambda run: not run.HasField("message")):
        started = from_timestamp(run.started_at)
        if run.run_id in named or started > times.now:
            continue
        free = [turn for turn in turns if not turn.run_id]
        if run.HasField("message"):
            later = [turn for turn in free if turn.at >= started]
            fitting = [turn for turn in later if turn.prompt and turn.prompt.repeats(run.message)]
            if not fitting and run.text:
                # The gateway changed the message past knowing, but the reply was heard to begin.
                fitting = [turn for turn in later if turn.text.startswith(run.text.strip())]
        else:
            # A run first heard after a gap may have begun at any time during it.
            earliest = min(started, times.gap_since or started) - _SLACK_MS
            fitting = [t for t in reversed(free) if earliest <= t.at <= started + _SLACK_MS]
            fitting.sort(key=lambda turn: abs(turn.at - started))
        if fitting:
            fitting[0].run_id = run.run_id


def _verdict(
    session: Session,
    work: GetOpenWorkResponse,
    times: Times,
    run_id: str,
    run: Run,
    turn: _Turn | None,
) -> object | None:
    """The event that ends an open run, if it is over."""
    key, heard_at = session.key, from_timestamp(run.updated_at)
    if run_id in session.active_ids or any(a.run_id == run.run_id for a in work.pending):
        return None
    restarted = heard_at < times.booted_at
    if session.busy and not session.active_ids and not restarted:
        return None
    if turn and (ending := _ending_of(turn, run_id, key)):
        return ending
    waited = session.waited.get(run_id, Waited())
    if waited.status == "ok":
        # It has ended, and the history has no reply. That is success only if none was due.
        silent = waited.terminal_reply and waited.terminal_reply.text is None
        if silent or not (run.HasField("message") or run.text):
            return openclaw.ending(run_id, key, "final")
        return openclaw.interruption(run_id, key, _NO_REPLY)
    if waited.status == "error":
        state = "aborted" if waited.error == "aborted" else "error"
        return openclaw.ending(run_id, key, state, errorMessage=waited.error)
    if restarted:
        return openclaw.interruption(run_id, key, _RESTARTED)

    # There is no sign of it either way. How long that may last depends on what the gateway shows.
    approval = next((link.approval for link in work.links if link.follow_up_id == run_id), None)
    if approval:
        heard_at = max(heard_at, from_timestamp(approval.ended_at))
        visible = approval.state != APPROVAL_STATE_ALLOWED or turn is not None
    else:
        visible = run.HasField("message") or (session.listed and turn is not None)
    if session.busy or times.now - heard_at < (times.grace_ms if visible else PATIENCE_MS):
        return None
    return openclaw.interruption(run_id, key, _VANISHED)


def _ending_of(turn: _Turn, run_id: str, key: str) -> object | None:
    """How the history says that a turn ended. None if it has no end."""
    provenance = turn.prompt.provenance if turn.prompt else None
    if provenance and provenance.steer_target_run_id:
        return openclaw.ending(run_id, key, "final", mergedInto=provenance.steer_target_run_id)
    if not turn.replies:
        return None
    last = turn.replies[-1]
    if any(reply.text.startswith(_OMITTED) for reply in turn.replies):
        return openclaw.interruption(run_id, key, _TOO_LONG)
    if last.abort or last.stop_reason == "aborted":
        return openclaw.ending(run_id, key, "aborted", last.text.strip())
    if last.stop_reason == "error":
        return openclaw.ending(run_id, key, "error", errorMessage=last.error_message or last.text)
    if last.stop_reason == "toolUse":
        return None
    return openclaw.ending(run_id, key, "final", turn.text, stopReason=last.stop_reason)

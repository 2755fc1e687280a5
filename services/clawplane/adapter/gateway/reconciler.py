"""Gateways do not replay, so after a gap the log is brought up to date from their state.

The same pass runs once a minute for anything that has gone quiet, so that no run stays open for
ever because its last event was lost.
"""

import asyncio
import logging

import msgspec

from clawplane.adapter.gateway import recovery, spending
from clawplane.adapter.gateway.connecting import Gateway
from clawplane.adapter.gateway.sessions import Row, list_sessions
from clawplane.adapter.journal import Journal
from clawplane.adapter.roster import Roster
from clawplane.core import openclaw
from clawplane.core.backoff import backoff
from clawplane.core.clock import from_timestamp, now_ms, to_timestamp
from clawplane.core.errors import (
    GatewayDisconnected,
    GatewayUnavailable,
    PlaneError,
)
from clawplane.core.tasks import wait_at_most
from clawplane.v1.event_pb2 import ApprovalExpired, RuntimeGap, RuntimeReconciled

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 30
# A history can show a reply just before the live event for it comes.
_SETTLE_SECONDS = 0.2
# The most sessions that are searched for turns which began and ended within a gap.
_MAX_SESSIONS = 500
_SESSIONS_AT_ONCE = 4
_GONE = (
    "The gateway is no longer waiting for it: it timed out, was answered, or was lost in a restart."
)


class _History(openclaw.History):
    session_info: Row | None = None
    in_flight_run: openclaw.Provenance | None = None


class Reconciler:
    def __init__(self, journal: Journal, unit: float) -> None:
        self._journal = journal
        self._unit = unit
        self._hurried = asyncio.Event()
        # The start of the earliest gap that has not been searched, and the end of the latest.
        self._gap_since: int | None = None
        self._gap_until = 0
        self._gaps = 0

    def note_gap(self, reason: str, since: int) -> None:
        self._journal.write(RuntimeGap(reason=reason, since=to_timestamp(since)))
        self._gap_since, self._gap_until = min(since, self._gap_since or since), now_ms()
        self._gaps += 1
        self.hurry()

    def hurry(self) -> None:
        self._hurried.set()

    async def prepare(self, gateway: Gateway) -> None:
        """What a new connection needs before it counts as connected."""
        try:
            await gateway.ask("sessions.subscribe", {}, object)
            await self._read_agents(gateway)
        except PlaneError as error:
            logger.warning("%s: %s", self._journal.profile, error)

    async def run(self, gateway: Gateway) -> None:
        delays, first = backoff(1, 60), True
        while True:
            if self._hurried.is_set():
                self._hurried.clear()
                delays = backoff(1, 60)
            try:
                if not first:
                    await self._read_agents(gateway)
                await self._read_approvals(gateway)
                await self._read_runs(gateway)
            except (GatewayUnavailable, GatewayDisconnected):
                pass  # the driver is about to report that
            except PlaneError as error:
                logger.warning(
                    "%s: reconciling will be tried again: %s", self._journal.profile, error
                )
            first = False
            await wait_at_most(self._hurried, next(delays) * self._unit)

    async def _read_agents(self, gateway: Gateway) -> None:
        if roster := await gateway.ask("agents.list", {}, Roster):
            self._journal.report_agents(roster)

    async def _read_approvals(self, gateway: Gateway) -> None:
        ours = (await self._journal.open_work()).pending
        listed = await gateway.ask("exec.approval.list", {}, list[msgspec.Raw])
        if listed is None:
            return
        theirs = {a.id: raw for raw in listed if (a := openclaw.read(raw, openclaw.Approval))}
        for approval in ours:
            if theirs.pop(approval.id, None) is None:
                self._journal.write(ApprovalExpired(id=approval.id, reason=_GONE))
        for approval_id, payload in theirs.items():
            self._journal.recover("exec.approval.requested", payload)
            if link := gateway.dialect.link_for(approval_id):
                self._journal.write(link)

    async def _read_runs(self, gateway: Gateway) -> None:
        since, until, gaps = self._gap_since, self._gap_until, self._gaps
        # A run that has been heard from since the gap, and lately, is alive.
        doubtful_before = max(until, now_ms() - _QUIET_SECONDS * 1000 * self._unit)
        runs = (await self._journal.open_work()).runs
        keys = [r.session_key for r in runs if from_timestamp(r.updated_at) <= doubtful_before]
        if since is not None:
            rows = await list_sessions(gateway, limit=_MAX_SESSIONS)
            changed_after = since + rows.skew_ms()
            keys += [
                row.key.lower() for row in rows.sessions if (row.updated_at or 0) > changed_after
            ]
        slots = asyncio.Semaphore(_SESSIONS_AT_ONCE)

        async def read(key: str) -> None:
            async with slots:
                await self._read_session(gateway, key, since)

        # One session's failure does not hold back the others.
        for failure in await asyncio.gather(*map(read, set(keys)), return_exceptions=True):
            if failure:
                raise failure
        if since is not None and gaps == self._gaps:
            self._gap_since = None
            self._journal.write(RuntimeReconciled())

    async def _read_session(self, gateway: Gateway, key: str, since: int | None) -> None:
        asked_at = now_ms()
        # Whether the session is busy is read first: if it was not, the history is complete.
        rows = await list_sessions(gateway, search=key)
        skew_ms = rows.skew_ms()
        row = next((row for row in rows.sessions if row.key.lower() == key), None)
        waited = {}
        for run_id in recovery.awaited(await self._journal.open_work(key)):
            params = {"runId": run_id, "timeoutMs": 1}
            waited[run_id] = await gateway.ask("agent.wait", params, recovery.Waited)
        # Without maxChars, a gateway cuts each message at 8,000 characters.
        query = {"sessionKey": row.key if row else key, "limit": 1000, "maxChars": 500_000}
        history = await gateway.ask("chat.history", query, _History) or _History()
        states = [state for state in (row, history.session_info) if state]
        active_ids = {run_id for state in states for run_id in state.active_run_ids or ()}
        if history.in_flight_run and history.in_flight_run.run_id:
            active_ids.add(history.in_flight_run.run_id)
        session = recovery.Session(
            key=key,
            messages=list(map(bytes, history.messages)),
            listed=row is not None,
            busy=any(state.busy for state in states),
            active_ids=frozenset(active_ids),
            waited={run_id: answer for run_id, answer in waited.items() if answer},
            skew_ms=skew_ms,
        )
        await asyncio.sleep(_SETTLE_SECONDS * self._unit)
        work = await self._journal.open_work(
            key, ended_after=(since or asked_at) - recovery.GRACE_MS
        )
        times = recovery.Times(asked_at, gateway.booted_at, since, recovery.GRACE_MS * self._unit)
        for name, payload, whole in recovery.recover(session, work, times, gateway.dialect):
            total = whole and await spending.total_of(self._journal, key, *whole)
            self._journal.recover(name, payload)
            if total:
                self._journal.book(total)

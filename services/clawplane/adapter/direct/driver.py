"""Keeps a direct runtime in use: checks that it answers, and settles what an earlier life left."""

import asyncio
import uuid

import msgspec

from clawplane.adapter.direct import kinds
from clawplane.adapter.direct.agents import Agents
from clawplane.adapter.direct.engine import Engine, Place
from clawplane.adapter.direct.ledger import Ledger
from clawplane.adapter.direct.methods import Methods
from clawplane.adapter.direct.records import Records
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.direct.turns import RESTARTED, Turns
from clawplane.adapter.driver import CALL_SECONDS, Params
from clawplane.adapter.gateway.dialect import PLAIN
from clawplane.adapter.journal import Journal
from clawplane.adapter.trouble import Trouble
from clawplane.core import openclaw
from clawplane.core.backoff import backoff
from clawplane.core.database import Database
from clawplane.core.tasks import background, wait_at_most
from clawplane.v1.event_pb2 import ApprovalExpired, RunUsage
from clawplane.v1.status_pb2 import STATUS_CONNECTED, Connection

_MOVED = "The profile now names another server. The run may have gone on in the old one."


class DirectDriver:
    dialect = PLAIN

    def __init__(self, place: Place, journal: Journal, database: Database) -> None:
        self.capabilities = kinds.KINDS[place.profile.kind].capabilities
        self.state_dir = str(place.folder.absolute())
        self._place = place
        self._journal = journal
        self._records = Records(database, journal.profile)
        self._agents = Agents(place.profile, journal, self._records)
        self._methods: Methods | None = None
        self._doubt = asyncio.Event()

    async def run(self) -> None:
        journal, kind = self._journal, self._place.profile.kind
        journal.epoch = str(uuid.uuid4())
        await self._agents.load()
        resumed = await self._settle_leftovers()
        try:
            async with kinds.engine_for(self._place) as engine, background() as group:
                turns = Turns(engine, group, self._doubt)
                for turn in resumed:
                    turns.start(turn)
                self._methods = Methods(
                    kind, self.capabilities, journal, self._records, self._agents, turns
                )
                try:
                    await self._watch(engine, turns)
                finally:
                    self._methods = None
        except Trouble as trouble:
            journal.report(trouble.to_connection(was_up=False))
            await asyncio.sleep(trouble.pause * self._place.unit)

    async def call(
        self, method: str, params: Params, timeout: float = CALL_SECONDS, masked: bool = True
    ) -> bytes:
        if self._methods is None:
            raise self._journal.unavailable()
        payload = msgspec.json.encode(await self._methods.call(method, params))
        return self._journal.mask(payload) if masked else payload

    async def _watch(self, engine: Engine, turns: Turns) -> None:
        journal, delays = self._journal, backoff(0.25, 5)
        if engine.catalog:
            self._agents.offer(engine.catalog)
        while True:
            self._doubt.clear()
            busy = any(turns)
            try:
                self._agents.offer(await kinds.probe(engine, self._place))
            except Trouble as trouble:
                blocked = engine.blocks and (busy or any(turns))
                passing = ("rate_limited", "gateway_silent") if blocked else ("rate_limited",)
                if not (journal.connected and trouble.reason in passing):
                    journal.report(trouble.to_connection(was_up=journal.connected))
                await asyncio.sleep((trouble.pause + next(delays)) * self._place.unit)
                continue
            journal.report(Connection(status=STATUS_CONNECTED))
            await engine.survey(Ledger(journal, self._records))
            await asyncio.sleep(self._place.unit)  # however many runs fail
            await wait_at_most(self._doubt, engine.probe_every_seconds * self._place.unit)
            delays = backoff(0.25, 5)

    async def _settle_leftovers(self) -> list[Turn]:
        """Returns the runs that the runtime may still have. The rest are over."""
        journal, resumed, waiting = self._journal, [], set()
        harmless = self._place.profile.kind in kinds.HARMLESS
        left = await journal.open_work()
        for run in left.runs:
            names = (run.run_id, run.session_key)
            session = await self._records.session(run.session_key)
            remote, retryable = session.remote, harmless and session.acted != run.run_id
            if remote and (remote.run_id, remote.url) == (run.run_id, self._place.profile.url):
                resumed.append(Turn(journal, self._records, self._agents, *names, None))
                waiting.add(remote.asked and remote.asked.id)
            else:
                await journal.spend(RunUsage(run_id=run.run_id, session_key=run.session_key))
                reason = _MOVED if remote and remote.run_id == run.run_id else RESTARTED
                journal.recover("chat", openclaw.interruption(*names, reason, retryable=retryable))
        for approval in left.pending:
            if approval.id not in waiting:
                journal.write(ApprovalExpired(id=approval.id, reason=RESTARTED))
        return resumed

"""Puts an agent's settings on record and its files aside, and takes them back.

The record comes first, and stays open until the gateway has said whether the agent is gone. So a
deletion that is cut short, by whatever, can always be settled: finished, or undone.
"""

import asyncio
import logging
import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from clawplane.adapter import (
    approvals_file,
    config_secrets,
    cron,
    disk,
    gateway_config,
    plain_agents,
    store,
)
from clawplane.adapter.disk import Disk, Move
from clawplane.adapter.roster import Listed, Roster
from clawplane.adapter.runtime import UNREACHABLE, OnFailure, Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.store import Record
from clawplane.core import codec
from clawplane.core.clock import now_ms
from clawplane.core.database import Database
from clawplane.core.errors import (
    NotFound,
    PlaneError,
    RuntimeRefused,
    ServiceUnavailable,
    Unsupported,
)
from clawplane.core.tasks import Pulse
from clawplane.v1.cron_pb2 import CronJob

logger = logging.getLogger(__name__)

_SETTLE_EVERY_SECONDS = 5
# Where OpenClaw Studio puts them too.
_KIND = "studio-delete-agent"
_SECRETS_LOST = "The secrets in its config entry are not kept, as the gateway never shows them."
_SESSIONS_LOST = "The gateway does not keep its conversations. They stay in the log and in search."
_NEW_ID = f"It comes back under a new id. {_SESSIONS_LOST}"


class Trash:
    def __init__(self, database: Database, changes: Pulse) -> None:
        self._run = database.run
        self._changes = changes

    async def deletions(self) -> dict[str, int]:
        """When each agent in it was last deleted, by address."""
        return await self._run(store.deletions)

    async def records(self, profile: str = "", agent_id: str = "") -> list[Record]:
        return await self._run(store.records, profile, agent_id)

    async def begin(self, runtime: Runtime, agent: Listed, grace_ms: int = 0) -> Record:
        """Goes on with an open record of the agent, whose jobs may have been removed since."""
        record = await _describe(runtime, agent)
        record.settle_at = record.at + grace_ms
        for earlier in await self.records(record.profile, agent.id):
            if not earlier.deleted:
                names = {job.get("name") for job in record.jobs}
                record.jobs += [job for job in earlier.jobs if job.get("name") not in names]
                record.id, record.moves = earlier.id, earlier.moves
        await self._run(store.save_record, record)
        return record

    async def save_sessions(self, runtime: Runtime, roster: Roster, record: Record) -> None:
        """A gateway drops them with the agent, unless the agent's own folder is gone by then."""
        if not runtime.driver.dialect.keeps_databases_open:
            await self._move_aside(record, _plan(runtime, roster, record, ("agents",)))

    async def settle(self, runtime: Runtime, agent_id: str) -> None:
        """Finishes an open deletion if the agent is gone, and else undoes it."""
        for record in await self.records(runtime.journal.profile, agent_id):
            if record.deleted:
                continue
            if (roster := await runtime.roster()).find(record.agent_id):
                await _move_back(_paths(record))
                await cron.put_back(runtime, record.agent_id, jobs_in(record))
                await self.forget(record)
            else:
                await self._finish(runtime, roster, record)

    async def settle_forever(self, runtimes: Runtimes, unit: float) -> None:
        while True:
            await asyncio.sleep(_SETTLE_EVERY_SECONDS * unit)
            for record in await self._run(store.records_due, now_ms()):
                try:
                    runtime = runtimes.get(record.profile)
                    async with runtime.all_or_nothing():
                        await self.settle(runtime, record.agent_id)
                except (NotFound, *UNREACHABLE):
                    continue
                except PlaneError as error:
                    logger.warning("The deletion of %s is not settled: %s", record.agent_id, error)

    async def take_back(self, record: Record, on_failure: OnFailure) -> list[Move]:
        moved = await _move_back(_paths(record))
        on_failure(partial(disk.move, [(target, source) for source, target in moved]))
        return moved

    async def forget(self, record: Record) -> None:
        await self._run(store.remove_record, record)
        self._changes.fire()

    async def _finish(self, runtime: Runtime, roster: Roster, record: Record) -> None:
        try:
            await _sweep(_paths(record))
            await self._move_aside(record, _plan(runtime, roster, record, ("workspaces", "agents")))
        except ServiceUnavailable as error:  # files that stay in place can be restored all the same
            record.moves = [(str(a), str(b)) for a, b in _paths(record) if b.exists()]
            record.note = f"{record.note or ''} {error}".strip()
        # Protocol 4 drops the entry itself, and then guards its id.
        with suppress(RuntimeRefused, Unsupported):
            await approvals_file.edit(runtime, record.agent_id, lambda _: None)
        record.settle_at = None
        await self._run(store.save_record, record)
        self._changes.fire()

    async def _move_aside(self, record: Record, planned: list[Move]) -> None:
        moves = [move for move in planned if not move[1].exists()]
        record.moves = sorted(
            {*record.moves, *((str(source), str(target)) for source, target in moves)}
        )
        await self._run(store.save_record, record)
        await disk.move(moves)


async def _move_back(moves: list[Move]) -> list[Move]:
    await _sweep(moves)
    return await disk.move((target, source) for source, target in moves)


async def _sweep(moves: list[Move]) -> None:
    """A gateway makes an agent's folders again whenever it misses them. Those go aside too."""
    await disk.move(
        (source, target.parents[1] / "remade" / f"{target.parent.name}-{uuid.uuid4().hex[:8]}")
        for source, target in moves
        if target.exists()
    )


def jobs_in(record: Record) -> list[CronJob]:
    return [codec.from_json(job, CronJob) for job in record.jobs]


def location(runtime: Runtime, record: Record) -> str:
    found = Disk.of(runtime)
    return str(found.trash(_KIND, record.id)) if found else record.id


async def _describe(runtime: Runtime, agent: Listed) -> Record:
    record = Record(
        id=f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{agent.id}-{uuid.uuid4()}",
        profile=runtime.journal.profile,
        agent_id=agent.id,
        at=now_ms(),
        name=agent.title,
        workspace=agent.workspace or "",
    )
    if not runtime.driver.dialect.is_openclaw:
        if runtime.profile.is_gateway:  # a direct runtime only hides the agent
            record.files, record.note = await plain_agents.files_of(runtime, agent.id), _NEW_ID
        return record
    config = (await gateway_config.snapshot_of(runtime)).written
    entry = runtime.driver.dialect.agent_entry(config, agent.id)
    record.entry = config_secrets.without_masked(entry)
    losses = {
        _SESSIONS_LOST: runtime.driver.dialect.keeps_databases_open or not Disk.of(runtime),
        _SECRETS_LOST: record.entry != entry,
    }
    record.note = " ".join(loss for loss, found in losses.items() if found) or None
    record.bindings = [b for b in config.get("bindings") or () if b.get("agentId") == agent.id]
    record.approvals = (await approvals_file.read(runtime)).entry(agent.id)
    record.jobs = list(map(codec.to_plain, (await cron.jobs_of(runtime, agent.id)).values()))
    return record


def _plan(runtime: Runtime, roster: Roster, record: Record, kinds: tuple[str, ...]) -> list[Move]:
    """The agent's folders that we can reach, unless another agent works in or around them."""
    found = Disk.of(runtime)
    if found is None:
        return []
    others = [
        found.locate(other.workspace or "")
        for other in roster.agents
        if other.id != record.agent_id
    ]
    own = {
        "workspaces": found.locate(record.workspace),
        "agents": found.locate(str(found.folder / "agents" / record.agent_id)),
    }
    aside = found.trash(_KIND, record.id)
    return [
        (path, aside / kind / path.name)
        for kind, path in own.items()
        if kind in kinds
        and path
        and path.exists()
        and not aside.is_relative_to(path)
        and not any(o and (o.is_relative_to(path) or path.is_relative_to(o)) for o in others)
    ]


def _paths(record: Record) -> list[Move]:
    return [(Path(source), Path(target)) for source, target in record.moves]

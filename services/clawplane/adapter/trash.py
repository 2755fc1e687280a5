"""Puts an agent's settings on record and its files aside, and takes them back."""

import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from clawplane.adapter import cron, disk, gateway_config, store
from clawplane.adapter.disk import Disk, Move
from clawplane.adapter.permissions import Approvals
from clawplane.adapter.roster import Listed, Roster
from clawplane.adapter.runtime import Runtime, Undo
from clawplane.adapter.store import Record
from clawplane.core import codec
from clawplane.core.clock import now_ms
from clawplane.core.database import Database

# Where OpenClaw Studio puts them too.
_KIND = "studio-delete-agent"
# Studio's UI puts an agent aside, removes its jobs and then deletes it, in three calls.
_ONE_DELETION_MS = 600_000


class Trash:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def records(self, profile: str = "", agent_id: str = "") -> list[Record]:
        return await self._run(store.records, profile, agent_id)

    async def put_aside(
        self, runtime: Runtime, roster: Roster, agent: Listed, on_failure: Callable[[Undo], None]
    ) -> Record:
        """Goes on with an unfinished deletion of the same agent, if there is one."""
        record = await _describe(runtime, agent)
        earlier = [r for r in await self.records(record.profile, agent.id) if not r.deleted]
        if earlier:
            recent = record.at - earlier[0].at < _ONE_DELETION_MS
            jobs = record.jobs or (earlier[0].jobs if recent else [])
            record = replace(record, id=earlier[0].id, moves=earlier[0].moves, jobs=jobs)
            on_failure(partial(self.save, earlier[0]))
        else:
            on_failure(partial(self.forget, record))
        dialect = runtime.driver.dialect
        kinds = ("workspaces",) if dialect.keeps_databases_open else ("workspaces", "agents")
        moves = await self._move_aside(record, _plan(runtime, roster, agent, record, kinds))
        on_failure(partial(_move_back, moves))
        return record

    async def finish(self, runtime: Runtime, roster: Roster, agent: Listed, record: Record) -> None:
        """Once the agent is gone, takes what the gateway was still using or has made again."""
        await _sweep(_paths(record))
        await self._move_aside(record, _plan(runtime, roster, agent, record, ("agents",)))

    async def take_back(self, record: Record, on_failure: Callable[[Undo], None]) -> list[Move]:
        moved = await _move_back(_paths(record))
        on_failure(partial(disk.move, [(target, source) for source, target in moved]))
        return moved

    async def save(self, record: Record) -> None:
        await self._run(store.save, record)

    async def forget(self, record: Record) -> None:
        await self._run(store.forget, record)

    async def _move_aside(self, record: Record, planned: list[Move]) -> list[Move]:
        moves = [move for move in planned if not move[1].exists()]
        record.moves = sorted(
            {*record.moves, *((str(source), str(target)) for source, target in moves)}
        )
        await self.save(record)
        return await disk.move(moves)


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


def location(runtime: Runtime, record: Record) -> str:
    found = Disk.of(runtime)
    return str(found.trash(_KIND, record.id)) if found else record.id


async def _describe(runtime: Runtime, agent: Listed) -> Record:
    config = (await gateway_config.snapshot_of(runtime)).written
    bindings = [b for b in config.get("bindings") or () if b.get("agentId") == agent.id]
    return Record(
        id=f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{agent.id}-{uuid.uuid4()}",
        profile=runtime.journal.profile,
        agent_id=agent.id,
        at=now_ms(),
        name=agent.title,
        workspace=agent.workspace or "",
        entry=gateway_config.without_masked(runtime.driver.dialect.agent_entry(config, agent.id)),
        bindings=bindings,
        approvals=(await runtime.ask("exec.approvals.get", {}, Approvals)).entry(agent.id),
        jobs=[codec.to_plain(job) for job in (await cron.jobs_of(runtime, agent.id)).values()],
    )


def _plan(
    runtime: Runtime, roster: Roster, agent: Listed, record: Record, kinds: tuple[str, ...]
) -> list[Move]:
    """The agent's folders that we can reach, unless another agent works in or around them."""
    found = Disk.of(runtime)
    if found is None:
        return []
    others = [found.locate(other.workspace or "") for other in roster.agents if other is not agent]
    own = {
        "workspaces": found.locate(agent.workspace or ""),
        "agents": found.locate(str(found.folder / "agents" / agent.id)),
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

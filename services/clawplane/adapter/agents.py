"""An agent's life: created, renamed, deleted and brought back."""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import count

import msgspec

from clawplane.adapter import cron, gateway_config, permissions
from clawplane.adapter.disk import NO_FOLDER, Disk
from clawplane.adapter.roster import Listed, Roster
from clawplane.adapter.runtime import Runtime, Undo, expect
from clawplane.adapter.store import Record
from clawplane.adapter.trash import Trash, location
from clawplane.core import codec
from clawplane.core.clock import to_timestamp
from clawplane.core.errors import (
    Conflict,
    GatewayDisconnected,
    GatewayTimeout,
    InvalidArgument,
    NotFound,
    PlaneError,
    RuntimeRefused,
)
from clawplane.core.openclaw import Json
from clawplane.core.validation import require_each
from clawplane.v1 import agent_pb2, trash_pb2
from clawplane.v1.cron_pb2 import CronJob
from clawplane.v1.permission_pb2 import COMMAND_MODE_ASK
from clawplane.v1.profile_pb2 import CAPABILITY_AGENTS

_AGENT_ID = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,127}")
_CALL_SECONDS = 60


class Agents:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash

    async def create_agent(
        self, runtime: Runtime, request: agent_pb2.CreateAgentRequest
    ) -> agent_pb2.CreateAgentResponse:
        runtime.require(CAPABILITY_AGENTS)
        agent_id = _id_for(request.name)
        async with runtime.all_or_nothing() as on_failure:
            await _require_absent(runtime, agent_id)
            workspace = await self._fresh_workspace(runtime, agent_id)
            ask = runtime.driver.dialect.policy_for(COMMAND_MODE_ASK)._asdict()
            await _add(
                runtime, Listed(agent_id, request.name, workspace=workspace), ask, on_failure
            )
        payload = {"ok": True, "agentId": agent_id, "name": request.name, "workspace": workspace}
        return agent_pb2.CreateAgentResponse(
            agent_id=agent_id, payload=msgspec.json.encode(payload)
        )

    async def rename_agent(
        self, runtime: Runtime, request: agent_pb2.RenameAgentRequest
    ) -> agent_pb2.RenameAgentResponse:
        async with runtime.all_or_nothing():
            return agent_pb2.RenameAgentResponse(
                payload=await _rename(runtime, request.agent_id, request.name)
            )

    async def delete_agent(
        self, runtime: Runtime, request: agent_pb2.DeleteAgentRequest
    ) -> agent_pb2.DeleteAgentResponse:
        runtime.require(CAPABILITY_AGENTS)
        async with runtime.all_or_nothing() as on_failure:
            roster, agent = await _deletable(runtime, request.agent_id)
            record = await self._trash.put_aside(runtime, roster, agent, on_failure)
            await cron.remove_all(runtime, agent.id, on_failure)
            record.deleted = True
            await self._trash.save(record)
            answer = await _remove(runtime, agent.id)
        # It is gone, and what is left is tidying.
        with suppress(PlaneError):
            await self._trash.finish(runtime, roster, agent, record)
            await permissions.edit_approvals(runtime, agent.id, lambda _: None)
        payload = {"ok": True, "agentId": agent.id, **answer, "trashId": record.id}
        return agent_pb2.DeleteAgentResponse(
            trash_id=record.id, payload=msgspec.json.encode(payload)
        )

    async def restore_agent(
        self, runtime: Runtime, request: trash_pb2.RestoreAgentRequest
    ) -> trash_pb2.RestoreAgentResponse:
        async with runtime.all_or_nothing() as on_failure:
            records = await self._trash.records(runtime.journal.profile, request.agent_id)
            record = next(
                (r for r in records if r.deleted and request.trash_id in ("", r.id)), None
            )
            if record is None:
                raise NotFound(f"The trash has no agent {request.agent_id!r}.", field="agentId")
            agent_id = record.agent_id
            await _require_absent(runtime, agent_id)
            moved = await self._trash.take_back(record, on_failure)
            agent = Listed(agent_id, record.name, workspace=record.workspace)
            await _add(runtime, agent, record.approvals, on_failure)
            await gateway_config.edit(runtime, partial(_put_back, runtime, record))
            await cron.add_all(
                runtime, [codec.from_json(job, CronJob) for job in record.jobs], on_failure
            )
            await self._trash.forget(record)
        return trash_pb2.RestoreAgentResponse(agent_id=agent_id, restored=_moves(moved))

    async def trash_agent_state(
        self, runtime: Runtime, request: trash_pb2.TrashAgentStateRequest
    ) -> trash_pb2.TrashAgentStateResponse:
        _check_id(request.agent_id)
        runtime.require(CAPABILITY_AGENTS)
        async with runtime.all_or_nothing() as on_failure:
            roster, agent = await _deletable(runtime, request.agent_id)
            record = await self._trash.put_aside(runtime, roster, agent, on_failure)
        return trash_pb2.TrashAgentStateResponse(
            trash_dir=location(runtime, record),
            moved=_moves(record.moves),
            note=None if Disk.of(runtime) else f"Its files stay where they are. {NO_FOLDER}",
        )

    async def restore_agent_state(
        self, runtime: Runtime, request: trash_pb2.RestoreAgentStateRequest
    ) -> trash_pb2.RestoreAgentStateResponse:
        require_each(request, "agent_id", "trash_dir")
        _check_id(request.agent_id)
        async with runtime.changing:  # it needs no gateway, whose failure may be why it is asked
            records = await self._trash.records(runtime.journal.profile, request.agent_id)
            record = next((r for r in records if location(runtime, r) == request.trash_dir), None)
            if record is None:
                raise NotFound(f"trashDir does not exist: {request.trash_dir}", field="trashDir")
            if record.deleted:
                raise Conflict("The agent has been deleted.", remedy="Use agent-restore.")
            moved = await self._trash.take_back(record, lambda _: None)
            await self._trash.forget(record)
        return trash_pb2.RestoreAgentStateResponse(restored=_moves(moved))

    async def list_trash(self, profile: str) -> trash_pb2.ListTrashResponse:
        return trash_pb2.ListTrashResponse(
            agents=[
                trash_pb2.TrashedAgent(
                    id=record.id,
                    profile=record.profile,
                    agent_id=record.agent_id,
                    name=record.name,
                    deleted_at=to_timestamp(record.at),
                    workspace=record.workspace,
                    moved=_moves(record.moves),
                )
                for record in await self._trash.records(profile)
                if record.deleted
            ]
        )

    async def _fresh_workspace(self, runtime: Runtime, agent_id: str) -> str:
        """Beside the gateway's config, and never the folder that a deleted agent has left there."""
        path = (await gateway_config.snapshot_of(runtime)).path
        if not path:
            raise RuntimeRefused("The gateway does not say where its config is.")
        folder = re.sub(r"[^/\\]*$", "", path)
        taken = {r.workspace for r in await self._trash.records(runtime.journal.profile)}
        taken |= {agent.workspace or "" for agent in (await _roster(runtime)).agents}
        names = (f"{folder}workspace-{agent_id}{f'-{n}' if n > 1 else ''}" for n in count(1))
        return next(name for name in names if name not in taken)


def _id_for(name: str) -> str:
    """A gateway makes ids of ASCII alone, so a name in another script is told apart by a hash."""
    slug = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-_")[:56].strip("-_")
    if slug and not any(letter.isalnum() and not letter.isascii() for letter in name):
        return slug
    return f"{slug or 'agent'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _check_id(agent_id: str) -> None:
    if not _AGENT_ID.fullmatch(agent_id):
        raise InvalidArgument(f"Invalid agentId: {agent_id}", field="agentId")


async def _roster(runtime: Runtime) -> Roster:
    """Reads the agents, and brings the fleet in the log up to date with them."""
    roster = await runtime.ask("agents.list", {}, Roster)
    runtime.journal.report_agents(roster)
    await runtime.journal.outbox.try_to_flush()
    return roster


async def _require_absent(runtime: Runtime, agent_id: str) -> None:
    if (await _roster(runtime)).find(agent_id):
        raise RuntimeRefused(f'agent "{agent_id}" already exists', "INVALID_REQUEST")


async def _deletable(runtime: Runtime, agent_id: str) -> tuple[Roster, Listed]:
    roster = await _roster(runtime)
    agent = roster.require(agent_id)
    _check_id(agent.id)
    if agent.id in ("main", roster.default_id):
        raise InvalidArgument(f'"{agent.id}" cannot be deleted', field="agentId")
    return roster, agent


async def _add(
    runtime: Runtime, agent: Listed, approvals: Json | None, on_failure: Callable[[Undo], None]
) -> None:
    async def listed() -> object:
        return (await _roster(runtime)).find(agent.id)

    # Stock OpenClaw asks nobody, so the agent's approvals go first. Protocol 4 refuses that for an
    # id that it has deleted before, until the agent is there again.
    set_approvals = partial(permissions.edit_approvals, runtime, agent.id)
    on_failure(partial(set_approvals, lambda _: None))
    with suppress(RuntimeRefused):
        await set_approvals(lambda _: approvals)
    on_failure(partial(_remove, runtime, agent.id))
    # A gateway makes the id from the name, so the agent gets its real name afterwards.
    params = {"name": agent.id, "workspace": agent.workspace}
    with suppress(GatewayDisconnected):  # the write may restart the gateway
        await runtime.call("agents.create", params, _CALL_SECONDS)
    await set_approvals(lambda _: approvals)
    await runtime.wait_for(listed)
    await _rename(runtime, agent.id, agent.title)


async def _rename(runtime: Runtime, agent_id: str, name: str) -> bytes:
    async def renamed() -> bool:
        agent = (await _roster(runtime)).find(agent_id)
        return agent is not None and agent.title.split() == name.split()

    params = {"agentId": agent_id, "name": name}
    payload = await runtime.persist(partial(runtime.call, "agents.update", params, _CALL_SECONDS))
    await runtime.wait_for(renamed)
    return payload


async def _remove(runtime: Runtime, agent_id: str) -> Json:
    """Leaves the agent's files alone. It is no failure if the agent is not there."""

    async def gone() -> bool:
        return not (await _roster(runtime)).find(agent_id)

    answer: Json = {}
    if not await gone():
        params = {"agentId": agent_id, "deleteFiles": False}
        try:
            answer = expect(
                await runtime.call("agents.delete", params, _CALL_SECONDS), Json, "agents.delete"
            )
        except (GatewayDisconnected, GatewayTimeout):
            if not await gone():
                raise
        with suppress(PlaneError):  # it has been done, so nothing must be undone now
            await runtime.wait_for(gone)
    return answer


def _put_back(runtime: Runtime, record: Record, config: Json) -> None:
    dialect = runtime.driver.dialect
    dialect.set_agent_entry(
        config, record.agent_id, dialect.agent_entry(config, record.agent_id) | record.entry
    )
    if missing := [b for b in record.bindings if b not in config.get("bindings", ())]:
        config["bindings"] = [*config.get("bindings", ()), *missing]


def _moves(pairs: Iterable[tuple[object, object]]) -> list[trash_pb2.Move]:
    return [trash_pb2.Move(source=str(source), target=str(target)) for source, target in pairs]

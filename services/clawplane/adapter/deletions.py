"""Deletes agents, and brings them back."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import msgspec

from clawplane.adapter import (
    agents,
    approvals_file,
    cron,
    gateway_config,
    plain_agents,
)
from clawplane.adapter.disk import NO_FOLDER, Disk
from clawplane.adapter.roster import Listed, Roster
from clawplane.adapter.runtime import OnFailure, Runtime
from clawplane.adapter.store import Record
from clawplane.adapter.trash import Trash, jobs_in, location
from clawplane.core.clock import to_timestamp
from clawplane.core.errors import (
    Conflict,
    InvalidArgument,
    NotFound,
    PlaneError,
)
from clawplane.core.openclaw import Json
from clawplane.core.validation import require_each
from clawplane.v1 import agent_pb2, trash_pb2
from clawplane.v1.permission_pb2 import COMMAND_MODE_OFF
from clawplane.v1.profile_pb2 import CAPABILITY_AGENTS

_AGENT_ID = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,127}")
_MOVED_LATER = "Its files move there once it has been deleted."
# Studio's UI deletes an agent in three calls, and gets this long to make them.
_GRACE_SECONDS = 60


class Deletions:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash

    async def delete_agent(
        self, runtime: Runtime, request: agent_pb2.DeleteAgentRequest
    ) -> agent_pb2.DeleteAgentResponse:
        runtime.require(CAPABILITY_AGENTS)
        async with runtime.all_or_nothing() as on_failure:
            roster, agent = await _deletable(runtime, request.agent_id)
            record = await self._trash.begin(runtime, agent)
            on_failure(partial(self._trash.settle, runtime, agent.id))
            await cron.remove_all(runtime, agent.id, lambda _: None)
            await self._trash.save_sessions(runtime, roster, record)
            answer = await agents.remove(runtime, agent.id)
            with suppress(PlaneError):  # it is gone, and the trash goes on trying to tidy up
                await self._trash.settle(runtime, agent.id)
            record = (await self._trash.records(record.profile, agent.id))[0]
        payload = {
            "ok": True,
            "agentId": agent.id,
            **answer,
            "trashId": record.id,
            "note": record.note,
        }
        return agent_pb2.DeleteAgentResponse(
            trash_id=record.id, payload=msgspec.json.encode(payload)
        )

    async def restore_agent(
        self, runtime: Runtime, request: trash_pb2.RestoreAgentRequest
    ) -> trash_pb2.RestoreAgentResponse:
        async with runtime.all_or_nothing() as on_failure:
            await self._trash.settle(runtime, request.agent_id)
            records = await self._trash.records(runtime.journal.profile, request.agent_id)
            record = next(
                (r for r in records if r.deleted and request.trash_id in ("", r.id)), None
            )
            if record is None:
                raise NotFound(f"The trash has no agent {request.agent_id!r}.", field="agentId")
            await agents.require_absent(runtime, agent_id := record.agent_id)
            moved = await self._trash.take_back(record, on_failure)
            if runtime.driver.dialect.is_openclaw:
                await _restore(runtime, record, on_failure)
            else:
                agent_id = await plain_agents.restore(runtime, record)
            await self._trash.forget(record)
        return trash_pb2.RestoreAgentResponse(
            agent_id=agent_id, restored=_moves(moved), note=record.note
        )

    async def trash_agent_state(
        self, runtime: Runtime, request: trash_pb2.TrashAgentStateRequest
    ) -> trash_pb2.TrashAgentStateResponse:
        _check_id(request.agent_id)
        runtime.require(CAPABILITY_AGENTS)
        async with runtime.all_or_nothing():
            _, agent = await _deletable(runtime, request.agent_id)
            record = await self._trash.begin(
                runtime, agent, int(_GRACE_SECONDS * runtime.unit * 1000)
            )
        return trash_pb2.TrashAgentStateResponse(
            trash_dir=location(runtime, record),
            note=_MOVED_LATER
            if Disk.of(runtime)
            else f"Its files stay where they are. {NO_FOLDER}",
        )

    async def restore_agent_state(
        self, runtime: Runtime, request: trash_pb2.RestoreAgentStateRequest
    ) -> trash_pb2.RestoreAgentStateResponse:
        require_each(request, "agent_id", "trash_dir")
        _check_id(request.agent_id)
        records = await self._trash.records(runtime.journal.profile, request.agent_id)
        record = next((r for r in records if location(runtime, r) == request.trash_dir), None)
        if record is None:
            raise NotFound(f"trashDir does not exist: {request.trash_dir}", field="trashDir")
        async with runtime.all_or_nothing():
            await self._trash.settle(runtime, record.agent_id)
        if any(
            r.id == record.id for r in await self._trash.records(record.profile, record.agent_id)
        ):
            raise Conflict("The agent has been deleted.", remedy="Use agent-restore.")
        return trash_pb2.RestoreAgentStateResponse()


async def list_trash(trash: Trash, profile: str) -> trash_pb2.ListTrashResponse:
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
            for record in await trash.records(profile)
            if record.deleted
        ]
    )


def _check_id(agent_id: str) -> None:
    if not _AGENT_ID.fullmatch(agent_id):
        raise InvalidArgument(f"Invalid agentId: {agent_id}", field="agentId")


async def _deletable(runtime: Runtime, agent_id: str) -> tuple[Roster, Listed]:
    roster = await runtime.roster()
    agent = roster.require(agent_id)
    _check_id(agent.id)
    if agent.id in ("main", roster.default_id):
        raise InvalidArgument(f'"{agent.id}" cannot be deleted', field="agentId")
    return roster, agent


async def _restore(runtime: Runtime, record: Record, on_failure: OnFailure) -> None:
    agent = Listed(record.agent_id, record.name, workspace=record.workspace)
    # It may run nothing until it has its own tools and sandbox again.
    closed = runtime.driver.dialect.policy_for(COMMAND_MODE_OFF)._asdict()
    await agents.add(runtime, agent, closed, on_failure)
    await gateway_config.edit(runtime, partial(_put_back, runtime, record))
    await approvals_file.edit(runtime, agent.id, lambda _: record.approvals)
    await cron.add_all(runtime, jobs_in(record), on_failure)


def _put_back(runtime: Runtime, record: Record, config: Json) -> None:
    dialect = runtime.driver.dialect
    dialect.set_agent_entry(
        config, record.agent_id, dialect.agent_entry(config, record.agent_id) | record.entry
    )
    if missing := [b for b in record.bindings if b not in config.get("bindings", ())]:
        config["bindings"] = [*config.get("bindings", ()), *missing]


def _moves(pairs: Iterable[tuple[object, object]]) -> list[trash_pb2.Move]:
    return [trash_pb2.Move(source=str(source), target=str(target)) for source, target in pairs]

"""Adds, renames and removes agents, and returns once the gateway obeys."""

import re
from contextlib import suppress
from functools import partial
from itertools import count

import msgspec

from clawplane.adapter import approvals_file, gateway_config, plain_agents
from clawplane.adapter.roster import Listed, Roster, id_for
from clawplane.adapter.runtime import OnFailure, Runtime, expect
from clawplane.adapter.trash import Trash
from clawplane.core.errors import (
    GatewayDisconnected,
    GatewayTimeout,
    RuntimeRefused,
)
from clawplane.core.openclaw import Json
from clawplane.v1 import agent_pb2
from clawplane.v1.permission_pb2 import COMMAND_MODE_ASK
from clawplane.v1.profile_pb2 import CAPABILITY_AGENTS, CAPABILITY_MODELS

_CALL_SECONDS = 60


class Agents:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash

    async def create_agent(
        self, runtime: Runtime, request: agent_pb2.CreateAgentRequest
    ) -> agent_pb2.CreateAgentResponse:
        runtime.require(CAPABILITY_AGENTS)
        payload = {"ok": True, "name": request.name}
        async with runtime.all_or_nothing() as on_failure:
            if runtime.driver.dialect.is_openclaw:
                await self._trash.settle(runtime, agent_id := id_for(request.name))
                roster = await require_absent(runtime, agent_id)
                workspace = await self._fresh_workspace(runtime, roster, agent_id)
                ask = runtime.driver.dialect.policy_for(COMMAND_MODE_ASK)._asdict()
                agent = Listed(agent_id, request.name, workspace=workspace)
                await add(runtime, agent, ask, on_failure)
                payload["workspace"] = workspace
            else:
                agent_id = await plain_agents.create(runtime, request.name)
        payload["agentId"] = agent_id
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

    async def set_agent_model(
        self, runtime: Runtime, request: agent_pb2.SetAgentModelRequest
    ) -> agent_pb2.SetAgentModelResponse:
        runtime.require(CAPABILITY_MODELS)
        async with runtime.all_or_nothing():
            agent_id = (await runtime.roster()).require(request.agent_id).id
            if runtime.driver.dialect.is_openclaw:
                await _set_model(runtime, agent_id, request.model)
            else:
                await runtime.call("agents.update", {"agentId": agent_id, "model": request.model})
            agent = (await runtime.roster()).require(agent_id)
        return agent_pb2.SetAgentModelResponse(model=agent.model_name)

    async def _fresh_workspace(self, runtime: Runtime, roster: Roster, agent_id: str) -> str:
        """Beside the gateway's config, and never the folder that a deleted agent has left there."""
        path = (await gateway_config.snapshot_of(runtime)).path
        if not path:
            raise RuntimeRefused("The gateway does not say where its config is.")
        folder = re.sub(r"[^/\\]*$", "", path)
        taken = {r.workspace for r in await self._trash.records(runtime.journal.profile)}
        taken |= {agent.workspace or "" for agent in roster.agents}
        names = (f"{folder}workspace-{agent_id}{f'-{n}' if n > 1 else ''}" for n in count(1))
        return next(name for name in names if name not in taken)


async def require_absent(runtime: Runtime, agent_id: str) -> Roster:
    if (roster := await runtime.roster()).find(agent_id):
        raise RuntimeRefused(f'agent "{agent_id}" already exists', "INVALID_REQUEST")
    return roster


async def add(
    runtime: Runtime, agent: Listed, approvals: Json | None, on_failure: OnFailure
) -> None:
    async def listed() -> object:
        return (await runtime.roster()).find(agent.id)

    # Stock OpenClaw asks nobody, so the agent's approvals go first. Protocol 4 refuses that for an
    # id that it has deleted before, until the agent is there again.
    set_approvals = partial(approvals_file.edit, runtime, agent.id)
    on_failure(partial(set_approvals, lambda _: None))
    with suppress(RuntimeRefused):
        await set_approvals(lambda _: approvals)
    on_failure(partial(remove, runtime, agent.id))
    # A gateway makes the id from the name, so the agent gets its real name afterwards.
    params = {"name": agent.id, "workspace": agent.workspace}
    with suppress(GatewayDisconnected):  # the write may restart the gateway
        await runtime.call("agents.create", params, _CALL_SECONDS)
    await set_approvals(lambda _: approvals)
    await runtime.wait_for(listed, "list the new agent")
    await _rename(runtime, agent.id, agent.title)


async def _rename(runtime: Runtime, agent_id: str, name: str) -> bytes:
    async def renamed() -> bool:
        agent = (await runtime.roster()).find(agent_id)
        return agent is not None and agent.title.split() == name.split()

    params = {"agentId": agent_id, "name": name}
    payload = await runtime.persist(partial(runtime.call, "agents.update", params, _CALL_SECONDS))
    await runtime.wait_for(renamed, "rename the agent")
    return payload


async def _set_model(runtime: Runtime, agent_id: str, model: str) -> None:
    def change(entry: Json) -> None:
        old = entry.pop("model", None)
        if model:  # its fallbacks stay
            entry["model"] = {**old, "primary": model} if isinstance(old, dict) else model

    await gateway_config.edit_agent(runtime, agent_id, change)


async def remove(runtime: Runtime, agent_id: str) -> Json:
    """Leaves the agent's files alone. It is no failure if the agent is not there."""

    async def gone() -> bool:
        return not (await runtime.roster()).find(agent_id)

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
        await runtime.wait_for(gone, "drop the agent")
    return answer

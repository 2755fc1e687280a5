"""Finds the agents that chats are meant for."""

from collections.abc import Collection

from clawplane.channels.connection import Connection
from clawplane.core.client import Client
from clawplane.core.errors import NotFound, ServiceUnavailable
from clawplane.v1.agent_pb2 import ListAgentsRequest, ListAgentsResponse
from clawplane.v1.status_pb2 import GetSummaryRequest, GetSummaryResponse


async def address_of(client: Client, name: str) -> str:
    """With no name, the default profile's first agent."""
    profile, _, agent_id = name.rpartition("/")
    profile = profile or (await client.call(GetSummaryRequest(), GetSummaryResponse)).profile
    listed = await client.call(ListAgentsRequest(profile=profile, limit=5000), ListAgentsResponse)
    ids = sorted((agent.agent_id.lower() for agent in listed.agents), key=lambda id_: id_ != "main")
    agent_id = agent_id or next(iter(ids), "main")
    if ids and agent_id not in ids:  # a runtime that has not listed its own is taken on trust
        raise NotFound(f"There is no agent {profile}/{agent_id}.", field="agentId")
    return f"{profile}/{agent_id}"


async def faults_of(client: Client, connections: Collection[Connection]) -> dict[str, str]:
    """Why each connection that cannot carry messages cannot."""
    faults = {c.id: c.error for c in connections if c.error}
    for connection in (c for c in connections if c.config.agent and not c.error):
        try:
            await address_of(client, connection.config.agent)
        except NotFound as error:
            faults[connection.id] = f"{error.message} Correct its agent's runtime."
        except ServiceUnavailable:
            break
    return faults

"""`clawplane agents`."""

from clawplane.cli.output import note, print_json, print_table
from clawplane.core import codec
from clawplane.core.client import Client, all_pages
from clawplane.v1.agent_pb2 import ListAgentsRequest, ListAgentsResponse


async def list_agents(client: Client, profile: str, as_json: bool) -> None:
    listed = await all_pages(client, ListAgentsRequest(profile=profile), ListAgentsResponse)
    if as_json:
        print_json(listed)
        return
    agents = map(codec.to_json, listed.agents)
    rows = [(f"{a['profile']}/{a['agentId']}", a["state"], a["name"]) for a in agents]
    print_table(("AGENT", "STATE", "NAME"), rows)
    if listed.freshness.stale:
        note("A runtime is not connected. `clawplane profile` says why.")

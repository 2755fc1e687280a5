"""`clawplane agents`."""

import typer

from clawplane.cli.flags import Profile, command
from clawplane.cli.output import note, print_table
from clawplane.cli.plane import Plane
from clawplane.core.client import all_pages
from clawplane.core.fields import words_of
from clawplane.v1.agent_pb2 import Agent, ListAgentsRequest, ListAgentsResponse

app = typer.Typer()


@command(app)
def agents(plane: Plane, profile: Profile = "") -> None:
    """List the agents of every runtime."""
    listed = plane.run(all_pages, ListAgentsRequest(profile=profile), ListAgentsResponse)
    plane.exit_if_json(listed)
    states = words_of(Agent.State.DESCRIPTOR)
    rows = [(f"{a.profile}/{a.agent_id}", states[a.state], a.name) for a in listed.agents]
    print_table(("AGENT", "STATE", "NAME"), rows)
    if listed.freshness.stale:
        note("A runtime is not connected. `clawplane profile` says why.")

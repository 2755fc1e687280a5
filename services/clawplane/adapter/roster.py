"""A runtime's agents, as `agents.list` gives them."""

import hashlib
import re

from clawplane.core import addresses, openclaw
from clawplane.core.errors import NotFound
from clawplane.v1.event_pb2 import RuntimeAgents


class Identity(openclaw.Shape):
    name: str | None = None
    avatar: str | None = None
    avatar_url: str | None = None


class Listed(openclaw.Shape):
    id: str
    name: str | None = None
    identity: Identity | None = None
    workspace: str | None = None
    default_permission_mode: str | None = None
    thinking_options: list[str] | None = None
    thinking_default: str | None = None
    permissions: openclaw.Json | None = None  # only for agents that Clawplane keeps
    model: object = None  # a name, or a table with `primary`

    @property
    def model_name(self) -> str | None:
        named = self.model.get("primary") if isinstance(self.model, dict) else self.model
        return named if named and isinstance(named, str) else None

    @property
    def title(self) -> str:
        return self.name or (self.identity and self.identity.name) or self.id


class Roster(openclaw.Shape):
    agents: list[Listed]
    default_id: str | None = None
    main_key: str | None = None

    def find(self, agent_id: str) -> Listed | None:
        return next((agent for agent in self.agents if agent.id.lower() == agent_id.lower()), None)

    def require(self, agent_id: str) -> Listed:
        if agent := self.find(agent_id):
            return agent
        raise NotFound(f'agent "{agent_id}" not found', field="agentId")

    def main_session(self, agent: Listed) -> str:
        return addresses.session_key(agent.id, self.main_key or "main")

    def to_event(self) -> RuntimeAgents:
        return RuntimeAgents(
            agents=[
                RuntimeAgents.Entry(
                    agent_id=a.id,
                    name=a.title,
                    session_key=self.main_session(a),
                    model=a.model_name,
                )
                for a in self.agents
            ]
        )


def id_for(name: str) -> str:
    """A gateway makes ids of ASCII alone, so a name in another script is told apart by a hash."""
    slug = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-_")[:56].strip("-_")
    if slug and not any(letter.isalnum() and not letter.isascii() for letter in name):
        return slug
    return f"{slug or 'agent'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"

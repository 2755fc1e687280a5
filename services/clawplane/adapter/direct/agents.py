"""A direct runtime's agents: those that it has from the start, and those that people add."""

import asyncio
from itertools import chain, count

import msgspec
from msgspec.structs import replace

from clawplane.adapter.direct.engine import Builtin, Catalog
from clawplane.adapter.direct.records import INSTRUCTION_FILES, Agent, Records
from clawplane.adapter.journal import Journal
from clawplane.adapter.profile import Profile
from clawplane.adapter.roster import Listed, Roster, id_for
from clawplane.core.errors import InvalidArgument, RuntimeRefused, TooLarge, Unsupported
from clawplane.core.openclaw import Json

MAX_AGENTS = 1000
MAX_FILE_BYTES = 200_000

# A console saves every file at once, so these are taken too, as long as they are empty.
_UNREAD_FILES = ("HEARTBEAT.md", "BOOTSTRAP.md")


class Agents:
    def __init__(self, profile: Profile, journal: Journal, records: Records) -> None:
        self.catalog = Catalog(())
        self._profile = profile
        self._journal = journal
        self._records = records
        self._builtin: dict[str, Builtin] = {}
        self._stored: dict[str, Agent] = {}
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        self._stored = {agent.id: agent for agent in await self._records.agents()}

    def offer(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._builtin = {agent.id: agent for agent in catalog.agents[:MAX_AGENTS]}
        self._journal.report_agents(self.roster())

    def roster(self) -> Roster:
        agents = [self.get(id_) for id_ in self._builtin | self._stored if self._exists(id_)]
        listed = [
            Listed(
                agent.id,
                agent.name or self._builtin[agent.id].name,
                model={"primary": self.model_of(agent.id)},
                permissions=msgspec.to_builtins(agent.permissions),
            )
            for agent in agents
        ]
        return Roster(listed, listed[0].id if listed else None, "main")

    def get(self, agent_id: str) -> Agent:
        return self._stored.get(agent_id) or Agent(agent_id)

    def require(self, agent_id: str) -> Agent:
        if not self._exists(agent_id.lower()):
            known = ", ".join(agent.id for agent in self.roster().agents[:20])
            message = f"{self._journal.profile} has no agent {agent_id!r}. It has {known}."
            raise RuntimeRefused(message, "INVALID_REQUEST")
        return self.get(agent_id.lower())

    def model_of(self, agent_id: str) -> str:
        builtin = self._builtin.get(agent_id) or next(iter(self.catalog.agents), Builtin())
        return self.get(agent_id).model or self._profile.model or builtin.model

    def checked_model(self, name: str) -> str:
        """A console puts the provider in front, which here is the profile's kind."""
        models = self.catalog.models
        if name not in models:
            name = name.removeprefix(f"{self._profile.kind}/")
        if name and name not in models and self.catalog.closed:
            raise InvalidArgument(
                f"The runtime has no model {name!r}.",
                remedy=f"Use one of: {', '.join(models)}.",
                field="model",
            )
        return name

    async def create(self, name: str, deleted_id: str = "") -> Agent:
        """Brings a deleted agent back, if one is named."""
        async with self._lock:
            if len(self.roster().agents) >= MAX_AGENTS:
                raise TooLarge(f"A profile can have at most {MAX_AGENTS:,} agents.")
            if (old := self.get(deleted_id)).deleted:
                return await self._save(replace(old, deleted=False))
            first = id_for(name)
            if self._exists(first):
                raise RuntimeRefused(f'agent "{first}" already exists', "INVALID_REQUEST")
            ids = chain([first], (f"{first}-{n}" for n in count(2)))
            free = next(id_ for id_ in ids if id_ not in self._stored and id_ not in self._builtin)
            return await self._save(Agent(free, name, created=True))

    async def change(self, agent_id: str, **fields: object) -> None:
        async with self._lock:
            await self._save(replace(self.require(agent_id), **fields))

    async def allow(self, agent_id: str, command: str) -> None:
        async with self._lock:
            agent = self.get(agent_id)
            await self._save(replace(agent, allowed=[*agent.allowed[-999:], command]))

    def file(self, agent_id: str, name: str) -> Json:
        agent = self.require(agent_id)
        if name not in (*INSTRUCTION_FILES, *_UNREAD_FILES):
            raise RuntimeRefused(f'unsupported file "{name}"', "INVALID_REQUEST")
        content = agent.files.get(name, "")
        file = {"name": name, "missing": not content, "size": len(content.encode())}
        return {"ok": True, "agentId": agent.id, "file": {**file, "content": content}}

    async def set_file(self, agent_id: str, name: str, content: str) -> None:
        self.file(agent_id, name)
        if name in _UNREAD_FILES and content.strip():
            raise Unsupported(f"On a {self._profile.kind} runtime nothing would read {name}.")
        if len(content.encode()) > MAX_FILE_BYTES:
            raise TooLarge(f"content must be at most {MAX_FILE_BYTES:,} bytes.", field="content")
        async with self._lock:
            agent = self.require(agent_id)
            await self._save(replace(agent, files=agent.files | {name: content}))

    def _exists(self, agent_id: str) -> bool:
        agent = self.get(agent_id)
        return (agent.created or agent_id in self._builtin) and not agent.deleted

    async def _save(self, agent: Agent) -> Agent:
        await self._records.save_agent(agent)
        self._stored[agent.id] = agent
        self._journal.report_agents(self.roster())
        return agent

"""What Clawplane keeps for one direct runtime, in adapter.db: its agents and its sessions."""

import sqlite3
from collections.abc import Callable
from typing import Literal, TypeVar

import msgspec

from clawplane.adapter.prices import Spent
from clawplane.core.database import Database
from clawplane.core.openclaw import Shape

T = TypeVar("T")

# In the order in which they are given to a model.
INSTRUCTION_FILES = ("IDENTITY.md", "SOUL.md", "AGENTS.md", "USER.md", "TOOLS.md", "MEMORY.md")


class Permissions(msgspec.Struct, rename="camel", frozen=True, forbid_unknown_fields=True):
    command_mode: Literal["off", "ask", "auto"] = "ask"
    web_access: bool = True
    file_tools: bool = True


class Agent(Shape, omit_defaults=True):
    """For an agent that the runtime itself lists, this holds only what was changed."""

    id: str
    name: str = ""
    model: str = ""
    files: dict[str, str] = {}
    permissions: Permissions = Permissions()
    # The commands that were answered with "always".
    allowed: list[str] = []
    created: bool = False
    # It keeps its id, so that no other agent is given its conversations.
    deleted: bool = False

    @property
    def instructions(self) -> str:
        texts = (self.files.get(name, "").strip() for name in INSTRUCTION_FILES)
        return "\n\n".join(filter(None, texts))


class Asked(Shape):
    id: str
    at: float  # by the runtime's clock
    command: str


class Remote(Shape):
    """A run that goes on in the runtime whether or not we are there."""

    run_id: str
    url: str
    their_id: str
    # The last approval that it asked for.
    asked: Asked | None = None


class Session(Shape, omit_defaults=True):
    model: str | None = None
    thinking_level: str | None = None
    resets: int = 0
    # The runtime's own id for the conversation.
    their_id: str = ""
    # The runtime's running totals, as far as they have been logged.
    spent: dict[str, Spent] = {}
    remote: Remote | None = None
    # The last run that changed something through a tool, and so must not be made again.
    acted: str = ""


class Records:
    def __init__(self, database: Database, profile: str) -> None:
        self._run = database.run
        self._profile = profile

    async def agents(self) -> list[Agent]:
        sql = "SELECT record FROM agents WHERE profile = ? ORDER BY rowid"
        return [msgspec.json.decode(row[0], type=Agent) for row in await self._rows(sql)]

    async def save_agent(self, agent: Agent) -> None:
        sql = (
            "INSERT INTO agents VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record"
        )
        await self._rows(sql, agent.id, msgspec.json.encode(agent))

    async def session(self, key: str) -> Session:
        return await self._run(_session, self._profile, key)

    async def sessions_with_settings(self) -> dict[str, Session]:
        sql = "SELECT key, record FROM sessions WHERE profile = ? AND has_settings LIMIT 5000"
        return {key: msgspec.json.decode(data, type=Session) for key, data in await self._rows(sql)}

    async def edit_session(self, key: str, change: Callable[[Session], T]) -> T:
        """Reads, changes and writes it in one step."""

        def edit(db: sqlite3.Connection) -> T:
            session = _session(db, self._profile, key)
            before = msgspec.json.encode(session)
            result = change(session)
            if (record := msgspec.json.encode(session)) != before:
                values = (self._profile, key, bool(session.model or session.thinking_level), record)
                db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)", values)
            return result

        return await self._run(edit)

    async def _rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self._run(lambda db: db.execute(sql, (self._profile, *values)).fetchall())


def _session(db: sqlite3.Connection, profile: str, key: str) -> Session:
    sql = "SELECT record FROM sessions WHERE profile = ? AND key = ?"
    row = db.execute(sql, (profile, key)).fetchone()
    return msgspec.json.decode(row[0], type=Session) if row else Session()

"""Adds and brings back agents on a runtime that is not OpenClaw, and so has no config to edit."""

from clawplane.adapter.runtime import Runtime, expect
from clawplane.adapter.store import Record
from clawplane.core import openclaw

FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "HEARTBEAT.md", "MEMORY.md")


class _Created(openclaw.Shape):
    agent_id: str


class _File(openclaw.Shape):
    content: str = ""


class _Answer(openclaw.Shape):
    file: _File


async def create(runtime: Runtime, name: str, deleted_id: str = "") -> str:
    """Returns the id, which the runtime chooses."""
    payload = await runtime.call("agents.create", {"name": name, "restore": deleted_id})
    await runtime.roster()
    return expect(payload, _Created, "agents.create").agent_id


async def files_of(runtime: Runtime, agent_id: str) -> dict[str, str]:
    files = {}
    for name in FILES:
        answer = await runtime.ask("agents.files.get", {"agentId": agent_id, "name": name}, _Answer)
        files[name] = answer.file.content
    return {name: content for name, content in files.items() if content}


async def restore(runtime: Runtime, record: Record) -> str:
    """A direct runtime still has the agent. Any other makes a new one, which is given its files."""
    agent_id = await create(runtime, record.name, record.agent_id)
    for name, content in record.files.items():
        await runtime.call(
            "agents.files.set", {"agentId": agent_id, "name": name, "content": content}
        )
    return agent_id

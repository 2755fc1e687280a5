"""An agent's instruction files, under the same names on both protocols.

Protocol 4 no longer reads TOOLS.md or HEARTBEAT.md. There they are kept where it does read such
notes: in a marked section of AGENTS.md, and with the agent's heartbeat job.
"""

import re

import msgspec

from clawplane.adapter import cron
from clawplane.adapter.runtime import Runtime, expect
from clawplane.core import codec, openclaw
from clawplane.core.errors import InvalidArgument, Unsupported
from clawplane.core.masking import REDACTED
from clawplane.core.openclaw import Json
from clawplane.v1 import file_pb2

_AGENTS, _TOOLS, _HEARTBEAT = "AGENTS.md", "TOOLS.md", "HEARTBEAT.md"
_OPENING, _CLOSING = "\n<!-- TOOLS.md -->\n## Tools\n\n", "\n<!-- /TOOLS.md -->\n"
_SECTION = re.compile(f"{re.escape(_OPENING)}(.*){re.escape(_CLOSING)}", re.DOTALL)


class _Answer(openclaw.Shape):
    file: Json
    workspace: str | None = None

    def __post_init__(self) -> None:
        msgspec.convert(self.file.get("content"), str | None)

    def parts(self) -> dict[str, str]:
        """AGENTS.md, as the two files that it holds."""
        content = self.file.get("content") or ""
        if section := _SECTION.search(content):
            return {
                _AGENTS: content[: section.start()] + content[section.end() :],
                _TOOLS: section[1],
            }
        return {_AGENTS: content, _TOOLS: ""}


class _Notes(openclaw.Shape):
    content: str = ""


class _Scratch(openclaw.Shape):
    scratch: _Notes | None = None


async def get_agent_file(
    runtime: Runtime, request: file_pb2.GetAgentFileRequest
) -> file_pb2.GetAgentFileResponse:
    await runtime.require_connected()
    agent_id, name = request.agent_id, request.name
    if runtime.driver.dialect.has_every_file or name not in (_AGENTS, _TOOLS, _HEARTBEAT):
        payload = (
            await runtime.read("agents.files.get", {"agentId": agent_id, "name": name})
        ).payload
    else:
        place = {"agentId": agent_id, "name": _AGENTS}
        answer = await runtime.read_as("agents.files.get", place, _Answer)
        content = (
            await _read_notes(runtime, agent_id) if name == _HEARTBEAT else answer.parts()[name]
        )
        payload = _as_file(agent_id, name, content, answer)
    return codec.view(payload, file_pb2.GetAgentFileResponse)


async def set_agent_file(
    runtime: Runtime, request: file_pb2.SetAgentFileRequest
) -> file_pb2.SetAgentFileResponse:
    await runtime.require_connected()
    agent_id, name, content = request.agent_id, request.name, request.content
    if REDACTED in content:
        return await _keep_secrets(runtime, request)
    if runtime.driver.dialect.has_every_file or name not in (_AGENTS, _TOOLS, _HEARTBEAT):
        params = {"agentId": agent_id, "name": name, "content": content}
        return codec.view(
            await runtime.call("agents.files.set", params), file_pb2.SetAgentFileResponse
        )

    async def attempt() -> _Answer:
        place = {"agentId": agent_id, "name": _AGENTS}
        answer = await runtime.ask("agents.files.get", place, _Answer)
        if name == _HEARTBEAT:
            await _write_notes(runtime, agent_id, content)
            return answer
        parts = answer.parts() | {name: content}
        whole = parts[_AGENTS] + (parts[_TOOLS] and _OPENING + parts[_TOOLS] + _CLOSING)
        base = {"expectedHash": answer.file["hash"]} if answer.file.get("hash") else {}
        written = await runtime.call("agents.files.set", {**place, "content": whole, **base})
        return expect(written, _Answer, "agents.files.set")

    async with runtime.all_or_nothing():  # Studio's UI saves all the files at once
        answer = await runtime.persist(attempt)
    return codec.view(_as_file(agent_id, name, content, answer), file_pb2.SetAgentFileResponse)


async def _keep_secrets(
    runtime: Runtime, request: file_pb2.SetAgentFileRequest
) -> file_pb2.SetAgentFileResponse:
    """A console saves what it was shown, and a mask must not replace the secret that it hid."""
    asked = file_pb2.GetAgentFileRequest(agent_id=request.agent_id, name=request.name)
    shown = await get_agent_file(runtime, asked)
    if shown.file.content != request.content:
        raise InvalidArgument(
            f"{request.name} holds {REDACTED}, which stands for a secret that is never shown.",
            field="content",
            remedy="Put the secret itself in its place, or remove it.",
        )
    return codec.view(shown.payload, file_pb2.SetAgentFileResponse)


async def _read_notes(runtime: Runtime, agent_id: str) -> str:
    job = await cron.built_in_job(runtime.read_as, f"heartbeat:{agent_id.lower()}")
    if job is None:
        return ""
    notes = (await runtime.read_as("cron.scratch.get", {"id": job}, _Scratch)).scratch
    return notes.content if notes else ""


async def _write_notes(runtime: Runtime, agent_id: str, content: str) -> None:
    if job := await cron.built_in_job(runtime.ask, f"heartbeat:{agent_id.lower()}"):
        await runtime.call("cron.scratch.set", {"id": job, "content": content or None})
    elif content.strip():
        raise Unsupported(
            f"The gateway has no heartbeat for {agent_id!r}, so nothing would read {_HEARTBEAT}.",
            remedy="Turn the agent's heartbeat on in the gateway's config.",
        )


def _as_file(agent_id: str, name: str, content: str, host: _Answer) -> bytes:
    missing = bool(host.file.get("missing")) if name == _AGENTS else not content
    path = None if name == _HEARTBEAT else host.file.get("path")
    file = {
        "name": name,
        "path": path,
        "missing": missing,
        "size": len(content.encode()),
        "content": content,
    }
    return msgspec.json.encode(
        {"ok": True, "agentId": agent_id, "workspace": host.workspace, "file": file}
    )

"""A gateway's skills."""

import uuid
from pathlib import PurePosixPath

import msgspec

from clawplane.adapter import config_secrets, disk, gateway_config
from clawplane.adapter.disk import NO_FOLDER, Disk
from clawplane.adapter.driver import SLOW_CALL_SECONDS
from clawplane.adapter.runtime import Runtime
from clawplane.core import codec
from clawplane.core.errors import InvalidArgument, Unsupported
from clawplane.core.openclaw import Json
from clawplane.core.validation import require_each
from clawplane.v1 import skill_pb2
from clawplane.v1.profile_pb2 import CAPABILITY_SKILLS
from clawplane.v1.skill_pb2 import ListSkillsResponse, SetSkillAllowlistRequest


async def list_skills(runtime: Runtime, request: skill_pb2.ListSkillsRequest) -> ListSkillsResponse:
    answer = await runtime.read("skills.status", {"agentId": request.agent_id})
    return codec.view(answer.payload, ListSkillsResponse)


async def install_skill(
    runtime: Runtime, request: skill_pb2.InstallSkillRequest
) -> skill_pb2.InstallSkillResponse:
    params: Json = {"name": request.name, "installId": request.install_id}
    roster = await runtime.roster()
    if runtime.driver.dialect.installs_per_agent:
        params["agentId"] = request.agent_id or roster.default_id
    if request.HasField("timeout_ms"):
        params["timeoutMs"] = max(1, request.timeout_ms)
    payload = await runtime.call("skills.install", params, SLOW_CALL_SECONDS)
    return skill_pb2.InstallSkillResponse(payload=payload)


async def update_skill(
    runtime: Runtime, request: skill_pb2.UpdateSkillRequest
) -> skill_pb2.UpdateSkillResponse:
    if not (request.HasField("enabled") or request.HasField("api_key")):
        raise InvalidArgument("enabled or apiKey is required.", field="enabled")
    params = codec.to_json(request)
    del params["profile"]
    answer = await runtime.call("skills.update", params)
    shown = config_secrets.masked(msgspec.json.decode(answer))
    return skill_pb2.UpdateSkillResponse(payload=msgspec.json.encode(shown))


async def set_skill_allowlist(
    runtime: Runtime, request: SetSkillAllowlistRequest
) -> skill_pb2.SetSkillAllowlistResponse:
    if not request.mode:
        raise InvalidArgument("mode must be one of: all, none, allowlist.", field="mode")
    chosen = request.mode == SetSkillAllowlistRequest.MODE_ALLOWLIST
    names = sorted(set(filter(None, request.skill_names))) if chosen else []
    if chosen and not names:
        message = "skillNames must contain at least one value when mode is allowlist."
        raise InvalidArgument(message, field="skillNames")

    def change(entry: Json) -> None:
        entry["skills"] = names
        if request.mode == SetSkillAllowlistRequest.MODE_ALL:
            del entry["skills"]

    runtime.require(CAPABILITY_SKILLS)
    async with runtime.all_or_nothing():
        agent = (await runtime.roster()).require(request.agent_id)
        await gateway_config.edit_agent(runtime, agent.id, change)
    return skill_pb2.SetSkillAllowlistResponse(updated=True)


async def remove_skill(
    runtime: Runtime, request: skill_pb2.RemoveSkillRequest
) -> skill_pb2.RemoveSkillResponse:
    require_each(request, "skill_key", "source", "base_dir", "workspace_dir", "managed_skills_dir")
    if request.source not in ("openclaw-managed", "openclaw-workspace"):
        raise InvalidArgument(
            f"Unsupported skill source for removal: {request.source}", field="source"
        )
    found = Disk.of(runtime)
    if found is None:
        raise Unsupported("A gateway has no method that removes a skill.", remedy=NO_FOLDER)
    async with runtime.all_or_nothing():
        root = found.locate(await _root_of(runtime, request))
        folder = found.locate(request.base_dir)
        if not (root and folder and folder.is_relative_to(root)):
            fault = "Refusing to remove skill outside allowed root"
        elif folder == root:
            fault = "Refusing to remove the skills root directory"
        elif folder.exists() and not folder.is_dir():
            fault = "Skill path is not a directory"
        elif folder.exists() and not (folder / "SKILL.md").is_file():
            fault = "Refusing to remove non-skill directory"
        else:
            aside = found.trash("skills", f"{folder.name}-{uuid.uuid4()}")
            moved = await disk.move([(folder, aside)])
            runtime.journal.reads.forget()
            return skill_pb2.RemoveSkillResponse(
                removed=bool(moved),
                removed_path=str(folder),
                source=request.source,
                trash_dir=str(aside) if moved else None,
            )
    raise InvalidArgument(f"{fault}: {request.base_dir}", field="baseDir")


async def _root_of(runtime: Runtime, request: skill_pb2.RemoveSkillRequest) -> str:
    """The gateway says where skills lie. The caller only says whose workspace is meant."""
    agents = (await runtime.roster()).agents
    if request.source == "openclaw-managed":
        status = await list_skills(runtime, skill_pb2.ListSkillsRequest(agent_id=agents[0].id))
        return status.managed_skills_dir
    known = any(agent.workspace == request.workspace_dir for agent in agents)
    return str(PurePosixPath(request.workspace_dir) / "skills") if known else ""

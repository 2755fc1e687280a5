"""What an agent may do. Three places have a say: its config, its session and the approvals file."""

from collections.abc import Iterable, Mapping
from functools import partial

import msgspec

from clawplane.adapter import approvals_file, gateway_config
from clawplane.adapter.runtime import OnFailure, Runtime
from clawplane.adapter.session_list import sessions_of
from clawplane.core import addresses, codec
from clawplane.core.errors import InvalidArgument
from clawplane.core.openclaw import Json
from clawplane.v1 import permission_pb2
from clawplane.v1.permission_pb2 import (
    CommandMode,
    SetExecApprovalsRequest,
    SetExecApprovalsResponse,
    UpdatePermissionsRequest,
    UpdatePermissionsResponse,
)
from clawplane.v1.profile_pb2 import CAPABILITY_PERMISSIONS

_MODES = {
    permission_pb2.EXEC_ROLE_CONSERVATIVE: permission_pb2.COMMAND_MODE_OFF,
    permission_pb2.EXEC_ROLE_COLLABORATIVE: permission_pb2.COMMAND_MODE_ASK,
    permission_pb2.EXEC_ROLE_AUTONOMOUS: permission_pb2.COMMAND_MODE_AUTO,
}
_CHOICES = ("commandMode", "webAccess", "fileTools")
_EXEC_KEYS = ("mode", "security", "ask")

# Whether a tool group is on an agent's allowed list, and whether it is on its denied list.
_Listing = tuple[bool, bool]


async def update_permissions(
    runtime: Runtime, request: UpdatePermissionsRequest
) -> UpdatePermissionsResponse:
    if not request.command_mode:
        raise InvalidArgument("commandMode must be one of: off, ask, auto.", field="commandMode")
    if not (request.HasField("web_access") and request.HasField("file_tools")):
        missing = "fileTools" if request.HasField("web_access") else "webAccess"
        raise InvalidArgument("webAccess and fileTools must be boolean values.", field=missing)
    key = runtime.journal.full_key(request.session_key, request.agent_id)
    if addresses.agent_of(key) != request.agent_id.lower():
        raise InvalidArgument("sessionKey belongs to another agent.", field="sessionKey")
    runtime.require(CAPABILITY_PERMISSIONS)
    if not runtime.driver.dialect.is_openclaw:
        chosen = {key: value for key, value in codec.to_json(request).items() if key in _CHOICES}
        await runtime.call("agents.update", {"agentId": request.agent_id, "permissions": chosen})
        return UpdatePermissionsResponse()
    enabled = {
        "group:runtime": request.command_mode != permission_pb2.COMMAND_MODE_OFF,
        "group:web": request.web_access,
        "group:fs": request.file_tools,
    }
    async with runtime.all_or_nothing() as on_failure:
        agent_id = (await runtime.roster()).require(request.agent_id).id
        dialect = runtime.driver.dialect
        policy = dialect.policy_for(request.command_mode)
        before = await gateway_config.entry_of(runtime, agent_id)
        old_tools = before.get("tools") or {}
        old_exec = {k: v for k, v in (old_tools.get("exec") or {}).items() if k in _EXEC_KEYS}

        edit = partial(gateway_config.edit_agent, runtime, agent_id)
        on_failure(partial(edit, partial(_set_tools, _listings(old_tools, enabled), old_exec)))
        groups = {group: (on, not on) for group, on in enabled.items()}
        await edit(partial(_set_tools, groups, dialect.exec_config(policy)))

        await _set_mode(runtime, agent_id, request.command_mode, on_failure)

        # Last, as it is the one step that has no undoing.
        patch = dialect.session_policy(policy, sandboxed=is_sandboxed(before))
        await runtime.persist(partial(runtime.call, "sessions.patch", {"key": key, **patch}))
    return UpdatePermissionsResponse()


async def set_exec_approvals(
    runtime: Runtime, request: SetExecApprovalsRequest
) -> SetExecApprovalsResponse:
    if request.file:
        base = {"baseHash": request.base_hash} if request.base_hash else {}
        params = {"file": msgspec.Raw(request.file), **base}
        return SetExecApprovalsResponse(payload=await runtime.call("exec.approvals.set", params))
    if not (request.agent_id and request.role):
        field = "role" if request.agent_id else "agentId"
        raise InvalidArgument("agentId and valid role are required.", field=field)
    runtime.require(CAPABILITY_PERMISSIONS)
    async with runtime.all_or_nothing() as on_failure:
        agent_id = (await runtime.roster()).require(request.agent_id).id
        await _set_mode(runtime, agent_id, _MODES[request.role], on_failure)
    return SetExecApprovalsResponse()


async def _set_mode(
    runtime: Runtime, agent_id: str, mode: CommandMode, on_failure: OnFailure
) -> None:
    """Sets the agent's entry in the approvals file, which its config cannot loosen."""
    policy = runtime.driver.dialect.policy_for(mode)
    before = (await approvals_file.read(runtime)).entry(agent_id)
    on_failure(partial(approvals_file.edit, runtime, agent_id, lambda _: before))
    await approvals_file.edit(
        runtime, agent_id, lambda entry: {**(entry or {}), **policy._asdict()}
    )
    if looser := runtime.driver.dialect.looser_modes(policy):
        await _clear_modes(runtime, agent_id, looser)


async def _clear_modes(runtime: Runtime, agent_id: str, modes: tuple[str, ...]) -> None:
    """It is never undone, as it only returns sessions to their agent's policy."""
    keys = [row.key for row in await sessions_of(runtime, agent_id) if row.permission_mode in modes]
    for key in keys:
        patch = {"key": key, "permissionMode": None}
        await runtime.persist(partial(runtime.call, "sessions.patch", patch))


def is_sandboxed(entry: Json) -> bool:
    sandbox = entry.get("sandbox")
    return isinstance(sandbox, dict) and sandbox.get("mode") == "all"


def _allowed_key(tools: Json) -> str:
    """An `allow` list is the only tools that the agent gets, unless it is empty."""
    return "allow" if tools.get("allow") else "alsoAllow"


def _listings(tools: Json, groups: Iterable[str]) -> dict[str, _Listing]:
    allowed, denied = tools.get(_allowed_key(tools)) or (), tools.get("deny") or ()
    return {group: (group in allowed, group in denied) for group in groups}


def _set_tools(groups: Mapping[str, _Listing], exec_config: Json, entry: Json) -> None:
    """Touches only the named groups, so that what others have put on the lists stays."""
    tools = entry.get("tools") or {}
    key = _allowed_key(tools)
    for side, name in enumerate((key, "deny")):
        old = [item.strip() for item in tools.get(name) or () if item.strip()]
        listed = [item for item in old if item not in groups or groups[item][side]]
        listed += [group for group, listing in groups.items() if listing[side]]
        # Emptying `allow` would allow everything. A group that stays on it is denied all the same.
        tools[name] = list(dict.fromkeys(listed or (old if name == "allow" else ())))
    others = {k: v for k, v in (tools.get("exec") or {}).items() if k not in _EXEC_KEYS}
    tools["exec"] = others | exec_config
    entry["tools"] = {name: value for name, value in tools.items() if value not in ([], {})}
    if not entry["tools"]:
        del entry["tools"]

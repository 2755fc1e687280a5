"""Reads back what an agent may do. Where several settings have a say, the strictest holds."""

from fnmatch import fnmatchcase

from clawplane.adapter import gateway_config
from clawplane.adapter.approvals_file import Approvals
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.session_list import sessions_of
from clawplane.core import codec
from clawplane.core.openclaw import Json
from clawplane.v1.permission_pb2 import (
    COMMAND_MODE_ASK,
    COMMAND_MODE_AUTO,
    COMMAND_MODE_OFF,
    CommandMode,
    GetPermissionsRequest,
    GetPermissionsResponse,
)
from clawplane.v1.profile_pb2 import CAPABILITY_PERMISSIONS

_TOOLS = {
    "group:runtime": ("exec",),
    "group:web": ("web_fetch", "web_search"),
    "group:fs": ("read", "write", "edit"),
}
_OTHER_NAMES = {"group:runtime": ("bash",), "group:web": ("group:openclaw",)}
# OpenClaw's tool profiles that have none of those.
_BARE_PROFILES = ("minimal", "messaging")


async def get_permissions(
    runtime: Runtime, request: GetPermissionsRequest
) -> GetPermissionsResponse:
    await runtime.require_connected()
    runtime.require(CAPABILITY_PERMISSIONS)
    agent = (await runtime.read_roster()).require(request.agent_id)
    if not runtime.driver.dialect.is_openclaw:
        return codec.from_json(agent.permissions or {}, GetPermissionsResponse)
    config = (await runtime.read_as("config.get", {}, gateway_config.Snapshot)).config
    approvals = await runtime.read_as("exec.approvals.get", {}, Approvals)
    own = runtime.driver.dialect.agent_entry(config, agent.id).get("tools") or {}
    shared = config.get("tools") or {}
    floors = (approvals.file.get("defaults"), approvals.entry("*"), approvals.entry(agent.id))
    configured = {**(shared.get("exec") or {}), **(own.get("exec") or {})}
    mode = min(_mode(shared.get("exec"), own.get("exec")), _mode(*floors))
    if mode == COMMAND_MODE_ASK and configured.get("mode") == "auto":
        mode = COMMAND_MODE_AUTO  # a model answers in our place
    looser = []
    if not _offers("group:runtime", shared, own):
        mode = COMMAND_MODE_OFF
    elif mode != COMMAND_MODE_AUTO:
        # The approvals file binds every session on protocol 3, and none on protocol 4.
        most = COMMAND_MODE_AUTO if runtime.driver.dialect.has_permission_modes else _mode(*floors)
        looser = [
            row.key
            for row in await sessions_of(runtime, agent.id)
            if row.policy.security and min(_mode(row.policy._asdict()), most) > mode
        ]
    return GetPermissionsResponse(
        command_mode=mode,
        looser_sessions=looser,
        web_access=_offers("group:web", shared, own),
        file_tools=_offers("group:fs", shared, own),
    )


def _mode(*layers: Json | None) -> CommandMode:
    """Each layer overrides the ones before it. With none, OpenClaw runs commands unasked."""
    security, ask = "full", "off"
    for layer in filter(None, layers):
        security = layer.get("mode") or layer.get("security") or security
        ask = "off" if layer.get("mode") else layer.get("ask") or ask
    if security == "deny":
        return COMMAND_MODE_OFF
    return COMMAND_MODE_AUTO if security == "full" and ask != "always" else COMMAND_MODE_ASK


def _offers(group: str, shared: Json, own: Json) -> bool:
    def named(tool: str, tools: Json, key: str) -> bool:
        names = (tool, group, *_OTHER_NAMES.get(group, ()))
        patterns = (str(pattern).strip().lower() for pattern in tools.get(key) or ())
        return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)

    def offered(tool: str) -> bool:
        lists = [(tools, named(tool, tools, "alsoAllow")) for tools in (shared, own)]
        bare = (own.get("profile") or shared.get("profile")) in _BARE_PROFILES
        return (not bare or any(added for _, added in lists)) and all(
            not named(tool, tools, "deny")
            and (not tools.get("allow") or named(tool, tools, "allow") or added)
            for tools, added in lists
        )

    return any(map(offered, _TOOLS[group]))

"""All that OpenClaw Studio's UI shows of a profile's agents, in one answer."""

import asyncio
from collections.abc import Awaitable, Mapping
from typing import Any, TypeVar

from clawplane.adapter import approvals_file, gateway_config, permissions
from clawplane.adapter.approvals_file import Approvals
from clawplane.adapter.gateway.dialect import Policy
from clawplane.adapter.previews import previews_of
from clawplane.adapter.roster import Listed, Roster
from clawplane.adapter.runtime import UNREACHABLE, Live, Runtime
from clawplane.adapter.session_list import SessionList, SessionRow, settings_of
from clawplane.core.errors import PlaneError, RuntimeRefused
from clawplane.core.openclaw import Json
from clawplane.v1.agent_pb2 import ListAgentsRequest, ListAgentsResponse
from clawplane.v1.profile_pb2 import CAPABILITY_HISTORY
from clawplane.v1.studio_pb2 import Fleet, GetFleetRequest, GetFleetResponse

T = TypeVar("T")

_MAX_PREVIEWS = 64
_LISTING = {"includeGlobal": False, "includeUnknown": False}


async def get_fleet(
    runtime: Runtime, request: GetFleetRequest, avatars: Mapping[str, str]
) -> GetFleetResponse:
    response = GetFleetResponse()
    fleet = response.result
    fleet.config_snapshot = request.cached_config_snapshot or b"null"
    try:
        if CAPABILITY_HISTORY in runtime.driver.capabilities:
            activity = await _from_the_gateway(runtime, fleet)
            response.freshness.CopyFrom(Live().freshness())
        else:
            await runtime.settled()
            activity = await _from_the_log(runtime, response)
            await _add_settings(runtime, fleet)
    except (*UNREACHABLE, RuntimeRefused) as error:
        refused = isinstance(error, RuntimeRefused)
        if refused and "missing scope" not in error.message:
            raise
        activity = await _from_the_log(runtime, response)
        response.degraded, response.error = True, runtime.journal.connection.error or error.message
        response.freshness.CopyFrom(Live(error=response.error).freshness(response.freshness))
        unscoped = refused or runtime.journal.connection.reason == "missing_scope"
        response.reason = "insufficient_scope" if unscoped else "gateway_unavailable"
        response.code = response.reason.upper()
    for seed in fleet.seeds:
        seed.avatar_seed = avatars.get(seed.agent_id, seed.agent_id)
    await _summarise(runtime, fleet, activity)
    return response


async def _from_the_gateway(runtime: Runtime, fleet: Fleet) -> dict[str, int]:
    """Fills in the seeds, and returns when each agent's main session was last active."""
    roster = await runtime.read_roster()
    snapshot, approvals, sessions = await asyncio.gather(
        _optional(gateway_config.read_masked(runtime)),
        _optional(runtime.read_as("exec.approvals.get", {}, Approvals)),
        _optional(_main_sessions(runtime, roster)),
    )
    if snapshot:
        fleet.config_snapshot = gateway_config.shown(snapshot)
    config, activity = (snapshot or {}).get("config") or {}, {}
    for agent in roster.agents:
        session = (sessions or {}).get(roster.main_session(agent).lower())
        entry = runtime.driver.dialect.agent_entry(config, agent.id)
        own = approvals_file.policy_of(approvals or Approvals(), roster, agent.id)
        seed = _seed(
            agent, session or SessionRow(), own, entry, _table(config, "agents", "defaults")
        )
        seed.session_key = roster.main_session(agent)
        fleet.seeds.append(seed)
        if session:
            fleet.session_created_agent_ids.append(agent.id)
            activity[agent.id] = int(session.updated_at or 0)
            held = (
                session.policy.over(own) == session.policy
                and (session.exec_host or "") == seed.session_exec_host
            )
            if held or runtime.driver.dialect.has_permission_modes:  # there a session inherits
                fleet.session_settings_synced_agent_ids.append(agent.id)
    return activity


async def _from_the_log(runtime: Runtime, response: GetFleetResponse) -> dict[str, int]:
    await runtime.journal.outbox.try_to_flush()
    request = ListAgentsRequest(profile=runtime.journal.profile, limit=5000)
    listed = await runtime.journal.client.call(request, ListAgentsResponse)
    response.freshness.CopyFrom(listed.freshness)
    fleet = response.result
    for agent in listed.agents:
        fleet.seeds.add(
            agent_id=agent.agent_id,
            name=agent.name,
            session_key=agent.session_key,
            model=agent.model or None,
        )
        fleet.session_created_agent_ids.append(agent.agent_id)
        if CAPABILITY_HISTORY not in runtime.driver.capabilities:  # it has no settings to sync
            fleet.session_settings_synced_agent_ids.append(agent.agent_id)
    return {agent.agent_id: agent.last_active_at.ToMilliseconds() for agent in listed.agents}


async def _add_settings(runtime: Runtime, fleet: Fleet) -> None:
    """The UI names a model with its provider in front."""
    settings = await settings_of(runtime)
    for seed in fleet.seeds:
        session = settings.get(seed.session_key.lower(), SessionRow())
        if model := session.model or seed.model:
            seed.model = f"{session.model_provider or runtime.profile.kind}/{model}"
        if session.thinking_level:
            seed.thinking_level = session.thinking_level


async def _summarise(runtime: Runtime, fleet: Fleet, activity: Mapping[str, int]) -> None:
    seeds = [seed for seed in fleet.seeds if seed.agent_id in activity]
    if not seeds:
        return
    recent = sorted(seeds, key=lambda seed: -activity[seed.agent_id])[:_MAX_PREVIEWS]
    previews = await _optional(previews_of(runtime, [seed.session_key for seed in recent], 8, 240))
    fleet.suggested_selected_agent_id, latest = fleet.seeds[0].agent_id, 0
    for seed in seeds:
        items = previews.items.get(seed.session_key.lower(), []) if previews else []
        last = {item.role: item.text for item in items}
        patch = Fleet.Patch(
            last_activity_at=activity[seed.agent_id] or None,
            preview_items=items,
            latest_preview=last.get("assistant"),
            last_user_message=last.get("user"),
        )
        if items and items[-1].role == "assistant":
            patch.last_assistant_message_at = items[-1].timestamp or patch.last_activity_at
        if patch.ListFields():
            fleet.summary_patches.add(agent_id=seed.agent_id, patch=patch)
        if patch.last_assistant_message_at > latest:
            fleet.suggested_selected_agent_id = seed.agent_id
            latest = patch.last_assistant_message_at


async def _main_sessions(runtime: Runtime, roster: Roster) -> dict[str, SessionRow]:
    """One search usually finds them all, but it also finds every session of an agent `main`."""
    query = {
        **_LISTING,
        "search": f":{roster.main_key or 'main'}",
        "limit": len(roster.agents) + 200,
    }
    listed = await runtime.read_as("sessions.list", query, SessionList)
    found = {session.key.lower(): session for session in listed.sessions}
    for agent in roster.agents if listed.has_more else ():
        if (key := roster.main_session(agent).lower()) not in found:
            query = {**_LISTING, "agentId": agent.id, "search": key}
            own = await runtime.read_as("sessions.list", query, SessionList)
            found |= {session.key.lower(): session for session in own.sessions}
    return found


def _seed(
    agent: Listed, session: SessionRow, own: Policy, entry: Json, defaults: Json
) -> Fleet.Seed:
    policy = session.policy.over(own)
    host = session.exec_host if session.exec_host in ("sandbox", "gateway", "node") else None
    if permissions.is_sandboxed(entry) and (host or any(policy)):
        host = "sandbox"
    avatar = (agent.identity and (agent.identity.avatar_url or agent.identity.avatar)) or ""
    if session.model_provider and session.model:
        model: str | None = f"{session.model_provider}/{session.model}"
    else:
        model = _model(entry, defaults) or _model(defaults, defaults)
    return Fleet.Seed(
        agent_id=agent.id,
        name=agent.title,
        avatar_url=avatar if avatar.startswith(("http://", "https://", "data:image/")) else None,
        model=model,
        thinking_level=session.thinking_level or _fallback_thinking(agent),
        session_exec_host=host or ("gateway" if any(policy) else None),
        session_exec_security=policy.security,
        session_exec_ask=policy.ask,
    )


def _model(settings: Json, defaults: Json) -> str | None:
    named = _table(settings, "model").get("primary") or settings.get("model")
    if not isinstance(named, str) or not (named := named.strip()):
        return None
    if "/" in named:
        return named
    models = _table(defaults, "models")
    aliases = {str(_table(models, key).get("alias")).lower(): key for key in models}
    return aliases.get(named.lower(), f"anthropic/{named}")


def _table(value: Any, *path: str) -> Json:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


async def _optional(read: Awaitable[T]) -> T | None:
    """The fleet is worth showing without any one of these."""
    try:
        return await read
    except PlaneError:
        return None


def _fallback_thinking(agent: Listed) -> str | None:
    """Given no level, Studio's UI asks for `high`, and cannot chat if the gateway refuses that."""
    return None if "high" in (agent.thinking_options or ["high"]) else agent.thinking_default

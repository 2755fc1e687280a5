"""A gateway's own config: shown without its secrets, and changed without losing others' changes."""

import copy
from collections.abc import Callable

import msgspec

from clawplane.adapter import config_secrets
from clawplane.adapter.runtime import Runtime
from clawplane.core import callers, codec, openclaw
from clawplane.core.errors import RuntimeRefused
from clawplane.core.openclaw import Json
from clawplane.v1 import gateway_pb2
from clawplane.v1.options_pb2 import ROLE_ADMIN


class _Tools(openclaw.Shape):
    profile: str | None = None
    allow: list[str] | None = None
    also_allow: list[str] | None = None
    deny: list[str] | None = None
    exec: Json | None = None


class _Entry(openclaw.Shape):
    tools: _Tools | None = None
    skills: list[str] | None = None


class _Agents(openclaw.Shape):
    entries: dict[str, _Entry] = {}
    listed: list[_Entry] = msgspec.field(default_factory=list, name="list")


class Snapshot(openclaw.Shape):
    exists: bool = True
    valid: bool = True
    hash: str | None = None
    path: str | None = None
    # What the file says, and that with defaults filled in. Only the first may be written back.
    source_config: Json | None = None
    config: Json = {}
    config_revision_hash: str | None = None
    applied_config_hash: str | None = None

    def __post_init__(self) -> None:
        """The config stays as JSON so that it is written back whole. These parts are relied on."""
        for config in (self.config, self.written):
            msgspec.convert(config.get("agents", {}), _Agents)
            msgspec.convert(config.get("tools", {}), _Tools)

    @property
    def written(self) -> Json:
        return self.config if self.source_config is None else self.source_config


async def get_config(
    runtime: Runtime, request: gateway_pb2.GetConfigRequest
) -> gateway_pb2.GetConfigResponse:
    return gateway_pb2.GetConfigResponse(payload=shown(await read_masked(runtime)))


async def list_models(
    runtime: Runtime, request: gateway_pb2.ListModelsRequest
) -> gateway_pb2.ListModelsResponse:
    answer = await runtime.read("models.list", {})
    return codec.view(answer.payload, gateway_pb2.ListModelsResponse)


async def read_masked(runtime: Runtime) -> Json:
    snapshot: Json = config_secrets.masked(await runtime.read_as("config.get", {}, Json))
    if isinstance(config := snapshot.get("config"), dict):
        runtime.driver.dialect.show_agents_as_list(config)
    return snapshot


def shown(snapshot: Json) -> bytes:
    """What the caller may see of it. The file's text is left out: it cannot be masked reliably."""
    if callers.current.get().role < ROLE_ADMIN:
        snapshot = config_secrets.for_any_role(snapshot)
    return msgspec.json.encode({**snapshot, "raw": None})


async def snapshot_of(runtime: Runtime) -> Snapshot:
    return await runtime.ask("config.get", {}, Snapshot)


async def entry_of(runtime: Runtime, agent_id: str) -> Json:
    """The agent's own settings, as the config file has them now."""
    return runtime.driver.dialect.agent_entry((await snapshot_of(runtime)).written, agent_id)


async def edit(runtime: Runtime, change: Callable[[Json], None]) -> None:
    """Applies the change to the config as it is now, and again to a newer one after a conflict.

    It writes with config.set, which unlike config.patch is not limited to three a minute.
    """

    async def attempt() -> None:
        snapshot = await snapshot_of(runtime)
        if snapshot.exists and not snapshot.valid:
            raise RuntimeRefused("The gateway's config is invalid. Run `openclaw doctor` there.")
        if snapshot.exists and not snapshot.hash:
            raise RuntimeRefused("Gateway config hash unavailable; re-run config.get.")
        config = copy.deepcopy(snapshot.written)
        change(config)
        if config != snapshot.written:
            raw = msgspec.json.format(msgspec.json.encode(config), indent=2).decode()
            base = {"baseHash": snapshot.hash} if snapshot.exists else {}
            await runtime.call("config.set", {"raw": raw, **base})

    async def applied() -> bool:
        snapshot = await snapshot_of(runtime)
        return snapshot.applied_config_hash == snapshot.config_revision_hash

    await runtime.persist(attempt)
    await runtime.wait_for(applied, "apply its new config")


async def edit_agent(runtime: Runtime, agent_id: str, change: Callable[[Json], None]) -> None:
    """The agent must exist. It gets an entry only if the change leaves something in it."""

    def change_entry(config: Json) -> None:
        before = runtime.driver.dialect.agent_entry(config, agent_id)
        entry = copy.deepcopy(before)
        change(entry)
        if entry != before:
            runtime.driver.dialect.set_agent_entry(config, agent_id, entry)

    await edit(runtime, change_entry)

"""`[memory.owletto]`, `[agents]` and MEMORY_URL: which memory agents have. The keys are Lobu's."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec

from clawplane.adapter.config_values import agent_tables, convert
from clawplane.adapter.memory import seeds
from clawplane.core.errors import Misconfigured
from clawplane.v1.memory_pb2 import MemoryRecord, Space
from clawplane.v1.wiring_pb2 import Wiring

MOST_RECALLED = 20
SPACE = "[a-z0-9][a-z0-9_-]{0,63}"

ONE_TOKEN = "A gateway's agents share one token, and so one space and one list of whom to message."

_Space = Annotated[str, msgspec.Meta(pattern=f"^{SPACE}$")]
_OWLETTO, _NATIVE = "@lobu/owletto-openclaw", "@openclaw/native-memory"
# An agent of a lobu.toml has these too. They are for its chats, or for running it.
_LOBU_KEYS = (
    *("name", "dir", "description", "providers", "connections", "skills", "network", "tools"),
    *("worker", "schedules", "default_schedule_channel"),
)


class _Owletto(msgspec.Struct, forbid_unknown_fields=True):
    enabled: bool = True
    org: _Space = ""
    name: str = ""
    description: str = ""
    visibility: Literal["public", "private"] = "private"
    models: str = ""
    data: str = ""
    config: str = ""  # early files have it


class _Memory(msgspec.Struct, forbid_unknown_fields=True):
    owletto: _Owletto | None = None


class _Settings(msgspec.Struct, rename="camel"):
    auto_recall: bool = True
    auto_capture: bool = True
    share_captures: bool = False
    recall_limit: Annotated[int, msgspec.Meta(ge=1, le=MOST_RECALLED)] | None = None


class _Plugin(msgspec.Struct, forbid_unknown_fields=True):
    source: str
    slot: Literal["memory", "tool", "provider"]
    enabled: bool = True
    config: dict[str, Any] = {}


class _Plugins(msgspec.Struct, forbid_unknown_fields=True):
    plugins: list[_Plugin] = []


class _Agent(msgspec.Struct, forbid_unknown_fields=True):
    runtime: str = ""
    space: _Space | None = None
    may_message: list[str] = []
    plugins: _Plugins | None = msgspec.field(default=None, name="pluginsConfig")


class Outside(NamedTuple):
    url: str
    token: str

    @property
    def origin(self) -> str:
        return "{0.scheme}://{0.netloc}".format(urlsplit(self.url))

    def at(self, space: str) -> "Outside":
        return self._replace(url=f"{self.origin}/mcp/{space}") if space else self

    def __repr__(self) -> str:
        return f"Outside({self.origin!r})"


class MemoryConfig(NamedTuple):
    # For every agent that has no settings of its own.
    usual: Wiring
    agents: Mapping[str, Wiring]
    outside: Outside | None
    # What sets the space up.
    records: list[MemoryRecord]


def read(path: Path, tables: Mapping[str, Any], environ: Mapping[str, str]) -> MemoryConfig:
    table = convert(tables.get("memory", {}), _Memory, f"{path}, [memory]").owletto
    on = table if table and table.enabled else None
    outside = _outside(environ, on.org if on else "")
    native = table and not on and not outside
    usual = Wiring(
        memory=Wiring.MEMORY_NATIVE if native else Wiring.MEMORY_SHARED, space=on.org if on else ""
    )
    agents = {}
    for name, keys in agent_tables(path, tables).items():
        place = f"{path}, [agents.{name}]"
        agent = convert(keys, _Agent, place, _LOBU_KEYS)
        if agent.runtime and not re.fullmatch("[^/]+/.+", agent.runtime):
            remedy = 'Write profile/agentId, as in "openclaw/main".'
            raise Misconfigured(f"{place}: runtime is {agent.runtime!r}.", remedy=remedy)
        address = (agent.runtime or f"managed/{name}").lower().removesuffix("/*")
        if address in agents:
            raise Misconfigured(f"{place}: another agent's runtime is {address} too.")
        agents[address] = _wiring(agent, place, has_plugin=bool(on or outside))
    # One of which the file says nothing here can be wired like any other.
    agents = {address: wiring for address, wiring in agents.items() if wiring.ListFields()}
    space = Space(title=on.name, description=on.description) if on else Space()
    space.public = bool(on and on.visibility == "public")
    records = seeds.read(path.parent, on.models, on.data) if on and not outside else []
    return MemoryConfig(usual, agents, outside, [MemoryRecord(space=space), *records])


def check_gateways(config: MemoryConfig, kinds: Mapping[str, str]) -> None:
    """Takes the kind of each profile."""
    for scope, wiring in config.agents.items():
        profile, _, agent_id = scope.partition("/")
        if agent_id and kinds.get(profile) == "openclaw" and needs_own_token(wiring):
            remedy = f'Set them where runtime = "{profile}/*", which stands for all its agents.'
            raise Misconfigured(f"The config file, at {scope}: {ONE_TOKEN}", remedy=remedy)


def needs_own_token(wiring: Wiring) -> bool:
    return bool(wiring.space or any(wiring.may_message))


def fault_in_addresses(patterns: Iterable[str]) -> str:
    bare = next((p for p in patterns if p not in ("", "*") and "/" not in p), "")
    return bare and f"has {bare!r}, which is no address. Write profile/agentId."


def _wiring(agent: _Agent, place: str, has_plugin: bool) -> Wiring:
    """An agent's own `pluginsConfig` replaces the default whole."""
    if fault := fault_in_addresses(agent.may_message):
        raise Misconfigured(f"{place}: may_message {fault}")
    wiring = Wiring(space=agent.space, may_message=agent.may_message)
    if agent.plugins is None and not has_plugin:
        return wiring
    settings = _Settings()
    if agent.plugins is not None:
        chosen = (p for p in agent.plugins.plugins if p.slot == "memory" and p.enabled)
        plugin = next(chosen, _Plugin(_NATIVE, "memory"))
        if plugin.source not in (_OWLETTO, _NATIVE):
            raise Misconfigured(
                f"{place}: there is no memory plugin {plugin.source!r}.",
                remedy=f"Use {_OWLETTO} or {_NATIVE}.",
            )
        wiring.memory = Wiring.MEMORY_SHARED if plugin.source == _OWLETTO else Wiring.MEMORY_NATIVE
        settings = convert(plugin.config, _Settings, f"{place}, the memory plugin's config")
    wiring.MergeFrom(Wiring(**msgspec.structs.asdict(settings)))
    return wiring


def _outside(environ: Mapping[str, str], org: str) -> Outside | None:
    if not (url := environ.get("MEMORY_URL", "").strip()):
        return None
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?([/?]\S*)?", url):
        raise Misconfigured(
            "MEMORY_URL must be an http or https URL, with no password in it.",
            remedy="Unset it to use Clawplane's own memory. A token goes in MEMORY_TOKEN.",
        )
    return Outside(url, environ.get("MEMORY_TOKEN", "").strip()).at(org)

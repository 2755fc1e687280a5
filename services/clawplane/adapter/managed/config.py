"""The config file's agents that have no `runtime`, with Lobu's keys, and its `[managed]` table."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from clawplane.adapter.config_values import (
    Table,
    agent_tables,
    at,
    checked_url,
    convert,
    expand,
    folder_in,
)
from clawplane.adapter.managed import folders, providers, servers
from clawplane.core import hosts, tool_policy
from clawplane.core.errors import InvalidArgument, Misconfigured
from clawplane.v1.proxy_pb2 import Pass
from clawplane.v1.worker_pb2 import WorkResponse

PROFILE = "managed"


_FOR_RUNNING = ("providers", "skills", "network", "tools", "worker")


class _Network(msgspec.Struct, forbid_unknown_fields=True):
    allowed: list[str] = []
    denied: list[str] = []


class _Managed(_Network, forbid_unknown_fields=True):
    public_url: str = ""
    idle_minutes: Annotated[float, msgspec.Meta(gt=0)] = 60


class _Tools(_Network, forbid_unknown_fields=True):
    strict: bool = False
    pre_approved: list[str] = []


class _Skills(msgspec.Struct, forbid_unknown_fields=True):
    mcp: dict[str, Table] = {}


class _Worker(msgspec.Struct, forbid_unknown_fields=True):
    nix_packages: list[str] = []


class _Agent(msgspec.Struct):
    """Its other keys are checked with its memory."""

    name: str = ""
    description: str = ""
    dir: str = ""
    providers: list[Table] = []
    skills: Table = {}
    network: Table = {}
    tools: Table = {}
    worker: Table = {}


@dataclass
class Definition:
    id: str
    name: str
    description: str
    # All of its pass that is the same in each of its sandboxes.
    granted: Pass
    # The first is used, and the others when that fails.
    models: list[providers.Model] = field(default_factory=list)
    identity: dict[str, str] = field(default_factory=dict)
    skills: list[WorkResponse.File] = field(default_factory=list)
    # Why it cannot run.
    fault: str = ""


@dataclass
class ManagedConfig:
    # For every sandbox.
    allowed: list[str]
    denied: list[str]
    public_url: str
    idle_seconds: float
    agents: dict[str, Definition] = field(default_factory=dict)
    # What the file asks for that is not done.
    notices: list[str] = field(default_factory=list)


def read(path: Path, tables: Mapping[str, Any], environ: Mapping[str, str]) -> ManagedConfig:
    with at(place := f"{path}, [managed]"):
        table = convert(tables.get("managed", {}), _Managed, place)
        url = checked_url("public_url", expand("public_url", table.public_url, environ))
        config = ManagedConfig(
            _hosts(table.allowed), _hosts(table.denied), url.rstrip("/"), table.idle_minutes * 60
        )
    for name, patterns in (("ALLOWED", config.allowed), ("DISALLOWED", config.denied)):
        with at(variable := f"WORKER_{name}_DOMAINS"):
            patterns += _hosts(re.findall(r"[^\s,]+", environ.get(variable, "")))
    for name, keys in agent_tables(path, tables).items():
        if not keys.get("runtime"):
            config.agents[name] = _Reader(path, name, config, environ).read(keys)
        elif unused := next((key for key in _FOR_RUNNING if key in keys), None):
            config.notices.append(f"{name}: {unused} is not used, as this agent has a runtime.")
    return config


class _Reader:
    def __init__(
        self, path: Path, name: str, config: ManagedConfig, environ: Mapping[str, str]
    ) -> None:
        self._path = path
        self._project = path.absolute().parent
        self._config = config
        self._environ = environ
        granted = Pass(agent=f"{PROFILE}/{name}")
        self._agent = Definition(name, name, "", granted)

    def read(self, keys: Table) -> Definition:
        agent, granted = self._agent, self._agent.granted
        if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,63}", agent.id):
            remedy = "Use up to 64 lower-case letters, digits, - and _."
            raise Misconfigured(f"{self._place()}: that is no id for an agent.", remedy=remedy)
        table = convert(keys, _Agent, self._place())
        agent.name, agent.description = table.name.strip() or agent.id, table.description
        with at(place := self._place("network")):
            network = convert(table.network, _Network, place)
            granted.allowed_hosts.extend(_hosts(network.allowed) + self._config.allowed)
            granted.denied_hosts.extend(_hosts(network.denied) + self._config.denied)
        self._read_providers(table.providers)
        self._read_folder(table.dir.strip().replace("\\", "/"))
        for name, written in convert(table.skills, _Skills, self._place("skills")).mcp.items():
            self._add_server(name, written, self._project, self._place(f"skills.mcp.{name}"))
        self._read_tools(convert(table.tools, _Tools, self._place("tools")))
        if convert(table.worker, _Worker, self._place("worker")).nix_packages:
            self._note("nix_packages is not supported. Install them on the worker's machine.")
        return agent

    def _read_providers(self, tables: list[Table]) -> None:
        agent = self._agent
        with at(place := self._place("providers")):
            for table in (convert(written, providers.Provider, place) for written in tables):
                if table.id in agent.granted.providers:
                    raise InvalidArgument(f"two have the id {table.id!r}.", remedy="Rename one.")
                if lack := providers.lack_of(table):
                    self._note(f"the provider {table.id} is not used: {lack}")
                else:
                    model, provider = providers.read(table, self._environ)
                    agent.models.append(model)
                    agent.granted.providers[table.id].CopyFrom(provider)
        if not agent.models:
            self._fail(f"it has no provider. Add [[agents.{agent.id}.providers]], or a runtime.")

    def _read_folder(self, written: str) -> None:
        folder = folder_in(self._project, written) if written else None
        if written and not folder:
            self._fail(f"there is no folder {self._project / written}. Make it, or correct dir.")
        try:
            self._agent.identity = folders.identity_of(folder)
            skills = folders.skills_in(*(f / "skills" for f in (self._project, folder) if f))
        except OSError as error:
            raise Misconfigured(f"Cannot read {error.filename}: {error.strerror}.") from None
        for path, needs, files in skills:
            self._agent.skills += files
            if not needs.description.strip():
                self._note(f"{path} has no description in its front matter, so it is not offered.")
            if needs.nix_packages:
                self._note(f"nixPackages in {path} is not supported.")
            for name, table in (needs.mcp_servers or {}).items():
                self._add_server(name, table, path.parent, f"{path}, mcpServers.{name}")
            with at(str(path)):
                self._add_hosts(needs.network or folders.Network())

    def _add_hosts(self, network: folders.Network) -> None:
        for text in network.allow:
            if not hosts.Pattern.parse(text).is_one_site:
                remedy = "Only the config file can allow an address, or all hosts."
                raise InvalidArgument(f"a skill cannot allow {text!r}.", remedy=remedy)
        self._agent.granted.allowed_hosts.extend(_hosts(network.allow))
        self._agent.granted.denied_hosts.extend(_hosts(network.deny))

    def _add_server(self, name: str, table: Table, folder: Path, place: str) -> None:
        with at(place):
            server = servers.read(name, table, folder, place, self._environ)
        self._agent.granted.servers[name].CopyFrom(server)

    def _read_tools(self, table: _Tools) -> None:
        for text in table.pre_approved:
            found = re.fullmatch(r"/mcp/([^/]+)/tools/([^/*]+|\*)", text)
            if not found or found[1] not in (*self._agent.granted.servers, "owletto"):
                raise Misconfigured(
                    f"{self._place('tools')}: pre_approved has {text!r}.",
                    remedy="Write /mcp/SERVER/tools/NAME or /mcp/SERVER/tools/*, for one of the"
                    " agent's servers.",
                )
        for patterns in (table.allowed, table.denied):
            patterns[:] = [_as_ours(pattern.strip()) for pattern in patterns]
            for pattern in patterns:
                if not tool_policy.can_match(pattern, self._agent.granted.servers):
                    self._note(f"{pattern} in its tools matches none that it has, so does nothing.")
        self._agent.granted.tools.CopyFrom(Pass.Tools(**msgspec.structs.asdict(table)))

    def _place(self, table: str = "") -> str:
        return f"{self._path}, [{'.'.join(filter(None, ('agents', self._agent.id, table)))}]"

    def _note(self, words: str) -> None:
        self._config.notices.append(f"{self._agent.id}: {words}")

    def _fail(self, words: str) -> None:
        self._agent.fault = f"{self._agent.id} cannot run: {words}"
        self._config.notices.append(self._agent.fault)


def _as_ours(pattern: str) -> str:
    pattern = pattern.replace("mcp__owletto__", tool_policy.mcp_name(tool_policy.OWN_SERVER, ""))
    return re.sub(r"(?i)^(bash\(\*\)|exec)$", tool_policy.SHELL, pattern)


def _hosts(patterns: Iterable[str]) -> list[str]:
    return [text.strip() for text in patterns if hosts.Pattern.parse(text)]

"""The commands and their flags. Each imports what it needs only when it runs, to start quickly."""

import io
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli import (
    backup_commands,
    channel_commands,
    flags,
    memory_commands,
    work_commands,
    worker_commands,
)
from clawplane.cli.flags import Address, Config, Discover, Json, StateDir, flag
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer(
    help="A control plane for fleets of AI agents.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
)
approvals_app = typer.Typer(invoke_without_command=True)
profile_app = typer.Typer(invoke_without_command=True)
token_app = typer.Typer(invoke_without_command=True)
import_app = typer.Typer(
    help="Move in from another program, whose files are only read.", no_args_is_help=True
)
app.add_typer(approvals_app, name="approvals")
app.add_typer(profile_app, name="profile")
app.add_typer(token_app, name="token")
app.add_typer(work_commands.app)
app.add_typer(memory_commands.app, name="memory")
app.add_typer(channel_commands.app, name="channels")
app.add_typer(worker_commands.app)
app.add_typer(backup_commands.app)
app.add_typer(import_app, name="import")


class Service(StrEnum):
    projection = "projection"
    memory = "memory"
    adapter = "adapter"
    scheduler = "scheduler"
    channels = "channels"
    proxy = "proxy"
    worker = "worker"
    facade = "facade"


class Role(StrEnum):
    viewer = "viewer"
    operator = "operator"
    admin = "admin"
    chat = "chat"
    agent = "agent"


class LogLevel(StrEnum):
    debug = "debug"
    info = "info"
    warning = "warning"


class Grouping(StrEnum):
    agent = "agent"
    model = "model"
    day = "day"


Folder = Annotated[Path | None, typer.Argument(help="Its folder, if not the one in ~/.openclaw.")]
Host = Annotated[str, flag("host", "The address to listen on.")]
Port = Annotated[int, flag("port", "The HTTP port; 0 picks a free one.", min=0, max=65535)]
GrpcPort = Annotated[int, flag("grpc-port", "The gRPC port; 0 picks a free one.", min=0, max=65535)]
Gateway = Annotated[
    str | None,
    flag(
        "gateway", "Save this URL, with OPENCLAW_GATEWAY_TOKEN, as the default profile `openclaw`."
    ),
]
AllowedHosts = Annotated[
    list[str] | None,
    flag("allowed-host", "A name that browsers may use for this server. Repeatable."),
]
Rebuild = Annotated[bool, flag("rebuild", "First rebuild the read models from the event log.")]
EmbeddingModel = Annotated[
    str,
    flag(
        "embedding-model",
        "For memory: an ONNX model on the Hugging Face hub, a folder, or `none`.",
        callback=lambda name: "" if name.lower() == "none" else name,
    ),
]
WorkerMemory = Annotated[
    float, flag("worker-memory", "Gigabytes for sandboxes; 0 is three quarters of all.", min=0)
]
WorkersAt = Annotated[
    str, flag("workers-at", "A host:port where workers on other machines join, over TLS.")
]
RetentionDays = Annotated[
    int, flag("retention-days", "Delete history that is older; 0 keeps all.", min=0, max=36500)
]
JsonLogs = Annotated[bool, flag("json-logs", "Log a JSON object on each line.")]
Level = Annotated[LogLevel, flag("log-level", "`debug` logs every call, with its id and time.")]
_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
Name = Annotated[str, typer.Argument(help="The profile's name.")]
ApprovalId = Annotated[
    str, typer.Argument(metavar="ID", help="The approval's id, or the start of it.")
]


def _print_version(asked: bool) -> None:
    if asked:
        from clawplane.core.version import version

        print(version())
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


@app.command()
def up(
    host: Host = "127.0.0.1",
    port: Port = 7780,
    grpc_port: GrpcPort = 7781,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    config: Config = None,
    gateway: Gateway = None,
    discover: Discover = True,
    allowed_host: AllowedHosts = None,
    rebuild: Rebuild = False,
    embedding_model: EmbeddingModel = _EMBEDDING_MODEL,
    worker_memory: WorkerMemory = 0,
    workers_at: WorkersAt = "",
    retention_days: RetentionDays = 0,
    json_logs: JsonLogs = False,
    log_level: Level = LogLevel.info,
) -> None:
    """Run every service in this process."""
    from clawplane.cli import hosting, logs

    hosts = tuple(allowed_host or ())
    setup = hosting.Setup(
        state_dir,
        host,
        port,
        grpc_port,
        hosts,
        config,
        gateway,
        discover,
        rebuild,
        embedding_model,
        worker_memory=worker_memory,
        workers_at=workers_at,
        retention_days=retention_days,
    )
    logs.set_up("up", json_logs, log_level)
    hosting.run(hosting.all_in_one(setup))


@app.command()
def serve(
    name: Service,
    host: Host = "127.0.0.1",
    port: Port = 7780,
    grpc_port: GrpcPort = 7781,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    config: Config = None,
    gateway: Gateway = None,
    allowed_host: AllowedHosts = None,
    rebuild: Rebuild = False,
    embedding_model: EmbeddingModel = _EMBEDDING_MODEL,
    worker_memory: WorkerMemory = 0,
    workers_at: WorkersAt = "",
    retention_days: RetentionDays = 0,
    json_logs: JsonLogs = False,
    log_level: Level = LogLevel.info,
    projection: Annotated[
        str, flag("projection", "The projection's host:port.")
    ] = "127.0.0.1:7782",
    adapter: Annotated[str, flag("adapter", "The adapter's host:port.")] = "127.0.0.1:7783",
    scheduler: Annotated[str, flag("scheduler", "The scheduler's host:port.")] = "127.0.0.1:7784",
    memory: Annotated[str, flag("memory", "The memory service's host:port.")] = "127.0.0.1:7785",
    channels: Annotated[str, flag("channels", "The channels' host:port.")] = "127.0.0.1:7786",
    proxy: Annotated[str, flag("proxy", "The proxy's host:port.")] = "127.0.0.1:7787",
    egress: Annotated[str, flag("egress", "And its one for sandboxes.")] = "127.0.0.1:7788",
    facade: Annotated[str, flag("facade", "The facade's URL, if not --host and --port.")] = "",
    join: Annotated[str, flag("join", "For a worker: the adapter's --workers-at.")] = "",
    metrics_port: Annotated[
        int, flag("metrics-port", "Serves its own metrics, with no token.", min=0, max=65535)
    ] = 0,
    key_file: Annotated[
        Path | None, flag("key-file", "The key that services share; made if it is missing.")
    ] = None,
    worker_key_file: Annotated[
        Path | None, flag("worker-key-file", "The key that the adapter shares with its workers.")
    ] = None,
) -> None:
    """Run one service.

    All but the facade and the worker listen on --host, at the port of their own address.
    """
    from clawplane.cli import hosting, logs

    hosts = tuple(allowed_host or ())
    setup = hosting.Setup(
        state_dir,
        host,
        port,
        grpc_port,
        hosts,
        config,
        gateway,
        False,
        rebuild,
        embedding_model,
        facade,
        egress,
        join=join,
        worker_memory=worker_memory,
        workers_at=workers_at,
        retention_days=retention_days,
    )
    places_of = {
        "projection": projection,
        "memory": memory,
        "adapter": adapter,
        "scheduler": scheduler,
        "channels": channels,
        "proxy": proxy,
    }
    logs.set_up(name, json_logs, log_level)
    if metrics_port:
        hosting.serve_metrics(host, metrics_port)
    hosting.run(hosting.one_service(name, setup, places_of, key_file, worker_key_file))


@app.command()
def doctor(
    state_dir: StateDir = DEFAULT_STATE_DIR,
    config: Config = None,
    discover: Discover = True,
    address: Address = None,
    json: Json = False,
) -> None:
    """Check the config, the stores and each profile, whether or not Clawplane is running."""
    from clawplane.cli.doctor import examine

    raise typer.Exit(examine(Place(state_dir, address), config, discover, json))


@app.command()
def agents(
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List the agents of every runtime."""
    from clawplane.cli import fleet, remote

    remote.run(Place(state_dir, address), fleet.list_agents, profile, json)


@app.command()
def chat(
    agent: Annotated[
        str, typer.Argument(help="profile/agentId, or an id on the default profile.")
    ] = "",
    message: Annotated[
        list[str] | None, typer.Argument(help="Else standard input is read.")
    ] = None,
    session: Annotated[str, flag("session", "A session other than the agent's main one.")] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Talk to an agent. Replies stream, approvals are asked about, and Ctrl-C stops a reply."""
    from clawplane.cli.chat import converse

    raise typer.Exit(
        converse(Place(state_dir, address), agent, " ".join(message or ()), session, json)
    )


@app.command()
def tail(
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    session: Annotated[str, flag("session", "Only the session with this key.")] = "",
    after: Annotated[int | None, flag("after", "Replay from this event id.", min=0)] = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Follow the event log. Streamed pieces of replies are shown only with --json."""
    from clawplane.cli import remote
    from clawplane.cli.tail import follow

    remote.run(Place(state_dir, address), follow, profile, agent, session, after, json)


@app.command()
def usage(
    by: Annotated[Grouping, flag("by", "What each row is.")] = Grouping.agent,
    since: Annotated[str, flag("since", "The first day, as YYYY-MM-DD in UTC.")] = "",
    until: Annotated[str, flag("until", "The last day.")] = "",
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show tokens and cost, by default for the last 30 days."""
    from clawplane.cli import remote
    from clawplane.cli.usage import show
    from clawplane.v1.usage_pb2 import GetUsageRequest

    request = GetUsageRequest(profile=profile, agent_id=agent, since=since, until=until)
    remote.run(Place(state_dir, address), show, request, by.value, json)


@approvals_app.callback()
def approvals(
    context: typer.Context,
    every: Annotated[
        bool, flag("all", "Include those that have been answered or have expired.")
    ] = False,
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List the commands that agents are waiting to run, or answer one."""
    if context.invoked_subcommand is None:
        from clawplane.cli import inbox, remote

        remote.run(Place(state_dir, address), inbox.list_approvals, profile, every, json)


@approvals_app.command()
def allow(
    approval: ApprovalId,
    always: Annotated[
        bool, typer.Option("--always", help="And do not ask about it again.")
    ] = False,
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Let the command run."""
    from clawplane.cli import inbox, remote

    decision = "allow-always" if always else "allow-once"
    remote.run(Place(state_dir, address), inbox.answer, profile, approval, decision, json)


@approvals_app.command()
def deny(
    approval: ApprovalId,
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Refuse the command."""
    from clawplane.cli import inbox, remote

    remote.run(Place(state_dir, address), inbox.answer, profile, approval, "deny", json)


@profile_app.callback()
def profile(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List or change the connections to runtimes."""
    if context.invoked_subcommand is None:
        list_profiles(state_dir, address, json)


@profile_app.command("list")
def list_profiles(
    state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Show each profile and the state of its connection."""
    from clawplane.cli import profiles, remote

    remote.run(Place(state_dir, address), profiles.show, json)


@profile_app.command("set")
def set_profile(
    name: Name,
    kind: Annotated[
        str | None,
        flag(
            "kind",
            "openclaw (the default), hermes, claude-code, anthropic, openrouter, local, claw3d,"
            " custom or demo.",
        ),
    ] = None,
    url: Annotated[str | None, flag("url", "The runtime, such as ws://127.0.0.1:18789.")] = None,
    ask_token: Annotated[
        bool, flag("ask-token", "Read its token or API key from a prompt or a pipe.")
    ] = False,
    model: Annotated[
        str | None, flag("model", "The model of agents that have none of their own.")
    ] = None,
    folder: Annotated[
        str | None, flag("folder", "A gateway's state folder, or where Claude Code works.")
    ] = None,
    max_jobs: Annotated[
        int | None, flag("max-jobs", "The most jobs that run on it at once.")
    ] = None,
    default: Annotated[bool, flag("default", "Make it the default profile.")] = False,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Add or change a profile. What is not given stays as it is."""
    from clawplane.cli import profiles, remote

    token = profiles.read_token() if ask_token else None
    fields = {
        "name": name,
        "kind": kind,
        "url": url,
        "token": token,
        "model": model,
        "folder": folder,
        "maxJobs": max_jobs,
        "default": default,
    }
    remote.run(Place(state_dir, address), profiles.put, fields, json)


@profile_app.command()
def remove(
    name: Name, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Disconnect a profile and forget its token. Its history stays."""
    from clawplane.cli import profiles, remote

    remote.run(Place(state_dir, address), profiles.remove, name, json)


@token_app.callback()
def token(
    context: typer.Context,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List, make or revoke named access tokens."""
    if context.invoked_subcommand is None:
        list_tokens(state_dir, address, json)


@token_app.command("list")
def list_tokens(
    state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Show each token's name and role."""
    from clawplane.cli import remote, tokens

    remote.run(Place(state_dir, address), tokens.show, json)


@token_app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for. The audit shows this.")],
    role: Annotated[Role, flag("role", "What it may do.")] = Role.viewer,
    speaks_for: Annotated[
        str, flag("for", "With --role agent: profile/agentId, or a whole profile.")
    ] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Make a token, and print it once."""
    from clawplane.cli import remote, tokens

    remote.run(Place(state_dir, address), tokens.create, name, role.value, speaks_for, json)


@token_app.command()
def revoke(
    name: str, state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None, json: Json = False
) -> None:
    """Revoke a token, and end its open streams."""
    from clawplane.cli import remote, tokens

    remote.run(Place(state_dir, address), tokens.revoke, name, json)


@import_app.command()
def studio(
    folder: Folder = None,
    profile: Annotated[str, flag("profile", "Put the events under this existing profile.")] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Bring in OpenClaw Studio's gateway, preferences and event log. Repeating it is harmless."""
    from clawplane.cli import importing, remote

    report = remote.run(
        Place(state_dir, address), importing.from_studio, folder, profile, state_dir
    )
    raise typer.Exit(report.print(json))


@import_app.command()
def claw3d(
    folder: Folder = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Bring in Claw3D's saved profiles. Repeating it is harmless."""
    from clawplane.cli import importing, remote

    raise typer.Exit(
        remote.run(Place(state_dir, address), importing.from_claw3d, folder).print(json)
    )


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its log repeats our errors, less clearly
    # uvloop forks to start a program, and gRPC's threads would start again and crash the child.
    os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a reply can hold any character
    from clawplane.core.errors import PlaneError

    try:
        app()
    except PlaneError as error:
        from clawplane.cli.output import line

        sys.exit(line(f"clawplane: {error.message} {error.remedy}").rstrip())

"""The commands that run and check a server, and their flags."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import Address, Config, Discover, Json, StateDir, flag
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer()


class Service(StrEnum):
    projection = "projection"
    memory = "memory"
    adapter = "adapter"
    scheduler = "scheduler"
    channels = "channels"
    proxy = "proxy"
    worker = "worker"
    facade = "facade"


class LogLevel(StrEnum):
    debug = "debug"
    info = "info"
    warning = "warning"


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
    from clawplane.cli import hosting, logs, process
    from clawplane.cli.setup import Setup

    hosts = tuple(allowed_host or ())
    setup = Setup(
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
    process.run(hosting.all_in_one(setup))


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
    from clawplane.cli import hosting, logs, process
    from clawplane.cli.setup import Setup

    hosts = tuple(allowed_host or ())
    setup = Setup(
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
        process.serve_metrics(host, metrics_port)
    process.run(hosting.one_service(name, setup, places_of, key_file, worker_key_file))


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

"""`clawplane up` and `clawplane serve`."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from clawplane.cli import logs
from clawplane.cli.flags import Config, Discover, StateDir, command, flag
from clawplane.cli.places import DEFAULT_STATE_DIR
from clawplane.cli.setup import Setup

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


@dataclass
class Server:
    host: Host = "127.0.0.1"
    port: Port = 7780
    grpc_port: GrpcPort = 7781
    state_dir: StateDir = DEFAULT_STATE_DIR
    config: Config = None
    gateway: Gateway = None
    allowed_host: AllowedHosts = None
    rebuild: Rebuild = False
    embedding_model: EmbeddingModel = "Xenova/all-MiniLM-L6-v2"
    worker_memory: WorkerMemory = 0
    workers_at: WorkersAt = ""
    retention_days: RetentionDays = 0
    json_logs: JsonLogs = False
    log_level: Level = LogLevel.info

    def setup(self, **more: Any) -> Setup:
        return Setup(
            state_dir=self.state_dir,
            host=self.host,
            port=self.port,
            grpc_port=self.grpc_port,
            allowed_hosts=tuple(self.allowed_host or ()),
            config=self.config,
            gateway=self.gateway,
            rebuild=self.rebuild,
            embedding_model=self.embedding_model,
            worker_memory=self.worker_memory,
            workers_at=self.workers_at,
            retention_days=self.retention_days,
            **more,
        )


@command(app)
def up(server: Server, discover: Discover = True) -> None:
    """Run every service in this process."""
    from clawplane.cli import hosting, process

    logs.set_up("up", server.json_logs, server.log_level)
    process.run(hosting.all_in_one(server.setup(discover=discover)))


@command(app)
def serve(
    server: Server,
    name: Service,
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
    from clawplane.cli import hosting, process

    setup = server.setup(facade_url=facade, egress=egress, join=join)
    places_of = {
        "projection": projection,
        "memory": memory,
        "adapter": adapter,
        "scheduler": scheduler,
        "channels": channels,
        "proxy": proxy,
    }
    logs.set_up(name, server.json_logs, server.log_level)
    if metrics_port:
        process.serve_metrics(server.host, metrics_port)
    process.run(hosting.one_service(name, setup, places_of, key_file, worker_key_file))

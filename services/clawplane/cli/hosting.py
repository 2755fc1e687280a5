"""Wires the services together: all in one process, or one to a process."""

import asyncio
import errno
import gc
import logging
import os
import resource
import secrets
import shlex
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import uvloop
from prometheus_client import start_http_server

from clawplane.cli import places
from clawplane.core import metrics, sockets
from clawplane.core.client import Client, Peer
from clawplane.core.errors import InvalidArgument, Misconfigured
from clawplane.core.files import exclusive, read_or_create, write_private
from clawplane.core.retention import Retention
from clawplane.core.tasks import background
from clawplane.v1.options_pb2 import (
    OWNER_ADAPTER,
    OWNER_CHANNELS,
    OWNER_MEMORY,
    OWNER_PROJECTION,
    OWNER_PROXY,
    OWNER_SCHEDULER,
)

logger = logging.getLogger(__name__)

# In the order in which they are started.
_OWNERS = {
    "projection": OWNER_PROJECTION,
    "memory": OWNER_MEMORY,
    "adapter": OWNER_ADAPTER,
    "scheduler": OWNER_SCHEDULER,
    "channels": OWNER_CHANNELS,
    "proxy": OWNER_PROXY,
}
_MOST_REPLICAS = 64
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Setup:
    state_dir: Path
    host: str = "127.0.0.1"
    port: int = 0
    grpc_port: int = 0
    allowed_hosts: tuple[str, ...] = ()
    config: Path | None = None
    gateway: str | None = None
    discover: bool = False
    rebuild: bool = False
    # Empty is none, and recall goes by words alone.
    embedding_model: str = ""
    # As the adapter reaches it. By default at `host` and `port`.
    facade_url: str = ""
    # The proxy's address for sandboxes, and the key that workers have.
    egress: str = ""
    worker_key: str = ""
    # Where workers on other machines join over TLS: as the adapter listens, and as one dials.
    workers_at: str = ""
    join: str = ""
    # For a worker's sandboxes, in gigabytes. Zero is three quarters of all.
    worker_memory: float = 0
    # Seconds in the unit that waits are measured in. Tests shorten it.
    unit: float = 1.0
    retention_days: float = 0

    @property
    def retention(self) -> Retention:
        return Retention(self.retention_days, self.unit)


@dataclass(frozen=True)
class Doors:
    """Where the facade can be reached from this machine."""

    url: str
    grpc_address: str
    token: str


def run(services: AbstractAsyncContextManager[str]) -> None:
    """Prints what the services yield once they are up, and runs them until told to stop."""

    async def host() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with background(metrics.watch_loop()), services as greeting:
            # What start-up made lives for ever, so the collector need not keep looking at it.
            gc.freeze()
            # Young objects are looked at rarely, and all others often enough to keep memory flat.
            gc.set_threshold(20_000, 4, 2)
            print(greeting, flush=True)
            await stop.wait()

    with suppress(ValueError, OSError):  # each stream client takes a descriptor
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(host())


def serve_metrics(host: str, port: int) -> None:
    """With no token, so it is for a private network."""
    _listen(host, port, "--metrics-port").close()
    start_http_server(port, host)


@asynccontextmanager
async def all_in_one(setup: Setup) -> AsyncIterator[str]:
    async with plane(setup) as doors:
        elsewhere = setup.state_dir != places.DEFAULT_STATE_DIR.expanduser()
        where = f" --state-dir {shlex.quote(str(setup.state_dir))}" if elsewhere else ""
        yield (
            f"Clawplane is up, with its data in {setup.state_dir}\n"
            f"  Sign in  {doors.url}/?access_token={quote(doors.token, safe='')}\n"
            f"  gRPC     {doors.grpc_address}\n"
            f"  Try      {_command()} chat demo/main{where}"
        ) + (
            f"\n  Move in  {_command()} import studio{where}  (OpenClaw Studio's data was found)"
            if _sees_studio(setup.state_dir)
            else ""
        )


def _sees_studio(state_dir: Path) -> bool:
    from clawplane.adapter import discovery

    folder = discovery.state_dir(os.environ) / places.STUDIO_FOLDER
    return folder.is_dir() and not (state_dir / places.STUDIO_IMPORTED_FILE).exists()


@asynccontextmanager
async def plane(setup: Setup) -> AsyncIterator[Doors]:
    from clawplane.cli.config import checked_config

    async with AsyncExitStack() as stack:
        # What is most often wrong is found first, before any runtime hears from us.
        stack.enter_context(exclusive(setup.state_dir, "up"))
        listener = stack.enter_context(_claim_ports(setup))
        setup = replace(setup, port=listener.getsockname()[1])
        # A socket's path may be only 100 bytes long, which a state folder can pass.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="clawplane-"))
        places_of = {name: f"unix:{folder}/{name}" for name in _OWNERS}
        key = secrets.token_urlsafe(32)
        worker_key = _worker_key(setup, None) if setup.workers_at else secrets.token_urlsafe(32)
        setup = replace(setup, egress=f"unix:{folder}/egress", worker_key=worker_key)
        await stack.enter_async_context(_worker_door(setup, places_of["adapter"]))
        client = await stack.enter_async_context(_client(places_of, key))
        for name, address in places_of.items():
            await stack.enter_async_context(_service(name, setup, client, address, key))
        if setup.config and checked_config(setup.config).managed.agents:
            await stack.enter_async_context(_worker(setup, places_of["adapter"]))
        yield await stack.enter_async_context(_facade(setup, client, listener, key))


@asynccontextmanager
async def one_service(
    name: str,
    setup: Setup,
    places_of: Mapping[str, str],
    key_file: Path | None,
    worker_key_file: Path | None,
) -> AsyncIterator[str]:
    """`places_of` has the address of each service that others call."""
    if name == "worker":
        async with _lone_worker(setup, places_of["adapter"], worker_key_file):
            yield f"The worker is up, and dials {setup.join or places_of['adapter']}"
        return
    if name == "adapter":
        setup = replace(setup, worker_key=_worker_key(setup, worker_key_file))
    if name == "proxy":
        setup = replace(setup, egress=_address(setup.host, setup.egress.rpartition(":")[2]))
    key = read_or_create(key_file or setup.state_dir / "internal-key")
    async with _client(places_of, key) as client:
        if name == "facade":
            with _claim_ports(setup) as listener:
                async with _facade(setup, client, listener, key) as doors:
                    yield f"The facade is up at {doors.url}, and for gRPC at {doors.grpc_address}"
            return
        address = _address(setup.host, places_of[name].rpartition(":")[2])
        door = _worker_door(setup, places_of[name]) if name == "adapter" else nullcontext()
        async with _service(name, setup, client, address, key), door:
            yield f"The {name} is up at {address}"


def _client(places_of: Mapping[str, str], key: str) -> Client:
    peers = {owner: Peer(f"The {name} service", places_of[name]) for name, owner in _OWNERS.items()}
    return Client(peers, key)


def _service(
    name: str, setup: Setup, client: Client, address: str, key: str
) -> AbstractAsyncContextManager[int]:
    """Each is imported only by the process that runs it."""
    if name == "adapter":
        return _adapter(setup, client, address, key)
    if name == "memory":
        from clawplane.memory import service as memory

        model = setup.embedding_model
        return memory.running(setup.state_dir, model, client, address, key, setup.unit)
    if name == "channels":
        from clawplane.channels import service as channels

        return channels.running(setup.state_dir, client, address, key, setup.retention, setup.unit)
    if name == "proxy":
        from clawplane.proxy import service as proxy

        return proxy.running(setup.state_dir, client, address, key, setup.egress, setup.unit)
    if name == "scheduler":
        from clawplane.scheduler import service

        return service.running(
            setup.state_dir, places.redis_url(), client, address, key, setup.retention
        )
    from clawplane.projection.service import running

    return running(setup.state_dir, address, key, setup.rebuild, setup.retention)


def _adapter(
    setup: Setup, client: Client, address: str, key: str
) -> AbstractAsyncContextManager[int]:
    from clawplane.adapter import discovery
    from clawplane.adapter.managed.parts import Around
    from clawplane.adapter.service import Options, running
    from clawplane.cli.config import checked_config

    configured = checked_config(setup.config)
    found = None
    if setup.discover:
        try:
            found = discovery.discover(os.environ)
        except Misconfigured as error:  # somebody else's file does not stop us
            logger.warning("%s %s", error.message, error.remedy)
    try:
        gateway = discovery.named(setup.gateway, os.environ) if setup.gateway else None
    except InvalidArgument as error:
        raise Misconfigured(f"--gateway: {error.message}", remedy=error.remedy) from None
    here = "http://" + _address(_EVERY_ADDRESS.get(setup.host, setup.host), setup.port)
    facade_url = setup.facade_url.rstrip("/") or here
    for notice in configured.managed.notices:
        logger.warning("%s", notice)
    files = (setup.config, setup.config.with_name(".env")) if setup.config else ()
    around = Around(
        facade_url, setup.egress, [str(p.absolute()) for p in (setup.state_dir, *files)]
    )
    options = Options(
        setup.state_dir,
        configured,
        around,
        setup.worker_key,
        found,
        gateway,
        setup.unit,
        setup.retention,
    )
    return running(options, client, address, key)


def _worker_key(setup: Setup, file: Path | None) -> str:
    return read_or_create(file or setup.state_dir / "worker-key")


@asynccontextmanager
async def _worker_door(setup: Setup, adapter: str) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        if setup.workers_at:
            from clawplane.cli.worker_link import listening

            place = sockets.host_and_port(setup.workers_at)
            listener = stack.enter_context(_listen(*place, "--workers-at"))
            ends = {"adapter": adapter, "egress": setup.egress}
            await stack.enter_async_context(
                listening(listener, setup.state_dir, setup.worker_key, ends)
            )
        yield


@asynccontextmanager
async def _lone_worker(setup: Setup, adapter: str, key_file: Path | None) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        if setup.join:
            from clawplane.cli.worker_link import TOKEN_VARIABLE, joining

            token = os.environ.get(TOKEN_VARIABLE, "")
            key, ends = await stack.enter_async_context(joining(setup.join, token))
            setup, adapter = replace(setup, worker_key=key, egress=ends["egress"]), ends["adapter"]
        else:
            setup = replace(setup, worker_key=_worker_key(setup, key_file))
        setup = replace(setup, state_dir=_replicas_folder(stack, setup.state_dir))
        await stack.enter_async_context(_worker(setup, adapter))
        yield


def _replicas_folder(stack: AsyncExitStack, state_dir: Path) -> Path:
    """Workers that share a volume each take its first folder that is free."""
    folders = [state_dir, *(state_dir / f"replica-{n}" for n in range(2, _MOST_REPLICAS + 1))]
    for folder in folders[:-1]:
        with suppress(Misconfigured):
            stack.enter_context(exclusive(folder, "replica"))
            return folder
    stack.enter_context(exclusive(folders[-1], "replica"))
    return folders[-1]


@asynccontextmanager
async def _worker(setup: Setup, adapter: str) -> AsyncIterator[None]:
    from clawplane.worker.service import Options, running

    options = Options(setup.state_dir, setup.egress, int(setup.worker_memory * 10**9))
    peers = {OWNER_ADAPTER: Peer("The adapter service", adapter)}
    async with Client(peers, setup.worker_key) as client, running(options, client):
        yield


@asynccontextmanager
async def _facade(
    setup: Setup, client: Client, listener: socket.socket, key: str
) -> AsyncIterator[Doors]:
    from clawplane.facade.service import Options, running

    token = places.token_in_environment() or read_or_create(setup.state_dir / places.TOKEN_FILE)
    if not (token.isascii() and token.isprintable()):
        raise Misconfigured("The access token must be printable ASCII, as it travels in a header.")
    host, port = _EVERY_ADDRESS.get(setup.host, setup.host), listener.getsockname()[1]
    options = Options(
        listener,
        _address(setup.host, setup.grpc_port),
        token,
        key,
        (*setup.allowed_hosts, host),
        heartbeat_seconds=15 * setup.unit,
    )
    async with running(options, client) as grpc_port:
        doors = Doors(f"http://{_address(host, port)}", _address(host, grpc_port), token)
        write_private(setup.state_dir / places.ADDRESS_FILE, f"{doors.grpc_address}\n".encode())
        yield doors


@contextmanager
def _claim_ports(setup: Setup) -> Iterator[socket.socket]:
    """Yields the HTTP socket. The gRPC port is only tried: gRPC opens it, but hides why not."""
    with _listen(setup.host, setup.port, "--port") as listener:
        _listen(setup.host, setup.grpc_port, "--grpc-port").close()
        yield listener


def _listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message, remedy = f"Port {port} is already in use.", f"Choose another with {flag}."
        else:
            cause = (error.strerror or "").partition(" (while")[0]
            message = f"Cannot listen on {_address(host, port)}: {cause}."
            remedy = f"Check --host and {flag}."
        raise Misconfigured(message, remedy=remedy) from None


def _address(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _command() -> str:
    """How this program can be run again from the same folder."""
    return "clawplane" if shutil.which("clawplane") == sys.argv[0] else shlex.quote(sys.argv[0])

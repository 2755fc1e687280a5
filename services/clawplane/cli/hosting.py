"""Wires the services together: all in one process, or one to a process."""

import logging
import os
import secrets
import shlex
import shutil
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
)
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from clawplane.cli import places, worker_hosting
from clawplane.cli.process import address_of, listen
from clawplane.cli.setup import Setup
from clawplane.core.client import Client, Peer
from clawplane.core.errors import InvalidArgument, Misconfigured
from clawplane.core.files import exclusive, read_or_create, write_private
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
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Doors:
    """Where the facade can be reached from this machine."""

    url: str
    grpc_address: str
    token: str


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
        worker_key = (
            worker_hosting.key_of(setup, None) if setup.workers_at else secrets.token_urlsafe(32)
        )
        setup = replace(setup, egress=f"unix:{folder}/egress", worker_key=worker_key)
        await stack.enter_async_context(worker_hosting.door(setup, places_of["adapter"]))
        client = await stack.enter_async_context(_client(places_of, key))
        for name, address in places_of.items():
            await stack.enter_async_context(_service(name, setup, client, address, key))
        if setup.config and checked_config(setup.config).managed.agents:
            await stack.enter_async_context(worker_hosting.running(setup, places_of["adapter"]))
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
        async with worker_hosting.alone(setup, places_of["adapter"], worker_key_file):
            yield f"The worker is up, and dials {setup.join or places_of['adapter']}"
        return
    if name == "adapter":
        setup = replace(setup, worker_key=worker_hosting.key_of(setup, worker_key_file))
    if name == "proxy":
        setup = replace(setup, egress=address_of(setup.host, setup.egress.rpartition(":")[2]))
    key = read_or_create(key_file or setup.state_dir / "internal-key")
    async with _client(places_of, key) as client:
        if name == "facade":
            with _claim_ports(setup) as listener:
                async with _facade(setup, client, listener, key) as doors:
                    yield f"The facade is up at {doors.url}, and for gRPC at {doors.grpc_address}"
            return
        address = address_of(setup.host, places_of[name].rpartition(":")[2])
        door = worker_hosting.door(setup, places_of[name]) if name == "adapter" else nullcontext()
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
            logger.warning("%s", error.explained)
    try:
        gateway = discovery.named(setup.gateway, os.environ) if setup.gateway else None
    except InvalidArgument as error:
        raise Misconfigured(f"--gateway: {error.message}", remedy=error.remedy) from None
    here = "http://" + address_of(_EVERY_ADDRESS.get(setup.host, setup.host), setup.port)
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
        address_of(setup.host, setup.grpc_port),
        token,
        key,
        (*setup.allowed_hosts, host),
        heartbeat_seconds=15 * setup.unit,
    )
    async with running(options, client) as grpc_port:
        doors = Doors(f"http://{address_of(host, port)}", address_of(host, grpc_port), token)
        write_private(setup.state_dir / places.ADDRESS_FILE, f"{doors.grpc_address}\n".encode())
        yield doors


@contextmanager
def _claim_ports(setup: Setup) -> Iterator[socket.socket]:
    """Yields the HTTP socket. The gRPC port is only tried: gRPC opens it, but hides why not."""
    with listen(setup.host, setup.port, "--port") as listener:
        listen(setup.host, setup.grpc_port, "--grpc-port").close()
        yield listener


def _command() -> str:
    """How this program can be run again from the same folder."""
    return "clawplane" if shutil.which("clawplane") == sys.argv[0] else shlex.quote(sys.argv[0])

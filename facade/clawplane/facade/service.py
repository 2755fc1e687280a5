"""Runs the facade's two listeners."""

import asyncio
import socket
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI

from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.core.tasks import background
from clawplane.facade.access import Access
from clawplane.facade.app import create_app
from clawplane.facade.door import Door
from clawplane.facade.grpc_listener import serving_grpc
from clawplane.facade.hub import Hub
from clawplane.facade.lobu.routes import Lobu
from clawplane.facade.mcp.endpoint import Mcp
from clawplane.facade.observing import observed
from clawplane.facade.tokens import Tokens

# How long reads, and answers that are on their way out, get to finish when we stop.
_DRAIN_SECONDS = 0.25


@dataclass(frozen=True)
class Options:
    http_socket: socket.socket
    grpc_address: str
    token: str
    # The services' own, which signs the tokens of runs.
    key: str
    allowed_hosts: Collection[str] = ()
    heartbeat_seconds: float = 15


@asynccontextmanager
async def running(options: Options, client: Client) -> AsyncIterator[int]:
    """Serves HTTP and gRPC, and yields the gRPC port."""
    tokens, hub = Tokens(options.token), Hub(client, options.heartbeat_seconds)
    access, door = Access(tokens, options.token, options.allowed_hosts), Door(client, tokens)
    with suppress(PlaneError, TimeoutError):  # the projection may start after us
        async with asyncio.timeout(2):
            await tokens.refresh(client)
        tokens.current = True
    mcp = Mcp(client, access, options.key)
    lobu = Lobu(client, access, tokens, 2 * options.heartbeat_seconds)
    async with (
        background(
            hub.follow_forever(), hub.beat_forever(), tokens.follow_forever(client), mcp.run()
        ),
        serving_grpc(door, access, options.grpc_address) as grpc_port,
        _serving_http(create_app(door, hub, access, tokens, mcp, lobu), options.http_socket),
    ):
        try:
            yield grpc_port
            await door.drain.wait()
        finally:
            hub.end_streams()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they belong to the process, which may host other services too


@asynccontextmanager
async def _serving_http(app: FastAPI, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        observed(app),
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,  # sign-in links hold the token
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a proxy's, so that the proxy closes first
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await asyncio.wait([serving], timeout=_DRAIN_SECONDS)
        # What is left is long waits and clients that do not read. Both end with their sockets.
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        await serving

"""Reaches a running Clawplane over gRPC, for the commands and for the Python client."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from google.protobuf.message import Message

from clawplane.cli import places
from clawplane.cli.output import note
from clawplane.core.client import Client, Peer
from clawplane.core.errors import ServiceUnavailable, Unauthenticated
from clawplane.core.files import read_text
from clawplane.core.rpcs import RPCS

T = TypeVar("T")
M = TypeVar("M", bound=Message)


def connect(state_dir: Path, address: str | None, token: str = "") -> Client:
    def stored(name: str) -> str:
        path = state_dir / name
        return read_text(path).strip() if path.exists() else ""

    address = address or stored(places.ADDRESS_FILE) or places.DEFAULT_ADDRESS
    peer = Peer(f"Clawplane at {address}", address, remedy="Start it with `clawplane up`.")
    token = token or places.token_in_environment() or stored(places.TOKEN_FILE)
    return Client({rpc.owner: peer for rpc in RPCS.values()}, token)


def run(state_dir: Path, address: str | None, work: Callable[[Client], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with connect(state_dir, address) as client:
            return await work(client)

    try:
        return asyncio.run(connected())
    except Unauthenticated as error:
        error.remedy = "Set CLAWPLANE_TOKEN, or give the running Clawplane's --state-dir."
        raise


async def resuming(
    client: Client, request: Callable[[], Message], response: type[M]
) -> AsyncIterator[M]:
    """Streams through restarts. `request` gives the request for the cursor reached so far."""
    waiting = False
    while True:
        try:
            async for item in client.stream(request(), response):
                waiting = False
                yield item
            return
        except ServiceUnavailable as error:
            if not waiting:
                note(f"{error.message} Waiting for it to come back.")
            waiting = True
            await asyncio.sleep(0.5)

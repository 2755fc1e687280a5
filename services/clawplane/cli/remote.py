"""Commands are gRPC clients of a running Clawplane."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from google.protobuf.message import Message

from clawplane.cli import places
from clawplane.cli.output import note, print_json
from clawplane.core import codec
from clawplane.core.client import Client, Peer
from clawplane.core.errors import ServiceUnavailable, Unauthenticated
from clawplane.core.files import read_text
from clawplane.core.openclaw import Json
from clawplane.core.rpcs import RPCS

P = ParamSpec("P")
T = TypeVar("T")
M = TypeVar("M", bound=Message)


def connect(place: places.Place, token: str = "") -> Client:
    def stored(name: str) -> str:
        path = place.state_dir / name
        return read_text(path).strip() if path.exists() else ""

    address = place.address or stored(places.ADDRESS_FILE) or places.DEFAULT_ADDRESS
    peer = Peer(f"Clawplane at {address}", address, remedy="Start it with `clawplane up`.")
    token = token or places.token_in_environment() or stored(places.TOKEN_FILE)
    return Client({rpc.owner: peer for rpc in RPCS.values()}, token)


def run(
    place: places.Place,
    command: Callable[Concatenate[Client, P], Awaitable[T]],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    async def connected() -> T:
        async with connect(place) as client:
            return await command(client, *args, **kwargs)

    try:
        return asyncio.run(connected())
    except Unauthenticated as error:
        error.remedy = "Set CLAWPLANE_TOKEN, or give the running Clawplane's --state-dir."
        raise


async def ask(client: Client, kind: type[Message], fields: Json, as_json: bool) -> Any:
    """Returns the answer for a person's eyes, or prints it for a script and returns nothing."""
    answer = await client.call(codec.from_json(fields, kind), RPCS[kind].response)
    return print_json(answer) if as_json else codec.to_plain(answer)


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

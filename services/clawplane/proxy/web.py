"""The web, as an HTTP proxy gives it: tunnels, and plain requests. TLS is not opened."""

import asyncio
import re

import h11
import httpx2

from clawplane.core import hosts, sockets
from clawplane.core.errors import InvalidArgument, ServiceUnavailable
from clawplane.proxy import guard
from clawplane.proxy.exchange import Exchange, Headers
from clawplane.proxy.passes import Holder

_ONE_HOP = (
    *(b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization", b"te"),
    *(b"trailer", b"transfer-encoding", b"upgrade", b"expect", b"host"),
)


async def tunnel(holder: Holder, exchange: Exchange, request: h11.Request) -> None:
    found = re.fullmatch(r"(.+):([0-9]{1,5})", request.target.decode())
    if not found or not 0 < (port := int(found[2])) < 2**16:
        raise InvalidArgument("CONNECT takes host:port.")

    async def dial(address: hosts.Address) -> sockets.Streams:
        async with asyncio.timeout(guard.CONNECT_SECONDS):
            return await asyncio.open_connection(str(address), port)

    far = await guard.reach(holder, found[1], port, dial)
    try:
        exchange.begin(200)
        far[1].write(exchange.http.trailing_data[0])
        await sockets.splice(exchange.streams, far)
    finally:
        far[1].close()


async def forward(holder: Holder, exchange: Exchange, request: h11.Request, body: bytes) -> None:
    """Its Host header is made anew, so that it names the host that was checked."""
    try:
        onward = httpx2.Request(
            request.method.decode(),
            request.target.decode(),
            headers=[pair for pair in _end_to_end(request.headers) if pair[0] != b"content-length"],
            content=body,
            extensions={"timeout": {"connect": guard.CONNECT_SECONDS}},
        )
    except (httpx2.InvalidURL, ValueError) as error:
        raise InvalidArgument(f"That is no URL: {error}.") from None
    try:
        async with guard.Guarded(holder, [], listed=True) as transport:
            response = await transport.handle_async_request(onward)
            exchange.begin(response.status_code, _end_to_end(response.headers.raw))
            async for piece in response.aiter_raw():
                await exchange.add(piece)
    except httpx2.HTTPError as error:
        raise ServiceUnavailable(f"{onward.url.host} did not answer: {error}") from None
    exchange.end()


def _end_to_end(headers: Headers) -> Headers:
    return [(name.lower(), value) for name, value in headers if name.lower() not in _ONE_HOP]

"""Dials only addresses that have been checked. A name is looked up once, so it cannot change."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from functools import cache
from ipaddress import ip_address
from ssl import SSLContext
from typing import TypeVar

import httpx2

from clawplane.core import hosts
from clawplane.core.errors import Forbidden, InvalidArgument, ServiceUnavailable
from clawplane.proxy.passes import Holder

T = TypeVar("T")

CONNECT_SECONDS = 10


@cache
def tls() -> SSLContext:
    return httpx2.create_ssl_context()


async def look_up(name: str) -> list[hosts.Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except OSError:
        raise ServiceUnavailable(f"{name} has no address.") from None
    addresses = (ip_address(str(place[0]).partition("%")[0]) for *_, place in found)
    return list(dict.fromkeys(getattr(a, "ipv4_mapped", None) or a for a in addresses))


async def reach(
    holder: Holder,
    written: str,
    port: int,
    dial: Callable[[hosts.Address], Awaitable[T]],
    listed: bool = True,
) -> T:
    """Unless it must be `listed`, any host will do whose addresses are public."""
    host: str | hosts.Address = written
    try:
        host = hosts.canonical(written)
        if listed:
            holder.hosts.check_host(host, port)
        addresses = await look_up(host) if isinstance(host, str) else [host]
        holder.hosts.check_addresses(host, addresses, port)
    except (Forbidden, InvalidArgument) as refusal:
        await holder.refuse(f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}", refusal)
        raise
    for address in addresses[:4]:
        try:
            return await dial(address)
        except (OSError, httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            cause = str(error) or "It does not answer"
    raise ServiceUnavailable(f"{host} cannot be reached: {cause}.")


class Guarded(httpx2.AsyncBaseTransport):
    """For the URLs that a server names. The operator has chosen those at `trusted` places."""

    def __init__(self, holder: Holder, trusted: list[httpx2.URL], listed: bool = False) -> None:
        self._holder = holder
        self._trusted = {(url.scheme, url.netloc) for url in trusted}
        self._listed = listed
        # One for each name, as a pool tells connections apart only by their address.
        self._pools: dict[bytes, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url, name = request.url, request.url.raw_host.decode()
        if url.netloc not in self._pools:
            self._pools[url.netloc] = httpx2.AsyncHTTPTransport(verify=tls())
        send = self._pools[url.netloc].handle_async_request
        if (url.scheme, url.netloc) in self._trusted:
            return await send(request)

        def dial(address: hosts.Address) -> Awaitable[httpx2.Response]:
            return send(
                httpx2.Request(
                    request.method,
                    url.copy_with(host=str(address)),
                    headers=request.headers,
                    stream=request.stream,
                    extensions={**request.extensions, "sni_hostname": name},
                )
            )

        port = url.port or (443 if url.scheme == "https" else 80)
        return await reach(self._holder, name, port, dial, self._listed)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

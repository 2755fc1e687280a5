"""Which hosts a sandbox may reach. No I/O."""

import re
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from clawplane.core.errors import Forbidden, InvalidArgument

Address = IPv4Address | IPv6Address

_NAME = re.compile(r"(?=.{1,253}\Z)([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]{1,5})")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")
# Python takes these for public: protocol assignments, 6to4 and Teredo, and Azure's host services.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "2002::/16", "2001::/23", "168.63.129.16/32")))


def canonical(host: str) -> str | Address:
    """One spelling for each host, so that no other gets past a list."""
    text = host.lower()
    if ":" not in text and not text.isascii():
        import idna

        with suppress(UnicodeError):
            text = idna.encode(text, uts46=True).decode()
    text = text.removesuffix(".")
    if ":" in text and "%" not in text:
        with suppress(ValueError):
            address = IPv6Address(text.removeprefix("[").removesuffix("]"))
            return address.ipv4_mapped or address
    if not _NAME.fullmatch(text):
        raise InvalidArgument(f"{host[:100]!r} is no host's name or address.")
    try:
        return ip_address(socket.inet_aton(text))  # as a resolver reads `0x7f.1`
    except OSError:
        return text


def is_public(address: Address) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_IPV6:
        return False
    special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not special


class Pattern(NamedTuple):
    # `*`, a name, a dot and the name of a whole domain, or addresses.
    hosts: str | IPv4Network | IPv6Network
    port: int = 0

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        with_port = _WITH_PORT.fullmatch(text := text.strip())
        host, port = (with_port[1], int(with_port[2])) if with_port else (text, 0)
        with suppress(ValueError, InvalidArgument):
            if with_port and not 0 < port < 2**16:
                raise ValueError
            if host == "*" or "/" in host:
                return cls(host if host == "*" else ip_network(host), port)
            bare = re.sub(r"^\*?\.", "", host)
            if isinstance(found := canonical(bare), str):
                return cls("." * (bare != host) + found, port)
            if bare == host:
                return cls(ip_network(found), port)
        raise InvalidArgument(
            f"{text[:100]!r} is no pattern of hosts.",
            remedy="Write example.com, *.example.com, 10.0.0.5:8080 or 10.0.0.0/24, with no scheme"
            " or path.",
        )

    @property
    def is_one_site(self) -> bool:
        """It is neither an address nor as wide as `*.com`."""
        return isinstance(self.hosts, str) and "." in self.hosts.lstrip(".")

    def covers(self, host: str | Address, port: int) -> bool:
        if self.port not in (0, port):
            return False
        if not isinstance(self.hosts, str):
            return not isinstance(host, str) and host in self.hosts
        whole_domain = self.hosts.startswith(".") and f".{host}".endswith(self.hosts)
        return self.hosts in ("*", host) or (whole_domain and isinstance(host, str))


class Policy:
    def __init__(self, allowed: Iterable[str], denied: Iterable[str]) -> None:
        self._allowed = list(map(Pattern.parse, allowed))
        self._denied = list(map(Pattern.parse, denied))

    def check_host(self, host: str | Address, port: int) -> None:
        """It comes before any lookup, as a question to a name server can carry data out too."""
        if any(pattern.covers(host, port) for pattern in self._denied):
            raise Forbidden(f"{host} is on this agent's list of denied hosts.")
        if not any(pattern.covers(host, port) for pattern in self._allowed):
            raise Forbidden(
                f"{host}, port {port}, is not on this agent's list of allowed hosts.",
                remedy="An operator can add it to the agent's [network] table.",
            )

    def check_addresses(self, host: str | Address, found: Sequence[Address], port: int) -> None:
        """Takes all that the host's name stands for."""
        for address in found:
            if _lists(self._denied, address, port):
                raise Forbidden(f"{host} is at a denied address.")
            if not is_public(address) and not self.lists(address, port):
                raise Forbidden(
                    f"{host} is at a private address.",
                    remedy="An operator can allow that address itself.",
                )

    def lists(self, address: Address, port: int | None = None) -> bool:
        """With no port, any will do."""
        return _lists(self._allowed, address, port)


def _lists(patterns: Iterable[Pattern], address: Address, port: int | None) -> bool:
    return any(p.hosts != "*" and p.covers(address, port or p.port) for p in patterns)

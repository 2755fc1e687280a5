"""Carries a worker's two links, to the adapter and to the proxy, between machines over TLS.

The join token is the fingerprint of the listener's certificate and the workers' key. A worker
checks the first, and then sends one line: the key, and which of the two it wants.
"""

import asyncio
import hashlib
import hmac
import logging
import re
import ssl
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from socket import socket

from clawplane.core import sockets
from clawplane.core.errors import Misconfigured
from clawplane.core.files import read_or_create, write_private

logger = logging.getLogger(__name__)

TOKEN_VARIABLE, _TOKEN_FILE, _CERTIFICATE_FILE = "CLAWPLANE_JOIN_TOKEN", "join-token", "join.pem"
_TARGETS = ("adapter", "egress")
_MOST_CONNECTIONS, _GREETING_SECONDS = 4096, 10
_WELCOME = b"ok\n"


@asynccontextmanager
async def listening(
    listener: socket, state_dir: Path, key: str, places: Mapping[str, str]
) -> AsyncIterator[None]:
    """`places` has the addresses of `adapter` and `egress`."""
    pem = read_or_create(path := state_dir / _CERTIFICATE_FILE, _new_certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    try:
        context.load_cert_chain(path)
        certificate = ssl.PEM_cert_to_DER_cert(pem[pem.index(ssl.PEM_HEADER) :])
    except (ssl.SSLError, ValueError):
        remedy = "Delete it, and give the workers the new join token."
        raise Misconfigured(f"{path} is damaged.", remedy=remedy) from None
    write_private(state_dir / _TOKEN_FILE, f"{_fingerprint(certificate)}.{key}\n".encode())

    async def serve(near: sockets.Streams) -> None:
        with suppress(ValueError):  # the line is too long
            line = await asyncio.wait_for(near[0].readline(), _GREETING_SECONDS)
            for target in _TARGETS:
                if hmac.compare_digest(line, _greeting(key, target)):
                    near[1].write(_WELCOME)
                    await sockets.splice(near, await sockets.dial(places[target]))

    tls = {"ssl": context, "ssl_handshake_timeout": _GREETING_SECONDS}
    async with sockets.accepting(serve, _MOST_CONNECTIONS, sock=listener, **tls):
        yield


@asynccontextmanager
async def joining(address: str, token: str) -> AsyncIterator[tuple[str, dict[str, str]]]:
    """Yields the workers' key, and addresses on this machine that lead to the two."""
    if not (parts := re.fullmatch(r"([0-9a-f]{64})\.(\S+)", token.strip())):
        remedy = f"Set it to the line in {_TOKEN_FILE}, in the adapter's state folder."
        raise Misconfigured(f"{TOKEN_VARIABLE} is not a join token.", remedy=remedy)
    link = _Link(address, *parts.groups())
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="clawplane-"))
        for target in _TARGETS:
            serve, path = partial(link.carry, target), f"{folder}/{target}"
            await stack.enter_async_context(sockets.accepting(serve, _MOST_CONNECTIONS, path=path))
        yield parts[2], {target: f"unix:{folder}/{target}" for target in _TARGETS}


class _Link:
    def __init__(self, address: str, fingerprint: str, key: str) -> None:
        self._address, self._fingerprint, self._key = address, fingerprint, key
        self._place = sockets.host_and_port(address)
        # The fingerprint stands in for an authority and a host name.
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._context.check_hostname, self._context.verify_mode = False, ssl.CERT_NONE
        self._complaint = ""

    async def carry(self, target: str, near: sockets.Streams) -> None:
        try:
            far = await asyncio.wait_for(self._open(target), _GREETING_SECONDS)
        except OSError as error:
            if self._complaint != (complaint := str(error) or "It does not answer."):
                logger.warning("Cannot join %s: %s", self._address, complaint)
            self._complaint = complaint
            return
        self._complaint = ""
        await sockets.splice(near, far)

    async def _open(self, target: str) -> sockets.Streams:
        reader, writer = await asyncio.open_connection(*self._place, ssl=self._context)
        try:
            certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
            if _fingerprint(certificate) != self._fingerprint:
                raise ConnectionError("Its certificate is not the one in the join token.")
            writer.write(_greeting(self._key, target))
            if await reader.readline() != _WELCOME:
                raise ConnectionError("It refused the join token's key.")
        except BaseException:
            writer.transport.abort()
            raise
        return reader, writer


def _greeting(key: str, target: str) -> bytes:
    return f"{key} {target}\n".encode()


def _fingerprint(certificate: bytes) -> str:
    return hashlib.sha256(certificate).hexdigest()


def _new_certificate() -> str:
    """After its private key. It does not expire, as only its fingerprint is looked at."""
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization as form
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=Clawplane")
    dates = datetime.now(UTC), datetime(9999, 12, 31, tzinfo=UTC)
    made = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), *dates
    )
    private = key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())
    return (private + made.sign(key, None).public_bytes(form.Encoding.PEM)).decode()

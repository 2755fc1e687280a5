"""Calls RPCs on whichever service owns them, with credentials, deadlines and our own errors."""

import re
import ssl
from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import grpc
from google.protobuf.message import Message

from clawplane.core import request_ids
from clawplane.core.callers import Caller
from clawplane.core.errors import (
    InvalidArgument,
    Misconfigured,
    PlaneError,
    ServiceUnavailable,
    TooLarge,
    from_trailers,
)
from clawplane.core.rpcs import MAX_MESSAGE_BYTES, RPCS, Rpc, parse_request
from clawplane.v1.options_pb2 import Owner

R = TypeVar("R", bound=Message)

_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # A restarted service is found again within a second, at a new address too.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Its old address, or a name server that is restarting too, may swallow what we send.
    ("grpc.min_reconnect_backoff_ms", 4000),  # in truth the time that connecting may take
    ("grpc.dns_ares_query_timeout", 4000),
    ("grpc.use_local_subchannel_pool", 1),
    # A frozen one is given up on within half a minute.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class Peer(NamedTuple):
    name: str  # as an error names it: "The projection service"
    address: str
    remedy: str = "Check that it is running."


class Client:
    """`call` and `stream` take the response's type so that the caller's code is type-checked."""

    def __init__(self, peers: Mapping[Owner, Peer], credential: str) -> None:
        self._peers = peers
        self._metadata = (("authorization", f"Bearer {credential}"),)
        self._channels = {peer: _channel(peer.address) for peer in set(peers.values())}
        self._stubs: dict[tuple[Rpc, Peer], Any] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for channel in self._channels.values():
            await channel.close()

    async def call(self, request: Message, response: type[R], caller: Caller | None = None) -> R:
        rpc = RPCS[type(request)]
        return response.FromString(await self.call_bytes(rpc, request.SerializeToString(), caller))

    async def call_bytes(self, rpc: Rpc, request: bytes, caller: Caller | None = None) -> bytes:
        peer = self._peer_of(rpc, request)
        with _translating(peer):
            stub, metadata = self._stub(rpc, peer), self._metadata_for(caller)
            data: bytes = await stub(request, timeout=rpc.deadline_seconds, metadata=metadata)
            return data

    async def check(self, owner: Owner) -> None:
        """Raises unless that service answers."""
        with _translating(peer := self._peers[owner]):
            check: Any = self._channels[peer].unary_unary("/grpc.health.v1.Health/Check")
            await check(b"")

    async def stream(self, request: Message, response: type[R]) -> AsyncGenerator[R]:
        with self.open(RPCS[type(request)], request.SerializeToString()) as stream:
            while (data := await stream.read()) is not None:
                yield response.FromString(data)

    @contextmanager
    def open(self, rpc: Rpc, *request: bytes, caller: Caller | None = None) -> Iterator["Stream"]:
        """Starts a streaming call, and cancels it on the way out."""
        peer = self._peer_of(rpc, b"".join(request))
        with _translating(peer):
            call = self._stub(rpc, peer)(*request, metadata=self._metadata_for(caller))
            try:
                yield Stream(call)
            finally:
                call.cancel()

    def _peer_of(self, rpc: Rpc, request: bytes) -> Peer:
        owner = rpc.owner or parse_request(rpc, request).service  # type: ignore[attr-defined]
        if owner not in self._peers:
            raise InvalidArgument("service must name a service.", field="service")
        return self._peers[owner]

    def _metadata_for(self, caller: Caller | None) -> tuple[tuple[str, str | bytes], ...]:
        metadata = (*self._metadata, caller.to_metadata()) if caller else self._metadata
        request_id = request_ids.current.get()
        return (*metadata, (request_ids.HEADER, request_id)) if request_id else metadata

    def _stub(self, rpc: Rpc, peer: Peer) -> Any:
        if (stub := self._stubs.get((rpc, peer))) is None:
            channel = self._channels[peer]
            bind: Any = channel.unary_stream if rpc.streams_responses else channel.unary_unary
            bind = channel.stream_stream if rpc.streams_requests else bind
            stub = self._stubs[rpc, peer] = bind(rpc.path)
        return stub


def _channel(address: str) -> grpc.aio.Channel:
    if not address.startswith("https://"):
        return grpc.aio.insecure_channel(address, _OPTIONS)
    file = ssl.get_default_verify_paths().cafile
    trust = grpc.ssl_channel_credentials(Path(file).read_bytes() if file else None)
    return grpc.aio.secure_channel(address.removeprefix("https://").rstrip("/"), trust, _OPTIONS)


@contextmanager
def _translating(peer: Peer) -> Iterator[None]:
    try:
        yield
    except grpc.aio.AioRpcError as failure:
        raise from_trailers(failure) or _unanswered(failure, peer) from None
    except grpc.aio.UsageError:  # the channel was closed
        raise ServiceUnavailable(f"{peer.name} is shutting down.") from None


async def all_pages(client: Client, request: Message, response: type[R]) -> R:
    """Calls a list RPC until it has no next page, and returns the pages as one."""
    whole = response()
    while True:
        page = await client.call(request, response)
        whole.MergeFrom(page)
        whole.ClearField("next_page_token")
        if not page.HasField("next_page_token"):
            return whole
        request.page_token = page.next_page_token  # type: ignore[attr-defined]


def _unanswered(failure: grpc.aio.AioRpcError, peer: Peer) -> PlaneError:
    if failure.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return TooLarge(f"The message is too large: {failure.details()}")
    if peer.address.startswith("https://") and re.search("(?i)ssl|tls", failure.details() or ""):
        remedy = "Check its host name and port. For a private authority, set SSL_CERT_FILE."
        return Misconfigured(f"{peer.name} has no certificate that is trusted.", remedy=remedy)
    late = " in time" if failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED else ""
    return ServiceUnavailable(f"{peer.name} did not answer{late}.", remedy=peer.remedy)


class Stream:
    def __init__(self, call: Any) -> None:
        self._call = call

    async def write(self, request: bytes) -> None:
        """Writing to a call that has ended does nothing; `read` says why it ended."""
        if not self._call.done():
            await self._call.write(request)

    async def read(self) -> bytes | None:
        data = await self._call.read()
        return data if isinstance(data, bytes) else None

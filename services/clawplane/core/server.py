"""gRPC servers: an internal service's, and the parts that the public listener shares with it."""

import asyncio
import hmac
import logging
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from clawplane.core import callers, metrics, request_ids
from clawplane.core.auditing import entry_for
from clawplane.core.drain import Drain
from clawplane.core.errors import Misconfigured, PlaneError, Unauthenticated, as_plane_error
from clawplane.core.rpcs import MAX_MESSAGE_BYTES, RPCS, Rpc, parse_request
from clawplane.core.tasks import to_the_end
from clawplane.core.validation import validate
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.options_pb2 import OWNER_UNSPECIFIED, Owner

logger = logging.getLogger(__name__)

_MOST_WAITING = 50_000

Context = grpc.aio.ServicerContext[Any, Any]
# Takes the request's bytes (or a stream of them) and the context; returns or yields bytes.
Handler = Callable[[Any, Context], Any]
Method = Callable[[Any], Any]
Audit = Callable[[AuditEntry, Message], Awaitable[None]]


def methods_of(service: object) -> dict[str, Method]:
    return {name: getattr(service, name) for name in dir(service) if not name.startswith("_")}


@asynccontextmanager
async def serving(
    methods: Mapping[str, Method],
    audit: Audit,
    owner: Owner,
    address: str,
    key: str,
    worker_key: str = "",
) -> AsyncIterator[int]:
    """Serves the owner's RPCs from the methods of the same names, as `get_run` for GetRun."""

    drain = Drain()

    def admit(rpc: Rpc, context: Context) -> None:
        metadata = metadata_of(context)
        credential = parse_bearer(metadata.get("authorization", ""))
        wanted, whose = (worker_key, "worker") if rpc.for_workers else (key, "internal")
        if not hmac.compare_digest(credential.encode(), wanted.encode()):
            raise Unauthenticated(
                f"The {whose} key is wrong.", remedy="Give every service the same key file."
            )
        if caller := metadata.get(callers.METADATA_KEY):
            callers.current.set(callers.Caller.from_metadata(caller))
        request_ids.current.set(metadata.get(request_ids.HEADER, ""))

    handlers = {}
    for rpc in (rpc for rpc in RPCS.values() if rpc.owner in (owner, OWNER_UNSPECIFIED)):
        method = methods[re.sub("(?<=.)(?=[A-Z])", "_", rpc.name).lower()]
        method = _audited(rpc, method, audit) if rpc.changes else method
        method = method if rpc.streams_responses else _watched(rpc, method, drain)
        handlers[rpc] = _typed(rpc, method, admit)
    async with listening(server := build_server(handlers, MAX_MESSAGE_BYTES), address) as port:
        yield port
        if await drain.wait():
            await server.stop(grace=0.2)  # their answers are still on the way out


def build_server(handlers: Mapping[Rpc, Handler], max_request_bytes: int) -> grpc.aio.Server:
    server = grpc.aio.server(
        options=(
            ("grpc.max_receive_message_length", max_request_bytes),
            ("grpc.max_metadata_size", 2**15),  # a caller has a session key and a run id
            ("grpc.so_reuseport", 0),
            # By default it drops some of over 1,000, as when every stream reconnects at once.
            ("grpc.server.max_pending_requests", _MOST_WAITING),
            ("grpc.server.max_pending_requests_hard_limit", _MOST_WAITING),
            ("grpc.http2.min_ping_interval_without_data_ms", 5000),
            # Finds out about a caller that vanished with a stream open.
            ("grpc.keepalive_time_ms", 10_000),
            ("grpc.http2.ping_timeout_ms", 20_000),
            ("grpc.http2.max_pings_without_data", 0),
        )
    )
    server.add_generic_rpc_handlers(
        [
            grpc.method_handlers_generic_handler(rpc.service, {rpc.name: _reporting(rpc, handler)})
            for rpc, handler in handlers.items()
        ]
    )
    return server


@asynccontextmanager
async def listening(
    server: grpc.aio.Server, address: str, services: Iterable[str] = ()
) -> AsyncIterator[int]:
    """Adds the standard health service, listens, and yields the port."""
    checks = health.aio.HealthServicer()
    for service in services:
        await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError:
        raise Misconfigured(f"Cannot listen on {address}.", remedy="Choose another.") from None
    await server.start()
    try:
        yield port
    finally:
        await asyncio.shield(server.stop(grace=None))


def bearer_of(context: Context) -> str:
    return parse_bearer(metadata_of(context).get("authorization", ""))


def metadata_of(context: Context) -> dict[str, Any]:
    return dict(iter(context.invocation_metadata() or ()))


def parse_bearer(header: str) -> str:
    scheme, _, credential = header.partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else ""


async def abort(context: Context, error: PlaneError) -> None:
    await context.abort(error.status, error.to_proto().message, error.to_trailers())


def _audited(rpc: Rpc, method: Method, audit: Audit) -> Method:
    async def change(request: Message) -> Any:
        entry = entry_for(rpc, request)
        await audit(entry, request)
        try:
            return await method(request)
        except Exception as error:
            code = error.code if isinstance(error, PlaneError) else PlaneError.code
            await audit(AuditEntry(id=entry.id, error=code[:100]), request)
            raise

    async def stream(request: Message) -> AsyncIterator[Any]:
        await audit(entry_for(rpc, request), request)
        async with aclosing(method(request)) as responses:
            async for response in responses:
                yield response

    return stream if rpc.streams_responses else lambda request: to_the_end(change(request))


def _watched(rpc: Rpc, method: Method, drain: Drain) -> Method:
    names = Owner.Name(rpc.owner).removeprefix("OWNER_").lower(), rpc.name

    async def call(request: Message) -> Any:
        start, outcome = time.perf_counter(), "OK"
        try:
            with drain.around(rpc):
                return await method(request)
        except Exception as error:
            # A runtime's own codes could be any number of words.
            outcome = error.status.name if isinstance(error, PlaneError) else "INTERNAL"
            metrics.RPC_ERRORS.labels(*names, outcome).inc()
            raise
        finally:
            metrics.RPC_SECONDS.labels(*names).observe(seconds := time.perf_counter() - start)
            logger.debug("%s %s: %s in %.1f ms", *names, outcome, seconds * 1000)

    return call


def _typed(rpc: Rpc, method: Method, admit: Callable[[Rpc, Context], None]) -> Handler:
    def parse(data: bytes) -> Message:
        request = parse_request(rpc, data)
        if rpc.public:
            validate(request)
        return request

    async def unary(data: bytes, context: Context) -> Any:
        admit(rpc, context)
        return (await method(parse(data))).SerializeToString()

    async def streaming(data: Any, context: Context) -> AsyncIterator[bytes]:
        admit(rpc, context)
        request = (parse(item) async for item in data) if rpc.streams_requests else parse(data)
        async with aclosing(method(request)) as responses:
            async for response in responses:
                yield response.SerializeToString()

    return streaming if rpc.streams_responses else unary


def _reporting(rpc: Rpc, handler: Handler) -> "grpc.RpcMethodHandler[Any, Any]":
    """Turns what the handler raises into the call's status."""

    async def unary(request: bytes, context: Context) -> Any:
        try:
            return await handler(request, context)
        except Exception as error:
            await abort(context, as_plane_error(error, rpc.name))

    async def streaming(request: Any, context: Context) -> None:
        try:
            async with aclosing(handler(request, context)) as responses:
                async for response in responses:
                    await context.write(response)
        except (grpc.aio.InternalError, grpc.aio.UsageError):
            pass  # the caller left in the middle of a write
        except Exception as error:
            await abort(context, as_plane_error(error, rpc.name))

    if rpc.streams_requests:
        return grpc.stream_stream_rpc_method_handler(streaming)
    if rpc.streams_responses:
        return grpc.unary_stream_rpc_method_handler(streaming)
    return grpc.unary_unary_rpc_method_handler(unary)

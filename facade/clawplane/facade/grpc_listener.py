"""The public gRPC listener. It checks each call, and forwards it to its owner as bytes."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from typing import Any

from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.core.rpcs import MAX_REQUEST_BYTES, RPCS, Rpc
from clawplane.core.server import Context, Handler, abort, bearer_of, build_server, listening
from clawplane.facade.access import Access, check_allowlist, check_role


def serving_grpc(client: Client, access: Access, address: str) -> AbstractAsyncContextManager[int]:
    public = [rpc for rpc in RPCS.values() if rpc.public]
    server = build_server({rpc: _forward(rpc, client, access) for rpc in public}, MAX_REQUEST_BYTES)
    services = sorted({rpc.service for rpc in public})
    listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    add_reflection: Any = reflection_pb2_grpc.add_ServerReflectionServicer_to_server
    add_reflection(_Reflection(listed, access), server)
    return listening(server, address, services)


def _forward(rpc: Rpc, client: Client, access: Access) -> Handler:
    def admit(request: bytes, context: Context) -> None:
        check_role(access.role_of_token(bearer_of(context)), rpc)
        check_allowlist(rpc, request)

    async def unary(request: bytes, context: Context) -> bytes:
        admit(request, context)
        return await client.call_bytes(rpc, request)

    async def streaming(request: bytes, context: Context) -> AsyncIterator[bytes]:
        admit(request, context)
        with client.open(rpc, request) as stream:
            while (response := await stream.read()) is not None:
                yield response

    return streaming if rpc.streams_responses else unary


class _Reflection:
    """The standard service, for callers with a token."""

    def __init__(self, services: list[str], access: Access) -> None:
        self._standard: Any = reflection.aio.ReflectionServicer(services)
        self._access = access

    async def ServerReflectionInfo(self, requests: Any, context: Context) -> AsyncIterator[Any]:
        try:
            self._access.role_of_token(bearer_of(context))
        except PlaneError as error:
            await abort(context, error)
        async for response in self._standard.ServerReflectionInfo(requests, context):
            yield response

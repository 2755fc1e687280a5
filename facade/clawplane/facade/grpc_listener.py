"""The public gRPC listener. It checks each call, and forwards it to its owner as bytes."""

import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from typing import Any
from urllib.parse import unquote

from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from clawplane.core import request_ids
from clawplane.core.errors import PlaneError
from clawplane.core.rpcs import MAX_REQUEST_BYTES, RPCS, Rpc
from clawplane.core.server import (
    Context,
    Handler,
    abort,
    bearer_of,
    build_server,
    listening,
    metadata_of,
)
from clawplane.core.tasks import background
from clawplane.facade.access import Access
from clawplane.facade.door import Door, admit
from clawplane.facade.tokens import Grant


def serving_grpc(door: Door, access: Access, address: str) -> AbstractAsyncContextManager[int]:
    public = [rpc for rpc in RPCS.values() if rpc.public]
    server = build_server({rpc: _forward(rpc, door, access) for rpc in public}, MAX_REQUEST_BYTES)
    services = sorted({rpc.service for rpc in public})
    listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    add_reflection: Any = reflection_pb2_grpc.add_ServerReflectionServicer_to_server
    add_reflection(_Reflection(listed, access), server)
    return listening(server, address, services)


def _forward(rpc: Rpc, door: Door, access: Access) -> Handler:
    async def unary(request: bytes, context: Context) -> bytes:
        return await door.call(rpc, request, _grant_of(context, access))

    async def streaming(request: bytes, context: Context) -> AsyncIterator[bytes]:
        admit(rpc, grant := _grant_of(context, access))
        with door.client.open(rpc, request, caller=grant.caller) as stream:
            while True:
                async with background(grant.fail_when_revoked()):
                    response = await stream.read()
                if response is None:
                    return
                yield response

    return streaming if rpc.streams_responses else unary


def _grant_of(context: Context, access: Access) -> Grant:
    request_ids.begin(metadata_of(context).get(request_ids.HEADER, ""))
    address = context.peer().rpartition(":")[0].partition(":")[2]
    return access.by_token(bearer_of(context), unquote(address).strip("[]"), time.time())


class _Reflection:
    """The standard service, for callers with a token."""

    def __init__(self, services: list[str], access: Access) -> None:
        self._standard: Any = reflection.aio.ReflectionServicer(services)
        self._access = access

    async def ServerReflectionInfo(self, requests: Any, context: Context) -> AsyncIterator[Any]:
        try:
            _grant_of(context, self._access)
        except PlaneError as error:
            await abort(context, error)
        async for response in self._standard.ServerReflectionInfo(requests, context):
            yield response

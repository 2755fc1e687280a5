"""What happens to every public call, by HTTP or gRPC, once its caller is known."""

from clawplane.core.allowlist import check_method
from clawplane.core.client import Client
from clawplane.core.drain import Drain
from clawplane.core.rpcs import Rpc, parse_request
from clawplane.core.tasks import background
from clawplane.facade.tokens import Grant, Tokens
from clawplane.v1.gateway_pb2 import CallGatewayRequest
from clawplane.v1.token_pb2 import CreateTokenRequest, RevokeTokenRequest

# A call that may take longer than this is dropped when its caller leaves or is revoked.
LONG_SECONDS = 60


class Door:
    def __init__(self, client: Client, tokens: Tokens) -> None:
        self.client = client
        self.drain = Drain()
        self._tokens = tokens

    async def call(self, rpc: Rpc, request: bytes, grant: Grant) -> bytes:
        admit(rpc, grant)
        _check_allowlist(rpc, request)
        with self.drain.around(rpc):
            return await self._forward(rpc, request, grant)

    async def _forward(self, rpc: Rpc, request: bytes, grant: Grant) -> bytes:
        if rpc.deadline_seconds > LONG_SECONDS:
            async with background(grant.fail_when_revoked()):
                return await self.client.call_bytes(rpc, request, grant.caller)
        response = await self.client.call_bytes(rpc, request, grant.caller)
        if rpc.request in (CreateTokenRequest, RevokeTokenRequest):
            await self._tokens.refresh(self.client)  # so that it holds from this answer on
        return response


def admit(rpc: Rpc, grant: Grant) -> None:
    assert rpc.public
    grant.caller.require(rpc.role, rpc.name)


def _check_allowlist(rpc: Rpc, request: bytes) -> None:
    if rpc.request is CallGatewayRequest:
        call = parse_request(rpc, request)
        assert isinstance(call, CallGatewayRequest)
        if method := call.method.strip():  # the adapter words the error for a missing one
            check_method(method)

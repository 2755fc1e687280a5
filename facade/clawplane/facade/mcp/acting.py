"""Calls RPCs for a tool's caller."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from google.protobuf.message import Message

from clawplane.core import codec
from clawplane.core.callers import Caller
from clawplane.core.client import Client
from clawplane.core.rpcs import RPCS
from clawplane.v1.wiring_pb2 import Wiring


class Acting(NamedTuple):
    client: Client
    caller: Caller
    # The one in the URL. Empty is the caller's own.
    space: str
    wiring: Wiring

    @property
    def agent(self) -> str:
        """Its address. A profile's token or a person's has none."""
        return self.caller.agent * ("/" in self.caller.agent)

    async def call(self, kind: type[Message], fields: Mapping[str, Any] = {}) -> Any:
        """Takes and gives what the RPC's HTTP route does."""
        rpc, request = RPCS[kind], codec.from_json({"space": self.space, **fields}, kind)
        if not self.caller.agent:
            self.caller.require(rpc.role, rpc.name)
        return codec.to_plain(await self.client.call(request, rpc.response, self.caller))

"""The handlers of WiringService."""

import secrets
from functools import partial
from urllib.parse import urlsplit

import msgspec

from clawplane.adapter import gateway_config
from clawplane.adapter.memory.agent_memory import AgentMemory
from clawplane.adapter.memory.capture import Capture
from clawplane.adapter.memory.config import ONE_TOKEN, needs_own_token
from clawplane.adapter.memory.mcp_client import call_tool
from clawplane.adapter.runtime import UNREACHABLE, Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.urls import http_url, studio_url
from clawplane.core.addresses import split_address
from clawplane.core.client import Client
from clawplane.core.errors import InvalidArgument, NotFound, Unsupported
from clawplane.core.openclaw import Json
from clawplane.v1 import token_pb2
from clawplane.v1 import wiring_pb2 as pb
from clawplane.v1.options_pb2 import ROLE_AGENT

# A gateway's agents see a tool as `clawplane__NAME`.
_SERVER = "clawplane"
_TOKEN_START = "gateway-"
_OUTSIDE_SECONDS = 30


class WiringCalls:
    def __init__(
        self, memory: AgentMemory, capture: Capture, runtimes: Runtimes, client: Client
    ) -> None:
        self._memory = memory
        self._wirings = memory.wirings
        self._capture = capture
        self._runtimes = runtimes
        self._client = client

    async def get_wiring(self, request: pb.GetWiringRequest) -> pb.GetWiringResponse:
        runtime, scope = self._scope(request.profile, request.agent_id)
        outside = self._wirings.config.outside
        return pb.GetWiringResponse(
            wiring=self._wirings.of(scope),
            outside=outside.origin if outside else None,
            configured=scope in self._wirings.config.agents,
            gateway_url=await _given_url(runtime) if request.with_gateway else None,
        )

    async def set_wiring(self, request: pb.SetWiringRequest) -> pb.SetWiringResponse:
        runtime, scope = self._scope(request.profile, request.agent_id)
        agent_id = scope.partition("/")[2]
        if agent_id and all(agent.agent_id.lower() != agent_id for agent in runtime.journal.agents):
            raise NotFound(f"There is no agent {scope}.", field="agentId")
        if agent_id and runtime.profile.kind == "openclaw" and needs_own_token(request.wiring):
            raise InvalidArgument(ONE_TOKEN, remedy="Set them for its profile.", field="agentId")
        await self._wirings.change(scope, request.wiring)
        if self._wirings.any_captures():
            await self._capture.start_here()  # so that the very next exchange is saved
        return pb.SetWiringResponse(wiring=self._wirings.of(scope))

    async def connect_gateway(self, request: pb.ConnectGatewayRequest) -> pb.ConnectGatewayResponse:
        runtime = self._runtimes.get(request.profile)
        await runtime.require_connected()
        if not runtime.driver.dialect.is_openclaw:
            raise Unsupported(
                f"Only OpenClaw is connected this way, and not {runtime.profile.kind}.",
                remedy="Most other kinds get the tools with each run: see docs/memory.md.",
            )
        profile, url, entry = runtime.journal.profile, None, None
        async with runtime.all_or_nothing() as on_failure:
            listed = await self._client.call(
                token_pb2.ListTokensRequest(), token_pb2.ListTokensResponse
            )
            if not request.disconnect:
                url = self._url_for(runtime, request.url)
                name = f"{_TOKEN_START}{profile[:45]}-{secrets.token_hex(3)}"
                asked = token_pb2.CreateTokenRequest(name=name, role=ROLE_AGENT, agent=profile)
                made = await self._client.call(asked, token_pb2.CreateTokenResponse)
                on_failure(partial(self._revoke, name))
                headers = {"Authorization": f"Bearer {made.token}"}
                entry = {"url": url, "transport": "streamable-http", "headers": headers}
            await gateway_config.edit(runtime, partial(_set_server, entry))
        for token in listed.tokens:
            if token.agent == profile and token.name.startswith(_TOKEN_START):
                await self._revoke(token.name)
        return pb.ConnectGatewayResponse(gateway_url=url)

    async def call_owletto(self, request: pb.CallOwlettoRequest) -> pb.CallOwlettoResponse:
        outside, arguments = self._wirings.config.outside, msgspec.json.decode(request.arguments)
        if outside is None:
            raise Unsupported("MEMORY_URL is not set.")
        outcome = await call_tool(
            *outside.at(request.space), request.tool, arguments, _OUTSIDE_SECONDS
        )
        return pb.CallOwlettoResponse(text=outcome.text, failed=outcome.failed)

    def _scope(self, profile: str, agent: str) -> tuple[Runtime, str]:
        profile, agent_id = split_address(profile, agent)
        runtime = self._runtimes.get(profile)
        return runtime, f"{runtime.journal.profile}/{agent_id.lower()}".rstrip("/")

    def _url_for(self, runtime: Runtime, given: str) -> str:
        if given:
            return http_url(given).removesuffix("/mcp") + "/mcp"
        if urlsplit(studio_url(runtime.profile.url)).hostname != "localhost":
            raise InvalidArgument(
                "The gateway is on another machine, so url is required.",
                remedy="Give Clawplane's address as that machine reaches it.",
                field="url",
            )
        return self._memory.endpoint

    async def _revoke(self, name: str) -> None:
        request = token_pb2.RevokeTokenRequest(name=name)
        await self._client.call(request, token_pb2.RevokeTokenResponse)


async def _given_url(runtime: Runtime) -> str | None:
    if not (runtime.journal.connected and runtime.driver.dialect.is_openclaw):
        return None
    try:
        config = (await gateway_config.read_masked(runtime)).get("config") or {}
    except UNREACHABLE:
        return None
    return ((config.get("mcp") or {}).get("servers") or {}).get(_SERVER, {}).get("url")  # type: ignore[no-any-return]


def _set_server(entry: Json | None, config: Json) -> None:
    if entry:
        config.setdefault("mcp", {}).setdefault("servers", {})[_SERVER] = entry
    else:
        config.get("mcp", {}).get("servers", {}).pop(_SERVER, None)

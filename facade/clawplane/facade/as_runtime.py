"""The fleet as a runtime for others: OpenAI's two routes, and Claw3D's three."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import aclosing, suppress

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from clawplane.core.client import Client, all_pages
from clawplane.core.errors import Forbidden, InvalidArgument, NotFound, PlaneError
from clawplane.core.tasks import background, to_the_end
from clawplane.core.version import version
from clawplane.facade import openai, sse
from clawplane.facade.access import Access
from clawplane.facade.conversations import Conversations, NoAnswer
from clawplane.facade.requests import address_of, read_body, while_connected
from clawplane.facade.responses import Endpoint, json_response, reporting, status_of
from clawplane.facade.tokens import Grant
from clawplane.v1.agent_pb2 import Agent, ListAgentsRequest, ListAgentsResponse
from clawplane.v1.event_pb2 import Event
from clawplane.v1.options_pb2 import ROLE_AGENT, ROLE_CHAT, ROLE_OPERATOR
from clawplane.v1.run_pb2 import AbortRunRequest, Run
from clawplane.v1.status_pb2 import GetSummaryRequest, GetSummaryResponse

# Claw3D sends no header, so a chat token may stand in front of the path.
_PREFIXES = ("", "/t/{token}")
_HEARTBEAT_SECONDS = 15


class AsRuntime:
    def __init__(self, client: Client, access: Access) -> None:
        self._client = client
        self._access = access
        self._conversations = Conversations(client)

    def routes(self) -> list[tuple[str, str, Endpoint]]:
        table: tuple[tuple[str, str, Endpoint], ...] = (
            ("GET", "/health", self._health),
            ("GET", "/state", self._state),
            ("GET", "/registry", self._registry),
            ("GET", "/v1/models", self._models),
            ("GET", "/v1/models/{model:path}", self._model),
            ("POST", "/v1/chat/completions", self._complete),
        )
        # A fault is logged under the route's name, as its path may hold a token.
        return [
            (verb, prefix + path, reporting(endpoint, _error_response, f"{verb} {path}"))
            for prefix in _PREFIXES
            for verb, path, endpoint in table
        ]

    async def _health(self, request: Request) -> Response:
        if request.path_params:  # it is Claw3D's only check, so a wrong token must fail it
            self._grant(request)
        return json_response({"ok": True, "status": "ok"})

    async def _state(self, request: Request) -> Response:
        active = {address: address for address in await self._fleet(request)}
        return json_response(
            {"active": active, "runtime": {"name": "Clawplane", "version": version()}}
        )

    async def _registry(self, request: Request) -> Response:
        fleet = await self._fleet(request)
        return json_response({"models": {key: {"name": a.name} for key, a in fleet.items()}})

    async def _models(self, request: Request) -> Response:
        agents = (await self._fleet(request)).values()
        return json_response({"object": "list", "data": list(map(_as_model, agents))})

    async def _model(self, request: Request) -> Response:
        self._grant(request)
        return json_response(_as_model(await self._agent(request.path_params["model"])))

    async def _complete(self, request: Request) -> ASGIApp:
        if (grant := self._grant(request)).caller.role != ROLE_CHAT:
            grant.caller.require(ROLE_OPERATOR, "Chatting")
        asked = openai.Request.read(await read_body(request, "request"))
        said, agent = asked.conversation(), await self._agent(asked.role or asked.model or "")
        name = asked.session_id or asked.conversation_id or ""
        key = request.headers.get("idempotency-key", "")
        run = await self._conversations.send(grant, agent, said, name, key)
        answer = _Answer(self._conversations, grant, asked, run, _address_of(agent), bool(key))
        return answer.stream if asked.stream else await answer.whole(request.receive)

    def _grant(self, request: Request) -> Grant:
        if not (token := request.path_params.get("token")):
            grant = self._access.by_request(request)
            if grant.caller.role == ROLE_AGENT:
                raise Forbidden("An agent's token opens only /mcp.")
            return grant
        grant = self._access.by_token(token, address_of(request), time.time())
        if grant.caller.role != ROLE_CHAT:
            raise Forbidden(
                "Only a chat token may travel in a URL, as others would see it there.",
                remedy="Make one with `clawplane token create NAME --role chat`.",
            )
        return grant

    async def _fleet(self, request: Request) -> dict[str, Agent]:
        self._grant(request)
        return {_address_of(agent): agent for agent in await self._agents("")}

    async def _agent(self, address: str) -> Agent:
        profile, slash, agent_id = address.strip().lower().partition("/")
        if not profile:
            raise InvalidArgument("model must name an agent, as profile/agentId.", field="model")
        if not slash:
            default = await self._client.call(GetSummaryRequest(), GetSummaryResponse)
            profile, agent_id = default.profile, profile
        with suppress(NotFound, InvalidArgument):
            for agent in await self._agents(profile):
                if (agent.profile, agent.agent_id.lower()) == (profile, agent_id):
                    return agent
        remedy = "/v1/models lists them."
        raise NotFound(f"There is no agent {address[:200]!r}.", remedy=remedy, field="model")

    async def _agents(self, profile: str) -> list[Agent]:
        query = ListAgentsRequest(profile=profile, limit=5000)
        return list((await all_pages(self._client, query, ListAgentsResponse)).agents)


class _Answer:
    def __init__(
        self,
        conversations: Conversations,
        grant: Grant,
        asked: openai.Request,
        run: AbortRunRequest,
        model: str,
        outlives_caller: bool,
    ) -> None:
        """A caller with an idempotency key can come back for the answer."""
        self._conversations = conversations
        self._grant = grant
        self._asked = asked
        self._run = run
        self._outlives_caller = outlives_caller
        self._completion = openai.Completion(run.run_id, model)

    async def whole(self, receive: Receive) -> Response:
        return json_response(self._completion.whole(await self._follow(receive, None)))

    async def stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def beat() -> None:  # an approval can take half an hour
            while True:
                await asyncio.sleep(_HEARTBEAT_SECONDS)
                await write(sse.HEARTBEAT)

        write = await sse.begin(send)
        await write(self._completion.opening())
        try:
            async with background(beat()):
                last = self._completion.closing(await self._follow(receive, write), self._asked)
        except PlaneError as error:
            last = openai.event(openai.error_body(error, _status_of(error)))
        await sse.end(send, last)

    async def _follow(self, receive: Receive, write: sse.Write | None) -> Run:
        try:
            async with background(self._grant.fail_when_revoked()):
                return await while_connected(receive, self._watch(write))
        except NoAnswer:
            raise
        except BaseException:
            if not self._outlives_caller:
                await to_the_end(self._conversations.abort(self._grant, self._run))
            raise

    async def _watch(self, write: sse.Write | None) -> Run:
        async with aclosing(self._conversations.follow(self._run.profile, self._run.run_id)) as run:
            async for response in run:
                if write:
                    await self._write_growth(write, response.events)
        return response.run

    async def _write_growth(self, write: sse.Write, events: Iterable[Event]) -> None:
        grow = self._completion.growth
        for heard in (event.gateway_event for event in events):
            if piece := grow("reasoning_content", heard.thinking) + grow("content", heard.reply):
                await write(piece)


def _error_response(error: PlaneError) -> Response:
    status = _status_of(error)
    # OpenAI's libraries would send the message again after any 5xx.
    headers = None if status == 503 else {"x-should-retry": "false"}
    return json_response(openai.error_body(error, status), status, headers)


def _status_of(error: PlaneError) -> int:
    return 502 if isinstance(error, NoAnswer) else status_of(error)


def _address_of(agent: Agent) -> str:
    return f"{agent.profile}/{agent.agent_id}"


def _as_model(agent: Agent) -> dict[str, object]:
    return {"id": _address_of(agent), "object": "model", "created": 0, "owned_by": agent.profile}

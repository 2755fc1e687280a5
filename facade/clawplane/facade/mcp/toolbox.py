"""The tools of one caller: which it has, and what becomes of a call."""

import time
from collections import Counter
from typing import Any

import msgspec

from clawplane.core import tools
from clawplane.core.callers import Caller
from clawplane.core.client import Client
from clawplane.core.errors import (
    Forbidden,
    InvalidArgument,
    NotFound,
    TooManyAttempts,
    Unsupported,
    as_plane_error,
)
from clawplane.core.openclaw import Json
from clawplane.facade.mcp import fleet_tools, memory_tools
from clawplane.facade.mcp.acting import Acting
from clawplane.v1.log_pb2 import GetOpenWorkRequest, GetOpenWorkResponse
from clawplane.v1.options_pb2 import ROLE_OPERATOR
from clawplane.v1.wiring_pb2 import (
    CallOwlettoRequest,
    CallOwlettoResponse,
    GetWiringRequest,
    GetWiringResponse,
    Wiring,
)

_CALLS_A_MINUTE = 300
_HANDLERS: dict[type[tools.Tool], Any] = memory_tools.HANDLERS | fleet_tools.HANDLERS


class Pace:
    """Keeps an agent that is stuck in a loop from filling memory or the queue."""

    def __init__(self) -> None:
        self._minute = 0
        self._calls: Counter[str] = Counter()

    def note(self, agent: str, now: float) -> None:
        if (minute := int(now // 60)) != self._minute:
            self._minute, self._calls = minute, Counter()
        self._calls[agent] += 1
        if self._calls[agent] > _CALLS_A_MINUTE:
            message = f"{agent} has made {_CALLS_A_MINUTE} calls in this minute."
            raise TooManyAttempts(message, remedy="Wait a minute.")


class Toolbox:
    def __init__(self, client: Client, caller: Caller, space: str, pace: Pace) -> None:
        self._client = client
        self._caller = caller
        self._space = space
        self._pace = pace

    async def offered(self) -> list[type[tools.Tool]]:
        return self._offered((await self._wiring()).wiring)

    async def call(self, name: str, arguments: Json) -> tuple[str, bool]:
        """Returns a text for the model, and whether the call failed."""
        try:
            return await self._call(name, {k: v for k, v in arguments.items() if v is not None})
        except Exception as failure:
            error = as_plane_error(failure, f"The tool {name[:100]!r}")
            return error.explained, True

    async def _call(self, name: str, arguments: Json) -> tuple[str, bool]:
        caller = self._caller
        if caller.agent:
            self._pace.note(caller.agent, time.time())
        wired = await self._wiring()
        if (tool := tools.TOOLS.get(name)) is None or tool not in self._offered(wired.wiring):
            raise NotFound(f"{caller.agent or caller.name} has no tool {name[:100]!r}.")
        if tool.changes and issubclass(tool, tools.MemoryTool):
            await self._refuse_amid_a_direct_chat()
        if wired.outside and issubclass(tool, tools.MemoryTool):
            return await self._pass_on(name, arguments, wired.wiring.space)
        try:
            asked = msgspec.convert(arguments, tool, strict=False)
        except msgspec.ValidationError as error:
            raise InvalidArgument(f"{error}.") from None
        acting = Acting(
            self._client, caller._replace(space=wired.wiring.space), self._space, wired.wiring
        )
        return msgspec.json.encode(await _HANDLERS[tool](acting, asked)).decode(), False

    async def _refuse_amid_a_direct_chat(self) -> None:
        """A token that does not name its run could be sharing what one person said in private."""
        if self._caller.agent and not self._caller.session_key:
            profile, _, agent_id = self._caller.agent.partition("/")
            work = await self._client.call(GetOpenWorkRequest(profile=profile), GetOpenWorkResponse)
            own = (run for run in work.runs if agent_id in ("", run.agent_id))
            if any(self._caller._replace(session_key=r.session_key).is_in_private for r in own):
                raise Forbidden(
                    "Nothing is saved for everyone while a direct chat is being answered.",
                    remedy="If this is not that chat, try again shortly.",
                )

    async def _pass_on(self, name: str, arguments: Json, space: str) -> tuple[str, bool]:
        if (
            self._space not in ("", space)
            or arguments.get("private")
            or (self._caller.is_in_private and tools.TOOLS[name].changes)
        ):
            raise Unsupported("The outside endpoint has no private facts, and no other spaces.")
        if name == tools.SaveKnowledge.tool:
            arguments["author"] = self._caller.agent
        request = CallOwlettoRequest(
            tool=name, space=space, arguments=msgspec.json.encode(arguments)
        )
        answer = await self._client.call(request, CallOwlettoResponse)
        return answer.text, answer.failed

    async def _wiring(self) -> GetWiringResponse:
        """A person's token reaches our own memory and every agent, as far as its role does."""
        if not self._caller.agent:
            return GetWiringResponse(wiring=Wiring(memory=Wiring.MEMORY_SHARED, may_message=["*"]))
        profile, _, agent_id = self._caller.agent.partition("/")
        request = GetWiringRequest(profile=profile, agent_id=agent_id)
        return await self._client.call(request, GetWiringResponse)

    def _offered(self, wiring: Wiring) -> list[type[tools.Tool]]:
        offered = tools.offered(
            wiring.memory == Wiring.MEMORY_SHARED,
            bool(wiring.may_message),
            "/" in self._caller.agent,
        )
        writes = self._caller.agent or self._caller.role >= ROLE_OPERATOR
        return [tool for tool in offered if writes or not tool.changes]

"""Sessions with the real servers, through the official SDK. No two sandboxes share one."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import mcp
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from clawplane.core.errors import Misconfigured, PlaneError, ServiceUnavailable
from clawplane.core.openclaw import Json
from clawplane.core.sandbox import launcher, walls
from clawplane.core.sandbox.running import Egress
from clawplane.core.tasks import innermost
from clawplane.proxy.mcp.sign_ins import SignedOut, SignIns, http_client
from clawplane.proxy.passes import Holder
from clawplane.v1.proxy_pb2 import Pass

T = TypeVar("T")

# A stdio server may first have to download itself.
_LIST_SECONDS, _CALL_SECONDS, _IDLE_SECONDS = 60, 600, 900
_MOST_PAGES = 20


@dataclass
class _Session:
    opened: "asyncio.Future[mcp.Client | Exception]" = field(default_factory=asyncio.Future)
    task: asyncio.Task[None] | None = None
    used: bool = True


class Upstreams:
    def __init__(
        self, group: asyncio.TaskGroup, sign_ins: SignIns, egress: str, state_dir: Path
    ) -> None:
        self._group = group
        self._sign_ins = sign_ins
        self._egress = egress
        self._state_dir = state_dir
        self._sessions: dict[tuple[str, str], _Session] = {}

    async def tools(self, holder: Holder, server: str) -> list[Json]:
        if (holder.granted.token, server) in self._sessions:
            with suppress(ServiceUnavailable):  # the server may have forgotten that session
                return await self._use(holder, server, _list, _LIST_SECONDS)
            self._drop((holder.granted.token, server))
        return await self._use(holder, server, _list, _LIST_SECONDS)

    async def call(self, holder: Holder, server: str, tool: str, arguments: Json) -> Json:
        return _plain(
            await self._use(holder, server, lambda c: c.call_tool(tool, arguments), _CALL_SECONDS)
        )

    async def _use(
        self, holder: Holder, server: str, work: Callable[[mcp.Client], Awaitable[T]], seconds: int
    ) -> T:
        key = holder.granted.token, server
        if (session := self._sessions.get(key)) is None:
            session = self._sessions[key] = _Session()
            session.task = self._group.create_task(self._hold(key, session, holder))
        session.used = True
        try:
            async with asyncio.timeout(seconds):
                if isinstance(client := await asyncio.shield(session.opened), Exception):
                    raise client
                return await work(client)
        except Exception as failure:  # the SDK, its task groups and HTTP each have their own
            if isinstance(error := innermost(failure), AuthorizationRequiredError):
                raise SignedOut(error.challenge) from None
            if isinstance(error, PlaneError):
                raise error from None
            cause = str(error)[:1000] or "It did not answer in time."
            raise ServiceUnavailable(f"The MCP server {server} failed: {cause}") from None

    def _drop(self, key: tuple[str, str]) -> None:
        if (session := self._sessions.pop(key, None)) and session.task:
            session.task.cancel()

    async def _hold(self, key: tuple[str, str], session: _Session, holder: Holder) -> None:
        outcome: Exception = ConnectionError("It did not answer in time.")
        try:
            async with (
                asyncio.timeout(_LIST_SECONDS) as limit,
                self._open(holder, key[1]) as client,
            ):
                limit.reschedule(None)
                session.opened.set_result(client)
                while session.used:
                    session.used = False
                    await asyncio.sleep(_IDLE_SECONDS)
        except Exception as error:
            outcome = error
        finally:
            if not session.opened.done():
                session.opened.set_result(outcome)
            if self._sessions.get(key) is session:
                del self._sessions[key]

    @asynccontextmanager
    async def _open(self, holder: Holder, name: str) -> AsyncIterator[mcp.Client]:
        server = holder.granted.servers[name]
        async with AsyncExitStack() as stack:
            transport: Any
            if server.type == "stdio":
                egress = Egress(self._egress, holder.granted.token)
                transport = await asyncio.to_thread(_in_a_sandbox, server, egress, self._state_dir)
            else:
                http = http_client(holder, server)
                http.headers.update(dict(server.headers))
                if "authorization" not in http.headers:
                    http.auth = await self._sign_ins.auth_of(holder, name)
                if server.type == "sse":
                    transport = sse_client(server.url, httpx_client_factory=lambda *_, **__: http)
                else:
                    await stack.enter_async_context(http)
                    transport = streamable_http_client(server.url, http_client=http)
            client = mcp.Client(transport, mode="legacy", cache=None, validate_tool_results=False)
            yield await stack.enter_async_context(client)


async def _list(client: mcp.Client) -> list[Json]:
    tools: list[Json] = []
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += map(_plain, page.tools)
        if not (cursor := page.next_cursor):
            break
    return tools


def _plain(model: Any) -> Json:
    return dict(model.model_dump(mode="json", by_alias=True, exclude_none=True))


def _in_a_sandbox(server: Pass.Server, egress: Egress, state_dir: Path) -> Any:
    """It sees its own installation, and the files and folders that its arguments name."""
    walls.bubblewrap()
    if not (program := shutil.which(server.command[0])):
        raise Misconfigured(f"The proxy's machine has no program {server.command[0]}.")
    named = {word: word for word in server.command[1:] if word[:1] == "/" and os.path.exists(word)}  # noqa: PTH110 (it never raises)
    within = walls.Walls(
        readable=walls.needed_by(program) | named,
        hidden=[str(state_dir)],
        env={"PATH": f"{Path(program).parent}:{walls.PATH}", **server.env},
    )
    order = launcher.environment(within, [program, *server.command[1:]], egress)
    command, *arguments = launcher.COMMAND
    return mcp.StdioServerParameters(command=command, args=arguments, env=order)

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
# An agent, its audience and a server.
Key = tuple[str, str, str]

# A stdio server may first have to download itself.
_LIST_SECONDS, _CALL_SECONDS, _IDLE_SECONDS = 60, 600, 300
# Past this many, the stdio server that has been unused for longest is stopped.
_MOST_PROGRAMS = 32
_MOST_PAGES = 20


@dataclass
class _Session:
    # Of the sandbox that it is for.
    token: str
    is_program: bool
    opened: "asyncio.Future[mcp.Client | Exception]" = field(default_factory=asyncio.Future)
    task: asyncio.Task[None] | None = None
    used: bool = True
    calls: int = 0


class Upstreams:
    def __init__(
        self, group: asyncio.TaskGroup, sign_ins: SignIns, egress: str, state_dir: Path
    ) -> None:
        self._group = group
        self._sign_ins = sign_ins
        self._egress = egress
        self._state_dir = state_dir
        self._sessions: dict[Key, _Session] = {}  # in order of use

    async def tools(self, holder: Holder, server: str) -> list[Json]:
        if _key_of(holder, server) in self._sessions:
            with suppress(ServiceUnavailable):  # the server may have forgotten that session
                return await self._use(holder, server, _list, _LIST_SECONDS)
            self._drop(_key_of(holder, server))
        return await self._use(holder, server, _list, _LIST_SECONDS)

    async def call(self, holder: Holder, server: str, tool: str, arguments: Json) -> Json:
        return _plain(
            await self._use(holder, server, lambda c: c.call_tool(tool, arguments), _CALL_SECONDS)
        )

    async def _use(
        self, holder: Holder, server: str, work: Callable[[mcp.Client], Awaitable[T]], seconds: int
    ) -> T:
        session = self._session_for(holder, server)
        session.used, session.calls = True, session.calls + 1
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
            url = holder.granted.servers[server].url  # its path may be its key
            cause = (str(error).replace(url, server) if url else str(error))[:1000]
            cause = cause or "It did not answer in time."
            raise ServiceUnavailable(f"The MCP server {server} failed: {cause}") from None
        finally:
            session.calls -= 1

    def _session_for(self, holder: Holder, server: str) -> _Session:
        key, granted = _key_of(holder, server), holder.granted
        if key in self._sessions and self._sessions[key].token != granted.token:
            self._drop(key)  # its sandbox has been replaced
        if (session := self._sessions.pop(key, None)) is None:
            idle = [
                k for k, other in self._sessions.items() if other.is_program and not other.calls
            ]
            if len(idle) >= _MOST_PROGRAMS:
                self._drop(idle[0])
            session = _Session(granted.token, granted.servers[server].type == "stdio")
            session.task = self._group.create_task(self._hold(key, session, holder))
        self._sessions[key] = session
        return session

    def _drop(self, key: Key) -> None:
        if (session := self._sessions.pop(key, None)) and session.task:
            session.task.cancel()

    async def _hold(self, key: Key, session: _Session, holder: Holder) -> None:
        outcome: Exception = ConnectionError("It did not answer in time.")
        try:
            async with (
                asyncio.timeout(_LIST_SECONDS) as limit,
                self._open(holder, key[2]) as client,
            ):
                limit.reschedule(None)
                session.opened.set_result(client)
                while session.used or session.calls:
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
                transport = await asyncio.to_thread(self._in_a_sandbox, server, holder.granted)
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

    def _in_a_sandbox(self, server: Pass.Server, granted: Pass) -> Any:
        """It sees its own installation, and the files and folders that its arguments name."""
        walls.bubblewrap()
        if not (program := shutil.which(server.command[0])):
            raise Misconfigured(f"The proxy's machine has no program {server.command[0]}.")
        paths = filter(os.path.exists, filter(os.path.isabs, server.command[1:]))
        named = {path: path for path in paths}
        within = walls.Walls(
            readable=walls.needed_by(program) | named,
            hidden=[str(self._state_dir), *granted.hidden],
            own_hosts=walls.own_hosts(granted.allowed_hosts),
            env={"PATH": f"{Path(program).parent}:{walls.PATH}", **server.env},
        )
        egress = Egress(self._egress, granted.token)
        order = launcher.environment(within, [program, *server.command[1:]], egress)
        command, *arguments = launcher.COMMAND
        return mcp.StdioServerParameters(command=command, args=arguments, env=order)


def _key_of(holder: Holder, server: str) -> Key:
    return holder.granted.agent, holder.granted.audience, server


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

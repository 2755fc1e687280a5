"""`/mcp`: checks who is calling, and hands the request to the SDK, which it loads on first use."""

import asyncio
import importlib
import time

from starlette.requests import Request
from starlette.types import ASGIApp

from clawplane.core import run_tokens
from clawplane.core.callers import Caller
from clawplane.core.client import Client
from clawplane.facade.access import Access
from clawplane.facade.mcp.toolbox import Pace, Toolbox
from clawplane.facade.requests import address_of, bearer_of
from clawplane.v1.options_pb2 import ROLE_AGENT, ROLE_VIEWER


class Mcp:
    def __init__(self, client: Client, access: Access, key: str) -> None:
        self._client = client
        self._access = access
        self._key = key
        self._pace = Pace()
        self._wanted = asyncio.Event()
        self._app: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()

    async def run(self) -> None:
        await self._wanted.wait()
        server = await asyncio.to_thread(importlib.import_module, f"{__package__}.server")
        async with server.serving() as app:
            self._app.set_result(app)
            await asyncio.Future()

    async def post(self, request: Request) -> ASGIApp:
        space = request.path_params.get("space", "")
        request.scope["toolbox"] = Toolbox(self._client, self._caller(request), space, self._pace)
        self._wanted.set()
        return await asyncio.shield(self._app)

    def _caller(self, request: Request) -> Caller:
        """Only by a Bearer token, which no other site can make a browser send."""
        token, now = bearer_of(request), time.time()
        caller = run_tokens.verify(self._key, token, now)
        caller = caller or self._access.by_token(token, address_of(request), now).caller
        if caller.role != ROLE_AGENT:
            caller.require(ROLE_VIEWER, "MCP")
        return caller

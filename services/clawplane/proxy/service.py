"""The proxy's two listeners: one for sandboxes, and one for its RPC."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from clawplane.core import backups, sockets
from clawplane.core.audit_relay import AuditRelay
from clawplane.core.client import Client
from clawplane.core.errors import Forbidden, Misconfigured
from clawplane.core.files import exclusive
from clawplane.core.server import Method, serving
from clawplane.core.tasks import background
from clawplane.proxy.passes import Passes
from clawplane.v1.options_pb2 import OWNER_PROXY
from clawplane.v1.proxy_pb2 import FinishSignInRequest, FinishSignInResponse

if TYPE_CHECKING:
    from clawplane.proxy.routing import Router

_MAX_CONNECTIONS = 20_000


@asynccontextmanager
async def running(
    state_dir: Path, client: Client, address: str, key: str, egress: str, unit: float = 1
) -> AsyncIterator[int]:
    """Serves sandboxes at `egress`, and yields the port of its RPC."""
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(state_dir, "proxy"))
        passes = Passes(client)
        group = await stack.enter_async_context(background(passes.follow()))

        def load() -> "Router":
            from clawplane.proxy.routing import Router

            return Router(passes, group, egress, state_dir, unit)

        proxy = _Proxy(load)
        stack.push_async_callback(proxy.aclose)
        try:
            accepting = sockets.accepting(proxy.serve, _MAX_CONNECTIONS, **sockets.place_of(egress))
            await stack.enter_async_context(accepting)
        except OSError:
            raise Misconfigured(f"Cannot listen on {egress}.", remedy="Choose another.") from None
        backup = backups.of_files(state_dir, "oauth.sqlite3", "proxy-key")
        methods: dict[str, Method] = {"finish_sign_in": proxy.finish_sign_in, "backup": backup}
        audit = AuditRelay("proxy", client).record
        yield await stack.enter_async_context(serving(methods, audit, OWNER_PROXY, address, key))


class _Proxy:
    """Its libraries are loaded for the first sandbox, as many fleets have none."""

    def __init__(self, load: Callable[[], "Router"]) -> None:
        self._load = load
        self._router: Router | None = None
        self._loading = asyncio.Lock()

    async def serve(self, streams: sockets.Streams) -> None:
        async with self._loading:
            router = self._router = self._router or await asyncio.to_thread(self._load)
        await router.serve(streams)

    async def finish_sign_in(self, request: FinishSignInRequest) -> FinishSignInResponse:
        if not (self._router and self._router.sign_ins):
            raise Forbidden("This link has expired.", remedy="Ask for another.")
        return FinishSignInResponse(server=await self._router.sign_ins.finish(request.target))

    async def aclose(self) -> None:
        if self._router:
            await self._router.models.aclose()

"""Serves one connection from a sandbox: whose it is, and where each request goes."""

import asyncio
import importlib
from collections import Counter
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

import h11

from clawplane.core import sockets
from clawplane.core.errors import (
    Forbidden,
    InvalidArgument,
    NotFound,
    PlaneError,
    TooLarge,
    as_plane_error,
)
from clawplane.core.tasks import background
from clawplane.proxy import guard, web
from clawplane.proxy.exchange import Exchange
from clawplane.proxy.models import Models
from clawplane.proxy.passes import Holder, Passes

if TYPE_CHECKING:
    from clawplane.proxy.mcp.endpoint import Endpoint
    from clawplane.proxy.mcp.sign_ins import SignIns

_TOKEN_SECONDS = 10
_STATUSES = {
    Forbidden: HTTPStatus.FORBIDDEN,
    InvalidArgument: HTTPStatus.BAD_REQUEST,
    NotFound: HTTPStatus.NOT_FOUND,
    TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
}


class Router:
    def __init__(
        self, passes: Passes, group: asyncio.TaskGroup, egress: str, state_dir: Path, unit: float
    ) -> None:
        """It is made on a thread, as it loads the certificates."""
        guard.tls()
        self.models = Models()
        self.sign_ins: SignIns | None = None
        self._passes = passes
        self._parts = group, egress, state_dir, unit
        self._held: Counter[str] = Counter()
        self._endpoint: Endpoint | None = None
        self._loading = asyncio.Lock()

    async def serve(self, streams: sockets.Streams) -> None:
        async with asyncio.timeout(_TOKEN_SECONDS):
            try:
                token = (await streams[0].readline()).decode().strip()
            except ValueError:
                return
        exchange, to_model = Exchange(streams, token, self._held), False
        try:
            while request := await exchange.request():
                to_model = request.target.startswith(b"/models/")
                holder = await self._passes.holder_of(
                    token, request.target.decode().partition("?")[0]
                )
                with holder.at_work():
                    await self._route(holder, exchange, request)
                exchange.release()
                if set(exchange.http.states.values()) != {h11.DONE}:
                    return
                exchange.http.start_next_cycle()
        except OSError:
            pass
        except h11.ProtocolError as error:
            _refuse(exchange, InvalidArgument(f"That is not HTTP: {error}."))
        except Exception as error:
            _refuse(exchange, as_plane_error(error, "A sandbox's request"), to_model)
        finally:
            exchange.release()

    async def _route(self, holder: Holder, exchange: Exchange, request: h11.Request) -> None:
        target, body = request.target.decode(), await exchange.body()
        if request.method == b"CONNECT":
            return await web.tunnel(holder, exchange, request)
        _, kind, path = (*target.partition("?")[0].split("/", 2), "", "")[:3]
        async with background(exchange.watch()):
            if target.lower().startswith(("http://", "https://")):
                await web.forward(holder, exchange, request, body)
            elif kind == "models":
                await self.models.forward(holder, exchange, request, path, body)
            elif kind != "mcp":
                raise NotFound("This is the sandbox's proxy, and has no such page.")
            elif request.method != b"POST":
                exchange.answer(HTTPStatus.METHOD_NOT_ALLOWED)
            else:
                answer = await (await self._mcp()).answer(holder, path, body)
                exchange.answer(HTTPStatus.OK if answer else HTTPStatus.ACCEPTED, answer)
        return None

    async def _mcp(self) -> "Endpoint":
        async with self._loading:
            if self._endpoint is None:
                await asyncio.to_thread(importlib.import_module, f"{__package__}.mcp.endpoint")
                from clawplane.proxy.mcp import endpoint, sign_ins, upstreams

                group, egress, state_dir, unit = self._parts
                self.sign_ins = await asyncio.to_thread(sign_ins.SignIns, group, state_dir, unit)
                servers = upstreams.Upstreams(group, self.sign_ins, egress, state_dir)
                self._endpoint = endpoint.Endpoint(servers, self.sign_ins)
        return self._endpoint


def _refuse(exchange: Exchange, error: PlaneError, to_model: bool = False) -> None:
    status = _STATUSES.get(type(error), HTTPStatus.BAD_GATEWAY)
    if to_model and status == HTTPStatus.FORBIDDEN:  # a runtime would take its key for a bad one
        status = HTTPStatus.BAD_REQUEST
    with suppress(h11.LocalProtocolError):  # the answer to HEAD has no body
        exchange.refuse(status, error)

"""Wires a worker to the adapter: in one process, directly, or through the door for far ones."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from clawplane.cli.process import listen
from clawplane.cli.setup import Setup
from clawplane.core import sockets
from clawplane.core.client import Client, Peer
from clawplane.core.errors import Misconfigured
from clawplane.core.files import exclusive, read_or_create
from clawplane.v1.options_pb2 import OWNER_ADAPTER

_MOST_REPLICAS = 64


def key_of(setup: Setup, file: Path | None) -> str:
    return read_or_create(file or setup.state_dir / "worker-key")


@asynccontextmanager
async def door(setup: Setup, adapter: str) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        if setup.workers_at:
            from clawplane.cli.worker_link import listening

            place = sockets.host_and_port(setup.workers_at)
            listener = stack.enter_context(listen(*place, "--workers-at"))
            ends = {"adapter": adapter, "egress": setup.egress}
            await stack.enter_async_context(
                listening(listener, setup.state_dir, setup.worker_key, ends)
            )
        yield


@asynccontextmanager
async def alone(setup: Setup, adapter: str, key_file: Path | None) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        if setup.join:
            from clawplane.cli.worker_link import TOKEN_VARIABLE, joining

            token = os.environ.get(TOKEN_VARIABLE, "")
            key, ends = await stack.enter_async_context(joining(setup.join, token))
            setup, adapter = replace(setup, worker_key=key, egress=ends["egress"]), ends["adapter"]
        else:
            setup = replace(setup, worker_key=key_of(setup, key_file))
        setup = replace(setup, state_dir=_replicas_folder(stack, setup.state_dir))
        await stack.enter_async_context(running(setup, adapter))
        yield


def _replicas_folder(stack: AsyncExitStack, state_dir: Path) -> Path:
    """Workers that share a volume each take its first folder that is free."""
    folders = [state_dir, *(state_dir / f"replica-{n}" for n in range(2, _MOST_REPLICAS + 1))]
    for folder in folders[:-1]:
        with suppress(Misconfigured):
            stack.enter_context(exclusive(folder, "replica"))
            return folder
    stack.enter_context(exclusive(folders[-1], "replica"))
    return folders[-1]


@asynccontextmanager
async def running(setup: Setup, adapter: str) -> AsyncIterator[None]:
    from clawplane.worker import service

    options = service.Options(setup.state_dir, setup.egress, int(setup.worker_memory * 10**9))
    peers = {OWNER_ADAPTER: Peer("The adapter service", adapter)}
    async with Client(peers, setup.worker_key) as client, service.running(options, client):
        yield

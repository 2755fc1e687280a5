"""A server's process: its loop, its signals and its ports."""

import asyncio
import errno
import gc
import resource
import signal
import socket
from contextlib import (
    AbstractAsyncContextManager,
    suppress,
)

import uvloop
from prometheus_client import start_http_server

from clawplane.core import metrics
from clawplane.core.errors import Misconfigured
from clawplane.core.tasks import background


def run(services: AbstractAsyncContextManager[str]) -> None:
    """Prints what the services yield once they are up, and runs them until told to stop."""

    async def host() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with background(metrics.watch_loop()), services as greeting:
            tune_collector()
            print(greeting, flush=True)
            await stop.wait()

    with suppress(ValueError, OSError):  # each stream client takes a descriptor
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(host())


def tune_collector() -> None:
    # What start-up made lives for ever, so the collector need not keep looking at it.
    gc.freeze()
    # Young objects are looked at rarely, and all others often enough to keep memory flat.
    gc.set_threshold(20_000, 4, 2)


def serve_metrics(host: str, port: int) -> None:
    """With no token, so it is for a private network."""
    listen(host, port, "--metrics-port").close()
    start_http_server(port, host)


def listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message, remedy = f"Port {port} is already in use.", f"Choose another with {flag}."
        else:
            cause = (error.strerror or "").partition(" (while")[0]
            message = f"Cannot listen on {address_of(host, port)}: {cause}."
            remedy = f"Check --host and {flag}."
        raise Misconfigured(message, remedy=remedy) from None


def address_of(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

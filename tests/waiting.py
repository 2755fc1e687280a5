"""Tests wait for conditions, never for a length of time."""

import asyncio
import inspect
import random
import socket

# How long a condition may take before its test fails. It is generous, as passing costs nothing.
PATIENCE = 45


async def until(probe, patience=PATIENCE):
    """Returns the probe's first true result. The probe may be async."""
    deadline = asyncio.get_running_loop().time() + patience
    while True:
        result = probe()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert asyncio.get_running_loop().time() < deadline, "the condition never came true"
        await asyncio.sleep(0.01)


def free_port():
    """A port below those that the system hands out, so that it stays free across a restart."""
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port

"""Tests wait for conditions, never for a length of time."""

import asyncio
import inspect
import os
import random
import socket

# How long a condition may take before its test fails. It is generous, as passing costs nothing.
PATIENCE = 45
_claims = []


async def until(probe, patience=PATIENCE):
    """Returns the probe's first true result. The probe may be async."""
    clock = asyncio.get_running_loop().time
    start = clock()
    while True:
        result = probe()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        waited = clock() - start
        assert waited < patience, "the condition never came true"
        await asyncio.sleep(min(0.01 + waited / 4, 0.1))  # probes take time from what they wait for


def fakes_host():
    """Where fake runtimes listen. Containers cannot reach the loopback address."""
    return os.environ.get("FAKES_HOST", "127.0.0.1")


def free_port():
    """A port below those that the system hands out, so that it stays free across a restart.

    Holding the same number for UDP keeps it from the tests that run beside this one.
    """
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket(type=socket.SOCK_DGRAM) as claim, socket.socket() as probe:
            try:
                claim.bind(("127.0.0.1", port))
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            _claims.append(claim.detach())
        if len(_claims) > 100:
            socket.close(_claims.pop(0))
        return port

"""Stands in for a program that a library wants to start by itself, and runs it in a sandbox."""

import asyncio
import json
import os
import signal
import sys
from collections.abc import Sequence

from clawplane.core.sandbox.running import Egress, sandboxed
from clawplane.core.sandbox.walls import Walls

# The sandbox's arguments follow it.
COMMAND = (sys.executable, "-P", "-m", "clawplane.core.sandbox.launcher")

_ORDER = "CLAWPLANE_SANDBOX"


def environment(
    within: Walls, command: Sequence[str], egress: Egress, passed_on: Sequence[str] = ()
) -> dict[str, str]:
    """What `COMMAND` needs. Variables whose names start as one of `passed_on` go inside too."""
    order = json.dumps((within, command, egress, passed_on))
    return {_ORDER: order, "PYTHONPATH": os.environ.get("PYTHONPATH", "")}


async def _main() -> int:
    if _ORDER not in os.environ:  # a library is only asking for the program's version
        return 1
    fields, command, egress, passed_on = json.loads(os.environ[_ORDER])
    within = Walls(*fields)
    passed = {k: v for k, v in os.environ.items() if v and k.startswith(tuple(passed_on))}
    within = within._replace(env=passed | dict(within.env))
    loop = asyncio.get_running_loop()
    loop.add_reader(os.pidfd_open(os.getppid()), os.kill, os.getpid(), signal.SIGKILL)
    async with sandboxed(within, [*command, *sys.argv[1:]], Egress(*egress)) as box:
        return await box.process.wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(_main()))

"""The `clawplane` command, run as users run it."""

import asyncio
import os
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from tests.clients import Api
from tests.waiting import PATIENCE, free_port

COMMAND = Path(sys.executable).with_name("clawplane")


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Machine:
    """A home folder in which commands run. What is still running at the end is killed."""

    def __init__(self, home, command=COMMAND):
        self.home, self.command = home, command
        self.state_dir = home / ".clawplane"
        self.port, self.grpc_port = free_port(), free_port()
        self.env = {
            "HOME": str(home),
            "TMPDIR": os.environ.get("TMPDIR", "/tmp"),
            "PATH": os.defpath,
            "PYTHONUTF8": "1",
            "CLAWPLANE_EMBEDDING_MODEL": "none",
            "CLAWPLANE_PORT": str(self.port),
            "CLAWPLANE_GRPC_PORT": str(self.grpc_port),
            # So that a test never reaches a Clawplane that is running on the default port.
            "CLAWPLANE_ADDRESS": f"127.0.0.1:{self.grpc_port}",
            **{
                f"CLAWPLANE_{name}": f"127.0.0.1:{free_port()}"
                for name in (
                    "PROJECTION",
                    "ADAPTER",
                    "SCHEDULER",
                    "MEMORY",
                    "CHANNELS",
                    "PROXY",
                    "EGRESS",
                )
            },
        }
        self._started = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for process in self._started:
            await kill(process)

    async def spawn(self, *words, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, **env):
        process = await asyncio.create_subprocess_exec(
            *(self.command, *map(str, words)),
            cwd=self.home,
            env={name: value for name, value in (self.env | env).items() if value is not None},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
        )
        self._started.append(process)
        return process

    async def run(self, *words, typed=None, **env):
        process = await self.spawn(*words, stdin=DEVNULL if typed is None else PIPE, **env)
        return await finish(process, typed)

    async def start(self, *words, **env):
        """Starts a server, and returns once it says that it is up."""
        process = await self.spawn(*words, **env)
        line = await asyncio.wait_for(process.stdout.readline(), PATIENCE)
        assert b" is up" in line, await process.stderr.read()
        return process

    def reach(self, api):
        """Has its commands call a plane that was started elsewhere."""
        self.env |= {"CLAWPLANE_ADDRESS": api.grpc_address, "CLAWPLANE_TOKEN": api.token}

    def api(self):
        token = self.env.get("CLAWPLANE_TOKEN") or (self.state_dir / "admin-token").read_text()
        return Api(f"http://127.0.0.1:{self.port}", f"127.0.0.1:{self.grpc_port}", token.strip())


async def finish(process, typed=None):
    out, err = await asyncio.wait_for(process.communicate(typed and typed.encode()), PATIENCE)
    return Result(process.returncode, out.decode(), err.decode())


async def kill(process):
    if process.returncode is None:
        process.kill()
    await process.communicate()

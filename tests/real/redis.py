"""Runs a real redis-server that writes every change to disk."""

import asyncio
import shutil

import pytest

from tests.real.programs import Program
from tests.waiting import free_port


class RealRedis(Program):
    def __init__(self, home):
        if not (program := shutil.which("redis-server")):
            pytest.skip("The Redis tests need redis-server on the PATH.")
        super().__init__(home, free_port(), "")
        self.url, self.environment = f"redis://127.0.0.1:{self.port}/0", {"LC_ALL": "C"}
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.command += ["--appendonly", "yes", "--appendfsync", "always"]

    async def is_ready(self):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        try:
            writer.write(b"PING\r\n")
            return await reader.readline() == b"+PONG\r\n"
        finally:
            writer.close()

"""A project with one managed agent, `desk`, and ways to use it."""

import asyncio
import contextlib
import json
import re
import shutil
import subprocess
from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import pytest
from websockets.asyncio.client import connect

from clawplane.core import sockets
from clawplane.core.sandbox.running import Egress
from clawplane.worker.gateway import Ended
from tests.fakes.gateway import FakeGateway
from tests.processes import COMMAND
from tests.runtimes import KEY
from tests.waiting import free_port, until

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is missing")

MAIN = "agent:desk:main"


def project(model_url, more="", provider='id = "lab"'):
    return (
        f'[agents.desk]\nname = "Desk"\n[[agents.desk.providers]]\n{provider}\nmodel = "echo"\n'
        f'key = "{KEY}"\nbase_url = "{model_url}"\n{more}\n'
    )


def tool(name, **arguments):
    return f"@tool {name} {json.dumps(arguments)}"


def install_openclaw():
    subprocess.run([COMMAND, "worker", "install"], check=True, capture_output=True)


async def ask(api, message, session=MAIN):
    """Returns the run, once it has ended. A real sandbox can take minutes on a busy machine."""
    run_id = await api.send(message, session, "managed")
    return (await api.intent("agent-wait", "managed", runId=run_id, timeoutMs=240_000))["run"]


def link_in(words):
    """The query of a sign-in link."""
    return dict(parse_qsl(urlsplit(re.search(r"http\S+", words)[0]).query))


async def come_back(api, place):
    async with api.http.get(place.removeprefix(api.url)) as response:
        return response.status, await response.text()


async def refusals(api, count):
    """Their targets, oldest first."""

    async def probe():
        entries = (await api.get("audit", action="Refused"))["entries"]
        return len(entries) >= count and [entry["request"]["target"] for entry in entries[::-1]]

    return await until(probe)


async def sandboxes(api, *states):
    """Waits until they are in these states, in any order."""

    async def probe():
        found = (await api.get("workers"))["sandboxes"]
        return sorted(sandbox["state"] for sandbox in found) == sorted(states) and [found]

    return (await until(probe))[0]


class FakeSandboxes:
    """Stands in for the worker's `Gateway`: each sandbox is a fake gateway, with no walls."""

    def __init__(self):
        self.started = []
        # While it is clear, none gets ready.
        self.may_start = asyncio.Event()
        self.may_start.set()
        self.used_bytes = defaultdict(int)

    def install(self, patch):
        patch.setattr("clawplane.worker.service.Gateway", self)
        patch.setattr("clawplane.worker.service.check", lambda: None)
        return self

    def __call__(self, installation, workspace):
        return _Fake(self, workspace)

    @contextlib.asynccontextmanager
    async def inside(self, api, session=MAIN):
        """Keeps a run open, and yields its sandbox's way out."""
        run_id = await api.send("@slow", session, "managed")
        await api.streaming(run_id, "managed")
        async with WayOut(self.started[-1].egress, run_id) as way:
            yield way
        await api.intent("chat-abort", "managed", sessionKey=session)


class _Fake:
    def __init__(self, fakes, workspace):
        self.workspace = workspace
        self._fakes = fakes
        self._reason = "It died."

    @contextlib.asynccontextmanager
    async def running(self, order, egress):
        self.files = {file.path: file.content.decode() for file in order.context}
        self.config = json.loads(self.files["openclaw.json"])
        self.egress, self.gateway = Egress(egress, order.token), FakeGateway()
        self.gateway.token = self.config["gateway"]["auth"]["token"]
        self._fakes.started.append(self)
        async with self.gateway, connect(self.gateway.url, proxy=None) as socket:
            await self._fakes.may_start.wait()
            try:
                yield socket
            except Exception:
                raise Ended(self._reason) from None

    @property
    def run_id(self):
        """Its gateway's id for the last run."""
        return self.gateway.calls("chat.send")[-1]["idempotencyKey"]

    def memory_bytes(self):
        return self._fakes.used_bytes[self]

    def kill(self, reason):
        self._reason = reason
        self.gateway.drop_connections()


class WayOut:
    """The proxy as a program in a sandbox finds it."""

    def __init__(self, egress, run_id=""):
        self.egress, self.run_id, self.port = egress, run_id, free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    async def __aenter__(self):
        self._stack = contextlib.AsyncExitStack()
        place = {"host": "127.0.0.1", "port": self.port}
        await self._stack.enter_async_context(sockets.accepting(self.egress.relay, 1000, **place))
        http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        self.http = await self._stack.enter_async_context(http)
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def fetch(self, url, **options):
        async with self.http.get(url, proxy=self.url, allow_redirects=False, **options) as got:
            return got.status, await got.text()

    async def post(self, path, body, **options):
        async with self.http.post(self.url + path, json=body, **options) as got:
            return got.status, await got.text()

    async def tunnel(self, target):
        """Returns the status line, and the open streams."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        self._stack.callback(writer.close)
        writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        return head.decode().splitlines()[0], reader, writer

    async def mcp(self, server, method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return json.loads((await self.post(f"/mcp/{server}", body))[1])

    async def tools(self, server):
        return [tool["name"] for tool in (await self.mcp(server, "tools/list"))["result"]["tools"]]

    async def call(self, server, name, **arguments):
        answer = await self.mcp(server, "tools/call", name=name, arguments=arguments)
        return answer["result"]["content"][0]["text"] if "result" in answer else answer["error"]

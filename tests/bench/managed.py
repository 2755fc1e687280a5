"""A managed agent on real OpenClaw, beside the same gateway and model used directly."""

import asyncio
import itertools
import json
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE

from aiohttp import web
from websockets.asyncio.client import connect

from clawplane.adapter.gateway.handshake import connect_params
from clawplane.core import workspaces
from clawplane.core.sandbox.walls import PROXY_URL, PYTHON
from clawplane.worker import gateway
from clawplane.worker.installation import ENTRY, Installation
from tests.bench import model
from tests.bench.server import ACCESS, running
from tests.clients import Api
from tests.fakes.model import REPLY
from tests.fakes.model_server import ModelServer
from tests.fakes.sites import Site
from tests.managed import ask, install_openclaw, project, tool
from tests.real.programs import Program
from tests.waiting import free_port

STREAMS, TURNS, REST_SECONDS = 200, 60, 0.5
SCRIPT = Path(__file__).with_name("first_token.py")


class PacedModel(Site):
    """Takes `WORDS STREAMS`. It writes 50 words a second, once that many streams are open."""

    def __init__(self):
        super().__init__()
        self._barriers = {}

    async def answer(self, request):
        self.requests.clear()
        words, streams = map(int, (await request.json())["messages"][-1]["content"].split())
        await self._barriers.setdefault(streams, asyncio.Barrier(streams)).wait()
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for _ in range(words):
            await response.write(model.WORD)
            await asyncio.sleep(0.02 * (streams > 1))
        await response.write(model.END)
        return response


class Twin(Program):
    """The sandbox's gateway with the sandbox's own config, but with no walls and no proxy."""

    def __init__(self, home, context, model_url, api, agent_token):
        super().__init__(home, free_port(), "/readyz")
        config = json.loads((context / workspaces.CONFIG_FILE).read_text())
        config["gateway"]["port"], self.token = self.port, config["gateway"]["auth"]["token"]
        config["logging"]["file"] = str(home / "openclaw.log")
        config["agents"]["defaults"]["workspace"] = str(context / workspaces.COPIED)
        for provider in config["models"]["providers"].values():
            provider["baseUrl"] = f"{model_url}/v1"
        tools = {"url": f"{api.url}/mcp", "headers": {"Authorization": f"Bearer {agent_token}"}}
        config["mcp"]["servers"]["clawplane"] |= tools
        (file := home / "openclaw.json").write_text(json.dumps(config))
        own = Installation.usual()
        self.command = [own.node, own.folder / ENTRY, "gateway", "run"]
        self.environment = gateway._ENVIRONMENT | self.fenced(str(own.node.parent), model_url)
        self.environment |= {"OPENCLAW_CONFIG_PATH": str(file), "OPENCLAW_STATE_DIR": f"{home}/s"}


@asynccontextmanager
async def with_an_agent(command):
    await asyncio.to_thread(install_openclaw)
    with tempfile.TemporaryDirectory() as folder, ModelServer(pause=0) as scripted:
        async with PacedModel() as paced:
            more = (
                f'[[agents.desk.providers]]\nid = "paced"\nmodel = "echo"\nbase_url = "{paced.url}"'
            )
            more += '\n[agents.desk.tools]\nallowed = ["Bash"]'
            (config := Path(folder, "c.toml")).write_text(project(scripted.url, more))
            async with running(f"CLAWPLANE_CONFIG={config} {command}") as server:
                server.scripted, server.paced, server.home = scripted, paced, Path(folder)
                yield server


async def managed(server, scale):
    async with Api(f"http://127.0.0.1:{server.port}", "127.0.0.1:1", ACCESS) as api:
        await api.status("connected", "managed")
        start = time.perf_counter()
        await ask(api, "Hi")
        figures = {"first turn, with the sandbox's start, s": start - time.perf_counter()}
        figures |= await _turns(server, api, scale) | await _proxy(server, api)
        (sandbox,) = (await api.get("workers"))["sandboxes"]
        return figures | {"the sandbox's memory, MB": -sandbox["memoryBytes"] / 1e6}


async def _turns(server, api, scale):
    """They take turns, each with a new session for every ten messages."""
    (context,) = server.state.glob("clawplane/workspaces/*/context")
    twin = Twin(
        server.home, context, server.scripted.url, api, await api.agent_token("managed/desk")
    )
    async with (
        twin,
        connect(f"ws://127.0.0.1:{twin.port}", proxy=None, max_size=None) as socket,
        api.stream(await api.head(), profile="managed") as stream,
    ):
        ids = map(str, itertools.count())

        async def send(method, params):
            request = {"type": "req", "id": next(ids), "method": method, "params": params}
            await socket.send(json.dumps(request))

        async def directly(session):
            await send(
                "chat.send",
                {
                    "sessionKey": f"agent:main:{session}",
                    "message": "Hi",
                    "idempotencyKey": next(ids),
                },
            )
            while '"state":"final"' not in (frame := await socket.recv()):
                pass
            return frame

        async def through_us(session):
            await api.send("Hi", f"agent:desk:main~{session}", "managed")
            return str((await stream.until("chat", state="final")).payload)

        challenge = json.dumps(json.loads(await socket.recv())["payload"]).encode()
        await send("connect", connect_params(challenge, None, twin.token))
        await socket.recv()
        times = {directly: [], through_us: []}
        for n, turn in itertools.product(range(10 + TURNS * scale), times):
            await asyncio.sleep(REST_SECONDS)
            start = time.perf_counter()
            if REPLY not in await turn(n // 10):
                raise SystemExit("FAILED: a turn had no reply")
            times[turn].append((time.perf_counter() - start) * 1000)
    direct, ours = (statistics.median(each[10:]) for each in times.values())
    return {"a warm turn, directly, ms": -direct, "added to a warm turn, ms": direct - ours}


async def _proxy(server, api):
    arguments = (f"{server.paced.url}/v1", str(STREAMS))
    process = await asyncio.create_subprocess_exec(sys.executable, SCRIPT, *arguments, stdout=PIPE)
    direct, _, direct_seconds = map(float, (await process.communicate())[0].split())
    await ask(api, tool("write", path=SCRIPT.name, content=SCRIPT.read_text()))
    command = f"{PYTHON} {SCRIPT.name} {PROXY_URL}/models/paced {STREAMS}"
    said = (await ask(api, tool("exec", command=command, yieldMs=100_000)))["text"]
    ours, whole, seconds = map(float, said.removeprefix("Tool said:").split())
    return {
        "added to the first token, ms": direct - ours,
        "streams at once that came whole": whole,
        "their time, as a share of direct": -seconds / direct_seconds,
    }

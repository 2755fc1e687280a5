"""No input gives a 500, a hang or a crash. ODD_SEED and ODD_TIMES look further than the default."""

import asyncio
import contextlib
import json
import os
import random
import re
import tomllib

import pytest

from clawplane.cli.config import checked_config
from clawplane.core.errors import Misconfigured
from clawplane.facade.routes import ROUTES
from tests import odd, traces
from tests.fakes.gateway import FakeGateway
from tests.test_docs import example
from tests.waiting import PATIENCE

TIMES = int(os.environ.get("ODD_TIMES", 1))
pytestmark = pytest.mark.timeout(120 * TIMES)

READS = (
    *("summary", "agents", "runs", "approvals", "usage", "search?q=a", "sessions?agentId=main"),
    *("agents/main/history", "agents/main/history?sessionKey=agent:main:main"),
    *("agents/main/preview", "turns?sessionKey=agent:main:main", "config", "models", "cron"),
    *("chat-history?sessionKey=agent:main:main", "skills/status?agentId=main"),
    *("agent-permissions?agentId=main", "agent-file?agentId=main&name=SOUL.md"),
)
CHANGES = {
    "agent-rename": {"name": "Renamed"},
    "agent-model-set": {"model": "lab/echo"},
    "agent-file-set": {"name": "TOOLS.md", "content": "Notes"},
    "agent-permissions-update": {"commandMode": "ask", "webAccess": True, "fileTools": False},
    "agent-skills-allowlist": {"mode": "none"},
}
BODIES = {
    "too large": b"",  # it only says that it is
    "too deep": b'{"params": %b}' % (b"[" * 100_000 + b"]" * 100_000),
    "not UTF-8": b'{"message": "\xff\xfe"}',
}
OTHER_POSTS = ("/mcp", "/v1/chat/completions", "/api/v1/agents")


@pytest.fixture
def chance():
    return random.Random(os.environ.get("ODD_SEED", "1"))


async def read_all(api):
    for route in READS:
        status, body = await api.request("GET", f"/api/runtime/{route}")
        assert status != 500, (route, body)


@pytest.mark.parametrize("protocol", [3, 4])
@pytest.mark.one_process
async def test_no_frame_stops_the_log(start_plane, chance, protocol):
    events = [frame for frame in traces.frames(protocol) if frame["type"] == "event"][1:]
    async with FakeGateway(protocol) as fake:
        async with start_plane() as api:
            await api.attach(fake)
            async with api.stream(await api.head()) as stream:
                for n in range(4 * TIMES):
                    for frame in events:
                        text = json.dumps({"type": "event", **frame, "seq": None})
                        text = re.sub(r'("(?:runId|id)": ")', rf"\g<1>{n}-", text)
                        frame = json.loads(text)
                        fake.send_raw(json.dumps(odd.changed(frame, chance)))
                    fake.emit("mark", {"n": n})
                    await stream.until("mark", n=n)
                    await read_all(api)
            assert len(fake.calls("connect")) == 1

        async with start_plane(rebuild=True) as api:
            await read_all(api)


async def test_no_answer_of_a_gateway_gives_a_500(api, fake, chance, monkeypatch):
    await api.attach(fake)
    await api.ended(await api.send("Hi", "agent:main:main"))
    agent, answer = await api.new_agent(), fake.agents.call

    def answer_oddly(method, params):
        is_written_back = method in ("config.set", "exec.approvals.set")
        payload = {"ok": True} if is_written_back else answer(method, params)
        return odd.changed(payload, chance) if chance.random() < 0.5 else payload

    monkeypatch.setattr(fake.agents, "call", answer_oddly)

    for _ in range(15 * TIMES):
        for name, body in CHANGES.items():
            status, said = await api.post(
                name, agentId=agent, sessionKey=f"agent:{agent}:main", **body
            )
            assert status != 500, (name, said)
        await read_all(api)


@pytest.mark.parametrize("page", ["configuration", "usage", "memory", "channels", "managed"])
def test_a_config_loads_or_is_refused_by_name(tmp_path, chance, monkeypatch, page):
    text, path = example(page, "toml"), tmp_path / "c.toml"
    (tmp_path / "agents/depot").mkdir(parents=True)
    for name in re.findall(r"\$\{?(\w+)", text):
        monkeypatch.setenv(name, "1:a")
    refusals = []

    for _ in range(200 * TIMES):
        document = odd.changed(tomllib.loads(text), chance)
        lines = (f"{key} = {odd.as_toml(value)}\n" for key, value in document.items())
        path.write_text("".join(lines), "utf-8", "surrogatepass")
        try:
            checked_config(path)
        except Misconfigured as refusal:
            refusals.append(refusal.message)

    assert refusals
    assert [message for message in refusals if "c.toml" not in message] == []


@pytest.mark.parametrize(
    "text", ["a = " + "[" * 10**5, "a = " + "9" * 10**5, "a." * 5000 + "b = 1"]
)
def test_a_config_that_is_too_deep_or_long_is_refused(tmp_path, text):
    (path := tmp_path / "c.toml").write_text(text)

    with pytest.raises(Misconfigured, match=r"c\.toml"):
        checked_config(path)


def plausible(schema, name=""):
    if "enum" in schema:
        return schema["enum"][0]
    members = schema.get("properties", {})
    return {
        "object": lambda: {key: plausible(member, key) for key, member in members.items()},
        "array": lambda: [plausible(schema.get("items", {}))],
        "integer": lambda: 1,
        "number": lambda: 1,
        "boolean": lambda: False,
    }.get(str(schema.get("type")), lambda: "demo/main" if name in ("agent", "to") else "thing")()


async def test_no_mcp_input_gives_a_500(api, chance):
    await api.intent("entity-set", type="thing", name="Thing")
    headers = dict(api.metadata) | {"accept": "application/json, text/event-stream"}
    for tool in (await api.mcp("tools/list", {}))[1]["result"]["tools"]:
        schema = tool["inputSchema"]
        for _ in range(50 * TIMES):
            arguments = {
                key: chance.choice(member["enum"]) if "enum" in member else plausible(member, key)
                for key, member in schema.get("properties", {}).items()
                if key in schema.get("required", ()) or chance.random() < 0.3
            }
            params = {"name": tool["name"], "arguments": odd.changed(arguments, chance)}
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            body = odd.changed(body, chance) if chance.random() < 0.2 else body

            async with api.http.post("/mcp", headers=headers, json=body) as response:
                said = await response.text()

            assert (response.status < 500, "-32603" in said) == (True, False), (body, said)


@pytest.mark.parametrize("kind", BODIES)
async def test_such_a_body_is_refused_by_every_route(api, kind):
    routes = [
        (r.verb, re.sub(r"\{.*\}", "x", r.path))
        for r in ROUTES
        if r.verb in ("POST", "PUT") and not r.body_optional
    ]
    body = BODIES[kind]
    headers = dict(api.metadata) | {"content-type": "application/json", "host": "localhost"}
    headers |= {
        "accept": "application/json, text/event-stream",
        "content-length": len(body) or 2**30,
    }
    for verb, path in (*routes, *(("POST", path) for path in OTHER_POSTS)):
        lines = (
            f"{verb} {path} HTTP/1.1",
            *(f"{name}: {value}" for name, value in headers.items()),
        )
        reader, writer = await asyncio.open_connection(*api.url.removeprefix("http://").split(":"))
        with contextlib.closing(writer):
            writer.write("\r\n".join((*lines, "", "")).encode() + body)

            status = int((await asyncio.wait_for(reader.readline(), PATIENCE)).split()[1])

        assert status == (400 if body else 413), path

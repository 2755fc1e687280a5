"""Writes a fixture of today's formats: `python -m tests.stored.make NAME`.

Add one whenever a format changes, and never change one that is there. It holds a state folder, the
same jobs in Redis, a backup, and what the routes answered.
"""

import asyncio
import contextlib
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

from tests.chats import fake_of
from tests.clients import plane_in
from tests.fakes.gateway import FakeGateway
from tests.fakes.model import REPLY
from tests.fakes.sites import McpServer
from tests.managed import FakeSandboxes, come_back, link_in, project
from tests.processes import Machine, finish
from tests.real.redis import RealRedis

FOLDER = Path(__file__).parent
PASSPHRASE = "the fixture's passphrase"
# A sign-in is tied to its server's URL. No other test listens at this address.
MCP_HOST = "127.0.0.3"
# By route, the part of its answer that is stored, and not worked out from the time or a runtime.
READS = {
    "jobs?state=done": "jobs",
    "schedules": "schedules",
    "runs?profile=*": "runs",
    "approvals?profile=*": "approvals",
    "search?q=Grüße&profile=*": "results",
    "audit?action=CreateToken": "entries",
    "memory": "facts",
    "memory/entities": "entities",
    "wiring?agentId=demo/main": "autoRecall",
    "trash?profile=gateway": "agents",
    "deliveries": "deliveries",
    "agents/main/history?profile=gateway": "entries",
}


async def read(api, routes):
    return {route: (await api.ok("GET", f"/api/runtime/{route}"))[key] for route, key in routes}


@contextlib.asynccontextmanager
async def as_ann(state_dir, server):
    """Yields the plane, and the way out of the sandbox of a person who may use the MCP server."""
    table = f'[agents.desk.skills.mcp.stock]\nurl = "{server.url}/mcp"'
    (config := state_dir.with_name("desk.toml")).write_text(project(server.url, table))
    with pytest.MonkeyPatch.context() as patch:
        sandboxes = FakeSandboxes().install(patch)
        async with server, plane_in(state_dir, config=config) as api:
            await api.status("connected", "managed")
            await api.intent("fleet-resume")  # a restored plane starts paused
            async with sandboxes.inside(api, "agent:desk:desk-slack:@ann") as way:
                yield api, way


async def sign_in(state_dir):
    """Returns what a later server needs in order to be the same one."""
    server = McpServer(oauth=True, host=MCP_HOST)
    async with as_ann(state_dir, server) as (api, way):
        await come_back(api, server.sign_in(link_in(await way.call("stock", "sign_in")), "ann"))
    return {"port": server.port, "tokens": server.tokens}


async def fill(api, gateway, platform):
    await api.attach(gateway, "gateway")
    await platform.say("Grüße 👋")
    await platform.shows(REPLY)
    await api.deliveries(1, state="sent")
    asking = await api.submit("Clean up", "demo/operator")
    (approval,) = await api.pending(profile="*")
    await api.intent("exec-approval-resolve", "demo", id=approval["id"], decision="deny")
    await api.job_ended(asking)
    await api.intent("agent-delete", agentId=await api.new_agent())
    plan = {"agent": "demo/main", "message": "Report", "cron": "0 7 * * 1", "enabled": False}
    await api.intent("schedule-set", id="weekly", timezone="Europe/Oslo", **plan)
    (old,) = await api.remember("The depot opens at six.")
    await api.remember({"content": "The depot opens at seven.", "supersedes": old})
    await api.intent("entity-set", type="thing", name="Depot")
    await api.intent("wiring-set", agentId="demo/main", autoRecall=True)
    await api.intent("budget-set", period="month", tokens=5_000_000)
    # So that nothing is dialled when the fixture is opened.
    await api.ok("POST", "/api/runtime/disconnect?profile=gateway")
    return (await api.intent("token-create", name="kept", role="admin"))["token"]


async def make(home, name):
    async with (
        Machine(home) as machine,
        FakeGateway() as gateway,
        fake_of("telegram-polling", 1) as platform,
        RealRedis(home / "redis") as redis,
    ):
        machine.env["CLAWPLANE_BACKUP_PASSPHRASE"] = PASSPHRASE
        (home / "c.toml").write_text(platform.toml("gateway/main"))
        signed_in = await sign_in(machine.state_dir)
        server = await machine.start("up", "--config", "c.toml")
        async with machine.api() as api:
            token = await fill(api, gateway, platform)
            answers = await read(api, READS.items())
        assert all(answers.values()), answers
        await machine.run("backup", "backup")
        server.terminate()
        await finish(server)
        only = ("--only", "scheduler", "--state-dir", "unused")
        await machine.run("restore", "backup", *only, CLAWPLANE_REDIS_URL=redis.url)
    shutil.rmtree(home / "redis/tmp")
    (home / "redis/program.log").unlink()
    reads = [(route, key, answers[route]) for route, key in READS.items()]
    facts = {"token": token, "reads": reads, "mcpServer": signed_in}
    (home / "facts.json").write_text(json.dumps(facts))
    with tarfile.open(FOLDER / f"{name}.tar.xz", "x:xz") as archive:
        for part in (".clawplane", "redis", "backup", "facts.json"):
            archive.add(home / part, part)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(make(Path(folder), sys.argv[1]))

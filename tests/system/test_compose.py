"""The Compose file, on real containers. `make test-compose` builds the image first."""

import asyncio
import contextlib
import json
import os
import shlex
import socket
import uuid
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest

from tests.clients import Api
from tests.fakes.gateway import FakeGateway
from tests.managed import ask, project, tool
from tests.runtimes import KEY
from tests.system import test_chat
from tests.waiting import free_port, until

pytestmark = [pytest.mark.compose, pytest.mark.timeout(600)]

ROOT = Path(__file__).parents[2]
SERVICES = (
    "projection",
    "memory",
    "adapter",
    "scheduler",
    "redis",
    "channels",
    "proxy",
    "worker",
    "facade",
)

_DESK = '[agents.desk.tools]\nallowed = ["Bash"]\n[agents.desk.network]\nallowed = ["*"]'


@contextlib.asynccontextmanager
async def started(tmp_path, *flags):
    """With the managed agent `desk`, whose model and whose one allowed host is a container."""
    (config := tmp_path / "clawplane.toml").write_text(project("http://model:8000", _DESK))
    tests = [f"{ROOT}/tests:/scripted/tests:ro"]
    model = {"image": os.environ["IMAGE"], "volumes": tests, "working_dir": "/scripted"}
    model |= {"entrypoint": ["python", "-m", "tests.fakes.model_server", KEY], "init": True}
    adapter = {"volumes": [f"{config}:/project/clawplane.toml:ro"]}
    adapter["environment"] = {"CLAWPLANE_CONFIG": "/project/clawplane.toml"}
    (more := tmp_path / "more.json").write_text(
        json.dumps({"services": {"model": model, "adapter": adapter}})
    )
    port, grpc_port = free_port(), free_port()
    command = [
        *shlex.split(os.environ["COMPOSE"]),
        *("--file", "docker-compose.yml", "--file", str(more)),
        *flags,
        "--project-name",
        f"test-{uuid.uuid4().hex[:8]}",
    ]
    env = os.environ | {
        "CLAWPLANE_IMAGE": os.environ["IMAGE"],
        "CLAWPLANE_SANDBOXING_IMAGE": f"{os.environ['IMAGE']}-sandboxing",
        "CLAWPLANE_BESIDE_IMAGE": f"{os.environ['IMAGE']}-beside",
        "CLAWPLANE_BACKUP_PASSPHRASE": "a long passphrase",
        "CLAWPLANE_EMBEDDING_MODEL": "none",
        "CLAWPLANE_PORT": str(port),
        "CLAWPLANE_GRPC_PORT": str(grpc_port),
    }

    async def run(*words, stdin=DEVNULL, stdout=PIPE):
        process = await asyncio.create_subprocess_exec(
            *command, *words, cwd=ROOT, env=env, stdin=stdin, stdout=stdout, stderr=PIPE
        )
        out, err = await process.communicate()
        assert process.returncode == 0, err.decode()
        return (out or b"").decode()

    try:
        await run("up", "--detach", "--wait", "--no-build")
        token = await run("exec", "-T", "facade", "cat", "/data/admin-token")
        async with Api(f"http://127.0.0.1:{port}", f"127.0.0.1:{grpc_port}", token.strip()) as api:
            yield run, api
    finally:
        await run("down", "--volumes")


@pytest.fixture(scope="module")
async def usual(tmp_path_factory):
    async with started(tmp_path_factory.mktemp("compose")) as stack:
        yield stack


@pytest.fixture
async def compose(request, tmp_path):
    async with started(tmp_path, *getattr(request, "param", ())) as stack:
        yield stack


@pytest.fixture(scope="module")
async def host(usual):
    """This machine's address on the containers' own network."""
    routes = (await usual[0]("exec", "-T", "adapter", "cat", "/proc/net/route")).splitlines()
    own = next(row[2] for row in map(str.split, routes) if row[1] == "00000000")
    return socket.inet_ntoa(bytes.fromhex(own)[::-1])


@pytest.fixture(params=[3, 4])
async def gateway(request, host):
    async with FakeGateway(request.param, host=host) as fake:
        yield fake


@pytest.fixture
async def api(usual, monkeypatch):
    """Each test's gateway is a new default profile, and it reads only that one's lists."""
    api, get, name = usual[1], usual[1].get, f"p{uuid.uuid4().hex[:8]}"

    async def attach(gateway):
        await api.put_profile(name, url=gateway.url, token=gateway.token, default=True)
        await api.status("connected", name)

    monkeypatch.setattr(api, "attach", attach)
    monkeypatch.setattr(api, "get", lambda route, **query: get(route, **query | {"profile": name}))
    yield api
    await api.ok("DELETE", f"/api/studio/profiles/{name}")


# The tests of one process, as they are.
chat = test_chat.chat
TestChat = type(
    "TestChat", (), {n: staticmethod(t) for n, t in vars(test_chat).items() if "test_" in n}
)


@pytest.mark.smoke
async def test_the_system_works_and_each_container_can_be_killed(usual):
    run, api = usual
    await api.put_profile("demo", default=True)
    assert "scripted demo agent" in await run(
        "exec", "-T", "facade", "clawplane", "chat", "main", "Hi"
    )
    for service in SERVICES:
        assert await run("exec", "-T", service, "sh", "-c", "id -u; test ! -w /etc") == "10001\n"
    await api.remember("The depot opens at six.")

    for service in SERVICES:
        job = await api.job_ended(await api.submit("Before"))
        before = (await api.get("runs"))["runs"]
        await run("kill", service)
        await run("up", "--detach", "--wait", "--no-build")
        await api.ready()

        assert (await api.get("runs"))["runs"] == before
        assert (await api.job(job["jobId"]), job["state"]) == (job, "done")
        assert (await api.ended(await api.send("Still there?")))["state"] == "done"
        await api.ready("/api/runtime/memory")
        assert await api.recall("depot") == ["The depot opens at six."]

    await api.status("connected", "managed")
    said = await ask(api, tool("exec", command="id -un; curl -s http://facade:7780/healthz"))
    assert ("agent\n" in said["text"], "private address" in said["text"]) == (True, True), said
    reach = "import socket; print(socket.socket().connect_ex(('facade', 7780)))"
    with pytest.raises(AssertionError, match="gaierror"):
        await run("exec", "-T", "worker", "python", "-c", reach)
    assert await run("exec", "-T", "worker", "ls", "/keys") == ""
    assert api.token not in await run("logs")


async def workers(api):
    return {worker["id"] for worker in (await api.get("workers"))["workers"] if worker["connected"]}


@pytest.mark.parametrize("compose", [("--file", "docker-compose.scale.yml")], indirect=True)
async def test_replicas_share_the_work(compose):
    run, api = compose
    await api.put_profile("demo", default=True)
    facades = set()

    async def both_workers():
        return len(found := await workers(api)) == 2 and found

    async def both_facades():
        """Have answered MCP, which keeps no session."""
        for _ in range(3):
            assert (await api.mcp("tools/list", {}))[0] == 200
        if "http_seconds_count POST /mcp 200" in (found := await api.metrics()):
            facades.add(found["process_start_time_seconds"])
        return len(facades) == 2

    before = await until(both_workers)
    await until(both_facades)
    for service in ("facade", "scheduler"):
        await run("exec", "-T", "--index", "1", service, "sh", "-c", "kill 1")
        await api.ready()
        await run("up", "--detach", "--wait", "--no-build")
        for job_id in [await api.submit("Hi", thread=str(n)) for n in range(10)]:
            job = await api.job_ended(job_id)
            assert (job["state"], job["attempts"]) == ("done", 1)
    await run("up", "--detach", "--wait", "--no-build", "--force-recreate", "worker")

    assert await until(both_workers) == before
    assert len(await api.pages("runs", "runs")) == 20


async def test_a_backup_fills_new_volumes(compose, tmp_path):
    run, api = compose
    secret, path = ("-T", "-e", "CLAWPLANE_BACKUP_PASSPHRASE"), tmp_path / "backup"
    job = await api.job_ended(await api.submit("Hi", "demo/main"))
    await api.remember("The depot opens at six.")
    token = (await api.intent("token-create", name="kept", role="viewer"))["token"]
    with path.open("wb") as file:
        await run("exec", *secret, "facade", "clawplane", "backup", "-", stdout=file)
    await run("down", "--volumes")

    await run("up", "--detach", "--wait", "--no-build", "redis")
    for name in ("projection", "memory", "adapter", "scheduler", "channels", "proxy"):
        with path.open("rb") as file:
            await run("run", "--rm", *secret, name, "restore", "-", "--only", name, stdin=file)
    await run("up", "--detach", "--wait", "--no-build")

    async with Api(api.url, api.grpc_address, token) as viewer:
        assert await viewer.job(job["jobId"]) == job
        assert await viewer.recall("depot") == ["The depot opens at six."]
        assert (await viewer.metrics())["paused"] == 1

"""What only containers can show. `make test-compose` runs the other system tests on them too."""

import contextlib

import pytest

from tests.containers import WITH_DESK, Containers
from tests.managed import ask, tool
from tests.waiting import until

pytestmark = [pytest.mark.compose, pytest.mark.timeout(600)]

STORES = ("projection", "memory", "adapter", "scheduler", "channels", "proxy")
SERVICES = (*STORES, "redis", "worker", "facade")


@pytest.fixture
async def compose(request, tmp_path):
    async with Containers(tmp_path, *getattr(request, "param", ())) as containers:
        yield containers


@pytest.fixture
async def api(compose):
    async with compose.api() as api:
        await api.put_profile("demo", default=True)
        yield api


@pytest.fixture
async def desk(start_plane, tmp_path):
    (config := tmp_path / "clawplane.toml").write_text(WITH_DESK)
    async with start_plane(config=config) as api:
        await api.put_profile("demo", default=True)
        yield api


@pytest.mark.smoke
async def test_the_system_works_and_each_container_can_be_killed(containers, desk):
    compose, api = containers, desk
    assert "scripted demo agent" in await compose.exec("facade", "clawplane", "chat", "main", "Hi")
    for service in SERVICES:
        assert await compose.exec(service, "sh", "-c", "id -u; test ! -w /etc") == "10001\n"
    await api.remember("The depot opens at six.")

    for service in SERVICES:
        job = await api.job_ended(await api.submit("Before"))
        before = (await api.get("runs"))["runs"]
        await compose.run("kill", service)
        await compose.run("start", service)
        await api.ready()

        assert (await api.get("runs"))["runs"] == before
        assert (await api.job(job["jobId"]), job["state"]) == (job, "done")
        assert (await api.ended(await api.send("Still there?")))["state"] == "done"
        await api.ready("/api/runtime/memory")
        assert await api.recall("depot") == ["The depot opens at six."]

    await compose.up()
    await api.status("connected", "managed")
    said = await ask(api, tool("exec", command="id -un; curl -s http://facade:7780/healthz"))
    assert ("agent\n" in said["text"], "private address" in said["text"]) == (True, True), said
    reach = "import socket; print(socket.socket().connect_ex(('facade', 7780)))"
    with pytest.raises(AssertionError, match="gaierror"):
        await compose.exec("worker", "python", "-c", reach)
    assert await compose.exec("worker", "ls", "/keys") == ""
    assert api.token not in await compose.run("logs")


async def stop_one(compose, service):
    """Returns once its first replica has gone. The engine may have started another by then."""

    async def inside(script):
        with contextlib.suppress(AssertionError):  # the container can end before the command has
            return await compose.run("exec", "-T", "--index", "1", service, "sh", "-c", script)

    async def has_gone():
        return await inside(start_time) != before

    start_time = "cut -d ' ' -f 22 /proc/1/stat"
    before = await inside(start_time)
    await inside("kill 1")
    await until(has_gone)


@pytest.mark.parametrize("compose", [("--file", "docker-compose.scale.yml")], indirect=True)
async def test_replicas_share_the_work(compose, api):
    facades = set()

    async def both_workers():
        found = {w["id"] for w in (await api.get("workers"))["workers"] if w["connected"]}
        return len(found) == 2 and found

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
        await stop_one(compose, service)
        await api.ready()
        await compose.up()
        for job_id in [await api.submit("Hi", thread=str(n)) for n in range(10)]:
            job = await api.job_ended(job_id)
            assert (job["state"], job["attempts"]) == ("done", 1)
    await compose.up("--force-recreate", "worker")

    assert await until(both_workers) == before
    assert len(await api.pages("runs", "runs")) == 20


async def test_a_backup_fills_new_volumes(compose, api, tmp_path):
    secret, path = ("-T", "-e", "CLAWPLANE_BACKUP_PASSPHRASE"), tmp_path / "backup"
    job = await api.job_ended(await api.submit("Hi"))
    await api.remember("The depot opens at six.")
    token = (await api.intent("token-create", name="kept", role="viewer"))["token"]
    with path.open("wb") as file:
        await compose.run("exec", *secret, "facade", "clawplane", "backup", "-", stdout=file)
    await compose.run("down", "--volumes")

    await compose.up("redis")
    for name in STORES:
        with path.open("rb") as file:
            restore = ("restore", "-", "--only", name)
            await compose.run("run", "--rm", *secret, name, *restore, stdin=file)
    await compose.up()

    async with compose.api(token) as viewer:
        assert await viewer.job(job["jobId"]) == job
        assert await viewer.recall("depot") == ["The depot opens at six."]
        assert (await viewer.metrics())["paused"] == 1

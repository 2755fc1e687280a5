"""The Compose file, on real containers. `make test-compose` builds the image first."""

import asyncio
import os
import shlex
import uuid
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.clients import Api, GrpcChat, HttpChat, new_session
from tests.waiting import free_port

pytestmark = [pytest.mark.compose, pytest.mark.smoke, pytest.mark.timeout(600)]

SERVICES = ("projection", "memory", "adapter", "scheduler", "redis", "channels", "facade")


@pytest.fixture
async def compose():
    port, grpc_port = free_port(), free_port()
    command = [
        *shlex.split(os.environ["COMPOSE"]),
        "--project-name",
        f"test-{uuid.uuid4().hex[:8]}",
    ]
    env = os.environ | {
        "CLAWPLANE_IMAGE": os.environ["IMAGE"],
        "CLAWPLANE_EMBEDDING_MODEL": "none",
        "CLAWPLANE_PORT": str(port),
        "CLAWPLANE_GRPC_PORT": str(grpc_port),
    }

    async def run(*words):
        process = await asyncio.create_subprocess_exec(
            *command, *words, cwd=Path(__file__).parents[2], env=env, stdout=PIPE, stderr=PIPE
        )
        out, err = await process.communicate()
        assert process.returncode == 0, err.decode()
        return out.decode()

    try:
        await run("up", "--detach", "--wait", "--no-build")
        token = await run("exec", "-T", "facade", "cat", "/data/admin-token")
        async with Api(f"http://127.0.0.1:{port}", f"127.0.0.1:{grpc_port}", token.strip()) as api:
            yield run, api
    finally:
        await run("down", "--volumes")


async def test_the_system_works_and_each_container_can_be_killed(compose):
    run, api = compose
    assert "scripted demo agent" in await run(
        "exec", "-T", "facade", "clawplane", "chat", "main", "Hi"
    )
    assert await run("exec", "-T", "adapter", "id", "-u") == "10001\n"
    for kind in (HttpChat, GrpcChat):
        chat = kind(api)
        chat.session = new_session("operator")
        async for step, *details in chat.updates("Clean up"):
            if step == "approval":
                await chat.resolve(details[0], "allow-once")
        assert details[0]["text"].startswith("You allowed")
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

    assert api.token not in await run("logs")

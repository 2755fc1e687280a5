"""Each example lists the agents, chats and answers an approval."""

import asyncio
import os
import shutil
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from clawplane.client import Clawplane, PlaneError
from clawplane.v1 import event_pb2, job_pb2
from tests.real.programs import cache, from_conda

EXAMPLES = Path(__file__).parents[2] / "examples"
REAL = (pytest.mark.real, pytest.mark.smoke, pytest.mark.timeout(600))


async def check(api, *command, path="", folder=EXAMPLES):
    env = os.environ | {"CLAWPLANE_ADDRESS": api.grpc_address, "CLAWPLANE_TOKEN": api.token}
    env["PATH"] = path + env["PATH"]
    process = await asyncio.create_subprocess_exec(*command, cwd=folder, env=env, stdout=PIPE)
    out = (await process.communicate())[0].decode()

    (run,), (approval,) = await api.pages("runs", "runs"), await api.pages("approvals", "approvals")
    assert (process.returncode, approval["state"]) == (0, "allowed")
    assert "demo/operator" in out.partition("Agents: ")[2].splitlines()[0]
    assert f"Allowing: {approval['command']}\n" in out
    assert out.endswith(f"Reply: {(await api.run(run['runId']))['text']}\n")


async def test_python(api):
    await check(api, sys.executable, "chat.py")


async def test_the_python_client_calls_streams_and_raises(api):
    async with Clawplane(api.grpc_address, api.token) as plane:
        with pytest.raises(PlaneError) as caught:
            await plane.call(job_pb2.GetJobRequest(job_id="none"))
        page = await anext(events := plane.stream(event_pb2.StreamEventsRequest()))
        await events.aclose()

    assert (caught.value.code, page.events[0].id > 0) == ("NOT_FOUND", True)


@pytest.mark.parametrize(
    "language", [pytest.param(n, marks=REAL) for n in ("grpcurl", "typescript")]
)
async def test_another_language(api, language):
    if language == "typescript":
        await check(api, "sh", "-c", "npm ci && npm start", folder=EXAMPLES / language)
    else:
        missing = (name for name in ("grpcurl", "jq") if not shutil.which(name))
        path = "".join(f"{from_conda(cache(name) / 'conda', name)}:" for name in missing)
        await check(api, "./chat.sh", path=path)

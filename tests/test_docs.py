"""The docs' examples run, and their lists are complete."""

import asyncio
import re
import sys
from pathlib import Path
from subprocess import PIPE

from clawplane.adapter.config import read_config
from clawplane.core.documents import BODIES
from clawplane.facade.routes import ROUTES

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


async def test_the_grpc_example(api):
    env = {"CLAWPLANE_ADDRESS": api.grpc_address, "CLAWPLANE_TOKEN": api.token}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", example("api", "python"), env=env, stdout=PIPE
    )

    assert (await process.communicate())[0].startswith(b'You said: "Hello"')


def test_the_config_example(tmp_path):
    (tmp_path / "c.toml").write_text(example("configuration", "toml"))

    assert read_config(tmp_path / "c.toml", {"WORK_GATEWAY_TOKEN": "t"})["work"].token == "t"


def test_every_route_and_event_type_is_documented():
    paths = (route.path.replace(":path", "").removeprefix("/api/runtime/") for route in ROUTES)

    assert [name for name in (*paths, *BODIES) if f"{name}`" not in page("api")] == []

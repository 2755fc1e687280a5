"""The docs' examples run, and their lists are complete."""

import asyncio
import re
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
import yaml

from clawplane.adapter.config import read_config
from clawplane.adapter.profile import KINDS
from clawplane.core.documents import BODIES
from clawplane.core.fields import words_of
from clawplane.facade.routes import ROUTES
from clawplane.v1.options_pb2 import Role

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.parametrize("name", ["grpc", "openai"])
async def test_the_python_examples(api, name):
    env = {
        "CLAWPLANE_ADDRESS": api.grpc_address,
        "CLAWPLANE_URL": api.url,
        "CLAWPLANE_TOKEN": api.token,
    }
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", example(name, "python"), env=env, stdout=PIPE
    )

    assert (await process.communicate())[0].startswith(b'You said: "Hello"')


def test_the_prices_example(tmp_path):
    (tmp_path / "c.toml").write_text(example("usage", "toml"))

    assert list(read_config(tmp_path / "c.toml", {}).prices) == ["claude-sonnet-4-5", "ollama/*"]


def test_every_kind_is_in_the_capability_table():
    table = page("runtimes").split("\n\n")[2]

    assert [kind for kind in KINDS if f"`{kind}`" not in table] == []


def test_the_config_example(tmp_path):
    (tmp_path / "c.toml").write_text(example("configuration", "toml"))

    assert (
        read_config(tmp_path / "c.toml", {"WORK_GATEWAY_TOKEN": "t"}).profiles["work"].token == "t"
    )


def test_the_memory_example(tmp_path):
    (tmp_path / "c.toml").write_text(example("memory", "toml"))

    wiring = read_config(tmp_path / "c.toml", {}).memory.agents["claude/main"]

    assert (wiring.auto_recall, wiring.auto_capture, wiring.recall_limit) == (True, False, 4)


def test_the_channels_example_and_slacks_manifest(tmp_path):
    (tmp_path / "c.toml").write_text(example("channels", "toml"))

    chats = read_config(tmp_path / "c.toml", {"DEPOT_BOT_TOKEN": "1:a"}).chats

    assert chats.channels.alerts_to == [chats.schedules[0].deliver_to]
    assert (
        "chat:write" in yaml.safe_load(example("channels", "yaml"))["oauth_config"]["scopes"]["bot"]
    )


def test_the_managed_example(tmp_path):
    (tmp_path / "agents/depot").mkdir(parents=True)
    (tmp_path / "c.toml").write_text(example("managed", "toml"))

    managed = read_config(tmp_path / "c.toml", {"OPENAI_API_KEY": "a", "STOCK_TOKEN": "b"}).managed

    assert (list(managed.agents["depot"].granted.servers), managed.notices) == (["stock"], [])


def test_every_route_is_documented_with_its_role():
    rows = page("http").splitlines()
    for route in ROUTES:
        path = route.path.replace(":path", "")
        name = path.removeprefix("/api/runtime/" if route.verb == "GET" else "/api/intents/")
        role = words_of(Role.DESCRIPTOR)[route.rpc.role]
        found = [row for row in rows if row.startswith("|") and f"`{name}`" in row.split("|")[1]]

        assert found, path
        assert role == "viewer" or any(role in row.lower() for row in found), path


def test_every_event_type_is_documented():
    assert [name for name in BODIES if f"`{name}`" not in page("events")] == []


def test_links_lead_somewhere():
    for file in (*DOCS.glob("*.md"), DOCS.parent / "README.md"):
        for target in re.findall(r"\]\((?!http[s]?:)([^)#]+)", file.read_text("utf-8")):
            assert (file.parent / target).exists(), (file.name, target)

"""The docs' examples run, and their lists are complete."""

import asyncio
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from subprocess import PIPE
from textwrap import dedent

import pytest
import yaml

from clawplane.adapter.config import read_config
from clawplane.adapter.profile import KINDS
from clawplane.cli.config import checked_config
from clawplane.core.documents import BODIES
from clawplane.core.fields import words_of
from clawplane.facade.routes import ROUTES
from clawplane.v1.options_pb2 import Role

ROOT = Path(__file__).parents[1]
PAGES = {file.stem: file for file in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def page(name):
    return PAGES[name].read_text("utf-8")


def blocks(name, language):
    return list(map(dedent, re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)))


def example(name, language):
    return blocks(name, language)[0]


def prose(file):
    return re.sub(r"```.*?```", "", file.read_text("utf-8"), flags=re.DOTALL)


@cache
def anchors(file):
    """As GitHub makes them: a heading that comes again gets a number."""
    found, seen = set(re.findall(r'<a (?:id|name)="(.*?)"', prose(file))), Counter()
    for heading in re.findall(r"^#+ (.*)", prose(file), re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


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


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{name}-{number}")
        for name in PAGES
        for number, text in enumerate(blocks(name, "toml"), 1)
    ],
)
def test_every_config_example_loads(tmp_path, monkeypatch, text):
    (tmp_path / "c.toml").write_text(text)
    for folder in re.findall(r'^dir = "(\./.*?)"', text, re.MULTILINE):
        (tmp_path / folder).mkdir(parents=True)
    for variable in re.findall(r"\$\{?(?:env:)?(\w+)", text):
        monkeypatch.setenv(variable, "1:a")

    assert checked_config(tmp_path / "c.toml").managed.notices == []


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

    wiring = read_config(tmp_path / "c.toml", {}).memory.agents["claude-code/main"]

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
    broken = []
    for file in PAGES.values():
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(file)):
            path, _, anchor = link.partition("#")
            target = file.parent / path if path else file
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((file.name, link))

    assert broken == []


def test_the_files_that_a_contributor_is_sent_to_exist():
    roots = [ROOT / folder for folder in ("", "services/clawplane", "facade/console/src")]
    named = re.findall(r"`(\w[\w/]*/[\w.]+\.(?:py|tsx?|proto))`", page("development"))

    assert [name for name in named if not any((root / name).exists() for root in roots)] == []

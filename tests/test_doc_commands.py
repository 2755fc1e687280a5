"""The `clawplane` commands in the docs' `sh` blocks succeed, in order, on a real server."""

import asyncio
import json
import os
import re
import shlex
import sys
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

import pytest
import typer

from clawplane.cli import remote
from clawplane.cli.main import app
from tests.test_docs import PAGES, blocks
from tests.waiting import PATIENCE

# A command that starts so is parsed, and not run. So is each that is run in a container.
ONLY_PARSED = {
    "up": "It never ends.",
    "serve": "It never ends.",
    "tail": "It never ends.",
    "worker install": "It downloads.",
    "chat managed/assistant": "It needs what `worker install` downloads.",
}

# The user's runtimes, and the fake of tests/runtimes.py that stands in for each.
URLS = {
    "wss://gateway.example.com": "openclaw-4",
    "http://127.0.0.1:8642": "hermes",
    "ws://127.0.0.1:18789": "hermes-ws",
    "localhost:11434": "local",
    "http://127.0.0.1:7770": "custom",
}
# These kinds reach an outside service unless they are given a URL, so they get their fake's.
HOSTED = ("anthropic", "openrouter", "claude-code")
MODELS = {"llama3.2": "echo", "anthropic/claude-sonnet-4.5": "lab/echo"}
PLANE = "https://plane.example.com"
# What is typed for a command that asks, unless it asks for a runtime's token.
TYPED = "y\n"
PASSPHRASE = "a dummy passphrase"

PLACE_FLAGS = ("url", "address", "base_url")


class Command(NamedTuple):
    words: list[str]
    env: dict[str, str]
    in_container: bool = False

    @property
    def runs(self):
        text = " ".join([*self.words, ""])
        return not (self.in_container or any(text.startswith(f"{s} ") for s in ONLY_PARSED))


def commands_of(page):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            # The image's entry point is `clawplane`.
            line = re.sub(r"(compose run .*?\$name)", r"\1 clawplane", line)
            words = shlex.split(line, comments=True)
            if "clawplane" not in words:
                continue
            before, words = words[: (at := words.index("clawplane"))], words[at + 1 :]
            if before[:2] == ["docker", "compose"]:
                yield Command(words[:-2] if {"<", ">"} & set(words) else words, {}, True)
            else:
                assert all("=" in word for word in before), f"What runs this? {line}"
                yield Command(words, dict(word.split("=", 1) for word in before))


def tree(command, *path):
    yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from tree(below, *path, name)


@pytest.fixture(scope="module")
def parse():
    """Gives a command's name and values, from the real command line with no function behind it."""
    root, calls = typer.main.get_command(app), []
    for path, command in tree(root):
        command.callback = lambda _path=path, **values: calls.append((" ".join(_path), values))

    def parse(words):
        root.main(words, "clawplane", standalone_mode=False)
        return calls[-1]

    return parse


class User:
    """Types a page's commands. They run in this process, as a process for each would be slow."""

    def __init__(self, machine, api, start_runtime, parse):
        self.machine, self.api, self.parse = machine, api, parse
        self._start_runtime = start_runtime
        self.address = machine.env["CLAWPLANE_ADDRESS"]
        self.own_places = {self.address}

    async def fake(self, name):
        runtime = await self._start_runtime(name)
        self.own_places.add(runtime.fields["url"])
        return runtime

    async def type(self, command):
        home, typed = self.machine.home, TYPED
        words = [re.sub("^~", str(home), MODELS.get(word, word)) for word in command.words]
        env = {key: self.address if text == PLANE else text for key, text in command.env.items()}
        name, values = self.parse(words)
        if name == "profile set":
            url, kind = values["url"], values["kind"] or values["name"]
            if fake := URLS.get(url) or (kind in HOSTED and not url and kind):
                runtime = await self.fake(fake)
                own, typed = runtime.fields["url"], runtime.fields["token"]
                words = [own if word == url else word for word in words]
                words += [] if url else ["--url", own]
                if typed and not values["ask_token"]:
                    runtime.server.token = None

        self.require_own_places(words, env)
        assert await self._run(words, env, typed) in (0, None), command

        # Claude Code is an extra, which may not be installed.
        if name == "profile set" and kind != "claude-code":
            await self.api.status("connected", values["name"])

    def require_own_places(self, words, env):
        """Nothing runs that names a host or a port which this test has not set up."""
        name, values = self.parse(words)
        places = {word for word in (*words, *env.values()) if re.search(r"://|[\w\]]:\d+$", word)}
        places |= {values[flag] for flag in PLACE_FLAGS if values.get(flag)}

        assert places <= self.own_places, f"Add a stand-in for {places - self.own_places}."
        assert set(env.values()) <= self.own_places, f"Add a stand-in for {env}."
        assert name != "profile set" or values["url"], "A profile needs a fake's URL."

    async def _run(self, words, env, typed):
        env = self.machine.env | {"CLAWPLANE_BACKUP_PASSPHRASE": PASSPHRASE} | env
        (keyboard := self.machine.home / "typed").write_text(typed)
        loop = asyncio.get_running_loop()

        # gRPC logs errors at random if two event loops of one process use it.
        def on_our_loop(coroutine):
            return asyncio.run_coroutine_threadsafe(coroutine, loop).result(PATIENCE)

        with (
            keyboard.open() as stdin,
            mock.patch.object(sys, "stdin", stdin),
            mock.patch.dict(os.environ, env, clear=True),
            mock.patch.object(remote, "asyncio", SimpleNamespace(run=on_our_loop)),
        ):
            return await asyncio.to_thread(app, words, "clawplane", standalone_mode=False)


async def has_a_gateway(user):
    await (await user.fake("openclaw-4")).attach(user.api, "openclaw")


async def has_a_project(user):
    (user.machine.home / "src/project").mkdir(parents=True)


async def has_studio_and_claw3d(user):
    for program, fake in (("openclaw-studio", "openclaw-4"), ("claw3d", "hermes-ws")):
        fields = (await user.fake(fake)).fields
        gateway = {"url": fields["url"], "token": fields["token"], "adapterType": fields["kind"]}
        (folder := user.machine.home / ".openclaw" / program).mkdir(parents=True)
        (folder / "settings.json").write_text(json.dumps({"gateway": gateway}))


# What a page's reader has already.
GIVEN = {"memory": has_a_gateway, "runtimes": has_a_project, "studio": has_studio_and_claw3d}


async def test_every_pages_commands_succeed(machine, start_runtime, parse, monkeypatch):
    """The pages share a server, as starting one costs more than all their commands."""
    monkeypatch.chdir(machine.home)
    await machine.start("up")
    async with machine.api() as api:
        await api.status("connected")
        user = User(machine, api, start_runtime, parse)
        for page in PAGES:
            if page in GIVEN:
                await GIVEN[page](user)

            for command in commands_of(page):
                if command.runs:
                    print(f"{page}: clawplane {shlex.join(command.words)}")  # shown if it fails
                    await user.type(command)

            await remove_profiles(api)


async def remove_profiles(api):
    """Each page starts with the demo alone."""
    for profile in (await api.ok("GET", "/api/studio/profiles"))["profiles"]:
        if profile["name"] != "demo":
            await api.ok("DELETE", f"/api/studio/profiles/{profile['name']}")


def test_the_commands_that_are_not_run_are_parsed(parse):
    for page in PAGES:
        for command in commands_of(page):
            if not command.runs:
                parse(command.words)


@pytest.mark.parametrize("line", ["upp", "up --confg x", "serve workers", "worker install now"])
def test_parsing_refuses_a_wrong_command(parse, line):
    with pytest.raises(Exception, match=r"No such|not one of|unexpected extra"):
        parse(line.split())


@pytest.mark.parametrize(
    "line", ["profile set anthropic", "profile set a --url b.example", "memory save ws://b.example"]
)
def test_a_place_with_no_stand_in_is_noticed(machine, parse, line):
    with pytest.raises(AssertionError, match=r"stand-in|fake's URL"):
        User(machine, None, None, parse).require_own_places(line.split(), {})


def test_the_commands_and_flags_in_the_text_exist():
    commands = dict(tree(typer.main.get_command(app)))
    for page, file in PAGES.items():
        for text in re.findall(r"`clawplane ([^`]+)`", file.read_text("utf-8")):
            path, words = (), text.split()
            for word in words:
                if hasattr(commands[path], "commands") and re.fullmatch("[a-z][a-z0-9]*", word):
                    path += (word,)
                    assert path in commands, (page, text)
                else:
                    break
            flags = {flag for p in commands[path].params for flag in (*p.opts, *p.secondary_opts)}

            assert {word for word in words if word.startswith("--")} <= flags, (page, text)

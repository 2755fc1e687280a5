"""What any version has stored opens whole."""

import contextlib
import json
import re
import shutil
import sqlite3
import tarfile

import pytest
from redis.asyncio import Redis

from clawplane.adapter import settings
from clawplane.adapter import store as adapter
from clawplane.channels import store as channels
from clawplane.core.database import migrate
from clawplane.memory import store as memory
from clawplane.projection import store as projection
from clawplane.scheduler import sqlite_store as scheduler
from clawplane.scheduler.store import FORMAT as REDIS_FORMAT
from tests.clients import plane_in
from tests.fakes.sites import McpServer
from tests.real.redis import RealRedis
from tests.stored.make import FOLDER, MCP_HOST, PASSPHRASE, as_ann, read

FIXTURES = sorted(FOLDER.glob("*.tar.xz"))


def unpack(path, folder):
    with tarfile.open(path) as archive:
        archive.extractall(folder, filter="tar")
    return json.loads((folder / "facts.json").read_text())


async def restored(machine):
    flags = ("--state-dir", folder := machine.home / "restored")
    result = await machine.run("restore", "backup", *flags, CLAWPLANE_BACKUP_PASSPHRASE=PASSPHRASE)
    assert result.status == 0, result.err
    return folder


def shaped_as(old, new):
    """An answer may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: shaped_as(value, new.get(key)) for key, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(shaped_as, old, new))
    return new


@pytest.mark.parametrize("way", ["files", "rebuilt", "redis", "backup"])
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
async def test_it_opens_whole(machine, monkeypatch, path, way):
    facts, folder = unpack(path, machine.home), machine.state_dir
    async with contextlib.AsyncExitStack() as stack:
        if way == "redis":
            (folder / scheduler.FILE_NAME).unlink()
            redis = await stack.enter_async_context(RealRedis(machine.home / "redis"))
            monkeypatch.setenv("CLAWPLANE_REDIS_URL", redis.url)
        if way == "backup":
            folder = await restored(machine)
        plane = plane_in(folder, facts["token"], rebuild=way == "rebuilt")
        api = await stack.enter_async_context(plane)

        found = await read(api, ((route, key) for route, key, _ in facts["reads"]))

        for route, _, old in facts["reads"]:
            assert shaped_as(old, found[route]) == old, route
        assert (await api.get("budgets"))["budgets"][0]["tokens"] == 5_000_000
        listed = (await api.ok("GET", "/api/studio/profiles"))["profiles"]
        assert {profile["name"]: profile["hasToken"] for profile in listed}["gateway"]


@pytest.mark.parametrize("path", FIXTURES[2:], ids=lambda path: path.name)
async def test_a_sign_in_to_an_mcp_server_still_holds(machine, path):
    known = unpack(path, machine.home)["mcpServer"]
    shutil.copy(machine.state_dir / "worker-id", copy := await restored(machine))
    for folder in (machine.state_dir, copy):
        server = McpServer(oauth=True, host=MCP_HOST, port=known["port"])
        server.tokens = known["tokens"]

        async with as_ann(folder, server) as (_, way):
            assert (await way.call("stock", "look")).startswith("Did look {} for ann")


def test_retentions_marks_move_to_their_own_tables(tmp_path):
    migrate(path := tmp_path / "log", projection.MIGRATIONS[:5])
    rows = [("retention", 7, "[]"), ("imported:9", 9, 1234), ("adapter", 3, "[]")]
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executemany("INSERT INTO sources VALUES (?, ?, ?)", rows)

        migrate(path, projection.MIGRATIONS)

        tables = ("retention", "imports", "sources")
        found = [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    assert found == [[(7,)], [(9, 1234)], [rows[2]]]


def test_the_newest_and_the_docs_have_todays_formats(tmp_path):
    unpack(FIXTURES[-1], tmp_path)
    folder, stores = tmp_path / ".clawplane", (adapter, channels, memory, projection, scheduler)
    today = {store.FILE_NAME: len(store.MIGRATIONS) for store in stores}
    stored = {}
    for name in today:
        with contextlib.closing(sqlite3.connect(folder / name)) as db:
            (stored[name],) = db.execute("PRAGMA user_version").fetchone()
    today[settings.FILE_NAME] = settings.FORMAT
    stored[settings.FILE_NAME] = json.loads((folder / settings.FILE_NAME).read_text())["version"]
    page = (FOLDER.parents[1] / "docs/configuration.md").read_text()
    told = {name: int(n) for name, n in re.findall(r"^\| `(.*?)` .* format (\d+) \|$", page, re.M)}

    assert stored == told == today


async def test_the_newest_has_todays_format_in_redis(tmp_path):
    unpack(FIXTURES[-1], tmp_path)
    async with RealRedis(tmp_path / "redis") as server, Redis.from_url(server.url) as redis:
        (key,) = await redis.keys("*format")

        assert int(await redis.get(key)) == REDIS_FORMAT

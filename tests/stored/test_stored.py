"""What any version has stored opens whole."""

import contextlib
import json
import sqlite3
import tarfile

import pytest

from clawplane.adapter import store as adapter
from clawplane.channels import store as channels
from clawplane.memory import store as memory
from clawplane.projection import store as projection
from clawplane.scheduler import sqlite_store as scheduler
from tests.clients import Api
from tests.real.redis import RealRedis
from tests.stored.make import FOLDER, PASSPHRASE, read

FIXTURES = sorted(FOLDER.glob("*.tar.xz"))


def unpack(path, folder):
    with tarfile.open(path) as archive:
        archive.extractall(folder, filter="tar")
    return json.loads((folder / "facts.json").read_text())


def shaped_as(old, new):
    """An answer may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: shaped_as(value, new.get(key)) for key, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(shaped_as, old, new))
    return new


@pytest.mark.parametrize("way", ["files", "rebuilt", "redis", "backup"])
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
async def test_it_opens_whole(machine, path, way):
    facts, flags = unpack(path, machine.home), ["--rebuild"] * (way == "rebuilt")
    async with contextlib.AsyncExitStack() as stack:
        if way == "redis":
            (machine.state_dir / scheduler.FILE_NAME).unlink()
            redis = await stack.enter_async_context(RealRedis(machine.home / "redis"))
            machine.env["CLAWPLANE_REDIS_URL"] = redis.url
        if way == "backup":
            flags = ["--state-dir", "restored"]
            await machine.run("restore", "backup", *flags, CLAWPLANE_BACKUP_PASSPHRASE=PASSPHRASE)
        await machine.start("up", *flags)
        places = f"http://127.0.0.1:{machine.port}", f"127.0.0.1:{machine.grpc_port}"
        api = await stack.enter_async_context(Api(*places, facts["token"]))

        found = await read(api, ((route, key) for route, key, _ in facts["reads"]))

        for route, _, old in facts["reads"]:
            assert shaped_as(old, found[route]) == old, route
        assert (await api.get("budgets"))["budgets"][0]["tokens"] == 5_000_000
        listed = (await api.ok("GET", "/api/studio/profiles"))["profiles"]
        assert {profile["name"]: profile["hasToken"] for profile in listed}["gateway"]


def test_the_newest_has_todays_formats(tmp_path):
    unpack(FIXTURES[-1], tmp_path)
    for store in (adapter, channels, memory, projection, scheduler):
        with contextlib.closing(sqlite3.connect(tmp_path / ".clawplane" / store.FILE_NAME)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (len(store.MIGRATIONS),)

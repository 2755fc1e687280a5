import contextlib
import json
import sqlite3

import pytest

from tests import traces
from tests.fakes.model import REPLY
from tests.processes import Machine

TIME = "2026-03-18T10:00:00.000Z"


@pytest.fixture
async def cli(api, tmp_path):
    async with Machine(tmp_path) as machine:
        machine.reach(api)
        yield machine


@pytest.fixture
def studio(tmp_path, fake):
    """Studio's folder, while Studio is running: some of its log is still in the WAL file."""
    folder = tmp_path / ".openclaw/openclaw-studio"
    folder.mkdir(parents=True)
    url = f"ws://localhost:{fake.port}"
    settings = {
        "version": 1,
        "gateway": {"url": url, "token": fake.token},
        "avatars": {url: {"main": "s"}},
    }
    (folder / "settings.json").write_text("\ufeff" + json.dumps(settings), "utf-8")
    with contextlib.closing(sqlite3.connect(folder / "runtime.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = OFF")
        db.execute(
            "CREATE TABLE outbox (id INTEGER PRIMARY KEY, event_type, event_json, created_at)"
        )

        def add(event=None, payload=None, raw=None):
            data = {"type": "gateway.event", "event": event, "seq": None, "payload": payload}
            db.execute(
                "INSERT INTO outbox VALUES (NULL, 'gateway.event', ?, ?)",
                (raw or json.dumps(data), TIME),
            )

        add(raw='{"type": "runtime.status", "status": "connected"}')
        for frame in traces.frames(3):
            if frame["type"] == "event" and frame["event"] != "connect.challenge":
                add(frame["event"], frame["payload"])
        yield folder, add


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


async def test_studios_gateway_preferences_and_history_come_in_once(cli, api, fake, studio):
    folder, add = studio
    unfinished = {"runId": "cut", "sessionKey": "agent:main:main", "state": "delta"}
    add("chat", unfinished | {"message": {"content": f"The token is {fake.token}"}})
    before = contents(folder)

    status, out, _ = await cli.run("import", "studio")

    assert (status, out.partition(",")[0]) == (0, "Added the profile openclaw")
    assert contents(folder) == before
    assert (await api.status("connected"))["profile"] == "openclaw"
    assert list((await api.ok("GET", "/api/studio"))["settings"]["avatars"].values()) == [
        {"main": "s"}
    ]
    run = await api.run("run-chat")
    assert (run["state"], run["text"], run["endedAt"]) == ("done", REPLY, TIME)
    cut = await api.run("cut")
    assert (cut["state"], cut["text"]) == ("interrupted", "The token is __OPENCLAW_REDACTED__")
    assert (await api.get("search", q="tick0"))["results"][0]["runId"] == "run-abort"
    assert [a["state"] for a in (await api.get("approvals"))["approvals"]] == ["allowed"]

    head = await api.head()
    assert await cli.run("import", "studio") == (0, "There was nothing new to add.\n", "")
    assert await api.head() == head
    add("cron", {"agentId": "main"})
    assert json.loads((await cli.run("import", "studio", folder, "--json")).out)["events"] == 1


async def test_a_later_import_completes_a_run_that_was_still_going(cli, api, studio):
    _, add = studio
    run = {"runId": "slow", "sessionKey": "agent:other:main"}
    add("chat", run | {"state": "delta", "message": {"content": "Halfway"}})
    await cli.run("import", "studio")
    add("chat", run | {"state": "final", "message": {"content": "Halfway and beyond"}})

    await cli.run("import", "studio")

    done = await api.run("slow")
    assert (done["state"], done["text"], done.get("error")) == ("done", "Halfway and beyond", None)
    assert [r["snippet"] for r in (await api.get("search", q="halfway"))["results"]] == [
        done["text"]
    ]


async def test_imported_history_comes_before_ours_and_does_not_double_it(cli, api, fake, studio):
    await api.attach(fake, "mine")
    await api.ended(await api.send("Ours", "agent:main:main", key="run-think"))

    assert json.loads((await cli.run("import", "studio", "--json")).out)["profiles"] == []

    await fake.stop()
    await api.status("connection_refused")
    texts = [text for _, text in await api.transcript("agent:main:main")]
    assert texts == [REPLY, REPLY, "tick0 tick1", "Ours", REPLY]


async def test_a_damaged_row_is_named_and_the_rest_comes_in(cli, api, studio):
    _, add = studio
    add(raw='{"type": "gateway.ev')
    add("chat", {"runId": "after", "sessionKey": "agent:main:main", "state": "final"})

    status, _, err = await cli.run("import", "studio")

    assert status == 1
    assert "runtime.db that are damaged" in err
    assert (await api.run("after"))["state"] == "done"


@pytest.mark.parametrize("name", ["settings.json", "runtime.db"])
async def test_a_damaged_file_is_named_and_the_other_comes_in(cli, api, fake, studio, name):
    folder, _ = studio
    copy = cli.home / "copy"
    copy.mkdir()
    for file, data in contents(folder).items():
        (copy / file).write_bytes(b'{"cut' * 200 if file.startswith(name) else data)
    if name == "settings.json":
        await api.attach(fake)

    status, out, err = await cli.run("import", "studio", copy)

    assert (status, out.startswith("Added")) == (1, True)
    assert err.startswith(f"Skipped: {copy / name}")


async def test_claw3ds_profiles(cli, api, fake, start_runtime):
    custom, hermes = [(await start_runtime(name)).server for name in ("custom", "hermes-ws")]
    folder = cli.home / ".openclaw/claw3d"
    folder.mkdir(parents=True)
    saved = {
        "openclaw": {"url": fake.url, "token": fake.token},
        "demo": {"url": hermes.url},
        "hermes": {"url": hermes.url, "token": ""},
        "local": {"url": "ftp://nowhere"},
    }
    gateway = {"url": custom.url, "token": custom.token, "adapterType": "custom", "profiles": saved}
    (folder / "settings.json").write_text(json.dumps({"version": 1, "gateway": gateway}))

    first, second = [
        json.loads((await cli.run("import", "claw3d", "--json")).out) for _ in range(2)
    ]

    assert (sorted(first["profiles"]), second["profiles"]) == (["custom", "hermes", "openclaw"], [])
    assert first["skipped"] == ["the local profile: url is not an HTTP address."]
    await api.status("connected", "*")


async def test_up_suggests_the_import_until_it_is_done(machine, studio):
    async def greeting():
        server = await machine.start("up")
        await machine.run("import", "studio")
        server.terminate()
        return (await server.communicate())[0].decode()

    assert "import studio" in await greeting()
    assert "import studio" not in await greeting()


async def test_a_folder_with_nothing_in_it_is_one_line(cli):
    status, _, err = await cli.run("import", "claw3d")

    assert (status, err.count("\n")) == (1, 1)
    assert "has no settings.json" in err

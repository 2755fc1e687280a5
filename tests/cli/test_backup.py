import asyncio
import shutil
import stat

import pytest

from clawplane.cli.restore import restore
from clawplane.core.errors import PlaneError
from tests.processes import kill
from tests.waiting import until

PASSPHRASE = "correct horse bättery"
SECRET = "sk-0123456789-never-in-the-clear"


@pytest.fixture
def cli(machine):
    machine.env |= {"CLAWPLANE_BACKUP_PASSPHRASE": PASSPHRASE, "CLAWPLANE_TOKEN": "t" * 32}
    return machine.run


@pytest.fixture
async def made(api, cli, machine):
    assert (await back_up(cli, api)).status == 0
    return machine.home / "b"


def back_up(cli, api):
    return cli("backup", "b", CLAWPLANE_ADDRESS=api.grpc_address, CLAWPLANE_TOKEN=api.token)


async def everything(api):
    lists = {"jobs": "jobs", "runs": "runs", "schedules": "schedules", "memory": "facts"}
    return {route: await api.pages(route, key) for route, key in lists.items()}


@pytest.mark.parametrize(
    ("before", "after"), [(0, 0), (1, 0), (0, 1)], ids=["sqlite", "from", "to"]
)
async def test_all_comes_back_paused_and_no_id_is_used_again(
    machine, cli, fake, redis, before, after
):
    old, new = ({"CLAWPLANE_REDIS_URL": redis.url} if one else {} for one in (before, after))
    original = await machine.start("up", **old)
    async with machine.api() as api:
        await api.attach(fake)
        first = await api.submit("Hi", idempotencyKey="first")
        await api.job_ended(first)
        await api.remember(SECRET)
        await api.intent("schedule-set", id="s", agent="main", message="Hi", cron="0 0 29 2 *")
        viewer = (await api.intent("token-create", name="wall", role="viewer"))["token"]
        stored = await everything(api)
        assert (await cli("backup", "b")).status == 0
        await api.job_ended(await api.submit("This is in no backup"))
        last_id = await api.head()
        await kill(original)

        restored = await cli("restore", "b", "--state-dir", "new", **new)
        assert (restored.status, "paused" in restored.err) == (0, True), restored.err
        await machine.start("up", "--state-dir", "new", **new)

        await api.status("connected", "openclaw")
        assert await everything(api) == stored
        await api.ok("GET", "/api/runtime/jobs", headers={"authorization": f"Bearer {viewer}"})
        assert await api.submit("Hi", idempotencyKey="first") == first
        await api.job_with(held := await api.submit("Hi again"), "reason", "restored from a backup")
        await api.intent("fleet-resume")
        async with api.stream(last_id, session="agent:main:main") as stream:
            await stream.until("job.changed", jobId=held, state="done")
        assert stream.seen[0].type == "runtime.reset"
        assert stream.seen[0].id > last_id
        assert (await api.get("audit", q="Backup"))["entries"]

    data = (machine.home / "b").read_bytes()
    assert [text for text in (SECRET, fake.token, "SQLite") if text.encode() in data] == []
    for path in (machine.home / "b", *(machine.home / "new").glob("*.[dj]*")):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600, path


def flipped(data):
    return data[:-900] + bytes([data[-900] ^ 1]) + data[-899:]


async def test_a_bad_backup_restores_nothing(made, tmp_path):
    whole, folder = made.read_bytes(), tmp_path / "new"
    for data, passphrase, words in [
        (whole, "another passphrase", "passphrase is wrong"),
        (whole[:-1], PASSPHRASE, "damaged or cut short"),
        (whole[: len(whole) // 2], PASSPHRASE, "damaged or cut short"),
        (flipped(whole), PASSPHRASE, "damaged or cut short"),
        (whole.replace(b"backup 1", b"backup 2"), PASSPHRASE, "newer Clawplane"),
        (b"", PASSPHRASE, "no backup"),
    ]:
        made.write_bytes(data)

        with pytest.raises(PlaneError, match=words):
            await asyncio.to_thread(restore, made, passphrase, folder, "")

        assert [path.name for path in folder.iterdir() if path.suffix != ".lock"] == []


async def test_nothing_is_replaced(made, cli, tmp_path):
    in_use = await cli("restore", made, "--state-dir", tmp_path / "state")
    assert (in_use.status, "is using" in in_use.err) == (1, True), in_use.err

    assert "run `clawplane pause`" in (await cli("restore", made, "--only", "memory")).err
    again = await cli("restore", made)

    assert (again.status, "memory.db is there already" in again.err) == (1, True)
    assert [path.name for path in tmp_path.glob(".clawplane/*.db")] == ["memory.db"]


async def test_a_failed_backup_leaves_the_last_one(made, api, cli):
    whole, at = made.read_bytes(), {"CLAWPLANE_ADDRESS": api.grpc_address}
    operator = (await api.intent("token-create", name="o", role="operator"))["token"]
    for env, words in [
        ({"CLAWPLANE_TOKEN": operator}, "admin"),
        ({"CLAWPLANE_BACKUP_PASSPHRASE": None}, "Set CLAWPLANE_BACKUP_PASSPHRASE"),
        ({"CLAWPLANE_BACKUP_PASSPHRASE": "short"}, "at least 12"),
    ]:
        result = await cli("backup", made, **at, **env)

        assert (result.status, words in result.err, made.read_bytes()) == (1, True, whole)


async def test_a_job_that_comes_back_alone_is_held(start_plane, cli, fake, tmp_path):
    async with start_plane() as api:
        await api.attach(fake)
        await api.intent("fleet-pause")
        job_id = await api.submit("Hi")
        await back_up(cli, api)
        await api.intent("job-cancel", jobId=job_id)
        await api.intent("fleet-resume")
    (tmp_path / "state/scheduler.db").unlink()

    await cli("restore", "b", "--only", "scheduler", "--state-dir", "state")

    async with start_plane() as api:
        await api.job_with(job_id, "reason", "restored from a backup")
    assert fake.calls("chat.send") == []


@pytest.mark.parametrize("only", ["", "channels"])
async def test_a_reply_that_the_original_sent_is_not_sent_again(
    start_chat, platform, fake, cli, tmp_path, only
):
    async with start_chat(gateway=fake) as api:
        await platform.say("@exec")
        (approval,) = await api.pending()
        await api.deliveries(1, state="sent")
        await back_up(cli, api)
        await api.intent("exec-approval-resolve", id=approval["id"], decision="allow-once")
        await platform.shows("Tool said")
        await api.deliveries(3, state="sent")
    before = platform.texts(platform.ann)
    (tmp_path / "state/channels.db").unlink() if only else shutil.rmtree(tmp_path / "state")

    await cli("restore", "b", "--only", only, "--state-dir", "state")

    async with start_chat() as api:

        async def in_doubt():
            return "reply" in [
                one["kind"] for one in await api.pages("deliveries", "deliveries", state="unknown")
            ]

        await until(in_doubt)
        await platform.say("/stop")
        await platform.shows("Nothing is running")
    assert [text for text in platform.texts(platform.ann) if "Tool said" in text] == before[-1:]


async def test_copies_that_a_crash_left_are_cleared_away(start_plane, tmp_path):
    (left := tmp_path / "state/.backup-adapter.db-abc").mkdir(parents=True)
    (left / "settings.json").write_text(SECRET)

    async with start_plane():
        assert not left.exists()

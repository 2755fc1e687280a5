"""A full disk, damaged files and a clock that jumps."""

import shutil
import time
from pathlib import Path

import psutil
import pytest

from tests.processes import COMMAND, finish
from tests.waiting import until

DAY_NS = 86_400 * 10**9


async def until_refused(ask):
    """Returns the payloads of the answers before that, and the refusal."""
    accepted = []
    while (answer := await ask(len(accepted)))[0] == 200:
        accepted.append(answer[1]["payload"])
    return accepted, answer


@pytest.mark.skipif(not shutil.which("bwrap"), reason="It needs bubblewrap for a small disk.")
async def test_a_full_disk(machine, fake):
    machine.state_dir.mkdir()
    machine.command, machine.env["CLAWPLANE_TOKEN"] = shutil.which("bwrap"), "t" * 32
    disk = ("--size", 2**25, "--perms", "0700", "--tmpfs", machine.state_dir)
    outer = await machine.start("--dev-bind", "/", "/", "--die-with-parent", *disk, COMMAND, "up")
    (server,) = psutil.Process(outer.pid).children()
    filler = Path(f"/proc/{server.pid}/root{machine.state_dir}/filler")
    async with machine.api() as api, api.stream(profile="*") as stream:
        await api.attach(fake)
        fake.agents.pauses[""] = 0.05
        under_way = await api.submit("Hi")
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(2**25))

        def save(n):
            return api.post("memory-save", facts=[{"content": f"Fact {n}"}])

        def submit(n):
            return api.post("job-submit", agent="main", message="Hi", idempotencyKey=str(n))

        (facts, first), (jobs, second) = await until_refused(save), await until_refused(submit)
        third = await api.request("PUT", "/api/studio/profiles/x", json={"url": fake.url})
        for status, body in (first, second, third):
            assert (status, "full" in body["error"] or "No space" in body["error"]) == (503, True)
        assert await api.get("runs")
        filler.unlink()

        async def accepted():
            return (await submit(len(jobs)))[1].get("payload")

        last = (await until(accepted))["jobId"]
        for job_id in (under_way, *(job["jobId"] for job in jobs), last):
            assert (await api.job_ended(job_id))["state"] == "done"
        await stream.until("job.changed", jobId=last, state="done")
        assert len(await api.pages("memory", "facts")) == len(facts)
        assert len(fake.calls("chat.send")) == len(jobs) + 2


@pytest.mark.parametrize(
    ("name", "service"), [("runtime.db", "projection"), ("settings.json", "adapter")]
)
async def test_a_file_that_is_cut_short_is_named_and_kept(machine, fake, name, service):
    machine.env["CLAWPLANE_BACKUP_PASSPHRASE"] = "a long passphrase"
    server = await machine.start("up")
    async with machine.api() as api:
        await api.attach(fake)
        run = await api.ended(await api.send("Hi"))
        await machine.run("backup", "b")
        server.terminate()
        await finish(server)
        path = machine.state_dir / name
        path.write_bytes(cut := path.read_bytes()[: path.stat().st_size // 2])

        up, doctor = await machine.run("up"), await machine.run("doctor")

        assert (up.status, doctor.status, path.read_bytes()) == (1, 1, cut)
        assert all(name in said and "backup" in said for said in (up.err, doctor.out)), up.err
        for file in machine.state_dir.glob(f"{name}*"):
            file.unlink()
        assert (await machine.run("restore", "b", "--only", service)).status == 0
        await machine.start("up")
        await api.status("connected", "openclaw")
        assert await api.run(run["runId"]) == run


async def test_damage_inside_a_database_fails_only_what_reads_it(machine):
    server = await machine.start("up")
    async with machine.api() as api:
        await api.remember(*(f"Fact {n} {'x' * 500}" for n in range(300)))
        server.terminate()
        await finish(server)
        path = machine.state_dir / "memory.db"
        data = path.read_bytes()
        page = data.index(b"Fact 150 ") // 4096 * 4096
        path.write_bytes(data[:page] + bytes(4096) + data[page + 4096 :])
        await machine.start("up")

        status, body = await api.request("GET", "/api/runtime/memory", params={"q": "150"})

        assert (status, "is damaged" in body["error"]) == (503, True)
        assert (await api.job_ended(await api.submit("Hi")))["state"] == "done"
        assert "memory.db" in (await machine.run("doctor")).out
        backup = await machine.run("backup", "b", CLAWPLANE_BACKUP_PASSPHRASE="a long passphrase")
        assert ("memory.db" in backup.err, (machine.home / "b").exists()) == (True, False)


@pytest.mark.parametrize("days", [-400, 400])
@pytest.mark.one_process
async def test_a_clock_that_jumps_and_is_put_right(api, fake, monkeypatch, days):
    await api.attach(fake)
    await api.intent("schedule-set", id="s", agent="main", thread="s", message="Hi", every="1s")
    await until(lambda: api.pages("schedules/s/slots", "slots"))
    true_time, jobs = time.time_ns, []
    async with api.stream(await api.head()) as stream:
        for offset in (days * DAY_NS, 0):
            monkeypatch.setattr(time, "time_ns", lambda offset=offset: true_time() + offset)
            jobs.append(await api.submit("Hi"))

            await stream.until("job.changed", jobId=jobs[-1], state="done")
            sent = len(fake.calls("chat.send"))
            await until(lambda sent=sent: len(fake.calls("chat.send")) > sent + 1)

    keys = [send["idempotencyKey"] for send in fake.calls("chat.send")]
    assert len(set(keys)) == len(keys) < 100
    assert [
        job["jobId"] for job in await api.pages("jobs", "jobs") if job["jobId"] in jobs
    ] == jobs[::-1]

import asyncio
import contextlib
import re
import signal
import socket
import sqlite3

import aiohttp
import pytest

from tests.processes import finish


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
async def test_up_prints_a_sign_in_link_and_stops_cleanly_with_work_in_hand(machine, number):
    server = await machine.start("up")
    link = re.search(r"http\S+", (await server.stdout.readline()).decode())[0]
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
        (await browser.get(link)).release()
        async with browser.get(f"http://127.0.0.1:{machine.port}/api/runtime/agents") as agents:
            assert agents.ok

    async with machine.api() as api, api.stream() as stream:
        run_id = await api.send("Once upon a time", "agent:storyteller:main")
        waiting = asyncio.create_task(api.intent("agent-wait", runId=run_id))
        tail = await machine.spawn("tail")
        await tail.stdout.readline()
        await stream.until("chat", state="delta")
        server.send_signal(number)

        result = await finish(server)
        await asyncio.gather(waiting, return_exceptions=True)

    assert (result.status, result.err) == (0, "")
    assert {file.name for file in machine.state_dir.glob("runtime.db*")} == {"runtime.db"}


@pytest.mark.parametrize("flag", ["--port", "--grpc-port"])
async def test_a_taken_port_is_one_line(machine, flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

        result = await machine.run("up", flag, port)

    assert result == (
        1,
        "",
        f"clawplane: Port {port} is already in use. Choose another with {flag}.\n",
    )


async def test_a_second_up_on_one_state_folder_is_one_line(machine):
    await machine.start("up")

    status, _, err = await machine.run("up")

    assert (status, err.count("\n")) == (1, 1)
    assert f"Another Clawplane is using {machine.state_dir}." in err
    assert (await machine.run("agents")).status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--config", "none.toml"), "Cannot read none.toml"),
        (("--gateway", "ftp://127.0.0.1"), "--gateway: url is not a WebSocket address"),
        (("--state-dir", "/dev/null/state"), "Cannot write in /dev/null/state"),
    ],
)
async def test_a_wrong_setting_is_one_line(machine, words, message):
    status, _, err = await machine.run("up", *words)

    assert (status, err.count("\n")) == (1, 1)
    assert message in err


async def test_commands_find_a_free_port_and_a_long_state_folder(machine):
    folder = machine.home / ("long" * 40)
    await machine.start("up", "--port", 0, "--grpc-port", 0, "--state-dir", folder)

    assert (await machine.run("agents", "--state-dir", folder, CLAWPLANE_ADDRESS=None)).status == 0


async def test_studios_token_variable_is_the_admin_token(machine):
    await machine.start("up", STUDIO_ACCESS_TOKEN="from-studio")

    assert (await machine.run("agents", CLAWPLANE_TOKEN="from-studio")).status == 0
    assert "Set CLAWPLANE_TOKEN" in (await machine.run("agents")).err
    assert not (machine.state_dir / "admin-token").exists()


async def test_rebuilding_gives_the_same_read_models(start_plane, tmp_path):
    async with start_plane() as api:
        run = await api.ended(await api.send("Hi"))
    with contextlib.closing(sqlite3.connect(tmp_path / "state/runtime.db")) as db, db:
        db.execute("DELETE FROM runs")

    async with start_plane(rebuild=True) as api:
        assert await api.run(run["runId"]) == run

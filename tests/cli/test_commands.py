import asyncio
import json
import os
import pty
import signal
from subprocess import PIPE

import pytest

from tests.fakes.model import COMMAND, REPLY
from tests.processes import Machine, finish, kill
from tests.waiting import PATIENCE, free_port


@pytest.fixture
async def cli(api, fake, tmp_path):
    """Commands, against a plane whose default profile is the fake gateway."""
    await api.attach(fake)
    async with Machine(tmp_path) as machine:
        machine.reach(api)
        yield machine


async def read_until(stream, words):
    return (await asyncio.wait_for(stream.readuntil(words.encode()), PATIENCE)).decode()


async def test_agents(cli):
    table = (await cli.run("agents")).out.splitlines()
    listed = json.loads((await cli.run("agents", "--profile", "demo", "--json")).out)

    assert table[-1].split() == ["openclaw/other", "idle", "other"]
    assert [agent["profile"] for agent in listed["agents"]] == ["demo"] * 4


async def test_chat_takes_arguments_or_a_pipe(cli, fake):
    assert await cli.run("chat", "main", "Say", "hello") == (0, REPLY + "\n", "")
    run = json.loads((await cli.run("chat", "--json", "--session", "s", typed="Two\nlines")).out)

    assert (run["message"], run["text"], run["sessionKey"]) == ("Two\nlines", REPLY, "agent:main:s")


async def test_chat_fails_when_the_run_does(cli):
    status, _, err = await cli.run("chat", "main", "@reject")

    assert status == 1
    assert "failed. LLM request failed" in err
    assert "Try: demo/main" in (await cli.run("chat", "nobody", "Hi")).err


async def test_chat_notices_a_message_in_the_place_of_the_agent(cli):
    assert "The agent comes before the message." in (await cli.run("chat", "Hello there")).err


@pytest.mark.parametrize("words", [("chat",), ("jobs", "submit")])
async def test_a_profile_in_the_place_of_an_agent_gets_its_agents_listed(cli, words):
    err = (await cli.run(*words, "demo", "Hi")).err

    assert sorted(err.partition("Try: ")[2].rstrip(".\n").split(", ")) == [
        f"demo/{agent}" for agent in ("main", "operator", "researcher", "storyteller")
    ]


@pytest.mark.parametrize(
    ("typed", "ran"), [("what?\ny\n", True), ("\n", False), ("always\nn\n", False)]
)
async def test_chat_asks_about_an_approval(cli, fake, typed, ran):
    status, out, err = await cli.run("chat", "main", "@exec", typed=typed)

    assert (status, fake.ran_command()) == (0, ran)
    assert COMMAND in err
    assert out.startswith("Tool said")


@pytest.mark.parametrize(("verb", "ran"), [("allow", True), ("deny", False)])
async def test_an_approval_can_be_answered_from_another_terminal(cli, api, fake, verb, ran):
    chat = await cli.spawn("chat", "main", "@exec", stdin=PIPE)
    (approval,) = await api.pending()
    assert COMMAND in (await cli.run("approvals")).out

    answered = await cli.run("approvals", verb, approval["id"][:12])

    assert (answered.status, await chat.wait(), fake.ran_command()) == (0, 0, ran)
    assert (await cli.run("approvals", verb, approval["id"])).status == 1
    chat.stdin.close()


async def test_ctrl_c_stops_the_reply(cli, api):
    chat = await cli.spawn("chat", "main", "@slow")
    await read_until(chat.stdout, "tick0")

    chat.send_signal(signal.SIGINT)

    result = await finish(chat)
    assert (result.status, result.err.strip()) == (130, "Stopped.")
    assert (await api.get("runs"))["runs"][0]["state"] == "aborted"


async def test_a_conversation_at_a_terminal(cli):
    keyboard, terminal = pty.openpty()
    chat = await cli.spawn("chat", stdin=terminal)
    for message, answer in (("Hello", REPLY), ("@slow", "tick0"), ("Again", REPLY)):
        await read_until(chat.stdout, "> ")
        os.write(keyboard, f"{message}\n".encode())
        await read_until(chat.stdout, answer)
        if message == "@slow":
            chat.send_signal(signal.SIGINT)
    await read_until(chat.stdout, "> ")
    os.write(keyboard, b"\x04")

    result = await finish(chat)
    os.close(keyboard)
    os.close(terminal)
    assert (result.status, result.err.splitlines()[1:]) == (0, ["Stopped."])


async def test_what_agents_write_cannot_drive_the_terminal(cli, fake):
    request = {"command": "ls\x1b[2K\r\nrm -r \u202e/", "sessionKey": "agent:main:main"}
    fake.agents._exec_approval_list = lambda: [{"id": "x", "request": request}]
    fake.emit("exec.approval.requested", {"id": "x", "request": request})

    assert (await cli.run("approvals")).out.endswith("ls\\x1b[2K\\r\\nrm -r \\u202e/\n")
    assert "\x1b" not in (await cli.run("chat", "demo/main", "\x1b[2J")).out


async def test_tail_follows_through_a_restart(machine):
    server = await machine.start("up")
    tail = await machine.spawn("tail", "--json", "--after", 0)
    seen = await read_until(tail.stdout, "\n")
    await kill(server)
    await machine.start("up")

    await machine.run("chat", "researcher", "Hi")

    seen += await read_until(tail.stdout, "run.ended")
    ids = [json.loads(line)["id"] for line in seen.splitlines()[:-1]]
    assert ids[0] == 1
    assert ids == sorted(set(ids))


async def test_profiles(cli, fake):
    added = await cli.run(
        "profile",
        "set",
        "work",
        "--url",
        fake.url,
        "--ask-token",
        "--default",
        typed=f"{fake.token}\n",
    )
    assert added.out.splitlines()[-1].split() == [
        "work",
        "(default)",
        "openclaw",
        "connected",
        fake.url,
    ]

    wrong = await cli.run("profile", "set", "work", "--ask-token", typed="wrong")
    assert "work: The gateway refused the token" in wrong.out
    assert wrong.out.endswith("Run: clawplane profile set work --ask-token\n")

    await cli.run("profile", "remove", "work")
    listed = json.loads((await cli.run("profile", "--json")).out)["profiles"]
    assert [profile["name"] for profile in listed] == ["demo", "openclaw"]


async def test_a_command_says_when_nothing_is_running(machine):
    status, _, err = await machine.run("agents")

    assert (status, err.count("\n")) == (1, 1)
    assert "Start it with `clawplane up`" in err


@pytest.mark.parametrize("running", [False, True])
async def test_doctor_gives_a_remedy_for_each_failure(machine, fake, running):
    profiles = {"good": fake.url, "closed": f"ws://127.0.0.1:{free_port()}"}
    tables = (
        f'[profiles.{n}]\nurl = "{url}"\ntoken = "{fake.token}"\n' for n, url in profiles.items()
    )
    (machine.home / "c.toml").write_text("".join(tables))
    machine.env["CLAWPLANE_CONFIG"] = "c.toml"
    server = await machine.start("up")
    async with machine.api() as api:
        await api.status("connected", "good")
        await api.status("error", "closed")
    if not running:
        await kill(server)
    (machine.state_dir / "admin-token").chmod(0o644)

    status, out, _ = await machine.run("doctor", "--json", CLAWPLANE_ADDRESS=None)

    findings = {finding["check"]: finding for finding in json.loads(out)["findings"]}
    failed = {name: finding["remedy"] for name, finding in findings.items() if not finding["ok"]}
    assert (status, failed.keys()) == (1, {"state folder", "profile closed"})
    assert "chmod 600" in failed["state folder"]
    assert findings.keys() >= {"config", "settings", "event log", "profile good", "profile demo"}


async def test_tokens(cli):
    token = (await cli.run("token", "create", "ci", "--role", "operator")).out.strip()
    assert (await cli.run("token")).out.splitlines()[1].split()[:2] == ["ci", "operator"]
    assert (await cli.run("chat", "main", "Hi", CLAWPLANE_TOKEN=token)).status == 0
    assert "needs the admin role" in (await cli.run("token", CLAWPLANE_TOKEN=token)).err
    tail = await cli.spawn("tail", CLAWPLANE_TOKEN=token)
    await read_until(tail.stdout, "\n")

    await cli.run("token", "revoke", "ci")

    status, _, err = await finish(tail)
    assert (status, err.partition(".")[0]) == (1, "clawplane: The access token has been revoked")

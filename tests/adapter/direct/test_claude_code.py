import contextlib
import logging
import os
import shutil
import signal
import sys

import psutil
import pytest

from tests.fakes.sites import Site
from tests.managed import needs_bubblewrap, refusals, tool
from tests.runtimes import CLAUDE_CODE, KEY, on
from tests.waiting import until


@pytest.fixture(params=[pytest.param("sandboxed", marks=needs_bubblewrap), "bare"])
def walls(request, monkeypatch):
    """It must come before `api`."""
    sandboxed = request.param == "sandboxed"
    monkeypatch.setattr("clawplane.core.sandbox.walls.is_installed", lambda: sandboxed)


async def allowed(api, message, decision="allow-once"):
    run_id = await api.send(message)
    (approval,) = await api.pending()
    await api.intent("exec-approval-resolve", id=approval["id"], decision=decision)
    return approval, await api.ended(run_id)


async def permit(api, **choices):
    body = {"agentId": "main", "sessionKey": "main", "webAccess": True, "fileTools": True}
    assert (await api.post("agent-permissions-update", **body | choices))[0] == 200


@on(CLAUDE_CODE)
async def test_its_commands_see_neither_our_environment_nor_the_key(
    walls, api, runtime, monkeypatch
):
    monkeypatch.setenv("OUR_SECRET", "canary")

    await allowed(api, tool("Bash", command="env > env.txt"))

    (file,) = runtime.home.rglob("env.txt")
    seen = file.read_text()
    assert f"HOME={runtime.home}/state/profiles/it/main/home\n" in seen
    assert [word for word in ("OUR_SECRET", "canary", KEY, "PYTHONPATH") if word in seen] == []


@on(CLAUDE_CODE)
async def test_a_harmless_command_asks_too_until_it_is_always_allowed(api):
    approval, run = await allowed(api, echo := tool("Bash", command="echo hi"), "allow-always")

    assert (approval["command"], run["text"].splitlines()[0]) == ("echo hi", "Tool said: hi")
    assert (await api.ended(await api.send(echo)))["text"].startswith("Tool said: hi")
    await allowed(api, tool("Bash", command="echo hi; echo there"), "deny")


@on(CLAUDE_CODE)
async def test_files_outside_its_folder_and_edits_come_to_the_inbox(api, runtime, tmp_path):
    (project := tmp_path / "project").mkdir()
    (secret := tmp_path / "secret.txt").write_text("#leak_")
    await api.put_profile("it", folder=str(project))

    approval, run = await allowed(api, tool("Read", file_path=str(secret)), "deny")
    assert (str(secret) in approval["command"], "leak" in run["text"]) == (True, False)
    assert (await api.ended(await api.send(f"@{secret} @recall")))["text"] == "Heard:"
    approval, _ = await allowed(api, tool("Write", file_path=str(project / "a"), content="text"))
    assert (approval["cwd"], (project / "a").read_text()) == (str(project), "text")


@on(CLAUDE_CODE)
async def test_a_subagents_command_comes_to_the_inbox(api, runtime):
    message = tool("Task", description="Help", prompt="@exec").replace("@exec", "\\u0040exec")

    _, run = await allowed(api, message)

    assert (run["state"], runtime.ran_command(), run["usage"]["output"]) == ("done", True, 40)


@on(CLAUDE_CODE)
async def test_permissions_decide_what_is_offered_and_what_is_asked(api, runtime):
    await permit(api, commandMode="off", webAccess=False)
    offered = set((await api.ended(await api.send("@tools")))["text"].split())
    assert offered & {"Bash", "WebFetch", "Read"} == {"Read"}

    await permit(api, commandMode="auto")
    await api.ended(await api.send("@exec"))
    assert runtime.ran_command()


@on(CLAUDE_CODE)
async def test_each_run_of_a_session_has_its_own_cost_and_a_guess_is_no_price(walls, api):
    runs = [await api.ended(await api.send("Hi", "main")) for _ in range(2)]
    await api.intent("agent-model-set", agentId="main", model="unlisted")
    odd = await api.ended(await api.send("Hi", "main"))

    usage = {"input": 70, "output": 10, "cacheRead": 30, "cacheWrite": 0}
    assert [run["usage"] for run in runs] == [{**usage, "cost": 0.000369}] * 2
    assert (odd["model"], odd["usage"]) == ("unlisted", {**usage, "cost": None})


@on(CLAUDE_CODE)
async def test_a_child_that_dies_or_freezes_ends_its_run(walls, api, caplog):
    caplog.set_level(logging.CRITICAL, "claude_agent_sdk")  # it logs the death as an error
    caplog.handler.setLevel(logging.NOTSET)

    def child():
        return next(p for p in psutil.Process().children(recursive=True) if p.name() == "claude")

    await api.streaming(killed := await api.send("@slow", "main"))
    child().kill()
    assert "Claude Code" in (await api.ended(killed))["error"]

    await api.streaming(frozen := await api.send("@slow", "main"))
    (process := child()).suspend()
    assert (await api.intent("chat-abort", sessionKey="main"))["runIds"] == [frozen]
    await until(lambda: not process.is_running())
    assert (await api.ended(await api.send("@recall", "main")))["state"] == "done"


@on(CLAUDE_CODE)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("bare", [False, True])
async def test_no_child_outlives_the_adapter(machine, runtime, number, bare):
    if bare:
        (path := machine.home / "bin").mkdir()
        for name in ("bash", "sleep", "setsid", "nohup"):
            (path / name).symlink_to(shutil.which(name))
        machine.env["PATH"] = str(path)
    server = await machine.start("up")
    async with machine.api() as api:
        await runtime.attach(api)
        await permit(api, commandMode="auto")
        await api.send(
            tool("Bash", command="(setsid nohup sleep 601 >/dev/null 2>&1 &); sleep 602")
        )

        def family():
            found = psutil.Process(server.pid).children(recursive=True)
            with contextlib.suppress(psutil.NoSuchProcess):
                return [p.name() for p in found].count("sleep") == 2 and found

        children = await until(family)
        os.kill(server.pid, number)

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    await until(lambda: not any(map(alive, children)))


async def test_without_the_extra_the_profile_says_how_to_install_it(start_plane, fake, monkeypatch):
    monkeypatch.setitem(sys.modules, "claude_agent_sdk", None)
    monkeypatch.delitem(sys.modules, "clawplane.adapter.direct.engines.claude_code", raising=False)
    async with start_plane() as api:
        profile = await api.put_profile("claude-code", url=fake.url, token=KEY)

    assert (profile["reason"], "'.[claude-code]'" in profile["remedy"]) == ("not_installed", True)


@on(CLAUDE_CODE)
async def test_one_session_cannot_read_anothers_records_unasked(api, runtime):
    await api.ended(await api.send("The PIN is 4711", "main"))
    (record,) = (path for path in runtime.home.rglob("*.jsonl") if "4711" in path.read_text())

    for call in (
        tool("Read", file_path=str(record)),
        tool("Grep", pattern="PIN", path=str(record.parent)),
    ):
        _, run = await allowed(api, call, "deny")
        assert "4711" not in run["text"]


@on(CLAUDE_CODE)
async def test_an_approval_names_the_folder_that_its_command_will_run_in(api):
    run_id = await api.send("Work " + tool("Bash", command="mkdir -p sub && cd sub") + " @again")
    for _ in range(2):
        (approval,) = await api.pending()
        await api.intent("exec-approval-resolve", id=approval["id"], decision="allow-once")

    assert approval["cwd"].endswith("workspace/sub")
    assert (await api.ended(run_id))["state"] == "done"


@needs_bubblewrap
@on(CLAUDE_CODE)
async def test_its_shell_sees_no_state_and_no_key_and_reaches_no_service(api, runtime, tmp_path):
    await api.put_profile("it", folder=str(tmp_path))  # which holds the state folder
    await permit(api, commandMode="auto")
    search = f"grep -rlsFf <(echo {KEY[:4]}''{KEY[4:]}) /proc/[0-9]*/environ {tmp_path} | wc -l"
    async with Site() as site:
        fetches = f"curl -s --noproxy '*' {api.url}; echo $?; curl -s {site.url}"
        run = await api.ended(
            await api.send(tool("Bash", command=f"ls state; {search}; {fetches}"))
        )

    assert run["text"].split()[2:5] == ["profiles", "0", "7"]
    assert ("private address" in run["text"], await refusals(api, 1)) == (True, [site.place])
    assert {request.headers["x-api-key"] for request in runtime.server.requests} == {KEY}

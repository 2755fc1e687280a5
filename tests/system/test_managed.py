"""Managed agents on real OpenClaw, in real sandboxes. Every host that is tried is a local one."""

import asyncio
import json
import os
import shlex
import signal

import psutil
import pytest

from clawplane.core.sandbox.walls import PLACEHOLDER
from clawplane.worker.installation import Installation
from tests.chats import saying
from tests.fakes.model import ASIDE, COMMAND, REPLY
from tests.fakes.sites import McpServer, Site
from tests.managed import MAIN, ask, install_openclaw, project, refusals, sandboxes, tool
from tests.runtimes import KEY, REAL
from tests.waiting import until

pytestmark = list(REAL)

ANN = "agent:desk:desk-slack:@ann"
CACHE = str(Installation.usual().folder.parents[1])
EVERYWHERE = "/proc/[0-9]*/{environ,cmdline} /context /home /workspace /tmp /etc /run"
ANY_COMMAND = '[agents.desk.tools]\nallowed = ["Bash"]\n'


@pytest.fixture(scope="module", autouse=True)
def _installed():
    install_openclaw()


async def shell(api, command, session=MAIN):
    run = await ask(api, tool("exec", command=command), session)
    assert run["state"] == "done", run["error"]
    return run["text"].removeprefix("Tool said: ")


async def files_with(api, word, places):
    """The word is in two parts, so that the search does not find itself."""
    search = f"grep -rlsFf <(echo '{word[:4]}''{word[4:]}') {places}; echo End"
    return (await shell(api, f"bash -c {shlex.quote(search)}")).split()[:-1]


@pytest.mark.smoke
async def test_it_answers_keeps_a_file_remembers_and_stays_inside(
    start_managed, provider, tmp_path, monkeypatch
):
    monkeypatch.setenv("OUR_SECRET", "canary-0123456789")
    async with (
        Site() as allowed,
        Site() as other,
        start_managed(f'{ANY_COMMAND}[agents.desk.network]\nallowed = ["{allowed.place}"]') as api,
    ):
        run = await ask(api, "Hi", ANN)
        assert (run["text"], run["usage"]["input"]) == (REPLY, 100)
        await shell(api, "echo $((6 * 7))-anns > kept.txt", ANN)
        assert await shell(api, "cat kept.txt", ANN) == "42-anns"

        await ask(api, tool("clawplane__save_knowledge", content="The depot opens at six."))
        assert await api.recall("depot") == ["The depot opens at six."]

        assert await files_with(api, PLACEHOLDER, "/context") == ["/context/openclaw.json"]
        for secret in (KEY, "canary-0123456789", "42-anns", api.token):
            assert await files_with(api, secret, EVERYWHERE) == []
        assert "No such file" in await shell(api, f"ls {tmp_path}/state/workspaces")
        assert "Read-only" in await shell(api, "touch /context/openclaw.json /runtime/a 2>&1")
        assert "workspace" in await ask_text(api, tool("read", path="/context/openclaw.json"))

        assert await shell(api, f"curl -s {allowed.url}/a") == f"Served {allowed.place}/a"
        assert (await shell(api, f"curl -sp {allowed.url}/b")).endswith("/b")
        closed = [api.url, f"http://{api.grpc_address}", provider.url, other.url]
        for url in closed:
            tried = await shell(
                api, f"curl -s --noproxy '*' {url}; echo $?; curl -s --noproxy '' {url}"
            )
            assert (tried.split()[0], "not on this agent's list" in tried) == ("7", True)

        async def hosts_refused():
            """OpenClaw may also have called its MCP servers between runs."""
            hosts = [target for target in await refusals(api, 4) if not target.startswith("/mcp/")]
            return len(hosts) >= 4 and hosts

        assert await until(hosts_refused) == [url.removeprefix("http://") for url in closed]
        assert other.requests == []


async def ask_text(api, message):
    return (await ask(api, message))["text"]


async def test_its_identity_skills_tools_and_files(start_managed, provider, tmp_path):
    (skill := tmp_path / "skills/track/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("---\nname: track\ndescription: 'Tracks #skill_ parcels'\n---\nAsk the depot.")
    async with start_managed(
        '[agents.desk.tools]\ndenied = ["WebFetch", "Edit"]', 'id = "claude"'
    ) as api:
        assert await ask_text(api, "@recall") == "Heard: skill_"
        assert "You are Desk" in json.dumps(provider.requests[-1].body)
        assert "the depot" in await ask_text(
            api, tool("read", path=".agents/skills/track/SKILL.md")
        )
        offered = set((await ask_text(api, "@tools")).split())
        assert offered & {"exec", "write", "web_fetch", "apply_patch", "gateway", "cron"} == {
            "exec",
            "write",
        }

        await ask(api, tool("write", path="out.png", content="Drawn"))
        path = (await ask_text(api, saying("Here\nMEDIA:out.png"))).partition("MEDIA:")[2]
        asked = {"params": {"path": path}, "headers": dict(api.metadata)}
        async with api.http.get("/api/runtime/media", **asked) as response:
            assert await response.read() == b"Drawn"


async def test_commands_and_mcp_tools_wait_for_approval_and_a_run_can_be_stopped(start_managed):
    async with (
        McpServer() as server,
        start_managed(f'[agents.desk.skills.mcp.stock]\nurl = "{server.url}/mcp"') as api,
    ):
        assert "Did look" in await ask_text(api, tool("stock__look"))
        for message, command in (
            (tool("stock__reserve", item=7), 'mcp__stock__reserve {"item":7}'),
            ("@aside @exec", COMMAND),
        ):
            run_id = await api.send(message, MAIN)
            (approval,) = await api.pending()
            await api.intent("exec-approval-resolve", id=approval["id"], decision="allow-once")
            assert (approval["command"], (await api.ended(run_id))["state"]) == (command, "done")
        parts = (await api.get("turns", sessionKey=MAIN))["turns"][-1]["parts"]
        assert (server.calls, parts[1]["text"]) == (["look", "reserve"], ASIDE)

        await api.streaming(run_id := await api.send("@slow", MAIN))
        await api.intent("chat-abort", sessionKey=MAIN)
        assert (await api.ended(run_id))["state"] == "aborted"
        await sandboxes(api, "idle")
        assert await ask_text(api, saying("Still here")) == "Still here"


async def test_its_memory_can_be_native(start_managed):
    async with start_managed("[memory.owletto]\nenabled = false") as api:
        offered = (await ask_text(api, "@tools")).split()

    assert ("memory_get" in offered, "clawplane__save_knowledge" in offered) == (True, False)


async def test_a_killed_sandbox_or_worker_ends_its_run_once_and_the_workspace_stays(
    machine, provider
):
    (machine.home / "c.toml").write_text(project(provider.url, ANY_COMMAND))
    machine.env["XDG_CACHE_HOME"] = CACHE
    for name in ("projection", "adapter", "scheduler", "proxy", "facade"):
        await machine.start("serve", name, "--config", "c.toml")
    worker = await machine.start("serve", "worker")
    async with machine.api() as api:
        await api.status("connected", "managed")
        await shell(api, "echo kept > a.txt; rm USER.md; mkdir -p USER.md/a; chmod 0 USER.md")

        for victim, reason in (("sandbox", "ended with status"), ("worker", "was lost")):
            await api.streaming(run_id := await api.send("@slow", MAIN))
            inside = psutil.Process(worker.pid).children(recursive=True)
            largest = max(inside, key=lambda process: process.memory_info().rss)
            os.kill(worker.pid if victim == "worker" else largest.pid, signal.SIGKILL)

            run = await api.ended(run_id)
            assert (run["state"], reason in run["error"]) == ("interrupted", True), run
            await asyncio.to_thread(psutil.wait_procs, inside, 30)
            assert not any(process.is_running() for process in inside)
            if victim == "worker":
                await machine.start("serve", "worker")
                await until(lambda: _has_worker(api))
                await api.status("connected", "managed")
            asked = len(provider.requests)
            assert await shell(api, "cat a.txt") == "kept"
            assert len(provider.requests) == asked + 2  # the old run was not taken up again


async def _has_worker(api):
    return (await api.get("workers"))["workers"][0]["connected"]


async def test_the_example_project_works(machine, provider):
    provider.token = None
    machine.env["XDG_CACHE_HOME"] = CACHE
    await machine.run(
        "init", "team", "--provider", "lab", "--model", "m", "--base-url", provider.url
    )
    await machine.start("up", "--config", "team/clawplane.toml")

    chat = await machine.spawn("chat", "managed/assistant", tool("exec", command="cat SOUL.md"))
    out, err = (data.decode() for data in await chat.communicate())

    assert ("Be brief" in out, "[starting its sandbox]" in err) == (True, True), err
    assert "assistant-main-" in (await machine.run("worker")).out

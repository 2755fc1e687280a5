"""Runs in sandboxes, whose gateways are fakes here. tests/system/test_managed.py has real ones."""

import asyncio
import json

import grpc
import pytest

from clawplane.core import openclaw
from clawplane.v1.worker_pb2 import WorkRequest
from tests.chats import saying
from tests.fakes.model import COMMAND, REPLY
from tests.managed import MAIN, ask, needs_bubblewrap, project, refusals, sandboxes
from tests.runtimes import KEY
from tests.waiting import until


@pytest.fixture
async def api(fakes, start_managed):
    async with start_managed() as api:
        yield api


def in_chat(name):
    return f"agent:desk:desk-slack:{name}"


async def test_each_person_or_channel_has_one_sandbox_which_stays_warm(api, fakes):
    sessions = [MAIN, "agent:desk:chat-2027-01-02-101500", in_chat("@ann")]
    sessions += [in_chat("team~1"), in_chat("team~2")]

    runs = await asyncio.gather(*(ask(api, "Hi", session) for session in sessions))

    assert {(run["state"], run["text"]) for run in runs} == {("done", REPLY)}
    found = await sandboxes(api, *["idle"] * 3)
    assert {s["audience"] for s in found} == {"main", "desk-slack:@ann", "desk-slack:team"}
    assert await api.transcript(MAIN, "managed") == [("user", "Hi"), ("assistant", REPLY)]
    await ask(api, "Again")
    assert len(fakes.started) == 3


async def test_a_sandbox_is_told_no_secret(api, fakes, provider):
    await ask(api, "Hi")

    (fake,) = fakes.started
    told = json.dumps(fake.files)
    assert [
        word for word in (KEY, provider.url, fake.egress.token, api.token) if word in told
    ] == []
    assert fake.config["tools"]["exec"]["mode"] == "ask"


async def test_it_shows_as_starting_and_a_run_can_be_stopped_meanwhile(api, fakes):
    fakes.may_start.clear()
    async with api.stream(await api.head()) as stream:
        run_id = await api.send("Hi", MAIN)
        await stream.until("chat", state="status", phase="starting_sandbox")
    assert (await sandboxes(api, "starting"))[0]["runIds"] == [run_id]

    await api.intent("chat-abort", sessionKey=MAIN)
    fakes.may_start.set()

    assert (await api.ended(run_id))["state"] == "aborted"
    assert (await ask(api, "Hi"))["text"] == REPLY
    assert len(fakes.started[0].gateway.calls("chat.send")) == 1


async def test_a_session_remembers_until_it_is_reset(api):
    await ask(api, "Keep #crab_")
    assert (await ask(api, "@recall"))["text"] == "Heard: crab_"

    await api.intent("sessions-reset", key=MAIN)

    assert (await ask(api, "@recall"))["text"] == "Heard:"


async def test_a_failure_and_an_abort_leave_the_sandbox_up(api, fakes):
    assert (await ask(api, "@reject"))["state"] == "failed"
    await api.streaming(run_id := await api.send("@slow", MAIN))

    await api.intent("chat-abort", sessionKey=MAIN)

    assert (await api.ended(run_id))["state"] == "aborted"
    assert ((await ask(api, "Hi"))["text"], len(fakes.started)) == (REPLY, 1)


@pytest.mark.parametrize("decision", ["allow-once", "deny"])
async def test_a_command_waits_in_the_inbox(api, fakes, decision):
    run_id = await api.send("@exec", MAIN)
    (approval,) = await api.pending()

    await api.intent("exec-approval-resolve", id=approval["id"], decision=decision)

    assert (approval["agentId"], approval["command"]) == ("desk", COMMAND)
    assert (await api.ended(run_id))["state"] == "done"
    assert fakes.started[0].gateway.ran_command() == (decision != "deny")


@pytest.mark.parametrize("key", ["allowed", "denied"])
async def test_the_tool_policy_answers_for_commands_that_it_names(start_managed, fakes, key):
    async with start_managed(f'[agents.desk.tools]\n{key} = ["Bash(touch:*)"]') as api:
        await ask(api, "@exec")

        assert fakes.started[0].gateway.ran_command() == (key == "allowed")
        assert (await api.get("approvals"))["approvals"] == []
        assert key == "allowed" or await refusals(api, 1) == [COMMAND]


async def test_a_sandbox_speaks_only_for_its_own_runs(api, fakes):
    await api.streaming(theirs := await api.send("@slow", in_chat("@bo")))
    await api.streaming(own := await api.send("@slow", MAIN))
    victim, gateway = fakes.started[0], fakes.started[1].gateway

    for run_id in (theirs, victim.run_id, "made-up"):
        gateway.emit("chat", openclaw.ending(run_id, in_chat("@bo"), "final", "Forged"))
        gateway.agents.ask(run_id, {"command": "Forged", "runId": run_id, "agentId": "other"})
    gateway.emit("session.message", {"sessionKey": in_chat("@bo"), "message": {"text": "Forged"}})
    gateway.send_raw("[" * 100_000)
    gateway.emit("chat", openclaw.ending(fakes.started[1].run_id, in_chat("@bo"), "final", "Own"))

    assert (await api.ended(own))["sessionKey"] == MAIN
    assert (await api.run(theirs))["state"] == "running"
    async with api.stream(0) as stream:
        await stream.until("run.ended", runId=own)
    assert "Forged" not in str(stream.seen)


async def test_one_that_ignores_an_abort_is_stopped(api, fakes, monkeypatch):
    monkeypatch.setattr("clawplane.adapter.direct.turns._STOP_SECONDS", 0.1)
    await api.streaming(run_id := await api.send("@slow", MAIN))
    fakes.started[0].gateway.agents._chat_abort = lambda **_: {"ok": True}

    await api.intent("chat-abort", sessionKey=MAIN)

    assert (await api.ended(run_id))["state"] == "aborted"
    await sandboxes(api)


@pytest.mark.parametrize("cause", ["It died.", "An operator stopped it.", "ran out of memory"])
async def test_a_sandboxes_end_ends_its_runs_once_with_the_reason(api, fakes, cause):
    run_id = await api.send("@exec", MAIN)
    await api.pending()

    if cause == "It died.":
        fakes.started[0].gateway.drop_connections()
    elif "memory" in cause:
        fakes.used_bytes[fakes.started[0]] = 2**50
    else:
        await api.intent("sandbox-stop", name=(await sandboxes(api, "busy"))[0]["name"])

    run = await api.ended(run_id)
    assert (run["state"], cause in run["error"]) == ("interrupted", True)
    assert [a["state"] for a in (await api.get("approvals"))["approvals"]] == ["expired"]
    assert (await ask(api, "Hi"))["text"] == REPLY


async def test_the_longest_idle_makes_room_and_a_busy_one_is_waited_for(start_managed, fakes):
    async with start_managed(worker_memory=2.4) as api:
        for name in "abac":
            await ask(api, "Hi", in_chat(name))
        assert [s["audience"][-1] for s in await sandboxes(api, "idle", "idle")] == ["a", "c"]
        for name in "ac":
            await api.streaming(await api.send("@slow", in_chat(name)))

        waiting = await api.send("Hi", in_chat("d"))
        await sandboxes(api, "busy", "busy", "waiting")
        await api.intent("chat-abort", sessionKey=in_chat("a"))

        assert (await api.ended(waiting))["text"] == REPLY


async def test_an_idle_one_is_evicted(start_managed, fakes):
    async with start_managed("[managed]\nidle_minutes = 0.005") as api:
        await ask(api, "Hi")

        await sandboxes(api)


async def test_a_workspace_stays_with_its_worker_until_that_is_forgotten(
    start_managed, fakes, tmp_path, monkeypatch
):
    monkeypatch.setattr("clawplane.adapter.managed.sandboxes._AWAY_SECONDS", 1)
    async with start_managed() as api:
        await ask(api, "Hi")
        (old,) = (await api.get("workers"))["workers"]
        assert (await api.post("worker-forget", id=old["id"]))[0] == 409
    (tmp_path / "state/worker-id").unlink()

    async with start_managed() as api:
        assert f"worker forget {old['id']}" in (await ask(api, "Hi"))["error"]
        assert (await ask(api, "Hi", in_chat("new")))["text"] == REPLY
        assert await api.intent("worker-forget", id=old["id"]) == {"workspaces": 1}
        assert (await ask(api, "Hi"))["text"] == REPLY


async def test_a_workspace_can_be_reset_and_the_old_one_is_kept(api, fakes):
    await ask(api, "Hi")
    (workspace := fakes.started[0].workspace).make()

    await api.intent("workspace-reset", name=workspace.folder.name)

    (kept,) = workspace.folder.parent.iterdir()
    assert (kept.stem, kept == workspace.folder) == (workspace.folder.name, False)
    assert ((await ask(api, "Hi"))["text"], len(fakes.started)) == (REPLY, 2)


async def test_one_that_floods_before_it_answers_is_stopped(api, fakes, monkeypatch):
    monkeypatch.setattr("clawplane.adapter.managed.sandbox._MAX_UNREAD_BYTES", 10_000)
    await ask(api, "Hi")
    (fake,) = fakes.started

    def flood(**_):
        for _ in range(3):
            fake.gateway.emit("agent", {"runId": fake.run_id, "data": "x" * 5000})

    fake.gateway.agents._chat_send = flood

    assert "more than can be read" in (await ask(api, "Hi"))["error"]


async def test_an_agent_that_cannot_run_says_why(start_managed, fakes):
    async with start_managed("[agents.bare]") as api:
        assert "it has no provider" in (await ask(api, "Hi", "agent:bare:main"))["error"]
        assert "bare cannot run" in (await api.get("workers"))["notices"][0]


async def test_its_memory_is_ours_or_native_as_it_is_wired(api, fakes):
    await ask(api, "Hi")

    await api.intent("wiring-set", agentId="managed/desk", memory="native")
    await ask(api, "Hi")

    slots = [fake.config["plugins"]["slots"]["memory"] for fake in fakes.started]
    assert slots == ["none", "memory-core"]


@needs_bubblewrap
async def test_files_go_to_its_workspace_and_come_only_from_there(
    start_plane, fakes, platform, provider, tmp_path
):
    connection = platform.toml().partition("[[")[2]
    (config := tmp_path / "c.toml").write_text(project(provider.url, f"[[{connection}"))
    async with start_plane(config=config) as api:
        await platform.say("Look", file=("../notes.txt", b"Ann's"))
        await platform.shows(REPLY)
        (anns,) = fakes.started
        path = anns.gateway.calls("chat.send")[0]["message"].rpartition(" ")[2].removesuffix(")")
        stolen = f"/workspaces/{anns.workspace.folder.name}{path}"

        await platform.say(saying(f"Here\nMEDIA:{path}"))
        await platform.say(saying(f"Here\nMEDIA:{stolen}\nMEDIA:/../..{stolen}"), platform.bo)

        await api.deliveries(3, state="sent")
        assert [(m.chat, m.file[1]) for m in platform.messages if m.file] == [("1001", b"Ann's")]
        assert "could not be sent" in platform.texts(platform.bo)[-1]
        viewer = (await api.intent("token-create", name="v", role="viewer"))["token"]
        for token, wanted in ((api.token, 200), (viewer, 403)):
            asked = {"params": {"path": stolen}, "headers": {"authorization": f"Bearer {token}"}}
            async with api.http.get("/api/runtime/media", **asked) as response:
                assert response.status == wanted


async def test_a_worker_dials_in_with_a_key_that_opens_nothing_else(machine, provider):
    (machine.home / "c.toml").write_text(project(provider.url))
    for name in ("projection", "adapter", "scheduler", "facade"):
        await machine.start("serve", name, "--config", "c.toml")
    async with machine.api() as api:
        await api.status("no_worker", "managed")

        await machine.start("serve", "worker", PATH=str(machine.home))

        assert "apt install bubblewrap" in (await api.status("worker_unfit", "managed"))["remedy"]
        await until(lambda: api.pages("agents", "agents", profile="managed"))
    key = (machine.state_dir / "worker-key").read_text().strip()
    async with grpc.aio.insecure_channel(machine.env["CLAWPLANE_ADAPTER"]) as channel:
        call = channel.unary_stream("/clawplane.v1.ProxyService/WatchPasses")
        code = await call(b"", metadata=[("authorization", f"Bearer {key}")]).code()
        assert code == grpc.StatusCode.UNAUTHENTICATED
        hello = WorkRequest(report={"worker": {"id": "odd"}}).SerializeToString()
        work = channel.stream_stream("/clawplane.v1.WorkerService/Work")
        await work([hello, b"\xff\xff\xff"], metadata=[("authorization", f"Bearer {key}")]).code()
    assert "ready" not in (listed := await machine.run("worker")).out
    assert listed.status == 0

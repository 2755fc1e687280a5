"""Nothing is lost or doubled when the network or Clawplane itself fails."""

import contextlib

import aiohttp
import pytest

from tests.clients import Api, new_session, plane_in, text_of
from tests.fakes.model import LONG_REPLY, REPLY
from tests.fakes.relay import Relay
from tests.processes import kill
from tests.waiting import until

# Gateways tidy what they are sent, so their history does not hold this as it is.
UNTIDY = "@long cafe\u0301\r\n\r\n\n\tdef  f():\x1b"


@pytest.fixture
async def relay(api, gateway):
    async with Relay(gateway.port) as relay:
        await api.attach(gateway, url=relay.url)
        yield relay


@pytest.fixture
async def witness(gateway, tmp_path_factory):
    """Another client of the same gateway, which stays connected."""
    async with plane_in(tmp_path_factory.mktemp("witness")) as api:
        await api.attach(gateway)
        yield api


async def logged_transcript(api: Api, relay: Relay, session):
    relay.cut()
    await api.status("gateway_closed")
    return await api.transcript(session)


@pytest.mark.parametrize("reply_ends", ["while_down", "afterwards"])
async def test_kill_9_in_the_middle_of_a_reply(machine, gateway, witness, reply_ends):
    server = await machine.start("up")
    async with machine.api() as api:
        await api.attach(gateway)
        session, start = new_session(), await api.head()
        async with api.stream(start) as before:
            run_id = await api.send(UNTIDY, session)
            await before.until("chat", state="delta")
            await kill(server)
            with contextlib.suppress(aiohttp.ClientError, EOFError):
                await before.until("the connection's end")
        assert all(frame.type != "run.ended" for frame in before.seen)
        if reply_ends == "while_down":
            await witness.ended(run_id)

        await machine.start("up")
        async with api.stream(before.seen[-1].id) as after:
            await after.until("run.ended", runId=run_id)
        run = await api.run(run_id)
        repeat = await api.intent(
            "chat-send", sessionKey=session, message=UNTIDY, idempotencyKey=run_id
        )

    assert (run["state"], run["text"]) == ("done", LONG_REPLY)
    assert repeat["status"] == "ok"
    frames = before.seen + after.seen
    assert [frame.id for frame in frames] == sorted({frame.id for frame in frames})
    ours = [frame for frame in frames if run_id in str(frame.data)]
    assert [f.type for f in ours if f.type in ("run.started", "run.ended")] == [
        "run.started",
        "run.ended",
    ]
    chats = [frame.payload for frame in ours if frame.data.get("event") == "chat"]
    assert [text_of(c["message"]) for c in chats if c["state"] == "final"] == [LONG_REPLY]
    deltas = [text_of(chat["message"]) for chat in chats if chat["state"] == "delta"]
    assert len(deltas) == len(set(deltas))
    assert "runtime.gap" in [frame.type for frame in after.seen]


async def test_endings_that_were_missed_are_recovered(api, relay, witness):
    sessions = {name: new_session() for name in ("done", "aborted")}
    done = await api.send(UNTIDY, sessions["done"])
    aborted = await api.send("@slow", sessions["aborted"])
    await api.streaming(aborted)
    relay.cut()
    await witness.intent("chat-abort", sessionKey=sessions["aborted"])
    await witness.ended(done)
    relay.mend()

    run = await api.ended(done)
    assert (run["state"], run["text"], run["usage"]["output"]) == ("done", LONG_REPLY, 10)
    assert (await api.ended(aborted))["state"] == "aborted"
    said = await logged_transcript(api, relay, sessions["done"])
    assert said == [("user", UNTIDY), ("assistant", LONG_REPLY)]


async def test_what_others_said_is_in_the_transcript_once_whether_heard_or_missed(
    api, relay, witness
):
    session = new_session()

    async def runs(count):
        listed = (await api.get("runs", session=session))["runs"]
        return len(listed) == count and all(run["endedAt"] for run in listed) and listed

    await api.ended(await api.send("Ours", session))
    await until(lambda: witness.transcript(session))
    await witness.idle(session)
    await witness.ended(await witness.send("Heard", session))
    await until(lambda: runs(2))
    relay.cut()
    for message in ("Missed", "Missed", "@reject"):
        await witness.idle(session)
        await witness.ended(await witness.send(message, session))
    relay.mend()

    listed = await until(lambda: runs(5))
    assert [run["state"] for run in listed] == ["failed", "done", "done", "done", "done"]
    turns = [("Ours", REPLY), ("Heard", REPLY), ("Missed", REPLY), ("Missed", REPLY)]
    expected = [pair for turn in turns for pair in zip(("user", "assistant"), turn, strict=True)]
    assert await logged_transcript(api, relay, session) == [*expected, ("user", "@reject")]


async def test_an_approval_that_was_asked_during_a_gap_reaches_the_inbox(api, relay, witness):
    relay.cut()
    session = new_session()
    await witness.send("@exec", session)
    (asked,) = await witness.pending()
    relay.mend()

    (approval,) = await api.pending()
    assert approval["id"] == asked["id"]
    await api.intent("exec-approval-resolve", id=approval["id"], decision="deny")
    assert (await witness.ended(asked["runId"]))["state"] == "done"


async def test_a_run_whose_approval_was_answered_during_a_gap_gets_its_reply(api, relay, witness):
    run_id = await api.send("@exec")
    (approval,) = await api.pending()
    await witness.pending()
    relay.cut()
    await witness.intent("exec-approval-resolve", id=approval["id"], decision="deny")
    heard = await witness.ended(run_id)
    relay.mend()

    run = await api.ended(run_id)
    assert (run["state"], run["text"]) == ("done", heard["text"])
    (closed,) = (await api.get("approvals"))["approvals"]
    assert closed["state"] == "expired"
    assert "no longer waiting" in closed["reason"]


async def test_a_pending_approval_survives_our_restart(start_plane, gateway):
    async with start_plane() as api:
        await api.attach(gateway)
        run_id = await api.send("@exec")
        (approval,) = await api.pending()

    async with start_plane() as api:
        await api.status("connected")
        assert await api.pending() == [approval]
        await api.intent("exec-approval-resolve", id=approval["id"], decision="allow-once")
        run = await api.ended(run_id)

    assert run["state"] == "done"
    assert run["text"]
    assert gateway.ran_command()

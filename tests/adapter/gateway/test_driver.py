import asyncio
import contextlib
import json

import pytest

from tests.clients import new_session
from tests.fakes.gateway import FakeGateway
from tests.fakes.model import LONG_REPLY, REPLY
from tests.fakes.relay import Relay
from tests.waiting import free_port, until


@contextlib.asynccontextmanager
async def listener(answer=b""):
    """Accepts connections, says this much and no more."""
    writers = []

    async def handle(reader, writer):
        writers.append(writer)
        await reader.read(1)
        writer.write(answer)

    async with await asyncio.start_server(handle, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        for writer in writers:
            writer.close()


async def test_each_failure_has_its_own_reason_and_remedy(api, fake):
    async with (
        FakeGateway(remote=True) as unpaired,
        FakeGateway() as stingy,
        FakeGateway(protocol=5) as newer,
        listener() as silent,
        listener(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n") as website,
        listener(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n") as proxy,
    ):
        stingy.granted_scopes = ["operator.read"]
        cases = {
            "connection_refused": (f"ws://127.0.0.1:{free_port()}", "", "Start the gateway"),
            "auth_failed": (fake.url, "wrong", "gateway.auth.token"),
            "pairing_required": (unpaired.url, unpaired.token, "openclaw devices approve"),
            "missing_scope": (stingy.url, stingy.token, "approve it again"),
            "protocol_mismatch": (newer.url, newer.token, "Upgrade Clawplane"),
            "gateway_silent": (silent, "", "frozen"),
            "not_a_gateway": (website, "", "URL"),
            "upgrade_refused": (proxy, "", "trustedProxies"),
            "tls_failed": (website.replace("ws:", "wss:"), "", "wss://"),
        }
        for reason, (url, token, remedy) in cases.items():
            await api.put_profile(reason, url=url, token=token)
            summary = await api.status(reason, reason)

            assert summary["summary"]["status"] == "error"
            assert remedy in summary["remedy"]
            await api.ok("DELETE", f"/api/studio/profiles/{reason}")


async def test_a_redirect_is_not_followed_with_the_token(api, fake):
    redirect = f"HTTP/1.1 307 Moved\r\nLocation: {fake.url}\r\nContent-Length: 0\r\n\r\n"
    async with listener(redirect.encode()) as url:
        await api.put_profile("moved", url=url, token=fake.token)
        await api.status("not_a_gateway", "moved")

    assert fake.requests == []


async def test_failed_attempts_add_nothing_to_the_log(api, fake):
    fake.granted_scopes = []
    await api.put_profile("openclaw", url=fake.url, token=fake.token)
    head = await api.head()

    await until(lambda: len(fake.calls("connect")) > 1)

    assert await api.head() == head


async def test_a_stall_is_reported_and_costs_no_events(api, fake):
    async with Relay(fake.port) as relay:
        await api.attach(fake, url=relay.url)
        run_id = await api.send("@long")
        relay.freeze()
        assert (await api.status("gateway_silent"))["summary"]["status"] == "reconnecting"
        relay.mend()

        await api.status("connected")
        assert (await api.ended(run_id))["text"] == LONG_REPLY
    assert len(fake.calls("connect")) == 1


async def test_a_socket_that_stays_silent_is_replaced(start_plane, fake):
    async with start_plane(unit=0.02) as api, Relay(fake.port) as relay:
        await api.attach(fake, url=relay.url)
        dialled = relay.connections
        relay.freeze()

        await until(lambda: relay.connections > dialled)
        relay.mend()

        await api.status("connected")


async def test_a_gap_in_the_sequence_is_logged_and_made_good(api, fake):
    await api.attach(fake)
    session = new_session()
    async with api.stream(await api.head()) as stream:
        with fake.dropping_events():
            run_id = await api.send("Hi", session)
            await until(lambda: len(fake.agents.histories.get(session, ())) == 2)
        fake.emit("tick", {"ts": 1})

        await stream.until("runtime.gap", reason="sequence_gap")
        final = await stream.until("chat", state="final")

    assert final.data["recovered"]
    assert (await api.ended(run_id))["text"] == REPLY


async def test_a_message_whose_answer_was_lost_is_not_sent_twice(api, fake):
    async with Relay(fake.port) as relay:
        await api.attach(fake, url=relay.url)
        fake.agents.unanswered.add("chat.send")
        body = {"sessionKey": new_session(), "message": "Hi", "idempotencyKey": "once"}
        sending = asyncio.create_task(api.request("POST", "/api/intents/chat-send", json=body))
        await until(lambda: fake.calls("chat.send"))
        relay.cut()
        assert (await sending)[1]["code"] == "GATEWAY_DISCONNECTED"
        relay.mend()
        await api.status("connected")

        await api.intent("chat-send", **body)

        assert (await api.ended("once"))["text"] == REPLY
    assert len(fake.calls("chat.send")) == 1


async def test_odd_frames_neither_stop_the_log_nor_break_the_stream(api, fake):
    await api.attach(fake)
    async with api.stream(await api.head()) as stream:
        fake.send_raw("not json")
        fake.send_raw(
            '{"type": "event", "event": "deep", "payload": %s}' % ("[" * 10**5 + "]" * 10**5)
        )
        fake.send_raw('{"type": "event", "event": "new\\nkind", "payload": {\r\n\n"a": "b\\nc"\n}}')
        fake.emit("quoted", {"config": f"token={fake.token}"})
        fake.emit("tick", {"ts": 1})
        for _ in range(200):
            fake.send_raw('{"type": "event", "event": "same"}')
        fake.emit("last", {})

        await stream.until("last")

    assert [(frame.data["event"], frame.payload) for frame in stream.seen] == [
        ("new\nkind", {"a": "b\nc"}),
        ("quoted", {"config": "token=__OPENCLAW_REDACTED__"}),
        *[("same", None)] * 200,
        ("last", {}),
    ]


async def test_a_message_past_the_gateways_limit_does_not_cost_the_connection(api, fake):
    fake.max_payload = 1000
    await api.attach(fake)
    body = {"sessionKey": "main", "message": "x" * 1000, "idempotencyKey": "big"}

    status, error = await api.request("POST", "/api/intents/chat-send", json=body)

    assert (status, error["code"], fake.calls("chat.send")) == (413, "TOO_LARGE", [])


async def test_the_fleet_follows_the_gateways_agents(api, fake):
    await api.attach(fake)

    async def listed():
        return "agent:newcomer:main" in json.dumps(await api.get("agents", profile="openclaw"))

    fake.management.add_agent("newcomer")

    await until(listed)


@pytest.mark.parametrize("protocol", [3, 4])
async def test_an_approval_that_a_restart_lost_says_so(api, protocol):
    async with FakeGateway(protocol) as gateway:
        await api.attach(gateway)
        run_id = await api.send("@exec")
        await api.pending()

        await gateway.stop()
        await gateway.start()

        assert (await api.ended(run_id))["state"] == "interrupted"
        assert (await api.get("approvals"))["approvals"][0]["state"] == "expired"


async def test_a_gap_is_remembered_until_it_has_been_searched(start_plane, fake):
    async with start_plane() as api:
        await api.attach(fake)
    fake.agents.call(
        "chat.send", {"sessionKey": "main", "message": "Hi", "idempotencyKey": "missed"}
    )
    await until(lambda: len(fake.agents.histories.get("agent:main:main", ())) == 2)
    fake.agents.unanswered.add("chat.history")
    async with start_plane():
        await until(lambda: fake.calls("chat.history"))
    fake.agents.unanswered.clear()

    async with start_plane() as api:
        assert (await api.ended("missed"))["text"] == REPLY


async def test_a_used_key_is_known_while_the_gateway_is_down(api, fake):
    await api.attach(fake)
    await api.ended(await api.send("Hi", key="used"))
    await fake.stop()
    await api.status("connection_refused")

    answer = await api.intent("chat-send", sessionKey="main", message="Hi", idempotencyKey="used")

    assert answer == {"runId": "used", "status": "ok"}


async def test_a_key_that_only_the_gateway_knows_fails_the_run(api, fake):
    fake.agents.call("chat.send", {"sessionKey": "main", "message": "Hi", "idempotencyKey": "old"})
    await until(lambda: len(fake.agents.histories.get("agent:main:main", ())) == 2)
    await api.attach(fake)

    assert "started nothing" in (await api.ended(await api.send("Hi", key="old")))["error"]


async def test_a_token_that_a_user_pastes_is_masked(api, fake):
    await api.attach(fake)

    run = await api.ended(await api.send(f"Is {fake.token} right?"))

    assert run["message"] == "Is __OPENCLAW_REDACTED__ right?"


@pytest.mark.parametrize(
    ("provider", "said", "cost"),
    [("anthropic", 0.5, 0.5), ("anthropic", 0, 3), ("ollama", 0, None)],
)
async def test_a_gateways_zero_is_no_price(api, local, provider, said, cost):
    usage = {"output": 200_000, "cost": {"total": said}}
    message = {
        "role": "assistant",
        "provider": provider,
        "model": "claude-sonnet-4-5",
        "usage": usage,
    }

    async with api.stream(await api.head()) as stream:
        local.emit("session.message", {"sessionKey": "agent:main:heartbeat", "message": message})
        await stream.until("run.usage")

    (agent,) = (await api.get("usage"))["byAgent"]
    assert (agent["agentId"], agent["output"], agent["cost"]) == ("main", 200_000, cost)

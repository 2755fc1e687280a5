"""One process for each service."""

import asyncio
import signal
import time

import pytest

from clawplane.core.client import Client, Peer
from clawplane.core.errors import MethodNotAllowed, Unauthenticated
from clawplane.v1.audit_pb2 import ListAuditRequest, ListAuditResponse
from clawplane.v1.gateway_pb2 import CallGatewayRequest, CallGatewayResponse
from clawplane.v1.options_pb2 import OWNER_ADAPTER, OWNER_PROJECTION
from tests.fakes.model import LONG_REPLY, REPLY
from tests.processes import finish, kill


@pytest.fixture
async def split(machine, fake):
    """Yields the API and the processes by name. They are started in the least helpful order."""
    names = ("facade", "scheduler", "adapter", "projection")
    processes = {name: await machine.start("serve", name) for name in names}
    async with machine.api() as api:
        await api.ready()
        await api.attach(fake)
        yield api, processes


@pytest.mark.parametrize("victim", ["projection", "adapter"])
async def test_a_reply_outlives_kill_9_of_a_service_on_one_open_stream(machine, split, victim):
    api, processes = split
    async with api.stream(await api.head()) as stream:
        run_id = await api.send("@long")
        await stream.until("chat", state="delta")
        await kill(processes[victim])
        assert (await api.request("GET", "/readyz"))[0] == 503

        await machine.start("serve", victim)
        await stream.until("run.ended", runId=run_id, state="done")

    await api.ready()
    assert (await api.run(run_id))["text"] == LONG_REPLY
    assert [frame.id for frame in stream.seen] == sorted({frame.id for frame in stream.seen})
    seqs = [(f.data["connectionEpoch"], f.data["seq"]) for f in stream.seen if f.data.get("seq")]
    assert len(seqs) == len(set(seqs))
    await api.status("connected")
    assert (await api.ended(await api.send("Hi")))["text"] == REPLY


async def test_a_dead_adapter_shows_and_reads_still_answer(split):
    api, processes = split
    await kill(processes["adapter"])

    await api.status("adapter_stopped")

    assert {agent["state"] for agent in (await api.get("agents"))["agents"]} == {"offline"}
    status, error = await api.request(
        "POST", "/api/intents/chat-abort", json={"sessionKey": "main"}
    )
    assert (status, error["code"]) == (503, "SERVICE_UNAVAILABLE")
    # The facade needs nobody's help to refuse this.
    assert (await api.request("POST", "/api/runtime/call", json={"method": "node.invoke"}))[
        0
    ] == 403


async def test_streams_end_when_the_log_is_replaced(machine, split):
    api, processes = split
    await api.ended(await api.send("Hi"))
    head = await api.head()
    async with api.stream(head) as stream:
        await kill(processes["projection"])
        await machine.start(
            "serve",
            "projection",
            "--state-dir",
            "empty",
            "--key-file",
            machine.state_dir / "internal-key",
        )

        with pytest.raises(EOFError):
            await stream.next()

    await api.status("connected")
    assert (await api.get("agents", profile="openclaw"))["agents"]
    async with api.stream(head) as stream:
        assert (await stream.next()).type == "runtime.reset"


async def test_a_service_wants_the_internal_key_and_checks_the_allowlist_again(
    machine, split, fake
):
    peers = {OWNER_ADAPTER: Peer("The adapter", machine.env["CLAWPLANE_ADAPTER"])}
    key = await asyncio.to_thread((machine.state_dir / "internal-key").read_text)

    for credential, error in ((split[0].token, Unauthenticated), (key.strip(), MethodNotAllowed)):
        async with Client(peers, credential) as client:
            with pytest.raises(error):
                await client.call(CallGatewayRequest(method="node.invoke"), CallGatewayResponse)

    assert fake.calls("node.invoke") == []


@pytest.mark.parametrize("name", ["adapter", "facade"])
async def test_a_change_that_is_under_way_is_finished_on_sigterm(split, fake, name):
    api, processes = split

    def stop():
        processes[name].terminate()
        time.sleep(0.5)  # the gateway is slow to answer

    fake.before["agents.update"].append(stop)

    await api.intent("agent-rename", agentId="main", name="Renamed")

    assert (await finish(processes[name])).status == 0


async def test_thousands_of_calls_that_arrive_at_once_are_all_answered(machine):
    projection = await machine.start("serve", "projection")
    key = (machine.state_dir / "internal-key").read_text().strip()
    peers = {OWNER_PROJECTION: Peer("It", machine.env["CLAWPLANE_PROJECTION"])}
    async with Client(peers, key) as client:

        def ask():
            return client.call(ListAuditRequest(), ListAuditResponse)

        await ask()
        projection.send_signal(signal.SIGSTOP)
        calls = asyncio.gather(*(ask() for _ in range(3000)))
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        projection.send_signal(signal.SIGCONT)

        assert len(await calls) == 3000

"""Metrics and logs."""

import json

import pytest

from tests.processes import kill
from tests.waiting import free_port


async def test_the_metrics_say_what_is_up_and_what_waits(api, fake):
    await api.attach(fake)
    await api.intent("fleet-pause")
    await api.submit("Hi")
    await fake.stop()
    await api.status("connection_refused")

    async with api.stream() as stream:
        await stream.next()
        found = await api.metrics()

    wanted = {
        "profile_connected demo": 1,
        "profile_connected openclaw": 0,
        "paused": 1,
        "jobs queued": 1,
        "jobs running": 0,
        "approvals_pending": 0,
        "stream_clients": 1,
        "service_up memory": 1,
        "service_up proxy": 1,
    }
    assert {name: found[name] for name in wanted} == wanted
    # Under Compose it is on the projection's own port.
    assert bool(found.get("database_seconds_count runtime.db")) == api.in_one_process


@pytest.mark.one_process
async def test_the_scheduler_is_down_while_its_redis_is(redis, start_plane, monkeypatch):
    monkeypatch.setenv("CLAWPLANE_REDIS_URL", redis.url)
    async with start_plane() as api:
        await api.ready()
        await redis.stop(crash=True)

        assert (await api.metrics())["service_up scheduler"] == 0


async def test_no_label_comes_from_a_caller(api):
    await api.request("GET", "/api/runtime/jobs/job-secret")
    await api.request("GET", "/no/such/secret")
    await api.request("GET", f"/t/{api.token}/v1/models", {})
    await api.request("PATCH", "/api/runtime/jobs")

    names = " ".join(await api.metrics())

    assert "GET /api/runtime/jobs/{jobId} 404" in names
    assert [word for word in ("secret", api.token, "PATCH") if word in names] == []


async def test_a_request_is_followed_across_services(machine):
    machine.env |= {"CLAWPLANE_JSON_LOGS": "1", "CLAWPLANE_LOG_LEVEL": "debug"}
    port, log = free_port(), machine.home / "log"
    with log.open("a") as file:
        await machine.start("serve", "projection", "--metrics-port", port, stderr=file)
        adapter = await machine.start("serve", "adapter", stderr=file)
        await machine.start("serve", "facade", stderr=file)
    async with machine.api() as api:
        await api.status("connected")
        ids = []
        for given in ("trace-1", "two words"):
            async with api.http.post(
                "/api/intents/chat-send",
                headers=dict(api.metadata) | {"X-Request-Id": given},
                json={"sessionKey": "agent:main:main", "message": "Hi", "idempotencyKey": given},
            ) as response:
                ids.append(response.headers["X-Request-Id"])
        await api.intent("token-create", name="n", role="viewer")
        own = await api.metrics(f"http://127.0.0.1:{port}/metrics")
        await kill(adapter)
        fleet = await api.metrics()

    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert (ids[0], len(ids[1])) == ("trace-1", 16)
    for id_ in ids:
        services = {line["service"] for line in lines if line.get("requestId") == id_}
        assert services >= {"facade", "adapter"}
    assert api.token not in log.read_text()
    assert own["rpc_seconds_count CreateToken projection"] == 1
    assert (fleet["service_up projection"], fleet["service_up adapter"]) == (1, 0)

import json
import subprocess

import pytest

from clawplane.adapter.gateway.link import Link
from clawplane.adapter.urls import studio_url
from clawplane.core.rpcs import RPCS
from tests.fakes.gateway import FakeGateway
from tests.studio import job_for

STUDIO, TEST = "/api/studio", "/api/studio/test-connection"


async def put(api, **patch):
    return await api.ok("PUT", STUDIO, json=patch)


async def test_preferences_merge_and_null_deletes(start_plane):
    async with start_plane() as api:
        await put(
            api,
            focused={
                "ws://127.0.0.1:1": {"selectedAgentId": " a ", "filter": "idle"},
                "ws://b": {},
            },
        )
        await put(api, avatars={"ws://localhost:1": {"a": "1", "b": "2", "c": "3"}})
        await put(api, focused={"ws://localhost:1": {"filter": "junk"}, "ws://b": None})
        await put(api, avatars={"ws://0.0.0.0:1": {"a": None, "b": ""}})

    async with start_plane() as api:
        assert (await api.ok("GET", STUDIO))["settings"] == {
            "version": 1,
            "gateway": None,
            "gatewayAutoStart": True,
            "focused": {
                "ws://localhost:1": {
                    "mode": "focused",
                    "selectedAgentId": "a",
                    "filter": "approvals",
                }
            },
            "avatars": {"ws://localhost:1": {"c": "3"}},
        }


async def test_a_disconnect_outlasts_preferences_and_restarts(start_plane, fake):
    async with start_plane() as api:
        await api.attach(fake)
        await api.ok("POST", "/api/runtime/disconnect")
        assert not (await put(api, focused={"ws://a": {}}))["settings"]["gatewayAutoStart"]

    async with start_plane() as api:
        assert (await api.get("summary"))["summary"]["status"] == "stopped"
        assert len(fake.calls("connect")) == 1
        assert (await api.put_profile("openclaw"))["status"] == "connected"


async def test_a_stored_token_goes_to_no_other_url(api, local):
    async with FakeGateway() as elsewhere:
        status, error = await api.request("POST", TEST, json={"gateway": {"url": elsewhere.url}})
        moved = await put(api, gateway={"url": elsewhere.url})

        assert (status, error["ok"], error["field"]) == (400, False, "gateway.token")
        assert (moved["gatewayMeta"]["hasStoredToken"], moved["runtimeReconnect"]["restarted"]) == (
            False,
            False,
        )
        assert local.token not in json.dumps(elsewhere.requests)


async def test_the_stored_token_can_be_declined(api, local):
    body = {"gateway": {"url": local.url}, "useStoredToken": False}

    assert (await api.request("POST", TEST, json=body))[0] == 400


async def test_saving_the_same_gateway_changes_nothing(api, local):
    assert "runtimeReconnect" not in await put(api, gateway={"url": f"ws://localhost:{local.port}"})
    assert len(local.calls("connect")) == 1


@pytest.mark.parametrize("gateway_patch", [None, {"url": ""}])
async def test_clearing_the_gateway_deletes_its_profile(api, local, gateway_patch):
    answer = await put(api, gateway=gateway_patch)

    assert (answer["settings"]["gateway"], answer["runtimeReconnect"]["reason"]) == (
        None,
        "gateway_not_configured",
    )


async def test_the_local_gateways_token_and_folder_go_to_that_gateway_alone(
    start_plane, fake, monkeypatch
):
    fake.management.state_dir.mkdir()
    config = {"gateway": {"port": fake.port, "auth": {"token": fake.token}}}
    (fake.management.state_dir / "openclaw.json").write_text(json.dumps(config))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(fake.management.state_dir))

    async with FakeGateway() as elsewhere, start_plane(discover=True, gateway=elsewhere.url) as api:
        await api.status("auth_required")
        settings = await api.ok("GET", STUDIO)
        assert settings["localGatewayDefaults"] == {
            "url": f"ws://localhost:{fake.port}",
            "token": "",
        }

        saved = await put(api, gateway=settings["localGatewayDefaults"])

        assert saved["runtimeReconnect"]["restarted"]
        assert (await api.put_profile("openclaw"))["folder"] == str(fake.management.state_dir)


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "localhost"])
def test_this_machine_has_one_name(host):
    assert studio_url(f"ws://{host}:18789/") == "ws://localhost:18789"


async def test_no_program_is_run_for_a_remote_gateway(api, fake, monkeypatch):
    await api.attach(fake)
    started = []
    monkeypatch.setattr(subprocess.Popen, "_execute_child", lambda *args: started.append(args))

    await api.request("GET", "/api/runtime/media", params={"path": "~/.openclaw/a;b.png"})
    await api.ok("POST", "/api/runtime/agent-state", json={"agentId": "other"})
    await fake.stop()
    await api.ok("GET", STUDIO)
    await api.ok("POST", "/api/runtime/fleet")

    assert started == []


async def test_installs_and_job_runs_may_take_minutes(api, local, monkeypatch):
    request, allowed = Link.request, {}

    def timed(link, method, params, timeout=0, masked=True):
        allowed[method] = timeout
        return request(link, method, params, timeout or 5, masked)

    monkeypatch.setattr(Link, "request", timed)
    await api.intent("cron-run", id=(await api.intent("cron-add", **job_for("main")))["id"])
    await api.post("skills-install", name="slow", installId="node")

    deadlines = [
        rpc.deadline_seconds for rpc in RPCS.values() if rpc.name in ("RunCronJob", "InstallSkill")
    ]
    assert min(deadlines) > max(allowed.values())
    assert min(allowed["cron.run"], allowed["skills.install"]) >= 600

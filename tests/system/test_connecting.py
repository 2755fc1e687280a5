"""Getting in: secrets, pairing, and several gateways at once."""

import asyncio
import contextlib
import json

import pytest

from tests.clients import new_session
from tests.conftest import GATEWAYS, REAL
from tests.fakes.model import REPLY
from tests.fakes.relay import Relay


async def test_a_wrong_or_missing_token_is_named(api, gateway):
    wrong = await api.put_profile("wrong", url=gateway.url, token="not-the-token")
    missing = await api.put_profile("missing", url=gateway.url)

    assert (wrong["status"], wrong["reason"]) == ("error", "auth_failed")
    assert (missing["status"], missing["reason"]) == ("error", "auth_required")
    assert "gateway.auth.token" in wrong["remedy"]


@pytest.mark.parametrize("which", GATEWAYS)
async def test_a_password_serves_as_the_token(api, make_gateway, which):
    async with make_gateway(*which, auth="password") as gateway:
        wrong = await api.put_profile("openclaw", url=gateway.url, token="not-the-password")
        assert wrong["reason"] == "auth_failed"

        await api.attach(gateway)

        assert (await api.ended(await api.send("Hi")))["text"] == REPLY


@pytest.mark.parametrize("which", GATEWAYS)
@pytest.mark.one_process
async def test_a_remote_gateway_pairs_once(start_plane, make_gateway, which, tmp_path):
    async with (
        make_gateway(*which, remote=True) as gateway,
        # An address that is set aside for documentation. Nothing is sent to it.
        Relay(gateway.port, header="X-Forwarded-For: 203.0.113.7") as proxy,
    ):
        async with start_plane() as api:
            profile = await api.put_profile("far", url=proxy.url, token=gateway.token)
            assert (profile["status"], profile["reason"]) == ("error", "pairing_required")

            await gateway.run_command(*profile["remedy"].partition("run: openclaw ")[2].split())

            await api.status("connected", "far")
            # The device's own token is enough from now on.
            assert (await api.put_profile("far", token=""))["status"] == "connected"

        async with start_plane() as api:
            await api.status("connected", "far")
            assert (await api.ended(await api.send("Hi")))["text"] == REPLY

    assert gateway.token not in (tmp_path / "state/settings.json").read_text()


@pytest.mark.parametrize("kind", ["fake", pytest.param("real", marks=REAL)])
async def test_gateways_with_the_same_ids_never_mix(api, make_gateway, real_gateway, kind):
    async with contextlib.AsyncExitStack() as stack:
        gateways = {}
        for name, protocol in (("old", 3), ("new", 4)):
            if kind == "real":
                gateways[name] = await real_gateway(protocol)
            else:
                gateways[name] = await stack.enter_async_context(make_gateway(kind, protocol))
            gateways[name].ran_command()
            await api.attach(gateways[name], name)
        session, run_id, head = new_session(), new_session(), await api.head()
        streams = {
            n: await stack.enter_async_context(api.stream(head, profile=n)) for n in gateways
        }

        await asyncio.gather(*(api.send(f"@exec on {n}", session, n, run_id) for n in gateways))
        ids = {approval["profile"]: approval["id"] for approval in await api.pending(2)}
        await api.intent("exec-approval-resolve", "old", id=ids["old"], decision="deny")
        old = await api.ended(run_id, "old")
        assert (await api.run(run_id, "new"))["state"] == "waiting"
        await api.intent("exec-approval-resolve", "new", id=ids["new"], decision="allow-once")
        new = await api.ended(run_id, "new")

        assert (old["message"], old["text"]) == ("@exec on old", REPLY)
        assert (new["message"], new["text"]) == ("@exec on new", "Tool said: (no output)")
        assert {n: g.ran_command() for n, g in gateways.items()} == {"old": False, "new": True}
        status, error = await api.request("GET", f"/api/runtime/runs/{run_id}")
        assert (status, error["code"]) == (409, "AMBIGUOUS")
        for name, other in (("old", "new"), ("new", "old")):
            await streams[name].until("run.ended", runId=run_id)
            history = await api.get(f"agents/{name}/main/history")
            for events in ([f.data for f in streams[name].seen], history["entries"]):
                assert f"@exec on {name}" in json.dumps(events)
                assert f"@exec on {other}" not in json.dumps(events)


async def test_up_finds_a_local_gateway(machine, gateway):
    config = f"// mine\n{{gateway: {{port: {gateway.port}, auth: {{token: '{gateway.token}',}}}}}}"
    (machine.home / ".openclaw").mkdir()
    (machine.home / ".openclaw/openclaw.json").write_text(config)
    await machine.start("up")

    result = await machine.run("chat", "main", "Say hello", "--session", new_session())

    assert result == (0, REPLY + "\n", "")

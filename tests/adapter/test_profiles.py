import json

import pytest

from clawplane.core.errors import Misconfigured
from tests.fakes.gateway import FakeGateway
from tests.fakes.model import REPLY

PROFILES = "/api/studio/profiles"


async def listed(api):
    return {profile["name"]: profile for profile in (await api.ok("GET", PROFILES))["profiles"]}


async def default(api):
    (name,) = [name for name, profile in (await listed(api)).items() if profile["default"]]
    assert (await api.get("summary"))["profile"] == name
    return name


async def test_demo_is_the_default_until_another_is_saved(start_plane, fake):
    async with start_plane() as api:
        assert await default(api) == "demo"
        await api.attach(fake, "work")
        await api.attach(fake, "also")
        assert await default(api) == "work"
        await api.put_profile("demo", default=True)

    async with start_plane() as api:
        assert await default(api) == "demo"
        await api.ok("DELETE", f"{PROFILES}/demo")
        assert await default(api) == "work"
        assert {agent["profile"] for agent in (await api.get("agents"))["agents"]} == {
            "work",
            "also",
        }


async def test_a_token_is_private_and_goes_only_to_its_url(api, fake, tmp_path):
    await api.attach(fake)
    assert (await api.put_profile("openclaw", model="m", url=f"http://127.0.0.1:{fake.port}/"))[
        "hasToken"
    ]
    assert fake.token not in json.dumps(await listed(api))
    assert (tmp_path / "state/settings.json").stat().st_mode & 0o777 == 0o600

    async with FakeGateway() as elsewhere:
        moved = await api.put_profile("openclaw", url=elsewhere.url)

        assert (moved["hasToken"], moved["reason"]) == (False, "auth_required")
        assert fake.token not in json.dumps(elsewhere.requests)


async def test_changing_one_profile_leaves_the_others_connected(api, fake):
    await api.attach(fake)
    run_id = await api.send("@long")

    await api.put_profile("second", kind="demo")
    await api.ok("DELETE", f"{PROFILES}/second")

    assert (await api.ended(run_id))["state"] == "done"
    assert len(fake.calls("connect")) == 1


@pytest.mark.parametrize(
    ("name", "body", "field"),
    [
        ("Bad Name", {"kind": "demo"}, "name"),
        ("x", {"kind": "hal"}, "kind"),
        ("x", {}, "url"),
        ("x", {"url": "ftp://127.0.0.1"}, "url"),
        ("x", {"url": "ws://127.0.0.1:99999"}, "url"),
        ("x", {"url": "ws://me:secret@127.0.0.1"}, "url"),
        ("x", {"url": "http://127.0.0.1:1/#token=secret"}, "url"),
        ("x", {"url": "ws://127.0.0.1:1", "token": 5}, "token"),
        ("demo", {"url": "http://127.0.0.1:1"}, "url"),
    ],
)
async def test_a_bad_profile_is_refused_and_not_saved(api, name, body, field):
    status, error = await api.request("PUT", f"{PROFILES}/{name}", json=body)

    assert (status, error["field"]) == (400, field)
    assert "secret@" not in json.dumps(error)
    assert list(await listed(api)) == ["demo"]


async def test_the_last_profile_and_an_unknown_one_cannot_be_deleted(api):
    assert (await api.request("DELETE", f"{PROFILES}/demo"))[0] == 409
    assert (await api.request("DELETE", f"{PROFILES}/none"))[0] == 404


async def test_a_profile_in_the_config_file_is_changed_only_there(start_plane, fake, tmp_path):
    config = tmp_path / "clawplane.toml"
    config.write_text(f'[profiles.work]\nurl = "{fake.url}"\ntoken = "{fake.token}"\n')

    async with start_plane(config=config) as api:
        assert await default(api) == "work"
        assert (await api.ended(await api.send("Hi")))["text"] == REPLY
        assert (await api.request("PUT", f"{PROFILES}/work", json={"model": "m"}))[0] == 409
        assert (await api.request("DELETE", f"{PROFILES}/work"))[0] == 409


async def test_the_gateway_flag_is_remembered(start_plane, fake, monkeypatch):
    monkeypatch.setenv("OPENCLAW_GATEWAY_TOKEN", fake.token)
    async with start_plane(gateway=fake.url):
        monkeypatch.delenv("OPENCLAW_GATEWAY_TOKEN")

    for setup in ({}, {"gateway": fake.url}):
        async with start_plane(**setup) as api:
            assert (await api.status("connected"))["profile"] == "openclaw"


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"version": 1, "prof', "is damaged"), ('{"version": 2, "new": 1}', "newer Clawplane")],
)
async def test_settings_that_cannot_be_read_are_left_alone(start_plane, tmp_path, text, message):
    path = tmp_path / "state/settings.json"
    path.parent.mkdir()
    path.write_text(text)

    with pytest.raises(Misconfigured, match=message):
        await start_plane(gateway="ws://127.0.0.1:1").__aenter__()

    assert path.read_text() == text

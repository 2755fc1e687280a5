import asyncio
import contextlib
import ssl

import pytest

from clawplane.cli import hosting, worker_hosting
from clawplane.cli.setup import Setup
from clawplane.core.errors import Misconfigured
from tests.fakes.model import REPLY
from tests.managed import ask, project
from tests.waiting import free_port, until


@pytest.fixture
async def door(start_plane, provider, tmp_path, monkeypatch, fakes):
    """A plane that has no worker of its own."""
    (config := tmp_path / "c.toml").write_text(project(provider.url))
    address = f"127.0.0.1:{free_port()}"
    async with contextlib.AsyncExitStack() as stack:
        with monkeypatch.context() as patch:
            patch.setattr(worker_hosting, "running", lambda *_: contextlib.nullcontext())
            api = await stack.enter_async_context(start_plane(config=config, workers_at=address))
        yield api, address, (tmp_path / "state/join-token").read_text()


@pytest.fixture
def join(tmp_path, monkeypatch):
    def join(address, token):
        monkeypatch.setenv("CLAWPLANE_JOIN_TOKEN", token)
        setup = Setup(tmp_path / "far", join=address)
        return hosting.one_service("worker", setup, {"adapter": ""}, None, None)

    return join


async def connected(api, count):
    async def probe():
        ids = {one["id"] for one in (await api.get("workers"))["workers"] if one["connected"]}
        return len(ids) == count and [ids]

    return (await until(probe))[0]


async def test_a_worker_reaches_the_adapter_and_the_proxy(door, join, fakes):
    api, address, token = door
    async with join(address, token):
        await api.status("connected", "managed")

        assert (await ask(api, "Hi"))["text"] == REPLY
        async with fakes.inside(api) as way:
            assert (await way.fetch("http://refused.invalid/"))[0] == 403


async def test_replicas_on_one_volume_keep_their_ids(door, join):
    api, address, token = door
    seen = []
    for _ in range(2):
        async with join(address, token), join(address, token):
            seen.append(await connected(api, 2))
        await connected(api, 0)

    assert seen[0] == seen[1]


@pytest.mark.parametrize(("at", "words"), [(0, "certificate is not"), (70, "refused the join")])
async def test_a_wrong_token_is_explained(door, join, caplog, at, words):
    api, address, token = door
    wrong = token[:at] + "01"[token[at] == "0"] + token[at + 1 :]

    async with join(address, wrong):
        await until(lambda: words in caplog.text)

    assert (await api.get("workers"))["workers"] == []


@pytest.mark.parametrize("said", [b"guess adapter\n", b"x" * 70_000], ids=["key", "long"])
async def test_a_stranger_gets_nothing(door, said):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    reader, writer = await asyncio.open_connection(*door[1].split(":"), ssl=context)

    writer.write(said)

    with contextlib.suppress(OSError):
        assert await reader.read() == b""
    writer.close()


@pytest.mark.parametrize(
    ("address", "token", "words"),
    [("plane:7789", "", "not a join token"), ("https://plane", "0" * 64 + ".k", "not a host:port")],
)
async def test_what_is_mistyped_is_named(join, address, token, words):
    with pytest.raises(Misconfigured, match=words):
        await join(address, token).__aenter__()

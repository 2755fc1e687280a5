"""Every host here is a local one. tests/core/test_hosts.py has the rules for other addresses."""

import asyncio
from ipaddress import ip_address

import pytest

from tests.fakes.sites import Site
from tests.managed import MAIN, refusals


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture
def looked_up(monkeypatch, site):
    """Every name is at the site's address, but for one at another loopback address."""

    async def look_up(name):
        names.append(name)
        return [ip_address("127.0.0.3" if name == "inner.a.test" else site.host)]

    names = []
    monkeypatch.setattr("clawplane.proxy.guard.look_up", look_up)
    return names


@pytest.fixture
async def api(fakes, start_managed, site, looked_up):
    lists = f'[agents.desk.network]\nallowed = ["*.a.test", "{site.place}"]\n'
    async with start_managed(f'{lists}[managed]\ndenied = ["no.a.test"]') as api:
        yield api


@pytest.fixture
async def way(api, fakes):
    async with fakes.inside(api) as way:
        yield way


async def test_an_allowed_host_is_looked_up_once_and_reached(way, site, looked_up):
    host = f"www.a.test:{site.port}"

    answer = await way.fetch(f"http://{host}/page", data="Body", headers={"host": "front.test"})

    assert (answer, looked_up) == ((200, f"Served {host}/page Body"), ["www.a.test"])


async def test_a_tunnel_carries_bytes_until_the_run_ends(api, way, site):
    status, reader, writer = await way.tunnel(f"WWW.a.test.:{site.port}")
    writer.write(b"GET /in HTTP/1.1\r\nHost: x\r\n\r\n")
    await reader.readuntil(b"Served x/in ")

    await api.intent("chat-abort", sessionKey=MAIN)

    assert (status.split()[1], await reader.read()) == ("200", b"")


async def test_each_refusal_says_why_and_is_audited(api, way, site, looked_up):
    reasons = {
        f"other.test:{site.port}": "not on this agent's list of allowed hosts",
        f"no.a.test:{site.port}": "list of denied hosts",
        f"inner.a.test:{site.port}": "private address",
        api.url.removeprefix("http://"): "not on this agent's list",
    }
    for place, reason in reasons.items():
        status, text = await way.fetch(f"http://{place}/")
        line, *_ = await way.tunnel(place)
        assert (status, reason in text, "403" in line, reason in line) == (403, True, True, True)

    assert await refusals(api, 8) == [place for place in reasons for _ in "12"]
    assert (site.requests, set(looked_up)) == ([], {"inner.a.test"})


async def test_a_redirect_is_the_sandboxes_to_follow(way, site):
    async with Site("127.0.0.3") as other:
        assert (await way.fetch(f"{site.url}/?to={other.url}"))[0] == 302

    assert other.requests == []


@pytest.mark.parametrize(
    "data",
    [
        b"\x16\x03\x01 nonsense\r\n\r\n",
        b"CONNECT a.test HTTP/1.1\r\nHost: a\r\n\r\n",
        b"GET http://[/ HTTP/1.1\r\nHost: a\r\n\r\n",
        b"GET http:/// HTTP/1.1\r\nHost: a\r\n\r\n",
        b"GET / HTTP/1.1\r\nHost: " + b"a" * 100_000,
    ],
    ids=range(5),
)
async def test_bad_input_is_refused(way, data):
    reader, writer = await asyncio.open_connection("127.0.0.1", way.port)
    writer.write(data)

    assert (await reader.readline()).startswith(b"HTTP/1.1 400")
    writer.close()

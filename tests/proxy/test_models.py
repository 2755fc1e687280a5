import asyncio

import pytest

from tests.fakes.sites import Site
from tests.managed import MAIN, WayOut, ask, refusals
from tests.runtimes import KEY
from tests.waiting import until

PATH = "/models/lab/chat/completions"
USAGE = {"input": 100, "output": 10, "cacheRead": 0, "cacheWrite": 0}


def asking(text="Hi", **fields):
    return {
        "model": "echo",
        "stream": True,
        "messages": [{"role": "user", "content": text}],
        **fields,
    }


async def usage_of(api, run_id):
    return await until(lambda: _usage(api, run_id))


async def _usage(api, run_id):
    return (await api.run(run_id))["usage"]


@pytest.fixture
async def api(fakes, start_managed):
    async with start_managed('[prices."managed/echo"]\ninput = 1000\noutput = 0') as api:
        yield api


@pytest.fixture
async def way(api, fakes):
    async with fakes.inside(api) as way:
        yield way


@pytest.mark.parametrize("stream", [True, False])
async def test_the_key_is_added_and_what_was_used_is_counted(api, way, provider, stream):
    body = asking(stream=stream, stream_options={"include_usage": False})

    status, text = await way.post(PATH, body, headers={"authorization": "Bearer x", "cookie": "a"})

    (request,) = provider.requests
    assert (status, "scripted" in text, "cookie" in request.headers) == (200, True, False)
    assert request.body["stream_options"] == {"include_usage": stream}
    assert await usage_of(api, way.run_id) == USAGE | {"cost": 0.1}


async def test_anthropics_api_too(start_managed, fakes, provider):
    provider.cached = 30
    async with start_managed(table='id = "claude"') as api, fakes.inside(api) as way:
        assert (await way.post("/models/claude/v1/messages?beta=true", asking()))[0] == 200

        assert provider.requests[0].headers["x-api-key"] == KEY
        assert await usage_of(api, way.run_id) == USAGE | {
            "input": 70,
            "cacheRead": 30,
            "cost": None,
        }


async def test_each_call_is_booked_to_its_own_run(api, fakes, way):
    (fake,) = fakes.started
    fake.gateway.emit("agent", {"runId": fake.run_id, "sessionId": "s1", "stream": "", "data": {}})
    await api.streaming(other := await api.send("@slow", "agent:desk:chat-2027-01-02-101500"))

    await way.post(PATH, asking(prompt_cache_key="s1:0"))

    assert (await usage_of(api, way.run_id))["input"] == 100
    assert await _usage(api, other) is None


async def test_a_budget_stops_the_run_and_with_it_the_way_out(api, way):
    await api.intent("budget-set", period="day", tokens=100)

    await way.post(PATH, asking())

    assert (await api.ended(way.run_id))["state"] == "aborted"
    assert "no run" in (await way.post(PATH, asking()))[1]


async def test_hanging_up_ends_the_call_and_is_not_free(api, way, provider):
    body = asking("@slow " + "word " * 800, image="data:image/png;base64," + "A" * 600_000)
    async with way.http.post(way.url + PATH, json=body) as response:
        await response.content.readuntil(b"tick0")

    await until(lambda: not provider.open_replies)
    (agent,) = await until(lambda: _by_agent(api))
    assert 2500 < agent["input"] < 2600


async def _by_agent(api):
    return [agent for agent in (await api.get("usage"))["byAgent"] if agent["input"]]


async def test_the_end_of_the_run_ends_its_calls(api, way, provider):
    call = asyncio.create_task(way.post(PATH, asking("@hang")))
    await until(lambda: provider.open_replies)

    await api.intent("chat-abort", sessionKey=MAIN)

    await until(lambda: not provider.open_replies)
    assert isinstance((await asyncio.gather(call, return_exceptions=True))[0], Exception)


async def test_a_token_works_only_during_a_run(api, fakes, provider):
    await ask(api, "Hi")

    for egress in (own := fakes.started[0].egress, own._replace(token="guess")):
        async with WayOut(egress) as way:
            status, text = await way.post(PATH, asking())
        assert (status, "no run" in text, provider.requests) == (400, True, [])
    assert await refusals(api, 1) == [PATH]


async def test_the_key_opens_nothing_but_the_agents_own_model(api, way, provider):
    for path, body in (
        ("/models/lab/files", asking()),
        ("/models/lab/chat/completions/../../files", asking()),
        ("/models/other/chat/completions", asking()),
        (PATH, asking(model="costly")),
        (PATH, asking(tools=[{"type": "web_search"}])),
        (PATH, asking(mcp_servers=[])),
    ):
        assert (await way.post(path, body))[0] == 400

    assert (len(await refusals(api, 6)), provider.requests) == (6, [])


async def test_no_redirect_is_followed_and_no_error_quotes_the_key(way, provider):
    async with Site() as site:
        provider.canned += [(307, "", {"Location": site.url}), (429, f"Bad {KEY}!", {})]

        redirected, refused = [await way.post(PATH, asking()) for _ in "12"]

    assert (redirected[0], site.requests) == (502, [])
    assert (refused[0], refused[1].startswith("Bad "), KEY in refused[1]) == (429, True, False)


async def test_a_provider_that_is_down_is_named(api, way, provider):
    provider.stop()

    status, text = await way.post(PATH, asking())

    provider.start()
    assert (status, "lab did not answer" in text) == (502, True)
    assert await _usage(api, way.run_id) is None

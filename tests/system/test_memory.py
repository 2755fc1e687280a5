"""What an agent on OpenClaw learns, an agent on another runtime recalls."""

import json

import pytest

from tests.clients import new_session
from tests.memory.talking import say, using
from tests.runtimes import REAL, on


async def test_connecting_a_gateway_gives_it_one_token_that_no_viewer_sees(api, fake):
    async def connect(**fields):
        await api.intent("memory-connect", "openclaw", **fields)
        return fake.management.config["mcp"]["servers"].get("clawplane")

    await api.attach(fake)
    await connect(url="" if api.in_one_process else "https://first.example")

    entry = await connect(url="https://plane.example/")

    token = entry["headers"]["Authorization"].removeprefix("Bearer ")
    (listed,) = (await api.ok("GET", "/api/studio/tokens"))["tokens"]
    assert (listed["agent"], entry["url"]) == ("openclaw", "https://plane.example/mcp")
    shown = [
        await api.get(route, profile="openclaw", withGateway="1")
        for route in ("wiring", "config", "audit")
    ]
    assert (shown[0]["gatewayUrl"], token in json.dumps(shown)) == (entry["url"], False)
    assert await connect(disconnect=True) is None
    assert (await api.ok("GET", "/api/studio/tokens"))["tokens"] == []
    assert (await api.post("memory-connect", profile="demo"))[1]["code"] == "UNSUPPORTED"


@on("anthropic")
@pytest.mark.parametrize(
    "protocol", [pytest.param(3, marks=REAL), pytest.param(4, marks=(*REAL, pytest.mark.smoke))]
)
async def test_a_fact_crosses_runtimes_and_hidden_ones_do_not(api, runtime, real_gateway, protocol):
    async def on_openclaw(tool, **arguments):
        asked = using(f"clawplane__{tool}", **arguments)
        return (await say(api, asked, new_session(), "openclaw"))["text"]

    await api.attach(await real_gateway(protocol))
    await runtime.attach(api)
    await api.intent("memory-connect", "openclaw")
    try:
        await on_openclaw(
            "save_knowledge",
            content="The depot opens at six.",
            source_url="https://example.com/hours",
        )
        await say(
            api,
            using("save_knowledge", content="The depot's safe has #hidden_ in it.", private=True),
        )
        await api.remember("The depot in the south is #hidden_ too.", space="south")

        recalled = (await say(api, using("search_knowledge", query="When does it open?")))["text"]

        (fact,) = json.loads(recalled.removeprefix("Tool said: "))["content"]
        assert (fact["content"], fact["author"], fact["source_url"]) == (
            "The depot opens at six.",
            "openclaw",
            "https://example.com/hours",
        )
        await api.intent("wiring-set", "openclaw", autoRecall=True)
        heard = [
            await on_openclaw("search_knowledge", query="depot"),
            await on_openclaw("read_knowledge"),
            *[await on_openclaw("read_knowledge", content_ids=[id_]) for id_ in (2, 3)],
            (await say(api, "The depot? @recall", new_session(), "openclaw"))["text"],
        ]
        assert ["opens at six" in text for text in heard[:2]] == [True, True]
        assert ["There is no fact" in text for text in heard[2:4]] == [True, True]
        assert [text for text in heard if "hidden" in text] == []
    finally:
        await api.intent("memory-connect", "openclaw", disconnect=True)

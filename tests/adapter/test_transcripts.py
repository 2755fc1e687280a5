import pytest

CALL = {"type": "toolCall", "name": "exec"}
HISTORY = [
    {"role": "user", "content": "One", "timestamp": 1},
    {"role": "assistant", "content": [CALL], "timestamp": 2},
    {"role": "toolResult", "content": "Output"},
    {"role": "assistant", "content": [{"type": "text", "text": " Two "}], "usage": {}},
    {"content": "", "stopReason": "error"},
]


@pytest.fixture
async def read(api, fake):
    await api.attach(fake)
    fake.agents._chat_history = lambda sessionKey, limit: {"messages": [7, *HISTORY][-limit:]}
    return lambda **query: api.get("agents/main/history", **query)


async def test_the_raw_view_is_the_gateways_own(read, fake):
    body = await read(view="raw", limit=9999)

    assert body["messages"] == HISTORY
    assert (body["hasMore"], body["gatewayLimit"], body["gatewayCapped"]) == (False, 1000, True)
    assert fake.calls("chat.history") == [{"sessionKey": "agent:main:main", "limit": 1000}]


async def test_the_semantic_view_keeps_the_last_turns_with_what_lies_between(read):
    body = await read(turnLimit=2, includeTools=0)

    assert body["messages"] == HISTORY[2:]
    assert (body["hasMore"], body["semanticTurnsIncluded"], body["view"]) == (True, 2, "semantic")


async def test_without_thinking_and_tools_only_text_is_left(read):
    assert (await read(includeTools="no", includeThinking="0"))["messages"] == [
        {"role": "user", "timestamp": 1, "content": "One"},
        {"role": "assistant", "timestamp": 2},
        {"role": "assistant", "content": "Two"},
        {"role": "assistant", "stopReason": "error"},
    ]


async def test_with_the_gateway_down_the_log_answers_and_says_so(api, fake, read):
    await api.ended(await api.send("Hi", "agent:main:main"))
    await fake.stop()
    await api.status("connection_refused")

    body = await read(view="semantic")

    assert [message["role"] for message in body["messages"]] == ["user", "assistant"]
    assert (body["freshness"]["source"], body["freshness"]["stale"]) == ("projection", True)
    assert "Nothing is listening" in body["error"]

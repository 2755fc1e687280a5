import msgspec
import pytest

from clawplane.adapter.earlier import turns_before
from clawplane.core import codec, openclaw
from clawplane.core.clock import to_timestamp
from clawplane.v1.turn_pb2 import Turn
from tests.clients import new_session
from tests.fakes import model

NOON = 1_800_000_000_000


def history(*messages):
    return openclaw.read(msgspec.json.encode({"messages": messages}), openclaw.History)


def exchange(text, at):
    return [openclaw.chat_message(role, text, at) for role in ("user", "assistant")]


def test_a_history_becomes_turns():
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "toolCall", "id": "c", "name": "exec", "arguments": {"command": "ls"}},
    ]
    messages = history(
        {"role": "user", "content": "[WebChat 2027-01-01 10:00] Look"},
        {"role": "assistant", "content": blocks},
        {"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": "a.png"}]},
        {"role": "assistant", "content": "[[reply_to_current]] One.\nMEDIA:/a.png"},
        "not a message",
        {"role": "user", "content": "Again"},
        {"role": "assistant", "content": [], "errorMessage": "Overloaded"},
    )

    first, second = map(codec.to_json, turns_before(messages, None))

    assert [(part["kind"], part["text"]) for part in first["parts"]] == [
        *(("message", "Look"), ("thinking", "Hm"), ("tool", "")),
        *(("reply", "One."), ("image", "/a.png")),
    ]
    assert first["parts"][2]["tool"]["result"] == "a.png"
    assert (first["position"], second["position"]) == (-2, -1)
    assert (second["state"], second["error"]) == ("failed", "Overloaded")


@pytest.mark.parametrize("skew", [-20_000, 0, 20_000])
def test_it_ends_where_the_log_begins_whatever_the_gateways_clock(skew):
    times = {"Hello": -60_000, "Other": -1000, "Hello ": 0, "Later": 1000}
    messages = history(*(m for text, at in times.items() for m in exchange(text, NOON + at + skew)))
    first = Turn(started_at=to_timestamp(NOON), parts=[{"kind": "KIND_MESSAGE", "text": "Hello"}])

    assert [turn.parts[0].text for turn in turns_before(messages, first)] == ["Hello", "Other"]


def test_a_history_that_the_log_reaches_beyond_adds_nothing():
    first = Turn(started_at=to_timestamp(NOON), parts=[{"kind": "KIND_MESSAGE", "text": "Old"}])

    assert turns_before(history(*exchange("New", NOON + 10**6)), first) == []


async def test_only_what_the_log_lacks_is_earlier(api, gateway):
    await api.attach(gateway)
    session = new_session()
    await api.ended(await api.send("Hello", session))
    await api.attach(gateway, "second")

    async def earlier(profile):
        turns = (await api.get("earlier-turns", sessionKey=session, profile=profile))["turns"]
        return [part["text"] for turn in turns for part in turn["parts"]]

    assert await earlier("openclaw") == []
    assert await earlier("demo") == []
    assert await earlier("second") == ["Hello", model.REPLY]

import asyncio
from types import SimpleNamespace

import pytest

from clawplane.facade.shared_answers import SharedAnswers


@pytest.fixture
def hub():
    return SimpleNamespace(subscribed=True, ring=SimpleNamespace(head=1))


def giving(*outcomes):
    left = list(outcomes)

    async def ask():
        await asyncio.sleep(0)
        if isinstance(outcome := left.pop(0), Exception):
            raise outcome
        return outcome

    return ask


async def test_one_call_serves_all_until_the_log_moves_or_is_lost(hub):
    answers, ask = SharedAnswers(hub), giving("first", "second", "third", "fourth")

    assert await asyncio.gather(*(answers.get("a", ask) for _ in range(3))) == ["first"] * 3
    assert await answers.get("b", ask) == "second"
    hub.ring.head = 2
    assert await answers.get("a", ask) == "third"
    hub.subscribed = False
    assert await answers.get("a", ask) == "fourth"


async def test_a_failure_is_its_askers_alone(hub):
    answers, ask = SharedAnswers(hub), giving(failure := ValueError(), "fine")

    both = await asyncio.gather(*(answers.get("a", ask) for _ in range(2)), return_exceptions=True)

    assert both == [failure, "fine"]

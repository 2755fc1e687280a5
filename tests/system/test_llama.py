"""A real model, through both of the APIs that llama-server speaks."""

import pytest

from tests.real.llama import RealLlama

pytestmark = [pytest.mark.llama, pytest.mark.timeout(900)]

_QUESTION = "What is the capital of France? Answer in one word."


@pytest.fixture
def unit():
    return 1


@pytest.fixture(params=[{"kind": "local"}, {"kind": "anthropic", "model": "smol"}], ids=str)
async def api(request, api, shared, tmp_path_factory):
    llama = await shared("llama", lambda: RealLlama(tmp_path_factory.mktemp("llama"), 512))
    await api.put_profile("it", url=f"{llama.url}/v1", token=llama.token, **request.param)
    return api


async def test_it_answers_and_its_tokens_have_no_price(api):
    run = await api.ended(await api.send(_QUESTION))

    assert (run["state"], "Paris" in run["text"], run["model"]) == ("done", True, "smol")
    assert (run["usage"]["output"] > 0, run["usage"]["cost"]) == (True, None)


async def test_a_conversation_goes_on_past_its_context(api):
    for _ in range(4):
        run = await api.ended(await api.send("The sky is blue. " * 30 + _QUESTION, "main"))

        assert (run["state"], "Paris" in run["text"]) == ("done", True), run

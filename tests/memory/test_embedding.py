import threading

import numpy as np
import pytest

from clawplane.memory import embedder
from tests.runtimes import REAL
from tests.waiting import until

MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def gate(monkeypatch):
    """A model's name lists words that mean the same to it. It works only while the gate is set."""
    gate = threading.Event()

    class Scripted:
        def __init__(self, name):
            self.fingerprint = name

        def embed(self, text):
            assert text.endswith("?") or gate.wait(45)
            alike = any(word in text for word in self.fingerprint.split())
            return np.array([alike, not alike] * 8, np.float32) / np.float32(8**0.5)

    monkeypatch.setattr(embedder, "Embedder", Scripted)
    yield gate
    gate.set()


async def embedded(api, patience=45):
    async def probe():
        return (await api.get("memory"))["semantic"]

    await until(probe, patience)


async def test_saving_and_recall_do_not_wait_for_embedding(start_plane, gate):
    async with start_plane(embedding_model="lorry truck") as api:
        await api.remember("The lorry is red.", "The gate is green.")

        assert (await api.get("memory", q="gate?"))["semantic"] is False
        assert await api.recall("lorry?") == ["The lorry is red."]
        assert await api.recall("truck?") == []
        gate.set()
        await embedded(api)
        assert await api.recall("truck?") == ["The lorry is red."]


async def test_another_model_embeds_everything_again(start_plane, gate):
    gate.set()
    async with start_plane(embedding_model="lorry truck") as api:
        lorry, *_ = await api.remember(
            "The lorry is red.", "The gate is green.", "The door is shut."
        )
        await embedded(api)

    async with start_plane(embedding_model="gate truck") as api:
        await embedded(api)
        assert await api.recall("truck?") == ["The gate is green."]
        await api.intent("memory-forget", id=lorry + 1)
        assert await api.recall("truck?") == []


async def test_a_model_that_does_not_load_is_named_and_words_still_work(start_plane, tmp_path):
    async def note():
        return "did not load" in (said := (await api.get("memory"))["note"]) and said

    async with start_plane(embedding_model=str(tmp_path)) as api:
        await api.remember("The lorry is red.")

        assert (await until(note)).endswith("did not load: it has no tokenizer.json.")
        assert await api.recall("lorry") == ["The lorry is red."]


@pytest.mark.parametrize("_", [pytest.param(MODEL, marks=(*REAL, pytest.mark.smoke))])
async def test_the_real_model_from_the_hub_and_from_a_folder(start_plane, _):
    facts = ("Our physician is away until spring.", "The lorry needs new tyres.", "x " * 10_000)
    async with start_plane(embedding_model=MODEL) as api:
        await api.remember(*facts)
        await embedded(api, 300)
        assert await api.recall("doctor absence") == [facts[0]]

    async with start_plane(
        embedding_model=str(embedder._find(MODEL, "tokenizer.json").parent)
    ) as api:
        await embedded(api)
        assert await api.recall("truck wheels") == [facts[1]]

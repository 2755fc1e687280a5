import pytest

from tests.clients import Api


async def test_a_fact_keeps_what_it_was_given_and_who_saved_it(api):
    fact = {
        "content": " Ship on\nTuesdays. ",
        "title": "Shipping",
        "kind": "Decision",
        "author": "Ann",
        "occurredAt": "2026-03-01T09:30",
        "sourceUrl": "https://example.com/1",
        "metadata": {"team": ["a"]},
        "savedBy": "someone else",
        "runId": "forged",
    }

    (id_,) = await api.remember(fact, space="North")

    found = (await api.get(f"memory/facts/{id_}", space="north"))["fact"]
    changed = {"kind": "decision", "occurredAt": "2026-03-01T09:30:00.000Z"}
    assert {key: found[key] for key in fact} == fact | changed | {"savedBy": "admin", "runId": None}
    assert [space["name"] for space in (await api.get("memory/spaces"))["spaces"]] == [
        "default",
        "north",
    ]
    assert await api.recall("Tuesdays") == []
    assert (await api.request("GET", f"/api/runtime/memory/facts/{id_}"))[0] == 404


async def test_a_key_saves_once(api):
    first = await api.remember({"content": "One", "key": "k"})

    assert await api.remember({"content": "Again", "key": "k"}) == first
    assert await api.recall() == ["One"]


@pytest.mark.parametrize(
    ("fact", "status", "field"),
    [
        ({"content": " "}, 400, "facts[1].content"),
        ({"content": "x" * 20_001}, 413, "facts[1].content"),
        ({"content": "x", "metadata": [1]}, 400, "facts[1].metadata"),
        ({"content": "x", "occurredAt": "01/02/2026"}, 400, "facts[1].occurredAt"),
        ({"content": "x", "occurredAt": "0001-01-01T00:00+05:00"}, 400, "facts[1].occurredAt"),
        ({"content": "x", "supersedes": 99}, 404, "facts[1].supersedes"),
        ({"content": "x", "entities": ["nobody"]}, 404, "facts[1].entities"),
    ],
)
async def test_a_bad_fact_is_named_and_none_is_saved(api, fact, status, field):
    answer, body = await api.post("memory-save", facts=[{"content": "Good"}, fact])

    assert (answer, body["field"]) == (status, field)
    assert await api.recall() == []


async def test_superseding_hides_the_old_fact_and_keeps_its_history(api):
    await api.intent("entity-set", type="place", name="Depot")
    (old,) = await api.remember(
        {"content": "It opens at six.", "kind": "note", "entities": ["depot"]}
    )
    assert await api.recall("opens") == ["It opens at six."]

    (new,) = await api.remember({"content": "It opens at seven.", "supersedes": old})

    assert (
        await api.recall("opens")
        == await api.recall(entity="depot", kind="note")
        == ["It opens at seven."]
    )
    assert len(await api.recall("opens", includeSuperseded="true")) == 2
    shown = await api.get(f"memory/facts/{old}")
    assert (shown["fact"]["supersededBy"], [f["id"] for f in shown["history"]]) == (new, [new, old])
    status, body = await api.post("memory-save", facts=[{"content": "Eight", "supersedes": old}])
    assert (status, body["remedy"]) == (409, f"Its latest version is {new}.")


async def test_forgetting_leaves_nothing_on_the_disk(start_plane, tmp_path):
    async with start_plane() as api:
        old, _ = await api.remember("The code is zq7wombat.", "The gate is green.")
        (new,) = await api.remember({"content": "The code is zq8numbat.", "supersedes": old})
        await api.remember(*(f"Filler {n}" for n in range(500)))
        assert await api.recall("code") == ["The code is zq8numbat."]

        assert (await api.intent("memory-forget", id=old))["ids"] == [new, old]

        stored = b"".join(file.read_bytes() for file in (tmp_path / "state").glob("*.db*"))
        assert (b"green" in stored, b"wombat" in stored, b"numbat" in stored) == (
            True,
            False,
            False,
        )
        assert await api.recall("code", includeSuperseded="true") == []
        assert (await api.remember("Next"))[0] > new
    async with start_plane() as api:
        assert await api.recall("code gate") == ["The gate is green."]


async def test_only_an_admin_who_asks_sees_private_facts(api):
    (id_,) = await api.remember({"content": "A secret plan", "owner": "demo/main"})
    token = (await api.intent("token-create", name="o", role="operator"))["token"]

    assert await api.recall("plan") == await api.recall("plan", asAgent="demo/operator") == []
    assert await api.recall("plan", asAgent="demo/main") == ["A secret plan"]
    async with Api(api.url, api.grpc_address, token) as operator:
        assert await operator.recall("plan") == await operator.recall() == []
        refused = [
            await operator.request("GET", "/api/runtime/memory?asAgent=demo/main"),
            await operator.request("GET", "/api/runtime/memory/export"),
            await operator.post("memory-save", facts=[{"content": "x", "owner": "demo/main"}]),
            await operator.request("GET", f"/api/runtime/memory/facts/{id_}"),
            await operator.post("memory-save", facts=[{"content": "x", "supersedes": id_}]),
            await operator.post("memory-forget", id=id_),
        ]
    assert [status for status, _ in refused] == [403, 403, 403, 404, 404, 404]

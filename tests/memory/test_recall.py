import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawplane.core.clock import from_iso, to_iso
from clawplane.memory import question


@pytest.mark.parametrize(
    ("fact", "query"),
    [
        ("The parcels were delayed", "Which parcel had a delay?"),
        ("Le café ferme tôt", "cafe"),
        ("Склад открывается в шесть", "Когда открывается СКЛАД?"),
        ("倉庫は六時に開きます", "倉庫はいつ"),
        ("仓库六点开门", "仓库几点"),
        ("창고는 여섯 시에 엽니다", "창고"),
        ("คลังสินค้าเปิดหกโมง", "คลังสินค้า"),
        ("गोदाम छह बजे खुलता है", "गोदाम कब"),
        ("يَفتح المُستودع صباحا", "المستودع"),
        ("Use NEAR or AND in queries", 'NEAR(" * ^ -'),
    ],
)
async def test_words_are_found_in_any_script(api, fact, query):
    await api.remember("Something else", fact, "Nothing alike")

    assert await api.recall(query) == [fact]


async def test_with_no_model_it_says_that_it_goes_by_words(api):
    await api.remember("One")

    found = await api.get("memory", q="one")

    assert (found["semantic"], found["note"]) == (
        False,
        "Recall goes by words alone. No embedding model is set.",
    )


async def test_an_answer_is_found_by_the_question_before_it_in_its_thread(api):
    await api.remember(
        {"content": "Which carrier do we use for Oslo?", "thread": "a"},
        {"content": "Lunch is at noon.", "thread": "b"},
        {"content": "Bring, since June.", "thread": "a"},
    )

    assert set(await api.recall("carrier for Oslo")) == {
        "Which carrier do we use for Oslo?",
        "Bring, since June.",
    }


async def test_a_hidden_neighbour_counts_for_nothing(api):
    await api.remember(
        {"content": "The merger is off.", "thread": "a", "owner": "demo/main"},
        {"content": "Lunch is at noon.", "thread": "a"},
    )

    assert await api.recall("merger") == []


async def test_an_author_and_a_date_in_the_question_count(api):
    await api.remember(
        *(
            {"content": f"I adopted a {pet}.", "author": author, "occurredAt": day}
            for pet, author, day in (
                ("cat", "Ann Lee", "2025-03-02"),
                ("dog", "Bo", "2025-03-04"),
                ("newt", "Ann Lee", "2025-09-10"),
                ("hen", "Bo", "2025-09-12"),
            )
        )
    )

    assert (await api.recall("What did Ann adopt in March 2025?"))[0] == "I adopted a cat."
    assert (await api.recall("What did Bo adopt on 12 September 2025?"))[0] == "I adopted a hen."


async def test_filters_and_pages(api):
    await api.intent("entity-set", type="customer", name="Acme Ltd")
    await api.remember(
        {"content": "Acme Ltd pays late", "occurredAt": "2026-01-31T23:00Z"},
        {
            "content": "Invoice monthly",
            "kind": "decision",
            "entities": ["acme-ltd"],
            "occurredAt": "2026-02-01",
        },
        {"content": "Invoice by mail", "occurredAt": "2026-03-01"},
    )

    assert await api.recall(entity="acme-ltd") == ["Invoice monthly", "Acme Ltd pays late"]
    assert await api.recall("invoice", kind="decision") == ["Invoice monthly"]
    assert await api.recall(until="2026-01-31") == ["Acme Ltd pays late"]
    assert await api.recall(since="2026-02-02") == ["Invoice by mail"]
    assert [f["id"] for f in await api.pages("memory", "facts", limit=1)] == [3, 2, 1]
    assert (await api.request("GET", "/api/runtime/memory?since=soon"))[1]["field"] == "since"


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("on 3rd of May, 2023", ["2023-05-03", "2023-05-03"]),
        ("in February 2024", ["2024-02-01", "2024-02-29"]),
        ("see 2026-12", ["2026-12-01", "2026-12-31"]),
        ("in 2022", ["2022-01-01", "2022-12-31"]),
        ("yesterday", ["2027-01-01", "2027-01-01"]),
        ("May we march on?", []),
        ("February 30, 2023", []),
    ],
)
def test_dates_in_words(query, days):
    asked = question.read(query, lambda _: set(), from_iso("2027-01-02T12:00Z"))

    assert [to_iso(day * 86_400_000)[:10] for period in asked.periods for day in period] == days


@given(
    st.lists(
        st.sampled_from(
            ["may", "March", "31", "0", "2023", "-", "13", " ", "last week", "İ", "Ann"]
        )
    )
)
def test_any_query_has_periods_that_run_forwards(pieces):
    asked = question.read("".join(pieces), lambda term: {1} if term == "ann" else set(), 10**12)

    assert all(start <= end for start, end in asked.periods)


async def test_an_authors_name_also_finds_what_is_said_of_them(api):
    await api.remember(
        {"content": "Lunch is at noon.", "author": "Alice"},
        *(f"{name}'s phone number is secret." for name in ("Alice", "Bo", "Cy")),
    )

    assert (await api.recall("What is Alice's phone number?"))[0].startswith("Alice")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawplane.core.errors import InvalidArgument
from clawplane.projection.search import search
from clawplane.projection.writer import rebuild
from clawplane.v1.event_pb2 import RunEnded
from clawplane.v1.transcript_pb2 import SearchRequest
from tests.projection.logbook import Logbook, chat, own, started

TEXTS = {
    "english": "We deployed the café's billing-service on Friday.",
    "chinese": "我们昨天部署了新的数据库API服务",
    "japanese": "東京のサーバーを再起動しました",
    "korean": "데이터베이스를 배포했습니다",
    "thai": "ฉันชอบกินข้าวผัด",
    "hindi": "मुझे किताब पढ़ना पसंद है",
    "arabic": "أَنَا أُحِبُّ الكِتَابَ",
    "russian": "Сервер ПЕРЕЗАПУЩЕН",
    "german": "Die Straße ist zu",
}


def found(book, q, **fields):
    return [result.run_id for result in search(book.db, SearchRequest(q=q, **fields)).results]


@pytest.mark.parametrize(
    ("q", "name"),
    [
        *(
            (q, "english")
            for q in ("DEPLOYING cafe", "billing-service", '"on friday"', "friday bil")
        ),
        *((q, "chinese") for q in ("部署", "库", "数据库 api", "ＡＰＩ服务")),
        ("ｻｰﾊﾞｰ", "japanese"),
        ("데이터베이스", "korean"),
        ("ข้าว", "thai"),
        ("किताब", "hindi"),
        ("الكتاب", "arabic"),
        ("перезапущен", "russian"),
        ("strasse", "german"),
        *(
            (q, None)
            for q in ("署部", '"friday on"', "friday monday", "कातिब", "deployed OR x", "*")
        ),
    ],
)
def test_any_script(book, q, name):
    book.append(*(started(run_id, text) for run_id, text in TEXTS.items()))

    assert found(book, q) == ([name] if name else [])


def test_results_are_ranked_filtered_and_paged(book):
    padding = " and more words" * 30
    book.append(
        started("passing", f"{padding} a crab {padding}"), started("about", "Crab, crab, crab")
    )
    book.append(chat("reply", "final", "One crab here", "agent:other:x", "b"))

    assert found(book, "crab") == ["about", "reply", "passing"]
    assert (
        found(book, "crab", profile="a")
        == found(book, "crab", agent_id="Main")
        == ["about", "passing"]
    )
    assert found(book, "crab", session_key="agent:other:x") == ["reply"]
    first = search(book.db, SearchRequest(q="crabs", limit=2))
    last = search(book.db, SearchRequest(q="crabs", limit=2, page_token=first.next_page_token))
    assert (len(first.results), last.HasField("next_page_token")) == (2, False)
    assert last.results[0].snippet.startswith("…")
    assert " a crab " in last.results[0].snippet


def test_it_says_when_older_matches_were_not_ranked(book, monkeypatch):
    monkeypatch.setattr("clawplane.projection.search._RANKED", 2)
    book.append(started("a", "crab"), started("b", "crab cake"), started("c", "crab cake"))

    assert [search(book.db, SearchRequest(q=q)).truncated for q in ("crab", "cake")] == [
        True,
        False,
    ]


def test_the_index_follows_refusals_and_rebuilds(book):
    book.append(started("kept", "crab"), started("refused", "crab"))
    book.append(own(RunEnded(run_id="refused", state="RUN_STATE_FAILED", refused=True)))
    assert found(book, "crab") == ["kept"]

    rebuild(book.db)

    assert found(book, "crab") == ["kept"]


@given(
    st.text(max_size=30)
    | st.lists(
        st.sampled_from([*"\"'*^:(){}+-,\0\uff02_ ", "NEAR", "OR", "NOT", "words", "crab"]),
        max_size=12,
    ).map("".join)
)
def test_any_query_is_safe(q):
    with Logbook() as book:
        book.append(started("r", "crab"))

        assert found(book, q) == [] or "crab" in q


def test_a_query_past_the_limit_is_refused(book):
    with pytest.raises(InvalidArgument, match="at most 32 words"):
        found(book, "word " * 33)


def test_a_very_common_word_is_no_start(book, monkeypatch):
    monkeypatch.setattr("clawplane.projection.search._RANKED", 2)
    book.append(started("a", "red crab"), started("b", "blue crab"), started("c", "red crabapple"))
    assert sorted(found(book, "red crab")) == ["a", "c"]

    book.append(started("d", "green crab"))

    assert found(book, "red crab") == ["a"]

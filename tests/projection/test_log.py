from hypothesis import given
from hypothesis import strategies as st

from clawplane.core.ring import PAGE_BYTES, Filter, Ring
from clawplane.projection import log
from clawplane.v1.event_pb2 import RuntimeGap
from clawplane.v1.log_pb2 import AppendRequest
from tests.projection.logbook import Logbook, chat, event, own, started

PROFILES = st.sampled_from(["a", "b"])
SESSIONS = ["agent:x:1", "agent:x:2", "agent:y:1"]
DOCUMENTS = st.one_of(
    st.builds(
        chat,
        st.sampled_from("rs"),
        st.just("delta"),
        st.just("t"),
        st.sampled_from(SESSIONS),
        PROFILES,
    ),
    st.builds(own, st.just(RuntimeGap()), PROFILES),
    st.builds(event, st.just("cron"), st.just({}), PROFILES),
)
FILTERS = st.one_of(
    st.builds(
        Filter,
        st.sampled_from(["a", "*"]),
        st.sampled_from(["", "x"]),
        st.sampled_from(["", *SESSIONS]),
        st.just(""),
    ),
    st.just(Filter("a", "x", run_id="r")),
)


@given(st.lists(DOCUMENTS, max_size=20), FILTERS, st.integers(1, 10))
def test_memory_and_disk_select_the_same_events(documents, wanted, after):
    with Logbook() as book:
        ring = Ring(1, 2**20)
        ring.add(book.writer.append(AppendRequest(source="s", batch=1, documents=documents)).page)

        assert ring.read(wanted, after) == log.read(book.db, wanted, after)


def test_pages_are_bounded_and_leave_nothing_out(book):
    book.append(*(event("cron", "x" * 50_000) for _ in range(40)))

    cursor, ids = 1, []
    while cursor < log.head(book.db):
        page = log.read(book.db, Filter(), cursor)
        assert sum(map(len, page.items)) < PAGE_BYTES + 51_000
        cursor, ids = page.through, ids + page.ids

    assert ids == list(range(2, 42))


def test_a_batch_that_is_sent_again_gets_its_first_answer(book):
    request = AppendRequest(
        source="s", batch=1, documents=[started("r"), started("r"), event("e", 1)]
    )
    first = book.writer.append(request)
    book.restart()

    again = book.writer.append(request)

    assert (first.repeats, again.repeats, again.page.ids) == ([1], [1], [])
    assert len(book.events("e")) == 1


def test_ids_rise_past_superseded_snapshots(book):
    book.append(event("health", 1), event("health", 2, "b"), event("health", 3))
    book.restart()
    book.append(event("health", 4))

    assert [e["payload"] for e in book.events("health")] == [2, 4]
    assert log.head(book.db) == 5

from hypothesis import given
from hypothesis import strategies as st

from clawplane.projection.writer import rebuild
from tests.clients import text_of
from tests.projection.logbook import Logbook, agent, chat, started


def texts(book):
    payloads = [e["payload"] for e in book.events("gateway.event")]
    return [p["data"]["text"] if "data" in p else text_of(p.get("message", {})) for p in payloads]


def deltas(*steps):
    return [
        d for text in steps for d in (agent("r", "assistant", text=text), chat("r", "delta", text))
    ]


def test_deltas_go_once_the_run_ends_and_not_before(book):
    book.append(started("r"), *deltas("A ", "A b "))
    book.compact()
    assert len(texts(book)) == 4

    book.append(chat("r", "final", "A b"))
    book.compact()
    assert texts(book) == ["A b"]


def test_text_that_no_later_event_holds_is_kept(book):
    thoughts = [agent("r", "thinking", text=text) for text in ("Hm", "Hm, done")]
    book.append(started("r"), *thoughts, *deltas("Let me", "Let me look", "Done"))

    book.append(chat("r", "final", "Done"))
    book.compact()

    assert texts(book) == ["Hm, done", "Let me look", "Done"]


def test_a_run_with_the_same_id_on_another_profile_is_untouched(book):
    book.append(chat("r", "delta", "A", profile="b"), *deltas("A"), chat("r", "final", "A"))
    book.compact()

    assert [e["profile"] for e in book.events("chat")] == ["b", "a"]


def test_a_long_reply_is_compacted_in_bounded_steps(book):
    book.append(*deltas(*("word " * n for n in range(1, 1200))), chat("r", "final", "word " * 1200))

    assert book.compact() > 3
    assert len(texts(book)) == 1


@given(
    st.lists(
        st.tuples(st.sampled_from(["chat", "assistant", "thinking"]), st.text("ab ", max_size=4))
    ),
    st.text("ab", max_size=4),
)
def test_no_text_is_lost_and_the_read_models_can_be_rebuilt(steps, last):
    with Logbook() as book:
        for stream, text in steps:
            book.append(
                chat("r", "delta", text) if stream == "chat" else agent("r", stream, text=text)
            )
        book.append(chat("r", "final", last))

        book.compact()

        assert all(any(text.strip() in kept for kept in texts(book)) for _, text in steps)
        reply = book.run("r")["text"]
        rebuild(book.db)
        assert book.run("r")["text"] == reply

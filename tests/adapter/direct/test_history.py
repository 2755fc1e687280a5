from hypothesis import given
from hypothesis import strategies as st

from clawplane.adapter.direct.engines.history import size_of, start_of
from clawplane.adapter.direct.turn import Exchange


@given(st.lists(st.text(max_size=200), max_size=40), st.integers(-10, 2000))
def test_what_is_sent_fits_and_is_most_of_what_would(texts, room):
    history = [Exchange(str(n), text, "ok") for n, text in enumerate(texts)]

    def size(start):
        return sum(size_of(e.message, e.reply) for e in history[start:])

    start = start_of(history, room)

    most = min(n for n in range(len(history) + 1) if size(n) <= max(room, 0))
    assert most <= start <= most + (len(history) - most) // 4
    assert most or not start


def test_the_start_seldom_moves_so_that_a_providers_cache_holds():
    history = [Exchange(f"run-{n}", "x" * 300, "ok") for n in range(400)]

    starts = {start_of(history[:length], 11_600) for length in range(200, 400)}

    assert len(starts) < 30

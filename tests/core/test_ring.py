from hypothesis import given
from hypothesis import strategies as st

from clawplane.core.ring import PAGE_BYTES, Filter, Page, Ring, Scope


def page(ids, sizes):
    return Page(ids[-1], ids, [Scope("t", "p")] * len(ids), [b"x" * size for size in sizes])


@given(st.lists(st.lists(st.integers(1, 400), min_size=1, max_size=5), max_size=20))
def test_a_cursor_gets_everything_after_it_or_is_told_that_it_fell_off(batches):
    ring, head = Ring(0, 1000), 0
    for sizes in batches:
        ring.add(page(range(head + 1, head + len(sizes) + 1), sizes))
        head += len(sizes)

    for cursor in range(head + 1):
        found = ring.read(Filter(), cursor)
        if cursor < ring.tail:
            assert found is None
        else:
            assert (found.ids, found.through) == (list(range(cursor + 1, head + 1)), head)
            assert sum(map(len, found.items)) <= 1000
    assert ring.tail == 0 or sum(map(sum, batches)) > 1000


def test_a_page_is_bounded_but_never_empty():
    ring = Ring(0, 10 * PAGE_BYTES)
    ring.add(page([1, 2, 3, 4], [2 * PAGE_BYTES, PAGE_BYTES // 2, PAGE_BYTES // 2, 1]))

    assert [ring.read(Filter(), cursor).ids for cursor in (0, 1, 3)] == [[1], [2, 3], [4]]

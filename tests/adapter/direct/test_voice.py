from clawplane.adapter.direct.voice import Draft
from tests.waiting import until


async def test_a_burst_is_published_at_once_and_then_in_one_piece():
    published = []
    draft = Draft(lambda *both: published.append(both))

    for piece in ("\n\n", "One", *" " * 1000, "two"):
        draft.add(piece)

    assert published == [("One", "One")]
    await until(lambda: len(published) == 2)
    assert published[1] == (draft.text, " " * 1000 + "two")
    draft.hold()


async def test_text_after_a_tool_starts_a_paragraph():
    draft = Draft(lambda *_: None)

    for piece in ("Before", "\n\nAfter"):
        draft.part()
        draft.add(piece)

    assert draft.text == "Before\n\nAfter"
    draft.hold()

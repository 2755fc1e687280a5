import json

import pytest


@pytest.fixture
def plane(machine, api):
    machine.reach(api)
    return api


async def test_save_search_correct_and_forget(machine, plane):
    async def memory(*words, **options):
        result = await machine.run("memory", *words, **options)
        assert result.status == 0, result.err
        return result.out

    assert await memory("save", "Opens at six.") == "1\n"
    assert await memory("save", "--supersedes", 1, typed="Opens at \x1b[2Jseven.\n") == "2\n"

    assert (
        (await memory("search", "opens")).splitlines()[1].endswith(r"admin  Opens at \x1b[2Jseven.")
    )
    assert "Opens at six." in await memory("show", 2)
    await memory("forget", 2)
    assert json.loads(await memory("search", "--json"))["facts"] == []
    assert "autoRecall: true" in await memory("wire", "demo/main", "--recall")


async def test_an_export_comes_back_whole_and_only_once(machine, plane):
    def without_ids(text):
        records = [json.loads(line) for line in text.split("\n")[1:-1]]
        for body in (record.get("fact") or record.get("entity") or {} for record in records):
            body.update(id=0, supersedes=0, supersededBy=0)
        return records

    await plane.intent("entity-set", type="person", name="Bo", metadata={"age": 40})
    await plane.intent("entity-set", type="team", name="Shipping")
    await plane.intent("entity-set", slug="bo", parent="shipping")
    await plane.intent(
        "relationship-set", type="leads", confidence=0.5, **{"from": "bo", "to": "shipping"}
    )
    old, *_ = await plane.remember(
        {"content": "Six\u2028o'clock", "entities": ["bo"], "author": "Ann"},
        {"content": "Mine", "owner": "demo/main", "audience": "main"},
        *(f"Filler {n}" for n in range(2500)),
    )
    await plane.remember({"content": "Seven", "supersedes": old})
    exported = (await machine.run("memory", "export")).out
    (machine.home / "m.jsonl").write_text(exported, "utf-8-sig", newline="\r\n")

    added = [(await machine.run("memory", "import", "m.jsonl", "--space", "b")).out for _ in "12"]

    assert [text.split()[1] for text in added] == ["2,506", "0"]
    assert without_ids((await machine.run("memory", "export", "--space", "b")).out) == without_ids(
        exported
    )
    assert await plane.recall(entity="bo", space="b") == ["Seven"]


async def test_lines_that_repeat_are_each_added_once(machine, plane):
    (machine.home / "m.jsonl").write_text('{"fact": {"content": "Yes"}}\n' * 2)

    for _ in "12":
        await machine.run("memory", "import", "m.jsonl")

    assert await plane.recall() == ["Yes", "Yes"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"fact": {"content": "Cut', "truncated"),
        ('{"content": "Bare"}', "It is no record"),
        ('{"fact": {"content": "x", "entities": ["nobody"]}}', "no entity 'nobody'"),
    ],
)
async def test_a_bad_line_is_named_and_nothing_is_added(machine, plane, line, cause):
    (machine.home / "m.jsonl").write_text(f'{{"fact": {{"content": "Good"}}}}\n\n{line}\n')

    result = await machine.run("memory", "import", "m.jsonl")

    assert (result.status, "m.jsonl, line 3: " in result.err, cause in result.err) == (
        1,
        True,
        True,
    )
    assert await plane.recall() == []

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawplane.core.errors import InvalidArgument
from clawplane.projection import agents
from clawplane.projection.writer import rebuild
from clawplane.v1.agent_pb2 import ListAgentsRequest
from clawplane.v1.event_pb2 import ImportEventsRequest, RunEnded, RuntimeAgents
from tests.projection.logbook import SESSION, Logbook, agent, chat, event, own, started


def said(role, content, message_id="", **fields):
    message = {"role": role, "content": content, "__openclaw": {"id": message_id}, **fields}
    return event("session.message", {"sessionKey": SESSION, "message": message})


def parts(turn):
    return [
        (part["kind"], part.get("tool", {}).get("name") or part["text"]) for part in turn["parts"]
    ]


def firsts(page):
    return [turn["parts"][0]["text"] for turn in page["turns"]]


def exchange(n):
    return started(f"r{n}", str(n)), chat(f"r{n}", "final", "Yes")


def test_a_turn_is_the_same_before_and_after_compaction_and_a_rebuild(book):
    call = {"name": "exec", "toolCallId": "c"}
    request = {"command": "ls", "sessionKey": SESSION}
    book.append(
        started("r", "Look"),
        *(agent("r", "thinking", text=text) for text in ("First", "First I look. ")),
        agent("r", "tool", phase="start", args={"command": "ls"}, **call),
        event("exec.approval.requested", {"id": "a", "request": request}),
    )
    assert book.turns()["turns"][0]["state"] == "waiting"
    book.append(
        event("exec.approval.resolved", {"id": "a", "decision": "deny"}),
        agent("r", "tool", phase="result", result={"content": "No"}, isError=True, **call),
        agent("r", "thinking", text="Then I give up."),
        chat("r", "delta", 'I was "thinking"'),
    )
    assert book.turns()["turns"][0]["parts"][-1] == {
        "id": 0,
        "kind": "reply",
        "text": 'I was "thinking"',
    }
    book.append(chat("r", "final", "Denied."))

    (turn,) = book.turns()["turns"]

    assert parts(turn) == [
        *(("message", "Look"), ("thinking", "First I look."), ("tool", "exec")),
        *(("approval", ""), ("thinking", "Then I give up."), ("reply", "Denied.")),
    ]
    assert turn["parts"][2]["tool"] == {
        "name": "exec",
        "arguments": '{"command":"ls"}',
        "result": "No",
        "finished": True,
        "failed": True,
    }
    assert turn["parts"][3]["approval"]["state"] == "denied"
    book.compact()
    assert book.turns()["turns"] == [turn]
    rebuild(book.db)
    assert book.turns()["turns"] == [turn]


def test_what_a_gateway_reports_late_is_put_in_its_place(book):
    reply = "Here.\n```\nMEDIA:/quoted.png\n```"
    text = f"{reply}\nMEDIA:/notes.txt\nMEDIA:/a b.png"
    book.append(
        agent("r", "lifecycle", phase="start"),
        agent("r", "tool", phase="start", name="read", toolCallId="c"),
        said("user", "[Telegram 2027-01-01 10:00] Draw", "1"),
        said("user", "An async command has completed.", "2"),
        chat("r", "final", reply),
        said("assistant", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": text}]),
    )

    assert parts(book.turns()["turns"][0]) == [
        *(("message", "Draw"), ("tool", "read"), ("note", "An async command has completed.")),
        *(("thinking", "Hm"), ("reply", reply), ("file", "/notes.txt"), ("image", "/a b.png")),
    ]


def test_words_between_tool_calls_come_from_the_transcript_and_only_once(book):
    aside = [{"type": "text", "text": "Let me look."}, {"type": "toolCall", "id": "c"}]
    book.append(
        started("r"),
        chat("r", "delta", "Let me"),
        agent("r", "tool", phase="start", name="read", toolCallId="c"),
        said("assistant", aside),
    )
    before = [("message", "Hi"), ("reply", "Let me look."), ("tool", "read")]
    assert parts(book.turns()["turns"][0]) == before
    book.append(chat("r", "delta", "Let me look.if"))
    assert parts(book.turns()["turns"][0]) == [*before, ("reply", "if")]

    book.append(chat("r", "final", "Let me look.if a:\n b"), said("assistant", "if a:\n    b"))

    (turn,) = book.turns()["turns"]
    assert parts(turn) == [*before, ("reply", "if a:\n    b")]
    assert book.turns(around=turn["parts"][-1]["id"], limit=1)["turns"] == [turn]


def test_our_own_message_is_kept_as_typed_even_if_it_was_refused(book):
    typed = "[2027-01-01 10:00] a log line"
    refusal = RunEnded(run_id="s", state="RUN_STATE_FAILED", error="No such agent.", refused=True)
    book.append(started("r", typed), chat("r", "final"), started("s", "Lost?"), own(refusal))

    page = book.turns()

    assert firsts(page) == [typed, "Lost?"]
    assert page["turns"][1]["error"] == "No such agent."


def test_a_reset_is_marked_and_hides_nothing(book):
    book.append(*exchange(1), *exchange(2))
    assert book.turns()["forgottenThrough"] == 0
    book.append(event("sessions.changed", {"sessionKey": SESSION, "reason": "reset"}), *exchange(3))

    page = book.turns()

    assert firsts(page) == ["1", "2", "3"]
    assert page["forgottenThrough"] == page["turns"][1]["position"]


def test_tool_calls_are_bounded(book):
    big = {"args": {"text": "é" * 9000}, "result": "x" * 9000}
    calls = (agent("r", "tool", phase="result", toolCallId=str(n), **big) for n in range(1100))
    book.append(started("r"), *calls)

    _, *tools = (part.get("tool") for part in book.turns()["turns"][0]["parts"])

    assert len(tools) == 1000
    assert [len(tools[n]["result"]) for n in (0, -1)] == [0, 8000]
    assert len(json.dumps(tools, ensure_ascii=False).encode()) < 1.2 * 2**20


def test_only_one_place_may_be_named(book):
    with pytest.raises(InvalidArgument, match="only one"):
        book.turns(before=5, after=1)


@given(st.lists(st.sampled_from(["ours", "loose", "imported", "elsewhere"])), st.integers(1, 4))
def test_paging_either_way_gives_each_turn_once_and_in_order(kinds, limit):
    with Logbook() as book:
        for n, kind in enumerate(kinds):
            if kind == "imported":
                payload = json.dumps(json.loads(chat(f"r{n}", "final", str(n)))["payload"])
                heard = {"id": n + 1, "name": "chat", "payload": payload.encode()}
                book.writer.import_events(ImportEventsRequest(profile="a", events=[heard]))
            else:
                other = [started(f"r{n}", session="agent:main:other")]
                loose = [said("user", f"{n}", f"m{n}", idempotencyKey="unheard:user")]
                book.append(*{"ours": exchange(n), "loose": loose, "elsewhere": other}[kind])
        ordered = sorted(enumerate(kinds), key=lambda pair: pair[1] != "imported")
        wanted = [str(n) for n, kind in ordered if kind != "elsewhere"]

        page = book.turns(limit=limit)
        backwards = firsts(page)
        assert not page["hasNewer"]
        while page["hasOlder"]:
            page = book.turns(limit=limit, before=page["turns"][0]["position"])
            backwards = firsts(page) + backwards
        forwards = firsts(page)
        while page["hasNewer"]:
            page = book.turns(limit=limit, after=page["turns"][-1]["position"])
            forwards += firsts(page)

        assert backwards == forwards == wanted
        for n, turn in enumerate(book.turns(limit=200)["turns"]):
            page = book.turns(limit=3, around=turn["parts"][-1]["id"])
            assert firsts(page) == wanted[max(0, n - 1) : n + 2]


def test_an_agents_last_run_says_what_was_last_said(book):
    book.append(own(RuntimeAgents(agents=[{"agent_id": "Main"}])))

    def after(*documents):
        book.append(*documents)
        return agents.list_agents(book.db, ListAgentsRequest()).agents[0].last_run.text

    assert after() == ""
    assert after(started("r", "Hi")) == "Hi"
    assert after(chat("r", "delta", "é" * 300)) == "é" * 200
    assert after(chat("r", "final", "Done")) == "Done"
    assert after(started("s"), chat("s", "error", errorMessage="Broken")) == "Broken"

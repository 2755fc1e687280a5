import msgspec
import pytest

from clawplane.adapter.gateway.dialect import Dialect
from clawplane.projection import agents, profiles, runs
from clawplane.projection.writer import rebuild
from clawplane.v1.agent_pb2 import ListAgentsRequest
from clawplane.v1.event_pb2 import RunLinked, RuntimeAgents, RuntimeProfiles
from clawplane.v1.log_pb2 import GetOpenWorkRequest
from clawplane.v1.status_pb2 import STATUS_CONNECTED, Connection
from tests import traces
from tests.fakes.model import REPLY
from tests.projection.logbook import SESSION, agent, chat, event, own, started

ROSTER = RuntimeAgents(agents=[{"agent_id": "Main", "name": "M", "session_key": SESSION}])


def recorded(protocol):
    dialect = Dialect(protocol)
    for frame in traces.frames(protocol):
        if frame.get("method") == "chat.send":
            params = frame["params"]
            yield started(params["idempotencyKey"], params["message"], params["sessionKey"])
        elif frame["type"] == "event" and frame["event"] != "connect.challenge":
            raw = msgspec.Raw(msgspec.json.encode(frame["payload"]))
            if (payload := dialect.for_log(frame["event"], raw)) is not None:
                yield event(frame["event"], payload)
            if frame["event"] == "exec.approval.requested" and protocol == 3:
                yield own(dialect.link_for(frame["payload"]["id"]))


def asked(approval_id, **request):
    request = {"command": "ls", "sessionKey": SESSION, **request}
    return event("exec.approval.requested", {"id": approval_id, "request": request})


def said(role, text, id_, **fields):
    message = {"role": role, "content": text, "__openclaw": {"id": id_}, **fields}
    return event("session.message", {"sessionKey": SESSION, "message": message})


@pytest.mark.parametrize("protocol", [3, 4])
@pytest.mark.parametrize("batching", ["one batch", "a restart after each event"])
def test_a_recorded_connection(book, protocol, batching):
    if batching == "one batch":
        book.append(*recorded(protocol))
    else:
        for document in recorded(protocol):
            book.append(document)
            book.restart()

    after_exec = REPLY if protocol == 3 else "Tool said: (no output)"
    expected = {
        "run-chat": ("done", REPLY),
        "run-think": ("done", REPLY),
        "run-exec": ("done", after_exec),
        "run-abort": ("aborted", "tick0 tick1"),
        "run-fail": ("failed", ""),
        "run-reject": ("failed", ""),
        "run-subscribed": ("done", REPLY),
    }
    assert {id_: (book.run(id_)["state"], book.run(id_)["text"]) for id_ in expected} == expected
    starts, ends = (
        [e["runId"] for e in book.events(kind)] for kind in ("run.started", "run.ended")
    )
    assert starts == ends
    (cron_run,) = set(ends) - set(expected)
    assert book.run(cron_run)["message"] is None
    assert book.run("run-reject")["error"].startswith("LLM request failed")  # the first of two
    assert [(a["runId"], a["state"]) for a in book.approvals()] == [("run-exec", "allowed")]
    assert book.transcript("agent:main:subscribed") == []  # it was reset
    assert [text for _, text in book.transcript()] == [
        *("Say hello", REPLY, "@think", REPLY, "@exec", after_exec, "@slow", "tick0 tick1")
    ]
    assert len(book.events("health")) == 1
    assert book.events("tick") == []

    book.compact()
    folded = book.read_models()
    rebuild(book.db)
    assert book.read_models() == folded


def test_a_run_does_not_end_on_lifecycle_events(book):
    book.append(
        started("r"), agent("r", "lifecycle", phase="error"), agent("r", "lifecycle", phase="end")
    )

    assert book.run("r")["state"] == "running"


def test_a_recovered_ending_is_left_out_once_the_run_has_ended(book):
    book.append(started("r"), chat("r", "final", "Live"))

    assert book.append(chat("r", "final", "Recovered", recovered=True)) == [0]
    assert book.transcript() == [("user", "Hi"), ("assistant", "Live")]


def test_an_interrupted_run_keeps_its_last_draft(book):
    book.append(started("r"), chat("r", "delta", "Half a"), chat("r", "delta"))
    book.append(chat("r", "error", stopReason="interrupted", errorMessage="Lost."))

    run = book.run("r")
    assert (run["state"], run["text"], run["error"]) == ("interrupted", "Half a", "Lost.")


def test_an_empty_final_is_a_merge_only_when_the_session_is_busy(book):
    book.append(started("quiet"), chat("quiet", "final"))
    book.append(started("busy"), started("elsewhere", session="agent:main:b"), started("late"))
    book.append(chat("elsewhere", "final", session="agent:main:b"), chat("late", "final"))

    states = {id_: book.run(id_)["state"] for id_ in ("quiet", "elsewhere", "late")}
    assert states == {"quiet": "done", "elsewhere": "done", "late": "merged"}
    assert book.run("late")["mergedInto"] == "busy"


def test_a_run_lasts_until_every_follow_up_has_ended(book):
    def link(number):
        return asked(f"a{number}"), own(
            RunLinked(approval_id=f"a{number}", follow_up_id=f"f{number}")
        )

    book.append(started("r"), *link(1), chat("r", "final"), agent("f1", "lifecycle", phase="start"))
    book.append(*link(2), chat("f1", "final", "One"))
    assert book.run("r")["endedAt"] is None

    book.append(chat("f2", "final", "Two"), agent("f2", "lifecycle", phase="end"))
    assert (book.run("r")["state"], book.run("r")["text"]) == ("done", "Two")
    assert [e["runId"] for e in book.events("run.started")] == ["r"]


def test_an_approval_is_asked_and_answered_once(book):
    answers = [
        event("exec.approval.resolved", {"id": "x", "decision": d}) for d in ("deny", "allow-once")
    ]

    assert book.append(asked("x"), asked("x"), *answers, asked("x")) == [1, 3, 4]
    assert [(a["state"], a["decision"]) for a in book.approvals()] == [("denied", "deny")]


def test_each_of_our_messages_takes_one_echo(book):
    book.append(
        started("r", "go"), said("user", "undergo", "m0"), said("user", "[Mon 9:00] go", "m1")
    )
    book.append(said("user", "go", "m2"), said("user", "go", "m2"))

    assert book.transcript() == [("user", "go"), ("user", "undergo"), ("user", "go")]


def test_restating_what_is_known_adds_nothing(book):
    state = [own(Connection(status=STATUS_CONNECTED)), own(ROSTER)]
    names = own(RuntimeProfiles(names=["a", "b"], default="a"), "")

    assert book.append(*state, *state, names) == [2, 3, 4]


def test_the_fleet_shows_what_each_agent_is_doing(book):
    states = []
    for document in (
        own(ROSTER),
        own(Connection(status=STATUS_CONNECTED)),
        started("r"),
        asked("x"),
    ):
        book.append(document)
        (listed,) = agents.list_agents(book.db, ListAgentsRequest()).agents
        states.append(listed.State.Name(listed.state))

    assert states == ["STATE_OFFLINE", "STATE_IDLE", "STATE_RUNNING", "STATE_WAITING"]


def test_deleting_a_profile_closes_its_work_and_keeps_its_history(book):
    book.append(own(ROSTER), started("r"), asked("x"), started("r", profile="b"))

    book.append(own(RuntimeProfiles(names=["b"], default="b"), ""))

    assert (book.run("r")["state"], book.run("r", "b")["state"]) == ("interrupted", "running")
    assert book.approvals()[0]["state"] == "expired"
    assert not agents.list_agents(book.db, ListAgentsRequest()).agents
    assert profiles.resolve(book.db, "") == "b"
    assert book.transcript() == [("user", "Hi")]


@pytest.mark.parametrize(
    "name", ["chat", "agent", "exec.approval.requested", "session.message", "new"]
)
@pytest.mark.parametrize(
    "payload",
    [
        *(None, 7, "text", [], {}, {"runId": 7}, {"sessionKey": ["x"]}, {"key": {}, "state": []}),
        {"runId": "r", "sessionKey": SESSION, "state": "delta", "stream": "assistant", "data": 1},
        {"runId": "r", "sessionKey": SESSION, "state": "final", "message": 7},
        {
            "id": "x",
            "createdAtMs": 1e30,
            "message": {"role": "assistant", "usage": {"input": 10**30}},
        },
    ],
)
def test_a_payload_of_any_shape_is_logged_as_it_is(book, name, payload):
    assert book.append(event(name, payload), chat("r", "aborted")) == []

    assert book.events(name)[0]["payload"] == payload
    book.compact()


def test_a_reply_that_was_cut_off_is_a_failure(book):
    book.append(chat("r", "final", "Half a", stopReason="length"))

    assert (book.run("r")["state"], book.run("r")["text"]) == ("failed", "Half a")


def test_an_odd_count_does_not_cost_the_reply(book):
    book.append(chat("r", "final", message={"content": "Whole", "usage": {"input": None}}))

    assert (book.run("r")["state"], book.run("r")["text"]) == ("done", "Whole")


def test_open_work_stays_small(book):
    book.append(
        started("r", "x" * 10**6), chat("r", "delta", "y" * 10**6), asked("a", command="z" * 10**6)
    )

    assert runs.open_work(book.db, GetOpenWorkRequest(profile="a")).ByteSize() < 5000

"""The cases that a live gateway cannot be steered into. tests/system has the rest."""

import json

import pytest

from clawplane.adapter.gateway.dialect import Dialect
from clawplane.adapter.gateway.recovery import (
    GRACE_MS,
    PATIENCE_MS,
    Session,
    Times,
    Waited,
    recover,
)
from clawplane.core.clock import to_timestamp
from clawplane.v1.approval_pb2 import Approval
from clawplane.v1.log_pb2 import GetOpenWorkResponse
from clawplane.v1.run_pb2 import Run
from tests.clients import text_of

T = 1_000_000


def run(run_id="r", message="Go", at=T, **fields):
    times = {"started_at": to_timestamp(at), "updated_at": to_timestamp(at)}
    return Run(run_id=run_id, message=message, **times, **fields)


def user(text="Go", at=T + 10, **fields):
    return {"role": "user", "content": text, "timestamp": at, **fields}


def reply(text, stop="stop", **fields):
    return {"role": "assistant", "content": text, "stopReason": stop, **fields}


def endings(runs, messages, now=T + 1000, booted_at=0, links=(), protocol=3, **session):
    documents = [json.dumps(message).encode() for message in messages]
    work = GetOpenWorkResponse(runs=runs, links=links)
    found = recover(
        Session("s", documents, **session), work, Times(now, booted_at, None), Dialect(protocol)
    )
    return {
        e["runId"]: (
            "interrupted" if e.get("stopReason") == "interrupted" else e["state"],
            e.get("mergedInto") or text_of(e.get("message", {})),
        )
        for _, e, _ in found
    }


def test_an_earlier_turn_with_the_same_text_is_not_the_runs():
    earlier = [user(at=T - 5000), reply("Old")]

    assert endings([run()], earlier) == {}
    assert endings([run()], [*earlier, user(), reply("New")]) == {"r": ("final", "New")}


def test_the_gateways_clock_may_differ_from_ours():
    messages = [user(at=T + 55_000), reply("Old"), user(at=T + 60_010), reply("New")]

    assert endings([run()], messages, skew_ms=60_000) == {"r": ("final", "New")}


def test_runs_with_the_same_text_get_a_turn_each():
    messages = [user(), reply("First"), user(at=T + 20), reply("Second")]

    assert endings([run("a"), run("b")], messages) == {
        "a": ("final", "First"),
        "b": ("final", "Second"),
    }


def test_a_reply_around_tool_calls_is_joined():
    messages = [user(), reply("Looking.", "toolUse"), {"role": "toolResult"}, reply("Found.")]

    assert endings([run()], messages) == {"r": ("final", "Looking.\n\nFound.")}
    assert endings([run()], messages[:3]) == {}


def test_an_error_is_no_ending_while_the_gateway_retries():
    messages = [user(), reply("", "error")]

    assert endings([run()], messages, busy=True) == {}
    assert endings([run()], messages) == {"r": ("error", "")}


def test_a_reply_that_the_history_withholds_is_not_passed_off_as_the_answer():
    messages = [user(), reply("[chat.history omitted: message too large]")]

    assert endings([run()], messages) == {"r": ("interrupted", "")}


def test_a_steered_message_was_merged():
    steered = user(idempotencyKey="r:user", __openclaw={"steerTargetRunId": "other"})

    assert endings([run()], [steered], protocol=4) == {"r": ("final", "other")}


def test_a_session_that_is_busy_with_another_run_after_a_restart():
    state = {"busy": True, "active_ids": frozenset({"new"}), "booted_at": T + 1, "protocol": 4}

    assert endings([run()], [user(idempotencyKey="r:user")], **state) == {"r": ("interrupted", "")}


def test_an_ending_with_no_reply_is_success_only_if_none_was_due():
    waited = {"r": Waited("ok")}

    assert endings([run(message=None)], [], waited=waited) == {"r": ("final", "")}
    assert endings([run(text="Half")], [], waited=waited) == {"r": ("interrupted", "")}


def test_a_message_that_was_changed_past_knowing_is_found_by_its_reply():
    messages = [user("Other"), reply("No"), user("[redacted]"), reply("Half and the rest")]

    assert endings([run(text="Half")], messages) == {"r": ("final", "Half and the rest")}


@pytest.mark.parametrize(
    ("message", "approval", "patience"),
    [
        ("Go", None, GRACE_MS),
        (None, None, PATIENCE_MS),
        ("Go", "APPROVAL_STATE_DENIED", GRACE_MS),
        ("Go", "APPROVAL_STATE_ALLOWED", PATIENCE_MS),
    ],
)
def test_a_run_with_no_trace_is_given_up_in_the_end(message, approval, patience):
    link = {"approval": Approval(run_id="r", state=approval), "follow_up_id": "r"}
    links = [link] if approval else []

    assert endings([run(message=message)], [], T + patience - 1, links=links) == {}
    assert endings([run(message=message)], [], T + patience, links=links) == {
        "r": ("interrupted", "")
    }

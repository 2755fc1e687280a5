import json

import msgspec
import pytest

from clawplane.core import clock, codec
from clawplane.core.errors import InvalidArgument
from clawplane.v1.approval_pb2 import Approval, ListApprovalsRequest
from clawplane.v1.error_pb2 import Error
from clawplane.v1.gateway_pb2 import CallGatewayResponse
from clawplane.v1.run_pb2 import ListRunsRequest, SendMessageRequest
from clawplane.v1.status_pb2 import Summary
from clawplane.v1.transcript_pb2 import GetTranscriptRequest


def written(message):
    return json.loads(msgspec.json.encode(codec.to_json(message)))


def from_query(kind, **query):
    return codec.from_json(codec.from_query(query, kind.DESCRIPTOR), kind)


def test_studios_conventions():
    summary = Summary(status="STATUS_CONNECTED", outbox_head=2**40, as_of=clock.to_timestamp(1001))

    assert written(summary) == {
        "status": "connected",
        "reason": None,
        "asOf": "1970-01-01T00:00:01.001Z",
        "outboxHead": 2**40,
    }


def test_absent_is_apart_from_null_and_raw_json_is_in_place():
    assert written(Error(message="No.", details=b'{"a":[1]}')) == {
        "error": "No.",
        "code": "",
        "temporary": False,
        "details": {"a": [1]},
    }
    assert written(CallGatewayResponse(payload=b"[1]")) == [1]


def test_a_message_survives_the_round_trip():
    approval = Approval(
        id="x",
        state="APPROVAL_STATE_DENIED",
        allowed_decisions=["DECISION_ALLOW_ONCE"],
        created_at=clock.to_timestamp(1_798_873_445_443),
    )

    assert written(approval)["allowedDecisions"] == ["allow-once"]
    assert codec.from_json(written(approval), Approval) == approval


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        (SendMessageRequest, {"deliver": "false"}, "deliver must be boolean."),
        (SendMessageRequest, {"profile": 1}, "profile must be a string."),
        (ListRunsRequest, {"limit": True}, "limit must be a number."),
        (ListRunsRequest, {"limit": float("nan")}, "limit must be a number."),
        (Approval, {"allowedDecisions": "deny"}, "allowedDecisions must be an array."),
        (
            ListApprovalsRequest,
            {"state": "open"},
            "state must be one of: pending, allowed, denied, expired.",
        ),
    ],
)
def test_a_wrong_type_names_its_field(kind, data, message):
    with pytest.raises(InvalidArgument) as caught:
        codec.from_json(data, kind)

    assert (caught.value.message, caught.value.field) == (message, *data)


def test_studios_query_values_are_never_an_error():
    request = from_query(
        GetTranscriptRequest,
        limit="x",
        scanLimit="7.9",
        turnLimit="1e99",
        includeTools="maybe",
        includeThinking="Off",
    )

    assert request == GetTranscriptRequest(
        scan_limit=7, turn_limit=2**31 - 1, include_thinking=False
    )

import pytest

from clawplane.core.errors import InvalidArgument
from clawplane.core.validation import validate
from clawplane.v1.approval_pb2 import ResolveApprovalRequest
from clawplane.v1.event_pb2 import StreamEventsRequest
from clawplane.v1.run_pb2 import AbortRunRequest, ListRunsRequest, SendMessageRequest


def test_names_are_trimmed_and_messages_are_not():
    request = SendMessageRequest(session_key=" s\n", message=" hi\n", idempotency_key="k")

    validate(request)

    assert (request.session_key, request.message) == ("s", " hi\n")


@pytest.mark.parametrize(
    ("request_", "field", "message"),
    [
        (AbortRunRequest(session_key=" "), "sessionKey", "sessionKey is required."),
        (ResolveApprovalRequest(id="x"), "decision", "id and valid decision are required."),
        (
            SendMessageRequest(session_key="s", message=" \n", idempotency_key="k"),
            "message",
            "sessionKey, message, and idempotencyKey are required.",
        ),
        (ResolveApprovalRequest(id="x", decision=9), "decision", "decision must be one of"),
        (AbortRunRequest(session_key="x" * 1025), "sessionKey", "sessionKey must be at most 1,024"),
        (ListRunsRequest(limit=-1), "limit", "limit must not be negative."),
        (
            StreamEventsRequest(filter={"agent_id": "a\0b"}),
            "filter.agentId",
            "agentId must not hold",
        ),
    ],
)
def test_a_refusal_names_the_field(request_, field, message):
    with pytest.raises(InvalidArgument, match=message) as caught:
        validate(request_)

    assert caught.value.field == field


def test_a_missing_choice_lists_the_choices():
    with pytest.raises(InvalidArgument) as caught:
        validate(ResolveApprovalRequest(id="x"))

    assert caught.value.remedy == "Use one of: allow-once, allow-always, deny."

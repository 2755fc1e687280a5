import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from grpc_status import rpc_status

from clawplane.core.rpcs import RPCS
from clawplane.v1 import event_pb2, event_pb2_grpc, gateway_pb2, run_pb2
from clawplane.v1.error_pb2 import Error


async def failure(api, rpc, request=b"", metadata=None):
    """Returns the status, and the detail as a standard client reads it."""
    call = api.channel.unary_stream(rpc.path)(request, metadata=metadata)
    with pytest.raises(grpc.aio.AioRpcError):
        await call.read()
    error = Error()
    if status := await rpc_status.aio.from_call(call):
        status.details[0].Unpack(error)
    return await call.code(), error


@pytest.mark.parametrize(
    ("request_", "status", "field"),
    [
        (run_pb2.SendMessageRequest(session_key="s"), grpc.StatusCode.INVALID_ARGUMENT, "message"),
        (event_pb2.WatchRunRequest(run_id="完" * 1000), grpc.StatusCode.NOT_FOUND, "runId"),
        (
            gateway_pb2.CallGatewayRequest(method="node.invoke"),
            grpc.StatusCode.PERMISSION_DENIED,
            "method",
        ),
    ],
    ids=["validation", "a stream's", "allowlist"],
)
async def test_an_error_has_a_status_and_a_typed_detail(api, request_, status, field):
    code, error = await failure(
        api, RPCS[type(request_)], request_.SerializeToString(), api.metadata
    )

    assert (code, error.field) == (status, field)


async def test_bytes_that_are_no_request_are_refused(api):
    status, _ = await failure(api, RPCS[run_pb2.GetRunRequest], b"\xff", api.metadata)

    assert status == grpc.StatusCode.INVALID_ARGUMENT


async def test_health_is_open_and_reflection_lists_only_what_is_public(api):
    request = health_pb2.HealthCheckRequest(service="clawplane.v1.RunService")
    checked = await health_pb2_grpc.HealthStub(api.channel).Check(request)
    assert checked.status == checked.SERVING

    reflect = reflection_pb2_grpc.ServerReflectionStub(api.channel).ServerReflectionInfo
    question = [reflection_pb2.ServerReflectionRequest(list_services="")]
    (answer,) = [response async for response in reflect(question, metadata=api.metadata)]
    names = {service.name for service in answer.list_services_response.service}
    assert {n for n in names if n.startswith("clawplane")} == {
        r.service for r in RPCS.values() if r.public
    }
    # It asks nothing, as gRPC reports a write that crosses the refusal as INTERNAL.
    assert await reflect().code() == grpc.StatusCode.UNAUTHENTICATED


async def test_the_typed_stream_replays_and_follows(api):
    run_id = await api.send("Look", "agent:researcher:main")
    request = event_pb2.StreamEventsRequest(filter={"agent_id": "researcher"})
    call = event_pb2_grpc.EventServiceStub(api.channel).StreamEvents(request, metadata=api.metadata)

    events = []
    while not (events and events[-1].HasField("run_ended")):
        events += (await call.read()).events
    call.cancel()

    assert [event.id for event in events] == sorted({event.id for event in events})
    assert [e.run_started.message for e in events if e.HasField("run_started")] == ["Look"]
    calls = [e.gateway_event.tool_call for e in events if e.gateway_event.HasField("tool_call")]
    assert [(call.name, call.finished) for call in calls] == [("search", False), ("search", True)]
    assert (events[-1].run_id, events[-1].run_ended.state) == (run_id, run_pb2.RUN_STATE_DONE)

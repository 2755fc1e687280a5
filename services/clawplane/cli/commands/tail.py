"""`clawplane tail`."""

from datetime import UTC
from typing import Annotated

import typer

from clawplane.cli.flags import Agent, Profile, command, flag
from clawplane.cli.output import clipped, line, print_json
from clawplane.cli.plane import Plane
from clawplane.cli.remote import resuming
from clawplane.core import codec
from clawplane.core.addresses import ALL_PROFILES
from clawplane.core.client import Client
from clawplane.core.documents import type_of
from clawplane.v1.event_pb2 import Event, EventFilter, StreamEventsRequest, StreamEventsResponse
from clawplane.v1.status_pb2 import GetSummaryRequest, GetSummaryResponse

app = typer.Typer()

_BACKLOG = 20
_WIDTH = 200


@command(app)
def tail(
    plane: Plane,
    profile: Profile = "",
    agent: Agent = "",
    session: Annotated[str, flag("session", "Only the session with this key.")] = "",
    after: Annotated[int | None, flag("after", "Replay from this event id.", min=0)] = None,
) -> None:
    """Follow the event log. Streamed pieces of replies are shown only with --json."""
    wanted = EventFilter(profile=profile or ALL_PROFILES, agent_id=agent, session_key=session)
    plane.run(_follow, wanted, after, plane.json)


async def _follow(client: Client, wanted: EventFilter, after: int | None, as_json: bool) -> None:
    # This also fails at once if nothing is running, where the stream would wait.
    head = (await client.call(GetSummaryRequest(), GetSummaryResponse)).summary.outbox_head
    cursor = max(0, head - _BACKLOG) if after is None else after

    def request() -> StreamEventsRequest:
        return StreamEventsRequest(filter=wanted, after_id=cursor, from_start=not cursor)

    async for batch in resuming(client, request, StreamEventsResponse):
        for event in batch.events:
            cursor = event.id
            if as_json:
                print_json({"id": event.id, "event": codec.to_json(event)})
            elif words := _describe(event):
                time = event.time.ToDatetime(UTC).astimezone().strftime("%H:%M:%S")
                who = "/".join(filter(None, (event.profile, event.agent_id))) or "-"
                print(line(f"{event.id:>7}  {time}  {who}  {words}"), flush=True)


def _describe(event: Event) -> str:
    """Empty for the many events that only show a reply being written."""
    name = event.WhichOneof("body")
    if name != "gateway_event":
        fields = codec.to_json(getattr(event, name))
        fields["agents"] = " ".join(agent["agentId"] for agent in fields.get("agents", ()))
        fields["names"] = " ".join(fields.get("names", ()))
        shown = (f"{key}={value}" for key, value in fields.items() if value and key != "sessionKey")
        return clipped(" ".join((type_of(event.json).decode(), *shown)), _WIDTH)
    heard = event.gateway_event
    match heard.WhichOneof("view"):
        case "approval":
            state = codec.to_json(heard.approval)["state"]
            return f"approval {state} id={heard.approval.id} {heard.approval.command}"
        case "tool_call":
            call = heard.tool_call
            return f"tool {call.name} {'finished' if call.finished else 'started'}"
        case "reply" if heard.last:
            return clipped(f"reply {heard.reply}", _WIDTH)
    return "" if heard.name in ("chat", "agent", "session.message") else heard.name

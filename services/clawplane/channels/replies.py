"""Works out the calls that a delivery takes."""

import asyncio
from contextlib import suppress

from clawplane.channels import deliveries, drafts
from clawplane.channels.connection import Connection
from clawplane.channels.deliveries import Delivery, Step
from clawplane.channels.spans import Span
from clawplane.channels.store import Store
from clawplane.core import parts
from clawplane.core.client import Client
from clawplane.core.clock import now_ms
from clawplane.core.errors import NotFound
from clawplane.v1.job_pb2 import GetJobRequest, GetJobResponse
from clawplane.v1.turn_pb2 import ListTurnsRequest, ListTurnsResponse, Part

# A longer reply would flood the chat, so it goes as its start and a file.
_LONGEST, _START = 60_000, 3000
_QUICK_LENGTH = 2000


async def steps_of(
    delivery: Delivery, connection: Connection, store: Store, client: Client
) -> list[Step]:
    if delivery.kind == "reply":
        return await _of_reply(delivery, connection, store, client)
    if delivery.kind == "outcome":
        asked = await store(deliveries.find, "key = ?", delivery.amends)
        return _of_outcome(delivery, connection, asked)
    messages = connection.messages(delivery.spans, with_buttons=bool(delivery.buttons))
    steps = [Step("post", text) for text in messages]
    steps[-1].buttons = delivery.buttons
    return steps


async def _of_reply(
    delivery: Delivery, connection: Connection, store: Store, client: Client
) -> list[Step]:
    job = (await client.call(GetJobRequest(job_id=delivery.job_id), GetJobResponse)).job
    text = drafts.shown(job.text)
    too_long = len(text) > _LONGEST
    shown = text[:_START] + "…" if too_long else text

    def render() -> list[str]:
        return connection.messages(drafts.spans_of(shown))

    messages = await asyncio.to_thread(render) if len(shown) > _QUICK_LENGTH else render()
    steps = [Step("post", message) for message in messages]
    draft, is_last = await store(drafts.find, job.job_id, delivery)
    if draft and is_last and steps:
        steps[0].how, steps[0].message_id = "edit", draft
    elif draft:  # an answer that took its place would be out of sight, and would alert nobody
        steps.append(Step("delete", message_id=draft))
    delivery.agent, delivery.session_key = f"{job.profile}/{job.agent_id}", job.session_key
    delivery.run_id, delivery.preview = job.run_id, deliveries.preview_of([Span(text)])
    named = "\n".join(part.text for part in parts.media_in(job.text))
    return [*steps, *[Step("attach", text)] * too_long, Step("look", named)]


async def files_of(
    delivery: Delivery, look: Step, connection: Connection, client: Client, unit: float
) -> list[Step]:
    """A gateway leaves `MEDIA:` lines out of a reply. Protocol 3 reports them after its end."""
    await asyncio.sleep(min(unit, max(0, unit - (now_ms() - delivery.created_at) / 1000)))
    profile = delivery.agent.partition("/")[0]
    request = ListTurnsRequest(
        profile=profile, session_key=delivery.session_key, run_id=delivery.run_id
    )
    paths = look.text.splitlines()
    with suppress(NotFound):  # its profile has been removed
        for turn in (await client.call(request, ListTurnsResponse)).turns:
            paths += (p.text for p in turn.parts if p.kind in (Part.KIND_IMAGE, Part.KIND_FILE))
    return [_of_file(path, connection) for path in dict.fromkeys(paths)]


def _of_file(path: str, connection: Connection) -> Step:
    """An address that a model wrote is never fetched."""
    if "://" in path:
        return Step("post", connection.messages([Span(path)])[0])
    return Step("upload", path)


def _of_outcome(delivery: Delivery, connection: Connection, asked: Delivery | None) -> list[Step]:
    if not (asked and asked.steps and (last := asked.steps[-1]).mark == "sent"):
        return []
    (outcome,) = connection.messages(delivery.spans)
    if connection.platform.edits:
        return [Step("edit", f"{last.text}\n{outcome}", last.message_id)]
    return [Step("post", f"{last.text}\n{outcome}")]

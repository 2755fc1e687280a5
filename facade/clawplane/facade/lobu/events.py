"""A session's events, as Lobu's stream has them."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec

from clawplane.core import clock
from clawplane.core.client import Client
from clawplane.core.errors import NotFound
from clawplane.core.fields import words_of
from clawplane.core.words import added_to
from clawplane.v1 import job_pb2
from clawplane.v1.approval_pb2 import DECISION_ALLOW_ALWAYS
from clawplane.v1.event_pb2 import Event, EventFilter, StreamEventsRequest, StreamEventsResponse
from clawplane.v1.job_pb2 import GetJobRequest, GetJobResponse, Job
from clawplane.v1.turn_pb2 import ListTurnsRequest, ListTurnsResponse

# A client sends its message first and connects after, so a stream starts this long ago.
_REPLAY_MS = 120_000
_REPLAYED_TURNS, _REPLAYED_IDS = 30, 2000
_STATES = words_of(job_pb2.JobState.DESCRIPTOR)


def frame(name: str, /, **fields: object) -> bytes:
    data = msgspec.json.encode({"type": name, **fields, "timestamp": clock.now_ms()})
    return b"event: %s\ndata: %s\n\n" % (name.encode(), data)


class Translator:
    def __init__(self, client: Client, profile: str, session_key: str) -> None:
        self._client = client
        self._filter = EventFilter(profile=profile, session_key=session_key)
        # By job: what its client calls the message, and the reply as far as it was sent.
        self._message_ids: dict[str, str] = {}
        self._sent: dict[str, str] = {}
        # Of the approvals up to this event, only those that still wait are replayed.
        self._head = 0
        self._pending: set[str] = set()

    async def frames(self) -> AsyncGenerator[bytes]:
        since = clock.now_ms() - _REPLAY_MS
        request = StreamEventsRequest(
            filter=self._filter, after_id=await self._start(since), from_start=True
        )
        async with aclosing(self._client.stream(request, StreamEventsResponse)) as pages:
            async for page in pages:
                for event in page.events:
                    if clock.from_timestamp(event.time) >= since or event.gateway_event.approval.id:
                        yield await self._translate(event)

    async def _start(self, since: int) -> int:
        asked = ListTurnsRequest(
            profile=self._filter.profile,
            session_key=self._filter.session_key,
            limit=_REPLAYED_TURNS,
        )
        listed = await self._client.call(asked, ListTurnsResponse)
        self._pending = {
            part.approval.id
            for turn in listed.turns
            for part in turn.parts
            if part.approval.id and not part.approval.HasField("ended_at")
        }
        self._head = listed.head
        recent = [
            turn for turn in listed.turns if clock.from_timestamp(turn.started_at) >= since
        ] or listed.turns[-1:]
        starts = (part.id - 1 for turn in recent for part in turn.parts if part.id)
        return max(0, min([listed.head - _REPLAYED_IDS, *starts]))

    async def _translate(self, event: Event) -> bytes:
        heard, changed = event.gateway_event, event.job_changed
        job_id = changed.job_id or event.run_id.partition(":")[0]
        if heard.name == "exec.approval.requested":
            if event.id <= self._head and heard.approval.id not in self._pending:
                return b""
            always = ["always"] * (DECISION_ALLOW_ALWAYS in heard.approval.allowed_decisions)
            return frame(
                "tool-approval",
                requestId=heard.approval.id,
                mcpId=event.profile,
                toolName="exec",
                args={"command": heard.approval.command, "cwd": heard.approval.cwd},
                grantPattern=heard.approval.command,
                durationOptions=["1h", *always],
            )
        if not (heard.reply or changed.job_id):
            return b""
        if job_id not in self._message_ids:
            self._message_ids[job_id] = (await self._job(job_id)).reference or job_id
        if heard.reply:
            return self._output(job_id, heard.reply)
        id_ = self._message_ids[job_id]
        if changed.state in (job_pb2.JOB_STATE_QUEUED, job_pb2.JOB_STATE_RUNNING):
            return frame("status", status=_STATES[changed.state], messageId=id_)
        if changed.state == job_pb2.JOB_STATE_DONE:
            last = self._output(job_id, (await self._job(job_id)).text)
            last += frame("complete", messageId=id_, processedMessageIds=[id_])
        else:
            last = frame("error", error=changed.error, messageId=id_)
        self._sent.pop(job_id, None)
        del self._message_ids[job_id]
        return last

    def _output(self, job_id: str, text: str) -> bytes:
        if not (piece := added_to(self._sent.get(job_id, ""), text.strip())):
            return b""
        self._sent[job_id] = text.strip()
        return frame("output", type="delta", content=piece, messageId=self._message_ids[job_id])

    async def _job(self, job_id: str) -> Job:
        with suppress(NotFound):  # it is a run that no job started
            return (
                await self._client.call(GetJobRequest(job_id=job_id or "-"), GetJobResponse)
            ).job
        return Job()

"""A client of chat completions sends its whole conversation each time. An agent keeps its own.

This finds the session that already holds the conversation, so that only the new message is sent.
It keeps no state: a run's id starts with a digest of the conversation that led to it.
"""

import hashlib
import secrets
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress

import msgspec
from google.protobuf.message import Message

from clawplane.core import addresses
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError, RuntimeRefused
from clawplane.core.rpcs import RPCS
from clawplane.facade.openai import Said
from clawplane.facade.tokens import Grant
from clawplane.v1 import run_pb2
from clawplane.v1.agent_pb2 import Agent
from clawplane.v1.event_pb2 import WatchRunRequest, WatchRunResponse
from clawplane.v1.log_pb2 import ListMessagesRequest, ListMessagesResponse
from clawplane.v1.run_pb2 import AbortRunRequest, ListRunsRequest, ListRunsResponse

# How far back among an agent's runs a conversation is looked for.
_RECENT_RUNS = 100
_RECENT_MESSAGES = 20
_INSTRUCTIONS, _EARLIER, _NEW = (
    "(Instructions)\n",
    "(The conversation so far)\n",
    "(The new message)\n",
)


class NoAnswer(RuntimeRefused):
    """The run began, so asking again would have the agent do its work twice."""


class Conversations:
    def __init__(self, client: Client) -> None:
        self._client = client
        # Sessions that are being continued, so that a second branch gets one of its own.
        self._taken: set[str] = set()

    async def send(
        self, grant: Grant, agent: Agent, said: Sequence[Said], name: str, key: str
    ) -> AbortRunRequest:
        """`name` is the client's for the conversation, and `key` for this request. Either may be
        empty. Returns what would stop the run."""
        if name:
            session = _session_key(agent, grant, "chat", name)
        else:
            session = await self._find(grant, agent, said)
        nonce = _digest(grant, agent.agent_id, key or secrets.token_hex())
        request = run_pb2.SendMessageRequest(
            profile=agent.profile,
            session_key=session or _session_key(agent, grant, "api", secrets.token_hex()),
            idempotency_key=f"{_digest(grant, said)}-{nonce}",
        )
        self._taken.add(session)
        try:
            request.message = _news(said, await self._heard(agent, session) if session else ())
            await self._call(grant, request)
        finally:
            self._taken.discard(session)
        return AbortRunRequest(
            profile=agent.profile, session_key=request.session_key, run_id=request.idempotency_key
        )

    async def follow(self, profile: str, run_id: str) -> AsyncGenerator[WatchRunResponse]:
        """The last response has the run. Raises `NoAnswer` unless it ended well."""
        while True:
            request = WatchRunRequest(profile=profile, run_id=run_id)
            async with aclosing(self._client.stream(request, WatchRunResponse)) as responses:
                async for response in responses:
                    if not response.HasField("run") or response.run.state == run_pb2.RUN_STATE_DONE:
                        yield response
            if response.run.state == run_pb2.RUN_STATE_DONE:
                return
            if not (run_id := response.run.merged_into):
                raise NoAnswer(response.run.error or "The run was stopped.", "RUN_FAILED")

    async def abort(self, grant: Grant, request: AbortRunRequest) -> None:
        with suppress(PlaneError):  # nobody is left to tell
            await self._call(grant, request)

    async def _call(self, grant: Grant, request: Message) -> None:
        rpc = RPCS[type(request)]
        await self._client.call_bytes(rpc, request.SerializeToString(), grant.caller)

    async def _find(self, grant: Grant, agent: Agent, said: Sequence[Said]) -> str:
        """The key of a session that holds just what came before the last message; else empty."""
        if len(said) < 3 or said[-2].role != "assistant":
            return ""
        query = ListRunsRequest(profile=agent.profile, agent_id=agent.agent_id, limit=_RECENT_RUNS)
        runs = (await self._client.call(query, ListRunsResponse)).runs
        start, reply = _digest(grant, said[:-2]), said[-2].text.strip()
        for key, run in {run.session_key: run for run in reversed(runs)}.items():
            same = run.run_id.startswith(start) and reply.endswith(run.text.strip())
            free = ":api-" in key and key not in self._taken
            if same and free and run.state == run_pb2.RUN_STATE_DONE:
                return key
        return ""

    async def _heard(self, agent: Agent, session: str) -> Sequence[str]:
        """The last messages that the session has answered, the newest first."""
        query = ListMessagesRequest(
            profile=agent.profile, session_key=session, limit=_RECENT_MESSAGES
        )
        messages = (await self._client.call(query, ListMessagesResponse)).messages
        answered = {message.run_id for message in messages if message.role == "assistant"}
        return [m.text for m in reversed(messages) if m.role == "user" and m.run_id in answered]


def _session_key(agent: Agent, grant: Grant, prefix: str, name: str) -> str:
    """No caller can name another's session, or one that was not made here."""
    return addresses.session_key(agent.agent_id, f"{prefix}-{_digest(grant, name)}").lower()


def _digest(grant: Grant, *parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode((grant.digest, parts))).hexdigest()[:20]


def _news(said: Sequence[Said], heard: Sequence[str]) -> str:
    """The last message, after what the session lacks of the rest."""
    *earlier, last = said
    system = "\n\n".join(text for role, text in earlier if role == "system").strip()
    parts = [f"{_INSTRUCTIONS}{system}\n\n"] if system else []
    if heard:
        # They are given again if they have changed, and before they can be trimmed away.
        latest = next((text for text in heard if text.startswith(_INSTRUCTIONS)), "")
        if parts and latest.startswith((parts[0] + _EARLIER, parts[0] + _NEW)):
            return last.text
    elif lines := [f"{r.capitalize()}: {t}\n\n" for r, t in earlier if r != "system" and t.strip()]:
        parts += [_EARLIER, *lines]
    return "".join([*parts, _NEW, last.text]) if parts else last.text

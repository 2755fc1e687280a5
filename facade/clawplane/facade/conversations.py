"""A client of chat completions sends its whole conversation each time. An agent keeps its own.

This finds the session that already holds the conversation, so that only the new message is sent.
It keeps no state: a run's id starts with a digest of the conversation that led to it.
"""

import hashlib
import secrets
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress

import msgspec

from clawplane.core import addresses
from clawplane.core.callers import Caller
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError, RuntimeRefused
from clawplane.core.rpcs import RPCS
from clawplane.facade.openai import Said
from clawplane.v1 import run_pb2
from clawplane.v1.agent_pb2 import Agent
from clawplane.v1.event_pb2 import WatchRunRequest, WatchRunResponse
from clawplane.v1.run_pb2 import AbortRunRequest, ListRunsRequest, ListRunsResponse, Run

# How far back among an agent's runs a conversation is looked for.
_RECENT_RUNS = 100


class NoAnswer(RuntimeRefused):
    """The run began, so asking again would have the agent do its work twice."""


class Conversations:
    def __init__(self, client: Client) -> None:
        self._client = client
        # Sessions that are being continued, so that a second branch gets one of its own.
        self._taken: set[str] = set()

    async def send(
        self, caller: Caller, agent: Agent, said: Sequence[Said], name: str, key: str
    ) -> AbortRunRequest:
        """`name` is the client's for the conversation, and `key` for this request. Either may be
        empty. Returns what would stop the run."""
        if name:
            session = _session_key(agent, caller, "chat", name)
            known = any(not run.refused for run in await self._runs(agent, session, 1))
        else:
            found = await self._find(caller, agent, said)
            session = found or _session_key(agent, caller, "api", secrets.token_hex())
            known = bool(found)
        nonce = _digest(caller, agent.agent_id, key or secrets.token_hex())
        request = run_pb2.SendMessageRequest(
            profile=agent.profile,
            session_key=session,
            message=said[-1].text if known else _retold(said),
            idempotency_key=f"{_digest(caller, said)}-{nonce}",
        )
        self._taken.add(session)
        try:
            await self._client.call_bytes(RPCS[type(request)], request.SerializeToString(), caller)
        finally:
            self._taken.discard(session)
        return AbortRunRequest(
            profile=agent.profile, session_key=session, run_id=request.idempotency_key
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

    async def abort(self, caller: Caller, request: AbortRunRequest) -> None:
        with suppress(PlaneError):  # nobody is left to tell
            await self._client.call_bytes(RPCS[type(request)], request.SerializeToString(), caller)

    async def _find(self, caller: Caller, agent: Agent, said: Sequence[Said]) -> str:
        """The key of a session that holds just what came before the last message; else empty."""
        if len(said) < 3 or said[-2].role != "assistant":
            return ""
        runs = await self._runs(agent, "", _RECENT_RUNS)
        start, reply = _digest(caller, said[:-2]), said[-2].text.strip()
        for key, run in {run.session_key: run for run in reversed(runs)}.items():
            same = run.run_id.startswith(start) and reply.endswith(run.text.strip())
            free = ":api-" in key and key not in self._taken
            if same and free and run.state == run_pb2.RUN_STATE_DONE:
                return key
        return ""

    async def _runs(self, agent: Agent, session_key: str, limit: int) -> Sequence[Run]:
        query = ListRunsRequest(
            profile=agent.profile, agent_id=agent.agent_id, session_key=session_key, limit=limit
        )
        return (await self._client.call(query, ListRunsResponse)).runs


def _session_key(agent: Agent, caller: Caller, prefix: str, name: str) -> str:
    """No caller can name another's session, or one that was not made here."""
    return addresses.session_key(agent.agent_id, f"{prefix}-{_digest(caller, name)}").lower()


def _digest(caller: Caller, *parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode((caller.name, parts))).hexdigest()[:20]


def _retold(said: Sequence[Said]) -> str:
    """The last message, for a session that has not heard the rest."""
    *earlier, last = said
    lines = [f"{role.capitalize()}: {text}" for role, text in earlier if text.strip()]
    if not lines:
        return last.text
    return "\n\n".join(["(The conversation so far)", *lines, "(The new message)", last.text])

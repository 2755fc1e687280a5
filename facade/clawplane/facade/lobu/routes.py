"""The routes under `/api/v1/agents`. Lobu calls a session an agent, and its key an `agentId`."""

import asyncio
import secrets
import time
import uuid
from collections import Counter
from contextlib import aclosing, suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from clawplane.core import attachments, clock, sealed, slash_commands
from clawplane.core.client import Client
from clawplane.core.errors import (
    Forbidden,
    InvalidArgument,
    NotFound,
    PlaneError,
    TooManyAttempts,
    Unauthenticated,
)
from clawplane.core.tasks import background
from clawplane.facade import sse
from clawplane.facade.access import Access
from clawplane.facade.lobu import bodies, events
from clawplane.facade.requests import bearer_of, is_secure, read_body, while_connected
from clawplane.facade.responses import Endpoint, json_response, reporting, status_of
from clawplane.facade.tokens import Grant, Tokens
from clawplane.v1 import approval_pb2, file_pb2, job_pb2, run_pb2, session_pb2
from clawplane.v1 import channel_pb2 as pb
from clawplane.v1.options_pb2 import ROLE_OPERATOR, ROLE_VIEWER, Role

_PATH = "/api/v1/agents"
_TOKEN_START = "session~"
_TOKEN_SECONDS = 86_400
_MOST_STREAMS = 5


class _Visit(NamedTuple):
    # For a session's token, the grant of whoever made it.
    grant: Grant
    found: pb.GetApiSessionResponse
    is_narrow: bool

    @property
    def names(self) -> dict[str, str]:
        return _names_of(self.found.session)


class Lobu:
    def __init__(self, client: Client, access: Access, tokens: Tokens, ping_seconds: float) -> None:
        self._client = client
        self._access = access
        self._tokens = tokens
        self._ping_seconds = ping_seconds
        self._streams: Counter[str] = Counter()

    def routes(self) -> list[tuple[str, str, Endpoint]]:
        table: tuple[tuple[str, str, Endpoint], ...] = (
            ("POST", "", self._create),
            ("POST", "/approve", self._approve),
            ("POST", "/{key}/messages", self._send),
            ("GET", "/{key}/events", self._follow),
            ("GET", "/{key}", self._describe),
            ("DELETE", "/{key}", self._close),
        )
        return [
            (verb, _PATH + path, reporting(endpoint, _error_response))
            for verb, path, endpoint in table
        ]

    async def _create(self, request: Request) -> Response:
        grant, asked = self._grant(request, ROLE_OPERATOR), await bodies.read_create(request)
        user = asked.user_id or (grant.caller.name if asked.agent_id else secrets.token_hex(6))
        opening = pb.OpenApiSessionRequest(
            agent=asked.agent_id, user=user, thread=asked.thread, force_new=asked.force_new
        )
        session = (await self._client.call(opening, pb.OpenApiSessionResponse)).session
        if asked.model:
            change = session_pb2.UpdateSessionRequest(model=asked.model, **_names_of(session))
            await self._client.call(change, session_pb2.UpdateSessionResponse, grant.caller)
        expiry = time.time() + _TOKEN_SECONDS
        token = sealed.seal(
            _TOKEN_START, session.secret + grant.digest, expiry, session.key, grant.caller.name
        )
        url = f"{_origin(request)}{_PATH}/{quote(session.key, safe='')}"
        created = {
            "success": True,
            "agentId": session.key,
            "token": token,
            "expiresAt": int(expiry) * 1000,
            "sseUrl": f"{url}/events",
            "messagesUrl": f"{url}/messages",
        }
        return json_response(created, 201)

    async def _send(self, request: Request) -> Response:
        visit = await self._visit(request, ROLE_OPERATOR)
        (asked, files), session = await bodies.read_message(request), visit.found.session
        text = "\n".join(
            [asked.content or asked.message, *(attachments.line_for(f.name) for f in files)]
        ).strip()
        if not text:
            raise InvalidArgument("content is required.")
        deliver_to, message_id = _chat_of(asked, visit), asked.message_id or str(uuid.uuid4())
        puts = (file_pb2.PutAttachmentRequest(file=file) for file in files)
        submit = job_pb2.SubmitJobRequest(
            agent=session.agent,
            message=slash_commands.as_words(text) if visit.is_narrow else text,
            idempotency_key=f"{session.agent}:{session.session_key}:{message_id}",
            thread=session.session_key,
            reference=message_id,
            deliver_to=deliver_to,
            attachment_ids=[
                (await self._client.call(put, file_pb2.PutAttachmentResponse)).id for put in puts
            ],
        )
        job = await self._client.call(submit, job_pb2.SubmitJobResponse, visit.grant.caller)
        return json_response(
            {"success": True, "messageId": message_id, "jobId": job.job_id, "queued": True}
        )

    async def _follow(self, request: Request) -> ASGIApp:
        visit = await self._visit(request, ROLE_VIEWER)
        if self._streams[visit.found.session.key] >= _MOST_STREAMS:
            raise TooManyAttempts(f"A session can have {_MOST_STREAMS} streams at once.")
        return partial(self._stream, request, visit)

    async def _stream(
        self, request: Request, visit: _Visit, scope: Scope, receive: Receive, send: Send
    ) -> None:
        async def relay() -> None:
            await write(events.frame("connected", agentId=key))
            async with aclosing(events.Translator(self._client, **visit.names).frames()) as frames:
                async for data in frames:
                    if data:
                        await write(data)

        async def ping() -> None:
            """It also ends the stream once its session or token has."""
            while True:
                await asyncio.sleep(self._ping_seconds)
                if (await self._visit(request, ROLE_VIEWER)).names != visit.names:
                    raise NotFound("The session has been replaced.")
                await write(events.frame("ping"))

        key = visit.found.session.key
        self._streams[key] += 1
        try:
            write = await sse.begin(send)
            with suppress(PlaneError):
                async with background(ping(), visit.grant.fail_when_revoked()):
                    await while_connected(receive, relay())
            await sse.end(send)
        finally:
            self._streams -= Counter([key])

    async def _describe(self, request: Request) -> Response:
        visit = await self._visit(request, ROLE_VIEWER)
        session, query = visit.found.session, run_pb2.ListRunsRequest(limit=1, **visit.names)
        runs = (await self._client.call(query, run_pb2.ListRunsResponse)).runs
        agent = {
            "agentId": session.key,
            "userId": session.user,
            "status": "running" if runs and not runs[0].HasField("ended_at") else "idle",
            "createdAt": clock.from_timestamp(session.created_at),
            "lastActivity": clock.from_timestamp(
                runs[0].updated_at if runs else session.created_at
            ),
            "hasActiveConnection": bool(self._streams[session.key]),
        }
        return json_response({"success": True, "agent": agent})

    async def _close(self, request: Request) -> Response:
        key = (await self._visit(request, ROLE_OPERATOR)).found.session.key
        await self._client.call(pb.CloseApiSessionRequest(key=key), pb.CloseApiSessionResponse)
        return json_response({"success": True, "agentId": key})

    async def _approve(self, request: Request) -> Response:
        visit = await self._by_session_token(request)
        grant = visit.grant if visit else self._grant(request, ROLE_OPERATOR)
        asked = bodies.convert(await read_body(request, "request"), bodies.Answer)
        query = approval_pb2.ListApprovalsRequest(id=asked.request_id or "-")
        found = list((await self._client.call(query, approval_pb2.ListApprovalsResponse)).approvals)
        if visit:
            own = visit.names["profile"], visit.names["session_key"]
            found = [one for one in found if (one.profile, one.session_key) == own]
        if not found:
            raise NotFound(f"There is no approval {asked.request_id!r}.")
        answer = approval_pb2.ResolveApprovalRequest(
            profile=found[0].profile if len(found) == 1 else "",
            id=found[0].id,
            decision=_decision_of(asked, found[0], is_narrow=visit is not None),
        )
        await self._client.call(answer, approval_pb2.ResolveApprovalResponse, grant.caller)
        return json_response({"success": True})

    def _grant(self, request: Request, role: Role) -> Grant:
        grant = self._access.by_request(request)
        grant.caller.require(role, "This route")
        return grant

    async def _visit(self, request: Request, role: Role) -> _Visit:
        key = request.path_params["key"]
        if visit := await self._by_session_token(request):
            if visit.found.session.key != key:
                raise Forbidden("This token is another session's.")
            return visit
        return _Visit(self._grant(request, role), await self._find(key), False)

    async def _by_session_token(self, request: Request) -> _Visit | None:
        """It ends with its session, and with the token that made it."""
        token = bearer_of(request)
        if not token.startswith(_TOKEN_START):
            return None
        key, maker, *_ = (*sealed.claims_of(_TOKEN_START, token, time.time()), "", "")
        with suppress(NotFound):
            grant, found = self._tokens.by_name(maker), await self._find(key)
            if grant and sealed.is_signed(found.session.secret + grant.digest, token):
                return _Visit(grant, found, True)
        self._tokens.check_current()
        raise Unauthenticated("The session's token is not valid any more.")

    async def _find(self, key: str) -> pb.GetApiSessionResponse:
        return await self._client.call(pb.GetApiSessionRequest(key=key), pb.GetApiSessionResponse)


def _names_of(session: pb.ApiSession) -> dict[str, str]:
    return {"profile": session.agent.partition("/")[0], "session_key": session.session_key}


def _decision_of(
    asked: bodies.Answer, approval: approval_pb2.Approval, is_narrow: bool
) -> approval_pb2.Decision:
    """No runtime grants for a time, so `1h` and `24h` allow it once."""
    if asked.decision == "deny":
        return approval_pb2.DECISION_DENY
    always = approval_pb2.DECISION_ALLOW_ALWAYS
    if asked.decision == "always" and always in approval.allowed_decisions and not is_narrow:
        return always
    return approval_pb2.DECISION_ALLOW_ONCE


def _chat_of(asked: bodies.Message, visit: _Visit) -> str:
    if asked.platform == "api":
        return ""
    if visit.is_narrow:
        raise Forbidden("A session's token cannot send to a chat platform.")
    if asked.platform not in visit.found.connections:
        raise NotFound(f"The agent has no {asked.platform} connection.")
    return f"{asked.platform}:{visit.found.connections[asked.platform]}:{asked.chat}"


def _origin(request: Request) -> str:
    scheme = "https" if is_secure(request) else "http"
    return f"{scheme}://{request.headers.get('host', '')}"


def _error_response(error: PlaneError) -> Response:
    words = error.explained
    return json_response({"success": False, "error": words}, status_of(error))

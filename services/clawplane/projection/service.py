"""The projection's RPC handlers."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path

from clawplane.core import backups, callers
from clawplane.core.database import Database, migrate, open_database
from clawplane.core.errors import InvalidArgument, ServiceUnavailable
from clawplane.core.files import exclusive
from clawplane.core.retention import FOR_EVER, Retention
from clawplane.core.ring import EVERYTHING, Filter, Scope
from clawplane.core.server import methods_of, serving
from clawplane.core.tasks import Pulse, background
from clawplane.core.validation import validate
from clawplane.projection import (
    agents,
    approvals,
    audit,
    events,
    log,
    profiles,
    pruning,
    runs,
    search,
    sessions,
    store,
    tokens,
    transcripts,
    turns,
    usage,
)
from clawplane.projection.exchanges import list_exchanges
from clawplane.projection.feed import Feed
from clawplane.projection.writer import Writer, imported_through, rebuild
from clawplane.v1 import (
    agent_pb2,
    approval_pb2,
    audit_pb2,
    event_pb2,
    log_pb2,
    run_pb2,
    status_pb2,
    token_pb2,
    transcript_pb2,
    turn_pb2,
    usage_pb2,
)
from clawplane.v1.options_pb2 import OWNER_PROJECTION
from clawplane.v1.run_pb2 import WaitRunResponse

_DEFAULT_WAIT_MS = 600_000
_MAX_WAIT_MS = 3_600_000
# How far a follower's cursor may fall behind while nothing is of interest to it.
_UNTOLD_IDS = 50_000
_ADAPTER_STOPPED = status_pb2.Connection(
    status=status_pb2.STATUS_STOPPED,
    reason="adapter_stopped",
    error="The adapter service is not running.",
    remedy="Start it.",
)


@asynccontextmanager
async def running(
    state_dir: Path, address: str, key: str, rebuilt: bool = False, retention: Retention = FOR_EVER
) -> AsyncIterator[int]:
    """Serves the projection, and yields its port. With `rebuilt`, first refolds the read models."""
    path = state_dir / store.FILE_NAME
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(state_dir, "projection"))
        migrate(path, store.MIGRATIONS)
        writing = await stack.enter_async_context(open_database(path))
        # Reads have a connection of their own, so that they never wait for a commit.
        reading = await stack.enter_async_context(open_database(path))
        if rebuilt:
            await writing.run(rebuild)
        feed = Feed(writing, reading, await reading.run(log.head))
        service = Projection(feed, writing, reading)
        await service.note_adapter_stopped()
        await stack.enter_async_context(
            background(
                feed.compact_forever(),
                retention.apply(lambda cutoff: writing.run(pruning.step, cutoff)),
            )
        )
        methods = methods_of(service) | {"backup": backups.of_files(state_dir, store.FILE_NAME)}
        server = serving(methods, service.audit, OWNER_PROJECTION, address, key)
        yield await stack.enter_async_context(server)


class Projection:
    def __init__(self, feed: Feed, writing: Database, reading: Database) -> None:
        self._feed = feed
        self._write = writing.run
        self._tokens_changed = Pulse()
        self._read = reading.run
        self._producers = 0

    async def note_adapter_stopped(self) -> None:
        """Without this, a dead adapter's profiles would stay `connected` for ever."""
        await self._feed.append(partial(Writer.tell_every_profile, body=_ADAPTER_STOPPED))

    async def audit(self, entry: audit_pb2.AuditEntry, request: object) -> None:
        await self._write(audit.record, entry)

    async def append(
        self, requests: AsyncIterator[log_pb2.AppendRequest]
    ) -> AsyncGenerator[log_pb2.AppendResponse]:
        self._producers += 1
        try:
            async for request in requests:
                appended = await self._feed.append(partial(Writer.append, request=request))
                yield log_pb2.AppendResponse(repeats=appended.repeats)
        finally:
            self._producers -= 1
            if not self._producers:
                with suppress(ServiceUnavailable):  # we are stopping too, and note it at next start
                    await self.note_adapter_stopped()

    async def relay(self, request: log_pb2.RelayRequest) -> log_pb2.RelayResponse:
        await self._feed.append(partial(Writer.relay, batches=request.batches))
        return log_pb2.RelayResponse()

    async def watch_runs(
        self, request: log_pb2.WatchRunsRequest
    ) -> AsyncGenerator[log_pb2.WatchRunsResponse]:
        wanted = "run.started" if request.starts else "run.ended"
        async for scopes in self._feed.listen(wanted):
            names = ({"profile": s.profile, "run_id": s.run_id} for s in scopes or ())
            yield log_pb2.WatchRunsResponse(runs=names, missed=scopes is None)

    async def get_runs(self, request: log_pb2.GetRunsRequest) -> log_pb2.GetRunsResponse:
        return await self._read(runs.get_runs, request)

    async def list_exchanges(
        self, request: log_pb2.ListExchangesRequest
    ) -> log_pb2.ListExchangesResponse:
        return await self._read(list_exchanges, request)

    async def follow_log(
        self, request: log_pb2.FollowLogRequest
    ) -> AsyncGenerator[log_pb2.FollowLogResponse]:
        head = self._feed.ring.head
        told = min(request.after, head) if request.HasField("after") else head
        yield log_pb2.FollowLogResponse(through=told)
        async for page in self._feed.follow(EVERYTHING, told):
            if (found := events.chosen(page, request)) or page.through - told > _UNTOLD_IDS:
                yield log_pb2.FollowLogResponse(events=found, through=(told := page.through))

    async def subscribe(
        self, request: log_pb2.SubscribeRequest
    ) -> AsyncGenerator[log_pb2.SubscribeResponse]:
        ring, cursor = self._feed.ring, -1
        while True:
            page = ring.read(EVERYTHING, cursor)
            if page is None:
                cursor = ring.head
                yield log_pb2.SubscribeResponse(after=cursor, through=cursor)
            elif page.ids:
                indexes = {scope: n for n, scope in enumerate(set(page.scopes))}
                yield log_pb2.SubscribeResponse(
                    after=cursor,
                    through=page.through,
                    ids=page.ids,
                    documents=page.items,
                    scope_indexes=[indexes[scope] for scope in page.scopes],
                    scopes=[scope._asdict() for scope in indexes],
                )
                cursor = page.through
            else:
                await ring.wait()

    async def open_cursor(self, request: log_pb2.OpenCursorRequest) -> log_pb2.OpenCursorResponse:
        validate(request)  # it is a client's, passed on
        return await self._read(events.open_cursor, request.filter, request.after_id)

    async def read_log(self, request: log_pb2.ReadLogRequest) -> log_pb2.ReadLogResponse:
        page = await self._read(log.read, Filter.of(request.filter), request.after, scopes=False)
        return log_pb2.ReadLogResponse(through=page.through, ids=page.ids, documents=page.items)

    async def stream_events(
        self, request: event_pb2.StreamEventsRequest
    ) -> AsyncGenerator[event_pb2.StreamEventsResponse]:
        opened = await self._read(events.open_cursor, request.filter, request.after_id)
        if opened.reset:
            scope = Scope("runtime.reset", opened.filter.profile)
            reset = events.to_event(opened.cursor, scope, opened.reset)
            yield event_pb2.StreamEventsResponse(events=[reset])
        cursor = 0 if request.from_start and not request.after_id else opened.cursor
        async for page in self._feed.follow(Filter.of(opened.filter), cursor):
            if page.ids:
                yield event_pb2.StreamEventsResponse(events=events.to_events(page))

    async def watch_run(
        self, request: event_pb2.WatchRunRequest
    ) -> AsyncGenerator[event_pb2.WatchRunResponse]:
        run, start_id, end_id = await self._read(runs.require, request.profile, request.run_id)
        cursor = max(start_id - 1, request.after_id)
        if end_id is None or cursor < end_id:
            wanted = Filter(run.profile, run.agent_id, run_id=run.run_id)
            async for page in self._feed.follow(wanted, cursor):
                if page.ids:
                    yield event_pb2.WatchRunResponse(events=events.to_events(page))
                if any(scope.type == "run.ended" for scope in page.scopes):
                    break
            run = (await self._read(runs.require, run.profile, run.run_id)).run
        yield event_pb2.WatchRunResponse(run=run)

    async def wait_run(self, request: run_pb2.WaitRunRequest) -> WaitRunResponse:
        wait_ms = request.timeout_ms if request.HasField("timeout_ms") else _DEFAULT_WAIT_MS
        if wait_ms > _MAX_WAIT_MS:
            raise InvalidArgument(f"timeoutMs must be at most {_MAX_WAIT_MS}.", field="timeoutMs")
        deadline = asyncio.get_running_loop().time() + wait_ms / 1000
        with self._feed.watching(request.run_id) as ended:
            while True:
                ended.clear()
                found = await self._read(runs.find_by_default, request.profile, request.run_id)
                if found and found.end_id:
                    return _outcome(found.run)
                try:
                    async with asyncio.timeout_at(deadline):
                        await ended.wait()
                except TimeoutError:
                    return WaitRunResponse(
                        run_id=request.run_id, status=WaitRunResponse.STATUS_TIMEOUT
                    )

    async def get_summary(
        self, request: status_pb2.GetSummaryRequest
    ) -> status_pb2.GetSummaryResponse:
        return await self._read(profiles.summary, request.profile)

    async def list_agents(
        self, request: agent_pb2.ListAgentsRequest
    ) -> agent_pb2.ListAgentsResponse:
        return await self._read(agents.list_agents, request)

    async def list_agent_events(
        self, request: event_pb2.ListAgentEventsRequest
    ) -> event_pb2.ListAgentEventsResponse:
        return await self._read(events.list_agent_events, request)

    async def get_run(self, request: run_pb2.GetRunRequest) -> run_pb2.GetRunResponse:
        return await self._read(runs.get_run, request)

    async def list_runs(self, request: run_pb2.ListRunsRequest) -> run_pb2.ListRunsResponse:
        return await self._read(runs.list_runs, request)

    async def get_open_work(
        self, request: log_pb2.GetOpenWorkRequest
    ) -> log_pb2.GetOpenWorkResponse:
        return await self._read(runs.open_work, request)

    async def list_approvals(
        self, request: approval_pb2.ListApprovalsRequest
    ) -> approval_pb2.ListApprovalsResponse:
        return await self._read(approvals.list_approvals, request)

    async def list_messages(
        self, request: log_pb2.ListMessagesRequest
    ) -> log_pb2.ListMessagesResponse:
        return await self._read(transcripts.list_messages, request)

    async def list_turns(self, request: turn_pb2.ListTurnsRequest) -> turn_pb2.ListTurnsResponse:
        return await self._read(turns.list_turns, request)

    async def list_heard_sessions(
        self, request: log_pb2.ListHeardSessionsRequest
    ) -> log_pb2.ListHeardSessionsResponse:
        return await self._read(sessions.list_heard, request.asked)

    async def search(self, request: transcript_pb2.SearchRequest) -> transcript_pb2.SearchResponse:
        return await self._read(search.search, request)

    async def get_usage(self, request: usage_pb2.GetUsageRequest) -> usage_pb2.GetUsageResponse:
        return await self._read(usage.get_usage, request)

    async def list_audit(self, request: audit_pb2.ListAuditRequest) -> audit_pb2.ListAuditResponse:
        return await self._read(audit.list_audit, request)

    async def import_events(
        self, request: event_pb2.ImportEventsRequest
    ) -> event_pb2.ImportEventsResponse:
        await self._read(profiles.require_one, request.profile)
        if any(earlier.id >= later.id for earlier, later in pairwise(request.events)):
            raise InvalidArgument("The ids of events must rise.", field="events")
        appended = await self._feed.append(partial(Writer.import_events, request=request))
        return event_pb2.ImportEventsResponse(
            added=len(request.events) - len(appended.repeats),
            through=await self._read(imported_through, request),
        )

    async def get_caller(self, request: token_pb2.GetCallerRequest) -> token_pb2.GetCallerResponse:
        name, role, *_ = callers.current.get()
        return token_pb2.GetCallerResponse(name=name, role=role, head=await self._read(log.head))

    async def create_token(
        self, request: token_pb2.CreateTokenRequest
    ) -> token_pb2.CreateTokenResponse:
        created = await self._write(tokens.create, request, callers.current.get().name)
        self._tokens_changed.fire()
        return created

    async def revoke_token(
        self, request: token_pb2.RevokeTokenRequest
    ) -> token_pb2.RevokeTokenResponse:
        await self._write(tokens.revoke, request.name)
        self._tokens_changed.fire()
        return token_pb2.RevokeTokenResponse(name=request.name)

    async def list_tokens(
        self, request: token_pb2.ListTokensRequest
    ) -> token_pb2.ListTokensResponse:
        return await self._read(tokens.list_tokens)

    async def watch_tokens(
        self, request: log_pb2.WatchTokensRequest
    ) -> AsyncGenerator[log_pb2.WatchTokensResponse]:
        while True:
            changed = self._tokens_changed.next()
            yield await self._read(tokens.grants)
            await changed.wait()


def _outcome(run: run_pb2.Run) -> WaitRunResponse:
    well = run.state in (run_pb2.RUN_STATE_DONE, run_pb2.RUN_STATE_MERGED)
    return WaitRunResponse(
        run_id=run.run_id,
        status=WaitRunResponse.STATUS_OK if well else WaitRunResponse.STATUS_ERROR,
        ended_at=run.ended_at.ToMilliseconds(),
        error=None if well else run.error or "aborted",
        run=run,
    )

"""The adapter's RPC handlers. Most are a function of one runtime, in their noun's module."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from google.protobuf.message import Message

from clawplane.adapter import (
    agent_files,
    approvals,
    cron,
    deletions,
    earlier,
    gateway_config,
    granted,
    media,
    permissions,
    previews,
    sessions,
    skills,
    transcripts,
)
from clawplane.adapter.agents import Agents
from clawplane.adapter.managed.config import PROFILE
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.runs import Runs
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.trash import Trash
from clawplane.core.addresses import one_profile, split_address
from clawplane.core.client import Client
from clawplane.core.server import Method, methods_of
from clawplane.v1 import approval_pb2, budget_pb2, profile_pb2, status_pb2, trash_pb2, worker_pb2
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.backup_pb2 import BackupRequest
from clawplane.v1.dispatch_pb2 import ManageCronRequest, ManageCronResponse
from clawplane.v1.run_pb2 import SendMessageRequest

OnRuntime = Callable[[Runtime, Any], Awaitable[Message]]

_ON_A_RUNTIME: tuple[OnRuntime, ...] = (
    *(agent_files.get_agent_file, agent_files.set_agent_file),
    *(gateway_config.get_config, gateway_config.list_models),
    *(granted.get_permissions, permissions.update_permissions, permissions.set_exec_approvals),
    *(sessions.list_sessions, sessions.update_session, sessions.reset_session),
    *(skills.list_skills, skills.install_skill, skills.update_skill, skills.remove_skill),
    skills.set_skill_allowlist,
    *(transcripts.get_transcript, transcripts.get_chat_history, previews.get_preview),
    earlier.list_earlier_turns,
)
# With no profile, these do not mean the default one.
_OF_NO_ONE_PROFILE = (
    *(approval_pb2.ResolveApprovalRequest, BackupRequest),
    *(budget_pb2.SetBudgetRequest, budget_pb2.PauseFleetRequest, budget_pb2.ResumeFleetRequest),
)


class Handlers:
    def __init__(
        self, profiles: Profiles, runtimes: Runtimes, outbox: Outbox, client: Client, trash: Trash
    ) -> None:
        self._profiles = profiles
        self._runtimes = runtimes
        self._outbox = outbox
        self._client = client
        self._trash = trash

    def methods(self, runs: Runs, files: media.Media) -> dict[str, Method]:
        functions: dict[str, Any] = {f.__name__: f for f in _ON_A_RUNTIME}
        for part in (runs, files, Agents(self._trash), deletions.Deletions(self._trash)):
            functions |= methods_of(part)
        on_a_runtime = {name: partial(self._on_runtime, f) for name, f in functions.items()}
        return on_a_runtime | methods_of(self)

    async def audit(self, entry: AuditEntry, request: Message) -> None:
        if isinstance(request, profile_pb2.PutProfileRequest | profile_pb2.DeleteProfileRequest):
            entry.profile = request.name
        elif request.DESCRIPTOR.file is worker_pb2.DESCRIPTOR:
            entry.profile = PROFILE
        elif not isinstance(request, _OF_NO_ONE_PROFILE):
            entry.profile = entry.profile or self._runtimes.default
        self._outbox.audit(entry)
        if entry.error or not isinstance(request, SendMessageRequest):  # it shares its run's commit
            await self._outbox.try_to_flush()

    async def resolve_approval(
        self, request: approval_pb2.ResolveApprovalRequest
    ) -> approval_pb2.ResolveApprovalResponse:
        payload = await approvals.resolve(self._runtimes, self._client, request)
        return approval_pb2.ResolveApprovalResponse(payload=payload)

    async def manage_cron(self, request: ManageCronRequest) -> ManageCronResponse:
        name = request.WhichOneof("call") or ""
        response = await self._on_runtime(getattr(cron, name), getattr(request, name))
        return ManageCronResponse(response=response.SerializeToString())

    async def list_trash(self, request: trash_pb2.ListTrashRequest) -> trash_pb2.ListTrashResponse:
        return await deletions.list_trash(self._trash, one_profile(request.profile))

    async def list_profiles(
        self, request: profile_pb2.ListProfilesRequest
    ) -> profile_pb2.ListProfilesResponse:
        return profile_pb2.ListProfilesResponse(profiles=self._runtimes.describe())

    async def put_profile(
        self, request: profile_pb2.PutProfileRequest
    ) -> profile_pb2.PutProfileResponse:
        await self._profiles.put(request)
        await self._runtimes.update()
        await self._runtimes.get(request.name).settled()
        await self._outbox.try_to_flush()
        described = self._runtimes.describe()
        saved = next((profile for profile in described if profile.name == request.name), None)
        return profile_pb2.PutProfileResponse(profile=saved, profiles=described)

    async def delete_profile(
        self, request: profile_pb2.DeleteProfileRequest
    ) -> profile_pb2.DeleteProfileResponse:
        await self._profiles.delete(request.name)
        await self._runtimes.update()
        await self._outbox.try_to_flush()
        return profile_pb2.DeleteProfileResponse(profiles=self._runtimes.describe())

    async def disconnect(
        self, request: profile_pb2.DisconnectRequest
    ) -> profile_pb2.DisconnectResponse:
        name = self._runtimes.get(request.profile).journal.profile
        await self._profiles.stop(name)
        await self._runtimes.update()
        await self._outbox.flush()
        status = await self._client.call(
            status_pb2.GetSummaryRequest(profile=name), status_pb2.GetSummaryResponse
        )
        return profile_pb2.DisconnectResponse(summary=status.summary, freshness=status.freshness)

    async def _on_runtime(self, function: OnRuntime, request: Any) -> Message:
        """Wherever a request names an agent, its address will do."""
        if getattr(request, "agent_id", "")[:1].isalnum():
            request.profile, request.agent_id = split_address(request.profile, request.agent_id)
        return await function(self._runtimes.get(request.profile), request)

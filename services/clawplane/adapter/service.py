"""The adapter's RPC handlers. Most are a function of one runtime, in their noun's module."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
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
    store,
    transcripts,
)
from clawplane.adapter.agents import Agents
from clawplane.adapter.attachments import Attachments
from clawplane.adapter.budgets import Budgets
from clawplane.adapter.config import Config
from clawplane.adapter.direct.driver import DirectDriver
from clawplane.adapter.direct.engine import Place
from clawplane.adapter.dispatch import Dispatch
from clawplane.adapter.driver import Driver
from clawplane.adapter.enforcer import Enforcer
from clawplane.adapter.gate import Gate
from clawplane.adapter.gateway.driver import GatewayDriver
from clawplane.adapter.gateway.identity import FILE_NAME as DEVICE_FILE
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.journal import Commons, Journal
from clawplane.adapter.managed import parts as managed_parts
from clawplane.adapter.managed.config import PROFILE
from clawplane.adapter.memory.agent_memory import AgentMemory
from clawplane.adapter.memory.calls import WiringCalls
from clawplane.adapter.memory.capture import Capture
from clawplane.adapter.memory.config import check_gateways
from clawplane.adapter.memory.space import set_up_space
from clawplane.adapter.memory.wirings import Wirings
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.prices import Prices
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.runs import Runs
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.settings import FILE_NAME as SETTINGS_FILE
from clawplane.adapter.settings import SettingsFile
from clawplane.adapter.studio import Studio
from clawplane.adapter.trash import Trash
from clawplane.adapter.trial import Trials
from clawplane.core import backups
from clawplane.core.addresses import one_profile, split_address
from clawplane.core.client import Client
from clawplane.core.database import migrate, open_database
from clawplane.core.files import exclusive
from clawplane.core.retention import FOR_EVER, Retention
from clawplane.core.server import Method, methods_of, serving
from clawplane.core.tasks import Pulse, background, wait_at_most
from clawplane.v1 import approval_pb2, budget_pb2, profile_pb2, status_pb2, trash_pb2, worker_pb2
from clawplane.v1.audit_pb2 import AuditEntry
from clawplane.v1.backup_pb2 import BackupRequest
from clawplane.v1.dispatch_pb2 import ManageCronRequest, ManageCronResponse
from clawplane.v1.options_pb2 import OWNER_ADAPTER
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


@dataclass(frozen=True)
class Options:
    state_dir: Path
    config: Config
    around: managed_parts.Around
    worker_key: str
    discovered: Profile | None = None
    # Saved at start, as by PutProfile.
    gateway: profile_pb2.PutProfileRequest | None = None
    # Seconds in the unit that drivers measure their waits in. Tests shorten it.
    unit: float = 1.0
    retention: Retention = FOR_EVER


@asynccontextmanager
async def running(options: Options, client: Client, address: str, key: str) -> AsyncIterator[int]:
    """Serves the adapter, and yields its port."""
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(options.state_dir, "adapter"))
        settings = SettingsFile(options.state_dir)
        device = Device(options.state_dir, settings)
        migrate(options.state_dir / store.FILE_NAME, store.MIGRATIONS)
        database = await stack.enter_async_context(
            open_database(options.state_dir / store.FILE_NAME)
        )
        profiles = Profiles(settings, options.config.profiles, options.discovered)
        if options.gateway:
            await profiles.put(profiles.with_local_defaults(options.gateway))

        check_gateways(
            options.config.memory, {n: p.profile.kind for n, p in profiles.all().items()}
        )

        def make_driver(profile: Profile, journal: Journal) -> Driver:
            if profile.is_gateway:
                return GatewayDriver(profile, journal, device, options.unit)
            folder = options.state_dir / "profiles" / journal.profile
            return DirectDriver(Place(profile, folder, options.unit, managed), journal, database)

        outbox = Outbox(client)
        managed = await stack.enter_async_context(
            managed_parts.opened(
                options.config.managed, options.around, database, outbox, options.unit
            )
        )
        gate = Gate(database, outbox, client, changes := Pulse())
        await gate.load()
        wirings = Wirings(database, options.config.memory)
        await wirings.load()
        memory = AgentMemory(wirings, client, options.around.facade_url, key)
        capture = Capture(wirings, database, client, options.unit)
        commons = Commons(outbox, client, Prices(options.config.prices), gate, changes, memory)
        runtimes = Runtimes(profiles, make_driver, commons, options.unit)
        await runtimes.update()
        stack.push_async_callback(runtimes.close)
        trash, runs = Trash(database, changes), Runs()
        service = Adapter(profiles, runtimes, outbox, client, trash)
        methods = service.methods(runs, media.Media(managed.workers)) | managed.methods()
        files = (store.FILE_NAME, SETTINGS_FILE, DEVICE_FILE, "worker-key", "join.pem")
        methods["backup"] = backups.of_files(options.state_dir, *files)
        for part in (
            Studio(settings, profiles, runtimes, device, options.unit),
            Trials(profiles, device, options.unit),
            Budgets(runtimes, commons),
            attachments := Attachments(database),
            Dispatch(runtimes, commons, runs, trash, options.config.chats, attachments),
            WiringCalls(memory, capture, runtimes, client),
        ):
            methods |= methods_of(part)
        port = await stack.enter_async_context(
            serving(methods, service.audit, OWNER_ADAPTER, address, key, options.worker_key)
        )
        await stack.enter_async_context(background(outbox.run(runtimes.restate)))
        stack.push_async_callback(_drain, runtimes, outbox)
        await stack.enter_async_context(
            background(
                trash.settle_forever(runtimes, options.unit),
                gate.run(),
                Enforcer(runtimes, commons, options.unit).run(),
                capture.run(),
                options.retention.apply(attachments.prune),
                set_up_space(options.config.memory, client, tried := asyncio.Event()),
            )
        )
        await outbox.try_to_flush()  # so that a first request finds the profiles in the log
        await wait_at_most(tried, 2)  # and a first fact its space
        yield port


async def _drain(runtimes: Runtimes, outbox: Outbox) -> None:
    await runtimes.close()
    await outbox.try_to_flush()


class Adapter:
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

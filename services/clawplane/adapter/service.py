"""The adapter's RPC handlers."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from clawplane.adapter import approvals, transcripts
from clawplane.adapter.demo import DemoDriver
from clawplane.adapter.driver import CALL_SECONDS, Driver
from clawplane.adapter.gateway.driver import GatewayDriver
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.journal import Journal
from clawplane.adapter.outbox import Outbox
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.runs import Runs
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.settings import SettingsFile
from clawplane.core import codec, openclaw
from clawplane.core.client import Client
from clawplane.core.errors import InvalidArgument
from clawplane.core.files import exclusive
from clawplane.core.server import serving
from clawplane.core.tasks import background, to_the_end
from clawplane.core.validation import validate
from clawplane.v1 import approval_pb2, gateway_pb2, profile_pb2, run_pb2, transcript_pb2
from clawplane.v1.options_pb2 import OWNER_ADAPTER

# Methods that a gateway answers only when their work is done.
_SLOW_METHODS = ("agent.wait", "cron.run", "skills.install")
_SLOW_SECONDS = 605.0


@dataclass(frozen=True)
class Options:
    state_dir: Path
    configured: Mapping[str, Profile] = field(default_factory=dict)
    discovered: Mapping[str, Profile] = field(default_factory=dict)
    # Saved at start, as by PutProfile.
    gateway: profile_pb2.PutProfileRequest | None = None
    # Seconds in the unit that drivers measure their waits in. Tests shorten it.
    unit: float = 1.0


@asynccontextmanager
async def running(options: Options, client: Client, address: str, key: str) -> AsyncIterator[int]:
    """Serves the adapter, and yields its port."""
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(options.state_dir, "adapter"))
        settings = SettingsFile(options.state_dir)
        device = Device(options.state_dir, settings)
        profiles = Profiles(settings, options.configured, options.discovered)
        if options.gateway:
            await profiles.put(options.gateway)

        def make_driver(profile: Profile, journal: Journal) -> Driver:
            if profile.kind == "demo":
                return DemoDriver(journal, options.unit)
            return GatewayDriver(profile, journal, device, options.unit)

        outbox = Outbox(client)
        runtimes = Runtimes(profiles, make_driver, outbox, client)
        await runtimes.update()
        stack.push_async_callback(runtimes.close)
        service = Adapter(profiles, runtimes, outbox, client)
        port = await stack.enter_async_context(serving(service, OWNER_ADAPTER, address, key))
        await stack.enter_async_context(background(outbox.run(runtimes.restate)))
        stack.push_async_callback(_drain, runtimes, outbox)
        await outbox.try_to_flush()  # so that a first request finds the profiles in the log
        yield port


async def _drain(runtimes: Runtimes, outbox: Outbox) -> None:
    await runtimes.close()
    await outbox.try_to_flush()


class Adapter:
    def __init__(
        self, profiles: Profiles, runtimes: Runtimes, outbox: Outbox, client: Client
    ) -> None:
        self._profiles = profiles
        self._runtimes = runtimes
        self._outbox = outbox
        self._client = client
        self._runs = Runs(client)

    async def send_message(
        self, request: run_pb2.SendMessageRequest
    ) -> run_pb2.SendMessageResponse:
        return await self._runs.start(self._runtimes.get(request.profile), request)

    async def abort_run(self, request: run_pb2.AbortRunRequest) -> run_pb2.AbortRunResponse:
        params = {"sessionKey": request.session_key}
        if request.run_id:
            params["runId"] = request.run_id
        payload = await to_the_end(self._runtimes.get(request.profile).call("chat.abort", params))
        await self._outbox.try_to_flush()
        return run_pb2.AbortRunResponse(run_ids=openclaw.aborted_runs(payload), payload=payload)

    async def resolve_approval(
        self, request: approval_pb2.ResolveApprovalRequest
    ) -> approval_pb2.ResolveApprovalResponse:
        payload = await to_the_end(approvals.resolve(self._runtimes, self._client, request))
        return approval_pb2.ResolveApprovalResponse(payload=payload)

    async def get_transcript(
        self, request: transcript_pb2.GetTranscriptRequest
    ) -> transcript_pb2.GetTranscriptResponse:
        return await transcripts.get_transcript(self._runtimes, self._client, request)

    async def call_gateway(
        self, request: gateway_pb2.CallGatewayRequest
    ) -> gateway_pb2.CallGatewayResponse:
        runtime = self._runtimes.get(request.profile)
        try:
            params = msgspec.json.decode(request.params or b"{}", type=dict[str, object])
        except (ValueError, RecursionError):
            raise InvalidArgument("params must be a JSON object.", field="params") from None
        if request.method == "chat.send":  # no run starts without being stored
            message = codec.from_json(params, run_pb2.SendMessageRequest)
            validate(message)
            payload = (await self._runs.start(runtime, message, extra=params)).payload
        else:
            timeout = _SLOW_SECONDS if request.method in _SLOW_METHODS else CALL_SECONDS
            payload = await runtime.call(request.method, params, timeout)
        return gateway_pb2.CallGatewayResponse(payload=payload)

    async def list_profiles(
        self, request: profile_pb2.ListProfilesRequest
    ) -> profile_pb2.ListProfilesResponse:
        return profile_pb2.ListProfilesResponse(profiles=self._runtimes.describe())

    async def put_profile(
        self, request: profile_pb2.PutProfileRequest
    ) -> profile_pb2.PutProfileResponse:
        async def put() -> None:
            await self._profiles.put(request)
            await self._runtimes.update()

        await to_the_end(put())
        await self._runtimes.get(request.name).settled()
        await self._outbox.try_to_flush()
        described = self._runtimes.describe()
        saved = next((profile for profile in described if profile.name == request.name), None)
        return profile_pb2.PutProfileResponse(profile=saved, profiles=described)

    async def delete_profile(
        self, request: profile_pb2.DeleteProfileRequest
    ) -> profile_pb2.DeleteProfileResponse:
        async def delete() -> None:
            await self._profiles.delete(request.name)
            await self._runtimes.update()

        await to_the_end(delete())
        await self._outbox.try_to_flush()
        return profile_pb2.DeleteProfileResponse(profiles=self._runtimes.describe())

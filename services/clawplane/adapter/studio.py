"""OpenClaw Studio knows one gateway and one settings file. This shows a profile as that."""

import msgspec

from clawplane.adapter import fleet, trial
from clawplane.adapter.discovery import NAME
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.profile import Profile, checked
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.runtimes import Runtimes
from clawplane.adapter.settings import SettingsFile
from clawplane.adapter.trouble import Trouble
from clawplane.adapter.urls import gateway_url, studio_url
from clawplane.core import callers
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.errors import Conflict, InvalidArgument
from clawplane.v1 import studio_pb2
from clawplane.v1.options_pb2 import ROLE_ADMIN
from clawplane.v1.profile_pb2 import (
    PutProfileRequest,
    TestConnectionRequest,
    TestConnectionResponse,
)
from clawplane.v1.status_pb2 import STATUS_STOPPED
from clawplane.v1.studio_pb2 import (
    StudioGateway,
    StudioSettings,
    StudioView,
    UpdateStudioSettingsResponse,
)

_Reconnect = UpdateStudioSettingsResponse.Reconnect


class Studio:
    def __init__(
        self,
        settings: SettingsFile,
        profiles: Profiles,
        runtimes: Runtimes,
        device: Device,
        unit: float,
    ) -> None:
        self._settings = settings
        self._profiles = profiles
        self._runtimes = runtimes
        self._device = device
        self._unit = unit

    async def get_fleet(self, request: studio_pb2.GetFleetRequest) -> studio_pb2.GetFleetResponse:
        runtime = self._runtimes.get(request.profile)
        avatars = self._settings.current.studio.avatars.get(studio_url(runtime.profile.url), {})
        return await fleet.get_fleet(runtime, request, avatars)

    async def get_studio_settings(
        self, request: studio_pb2.GetStudioSettingsRequest
    ) -> studio_pb2.GetStudioSettingsResponse:
        return studio_pb2.GetStudioSettingsResponse(view=self._view(request.profile))

    async def update_studio_settings(
        self, request: studio_pb2.UpdateStudioSettingsRequest
    ) -> UpdateStudioSettingsResponse:
        name, reconnect = request.profile, None
        if "gateway" in request.cleared:
            request.gateway.url = ""
        if request.HasField("gateway"):
            callers.current.get().require(ROLE_ADMIN, "Changing the gateway")
        if request.focused or request.avatars:
            await self._settings.change(lambda s: s.studio.merge(request.focused, request.avatars))
        if request.HasField("gateway"):
            reconnect = await self._change_gateway(name, request.gateway)
        view = self._view(name if name in self._profiles.all() else "")
        return UpdateStudioSettingsResponse(view=view, runtime_reconnect=reconnect)

    async def test_connection(self, request: TestConnectionRequest) -> TestConnectionResponse:
        if not request.gateway.url:
            raise InvalidArgument("Gateway URL is required.", field="gateway.url")
        url, token = gateway_url(request.gateway.url), request.gateway.token.strip()
        saved = self._profiles.at(url)
        if (
            not token
            and saved
            and (request.use_stored_token or not request.HasField("use_stored_token"))
        ):
            url, token = saved.url, saved.token
        if not (token or self._device.token_for(url)):
            message = "Gateway token is required. Enter one or keep the stored token."
            raise InvalidArgument(message, field="gateway.token")
        response = TestConnectionResponse(checked_at=to_timestamp(now_ms()))
        try:
            await trial.attempt(
                checked(NAME, Profile(url=url, token=token)), self._device, self._unit
            )
            response.ok = True
        except Trouble as trouble:
            response.reason, response.remedy = trouble.reason, trouble.remedy
            response.error = f"{trouble.error} {trouble.remedy}"
            response.start_failure.code = trouble.code
            response.start_failure.message = response.error
        return response

    async def _change_gateway(self, name: str, patch: StudioGateway) -> _Reconnect | None:
        defined = self._profiles.all()
        chosen = name or (
            self._runtimes.default if self._runtimes.get("").profile.is_gateway else NAME
        )
        before = self._runtimes.get(chosen) if chosen in defined else None
        status = before.journal.connection.status if before else STATUS_STOPPED
        if not patch.url and (patch.HasField("url") or not before):
            if before:
                await self._profiles.delete(chosen)
                await self._runtimes.update()
            return _Reconnect(reason="gateway_not_configured", previous_status=status)

        put = PutProfileRequest(name=chosen, default=not name)
        if before and before.profile.url and not before.profile.is_gateway:
            raise Conflict(f"The profile {chosen!r} is no gateway.", remedy="Name another profile.")
        if patch.url and not (
            before and studio_url(before.profile.url) == studio_url(gateway_url(patch.url))
        ):
            put.kind, put.url = "openclaw", patch.url
        if patch.HasField("token"):
            put.token = patch.token
        await self._profiles.put(self._profiles.with_local_defaults(put))
        await self._runtimes.update()
        after = self._runtimes.get(chosen)
        if after is before:
            return None
        await after.settled()
        await after.journal.outbox.try_to_flush()
        connection = after.journal.connection
        return _Reconnect(
            attempted=True,
            restarted=after.journal.connected,
            previous_status=status,
            error=f"{connection.error} {connection.remedy}".strip() or None,
        )

    def _view(self, name: str) -> StudioView:
        runtime, local = self._runtimes.get(name), self._profiles.local
        preferences = self._settings.current.studio
        settings = StudioSettings(
            version=1,
            gateway=_shown(runtime.profile),
            gateway_auto_start=runtime.task is not None,
            focused=msgspec.json.encode(preferences.focused),
            avatars=msgspec.json.encode(preferences.avatars),
        )
        has_token = bool(runtime.profile.token or self._device.token_for(runtime.profile.url))
        return StudioView(
            settings=settings,
            local_gateway_defaults=_shown(local),
            local_gateway_defaults_meta=StudioView.DefaultsMeta(
                has_token=bool(local and local.token)
            ),
            gateway_meta=StudioView.GatewayMeta(has_stored_token=has_token),
            domain_api_mode_enabled=True,
        )


def _shown(profile: Profile | None) -> StudioGateway | None:
    return (
        StudioGateway(url=studio_url(profile.url), token="")
        if profile and profile.is_gateway
        else None
    )

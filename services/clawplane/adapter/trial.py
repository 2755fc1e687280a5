"""Tries a profile on a connection of its own, and keeps nothing."""

from pathlib import Path

from clawplane.adapter.direct import kinds
from clawplane.adapter.direct.engine import Place
from clawplane.adapter.gateway.connecting import connected
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.trouble import Trouble
from clawplane.v1.profile_pb2 import TestProfileRequest, TestProfileResponse


async def attempt(profile: Profile, device: Device, unit: float = 1) -> str:
    """Says what answered, or raises `Trouble`."""
    if profile.is_gateway:
        async with connected(profile, device, unit, remember=False) as gateway:
            return f"{profile.url} speaks protocol {gateway.dialect.protocol}"
    async with kinds.engine_for(place := Place(profile, Path(), unit)) as engine:
        await kinds.probe(engine, place)
    return f"{profile.url} answers" if profile.url else "built in"


class Trials:
    def __init__(self, profiles: Profiles, device: Device, unit: float) -> None:
        self._profiles = profiles
        self._device = device
        self._unit = unit

    async def test_profile(self, request: TestProfileRequest) -> TestProfileResponse:
        profile = self._profiles.as_changed(request.change)
        try:
            detail = await attempt(profile, self._device, self._unit)
        except Trouble as trouble:
            return TestProfileResponse(
                reason=trouble.reason, error=trouble.error, remedy=trouble.remedy
            )
        return TestProfileResponse(connected=True, detail=detail)

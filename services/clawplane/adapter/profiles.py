"""The set of profiles: saved, from the config file or discovered, and which is the default."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from clawplane.adapter.profile import Profile, checked
from clawplane.adapter.settings import DEMO, Settings, SettingsFile
from clawplane.core.addresses import unknown_profile
from clawplane.core.errors import Conflict, TooLarge
from clawplane.v1 import profile_pb2
from clawplane.v1.profile_pb2 import PutProfileRequest

MAX_PROFILES = 500

_SAVED = profile_pb2.Profile.ORIGIN_SAVED
_CONFIG = profile_pb2.Profile.ORIGIN_CONFIG
_DISCOVERED = profile_pb2.Profile.ORIGIN_DISCOVERED


class Defined(NamedTuple):
    profile: Profile
    origin: profile_pb2.Profile.Origin


class Profiles:
    def __init__(
        self,
        settings: SettingsFile,
        configured: Mapping[str, Profile],
        discovered: Mapping[str, Profile],
    ) -> None:
        self._settings = settings
        self._configured = configured
        self._discovered = discovered

    def all(self) -> dict[str, Defined]:
        """The config file outranks a saved profile of the same name, and that a discovered one."""
        saved = self._settings.current.profiles
        sources = ((self._discovered, _DISCOVERED), (saved, _SAVED), (self._configured, _CONFIG))
        found = {
            name: Defined(p, origin) for source, origin in sources for name, p in source.items()
        }
        return dict(sorted(found.items()))

    def default(self) -> str:
        """The one that was chosen; else the config file's first, or the first that is no demo."""
        settings, defined = self._settings.current, self.all()
        if settings.default in defined:
            return settings.default
        names = (*self._configured, *self._discovered, *settings.profiles)
        return min(names, key=lambda name: name == DEMO, default="")

    async def put(self, request: PutProfileRequest) -> None:
        def edit(settings: Settings) -> None:
            name, old = request.name, self.all().get(request.name)
            given = {
                key: getattr(request, key)
                for key in Profile.__struct_fields__
                if request.HasField(key)
            }
            if given or not old:
                self._refuse_if_configured(name)
                if not old and len(self.all()) >= MAX_PROFILES:
                    raise TooLarge(f"There can be at most {MAX_PROFILES} profiles.", field="name")
                settings.profiles[name] = _changed(name, old.profile if old else Profile(), given)
            if request.default or (not old and self.default() == DEMO):
                settings.default = name
            self._forget_unused_tokens(settings)

        await self._settings.change(edit)

    async def delete(self, name: str) -> None:
        def edit(settings: Settings) -> None:
            defined = self.all()
            if name not in defined:
                raise unknown_profile(name, list(defined))
            self._refuse_if_configured(name)
            if defined[name].origin == _DISCOVERED:
                raise Conflict(
                    f"The profile {name!r} comes from OpenClaw's own config file.",
                    remedy="Start Clawplane with --no-discover.",
                )
            if len(defined) == 1:
                raise Conflict(f"{name!r} is the only profile.", remedy="Add another first.")
            del settings.profiles[name]
            if settings.default == name:
                settings.default = ""
            self._forget_unused_tokens(settings)

        await self._settings.change(edit)

    def _refuse_if_configured(self, name: str) -> None:
        if name in self._configured:
            raise Conflict(
                f"The profile {name!r} is defined in the config file.",
                remedy="Change it there, and restart.",
            )

    def _forget_unused_tokens(self, settings: Settings) -> None:
        sources = (settings.profiles, self._configured, self._discovered)
        urls = {profile.url for source in sources for profile in source.values()}
        settings.device_tokens = {u: t for u, t in settings.device_tokens.items() if u in urls}


def _changed(name: str, old: Profile, given: dict[str, str]) -> Profile:
    base = old if given.get("kind", old.kind) == old.kind else Profile()
    new = checked(name, replace(base, **given))
    # A secret goes only to the URL that it was saved with.
    return new if new.url == old.url or "token" in given else replace(new, token="")

"""The set of profiles: saved, from the config file or discovered, and which is the default."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from clawplane.adapter.discovery import NAME
from clawplane.adapter.profile import Profile, checked
from clawplane.adapter.settings import DEMO, Settings, SettingsFile
from clawplane.adapter.urls import gateway_url, studio_url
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
    stopped: bool


class Profiles:
    def __init__(
        self,
        settings: SettingsFile,
        configured: Mapping[str, Profile],
        local: Profile | None,
    ) -> None:
        self._settings = settings
        self._configured = configured
        self._discovered = {NAME: local} if local else {}
        self.local = local

    def all(self) -> dict[str, Defined]:
        """The config file outranks a saved profile of the same name, and that a discovered one."""
        saved = self._settings.current.profiles
        sources = ((self._discovered, _DISCOVERED), (saved, _SAVED), (self._configured, _CONFIG))
        found = {
            name: Defined(p, origin, name in self._settings.current.stopped)
            for source, origin in sources
            for name, p in source.items()
        }
        return dict(sorted(found.items()))

    def default(self) -> str:
        """The one that was chosen; else the config file's first, or the first that is no demo."""
        settings, defined = self._settings.current, self.all()
        if settings.default in defined:
            return settings.default
        names = (*self._configured, *self._discovered, *settings.profiles)
        return min(names, key=lambda name: name == DEMO, default="")

    def at(self, url: str) -> Profile | None:
        """A profile of this gateway, with a token if any has one."""
        profiles = (
            *(defined.profile for defined in self.all().values()),
            *self._discovered.values(),
        )
        same = [profile for profile in profiles if studio_url(profile.url) == studio_url(url)]
        return max(same, key=lambda profile: bool(profile.token), default=None)

    def with_local_defaults(self, request: PutProfileRequest) -> PutProfileRequest:
        """A profile of the local gateway gets that gateway's own token and folder."""
        old = self.all().get(request.name)
        url = gateway_url(request.url) if request.url else old.profile.url if old else ""
        if self.local and studio_url(url) == studio_url(self.local.url):
            kept = old.profile if old and old.profile.url == url else Profile()
            given = request.token if request.HasField("token") else kept.token
            request.token = given or self.local.token
            request.folder = kept.folder or self.local.folder
        return request

    def as_changed(self, request: PutProfileRequest) -> Profile:
        old = self.all().get(request.name)
        keys = (key for key in Profile.__struct_fields__ if request.HasField(key))
        given = {key: getattr(request, key) for key in keys}
        return _changed(request.name, old.profile if old else Profile(), given)

    async def stop(self, name: str) -> None:
        def edit(settings: Settings) -> None:
            settings.stopped = sorted({*settings.stopped, name})

        await self._settings.change(edit)

    async def put(self, request: PutProfileRequest) -> None:
        def edit(settings: Settings) -> None:
            name, old = request.name, self.all().get(request.name)
            new = self.as_changed(request)
            if not old or new != old.profile:
                self._refuse_if_configured(name)
                if not old and len(self.all()) >= MAX_PROFILES:
                    raise TooLarge(f"There can be at most {MAX_PROFILES} profiles.", field="name")
                settings.profiles[name] = new
            settings.stopped = [other for other in settings.stopped if other != name]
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
            settings.stopped = [other for other in settings.stopped if other != name]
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


def _changed(name: str, old: Profile, given: dict[str, Any]) -> Profile:
    base = old if given.get("kind", old.kind) == old.kind else Profile()
    new = checked(name, replace(base, **given))
    # A secret goes only to the URL that it was saved with, and a folder is one gateway's.
    dropped = {key: "" for key in ("token", "folder") if key not in given and new.url != old.url}
    return replace(new, **dropped)

"""settings.json: the saved profiles and their secrets."""

import asyncio
from collections.abc import Callable
from pathlib import Path

import msgspec

from clawplane.adapter.preferences import Preferences
from clawplane.adapter.profile import Profile, checked
from clawplane.core.errors import InvalidArgument, Misconfigured, ServiceUnavailable
from clawplane.core.files import from_the_future, read_text, write_private

FILE_NAME = "settings.json"
DEMO = "demo"

FORMAT = 1


class _Versioned(msgspec.Struct):
    version: int


class Settings(_Versioned, rename="camel", forbid_unknown_fields=True):
    default: str = ""
    profiles: dict[str, Profile] = {}
    # What a gateway issued when it paired us, by its URL, so that it goes nowhere else.
    device_tokens: dict[str, str] = {}
    # Profiles that were disconnected.
    stopped: list[str] = []
    studio: Preferences = msgspec.field(default_factory=Preferences)


class SettingsFile:
    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / FILE_NAME
        self._lock = asyncio.Lock()
        self.current = Settings(FORMAT, profiles={DEMO: Profile("demo")})
        if self._path.exists():
            self.current = self._read()

    async def change(self, edit: Callable[[Settings], None]) -> None:
        """Edits a copy, which becomes current only once it is on disk."""
        async with self._lock:
            draft = msgspec.convert(msgspec.to_builtins(self.current), Settings)
            edit(draft)
            data = msgspec.json.format(msgspec.json.encode(draft)) + b"\n"
            try:
                await asyncio.to_thread(write_private, self._path, data)
            except Misconfigured as error:
                raise ServiceUnavailable(error.message) from None
            self.current = draft

    def _read(self) -> Settings:
        text = read_text(self._path)
        try:
            version = msgspec.json.decode(text, type=_Versioned).version
            if version > FORMAT:
                raise from_the_future(self._path, version)
            settings = msgspec.json.decode(text, type=Settings)
            settings.profiles = {name: checked(name, p) for name, p in settings.profiles.items()}
        except (msgspec.DecodeError, InvalidArgument) as error:
            raise Misconfigured(
                f"{self._path} is damaged: {str(error).rstrip('.')}.",
                remedy="Repair it, restore a backup, or move it away and add the profiles again.",
            ) from None
        return settings

"""`clawplane import`: moves in from OpenClaw Studio or Claw3D. Their files are only read."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import Progress

from clawplane.adapter import discovery
from clawplane.adapter.profile import Profile, checked
from clawplane.adapter.urls import studio_url
from clawplane.cli import places, studio_log
from clawplane.cli.output import line, note, print_json
from clawplane.cli.studio_log import Heard, StudioLog
from clawplane.core import openclaw
from clawplane.core.client import Client
from clawplane.core.errors import Conflict, InvalidArgument, Misconfigured, NotFound
from clawplane.core.files import read_text
from clawplane.core.openclaw import Json
from clawplane.v1 import profile_pb2, studio_pb2
from clawplane.v1.event_pb2 import ImportEventsRequest, ImportEventsResponse

_BATCH_BYTES = 2**19


class _Saved(openclaw.Shape):
    url: str | None = None
    token: str | None = None


class _Gateway(_Saved):
    adapter_type: str | None = None
    profiles: dict[str, _Saved | None] | None = None


class _Settings(openclaw.Shape):
    """Claw3D's file grew out of Studio's."""

    gateway: _Gateway | None = None
    focused: Json | None = None
    avatars: Json | None = None


class Report(msgspec.Struct):
    profiles: list[str] = []
    events: int = 0
    skipped: list[str] = []

    def print(self, as_json: bool) -> int:
        """Returns the exit status: 1 if anything was skipped."""
        if as_json:
            print_json(self)
        else:
            added = [f"the profile {name}" for name in self.profiles]
            added += [f"{self.events:,} events"] if self.events else []
            print(line(f"Added {', '.join(added)}." if added else "There was nothing new to add."))
            for problem in self.skipped:
                note(f"Skipped: {problem}")
        return int(bool(self.skipped))


async def from_studio(client: Client, folder: Path | None, profile: str, state_dir: Path) -> Report:
    folder = _find(folder, places.STUDIO_FOLDER, "settings.json", "runtime.db")
    report = Report()
    settings = _read(folder / "settings.json", report)
    saved = settings.gateway or _Saved()
    if not saved.token:  # Studio then uses the local gateway's
        with suppress(Misconfigured):
            local = discovery.discover({**os.environ, "OPENCLAW_STATE_DIR": str(folder.parent)})
            if local and studio_url(saved.url or local.url) == studio_url(local.url):
                saved = _Saved(local.url, local.token)
    profile = profile or await _add(client, "openclaw", saved, "studio", folder.parent, report)
    await _add_preferences(client, settings, report)
    if (path := folder / "runtime.db").exists():
        try:
            with studio_log.opened(path, saved.token or "") as log:
                await _add_events(client, log, profile or await _only_gateway(client), report, path)
        except (sqlite3.DatabaseError, OSError, NotFound) as error:
            report.skipped.append(f"{path}: {error}")
    with suppress(OSError):  # the server may be elsewhere
        (state_dir / places.STUDIO_IMPORTED_FILE).touch()
    return report


async def from_claw3d(client: Client, folder: Path | None) -> Report:
    folder, report = _find(folder, "claw3d", "settings.json"), Report()
    gateway = _read(folder / "settings.json", report).gateway or _Gateway()
    active = {gateway.adapter_type or "openclaw": gateway} if gateway.url else {}
    # The active one comes first, and so becomes the default if there is none.
    for kind, saved in {**active, **(gateway.profiles or {}), **active}.items():
        if kind != "demo":  # ours is built in
            await _add(client, kind, saved or _Saved(), "claw3d", folder.parent, report)
    return report


def _find(folder: Path | None, name: str, *files: str) -> Path:
    folder = folder.expanduser().absolute() if folder else discovery.state_dir(os.environ) / name
    for candidate in (folder / name, folder, folder.parent if folder.is_file() else folder):
        if any((candidate / file).exists() for file in files):
            return candidate
    raise NotFound(f"{folder} has no {' or '.join(files)}.", remedy="Give the folder that does.")


def _read(path: Path, report: Report) -> _Settings:
    try:
        return (
            msgspec.json.decode(read_text(path), type=_Settings) if path.exists() else _Settings()
        )
    except Misconfigured as error:
        report.skipped.append(error.message)
    except (msgspec.DecodeError, RecursionError) as error:
        report.skipped.append(f"{path} is damaged: {error}")
    return _Settings()


async def _profiles(client: Client) -> list[profile_pb2.Profile]:
    request = profile_pb2.ListProfilesRequest()
    return list((await client.call(request, profile_pb2.ListProfilesResponse)).profiles)


async def _add(
    client: Client, kind: str, saved: _Saved, source: str, state: Path, report: Report
) -> str:
    """Returns the name of the profile for this runtime. One that exists is never changed."""
    if not (saved.url or "").strip():
        return ""
    existing = await _profiles(client)
    try:
        url = studio_url(checked(discovery.NAME, Profile(kind, saved.url or "")).url)
        for profile in existing:
            if profile.kind == kind and studio_url(profile.url) == url:
                return profile.name
        taken = {profile.name for profile in existing}
        name = next((n for n in (kind, f"{source}-{kind}") if n not in taken), None)
        if name is None:
            raise Conflict(f"The names {kind} and {source}-{kind} are taken.")
        # Both programs keep their files inside the local gateway's state folder.
        local = kind == "openclaw" and "://localhost" in url and (state / "openclaw.json").exists()
        request = profile_pb2.PutProfileRequest(
            name=name,
            kind=kind,
            url=saved.url,
            token=saved.token,
            folder=str(state) if local else None,
        )
        await client.call(request, profile_pb2.PutProfileResponse)
    except (InvalidArgument, Conflict) as error:
        report.skipped.append(f"the {kind} profile: {error.message}")
        return ""
    report.profiles.append(name)
    return name


async def _add_preferences(client: Client, settings: _Settings, report: Report) -> None:
    """What the UI has saved here since is newer, and stays."""
    query = studio_pb2.GetStudioSettingsRequest()
    ours = (await client.call(query, studio_pb2.GetStudioSettingsResponse)).view.settings
    patches = {}
    for name in ("focused", "avatars"):
        have, theirs = msgspec.json.decode(getattr(ours, name)), getattr(settings, name) or {}
        if missing := {url: value for url, value in theirs.items() if studio_url(url) not in have}:
            patches[name] = msgspec.json.encode(missing)
    try:
        if patches:
            request = studio_pb2.UpdateStudioSettingsRequest(**patches)  # type: ignore[arg-type]
            await client.call(request, studio_pb2.UpdateStudioSettingsResponse)
    except InvalidArgument as error:
        report.skipped.append(f"the UI's preferences: {error.message}")


async def _only_gateway(client: Client) -> str:
    names = [profile.name for profile in await _profiles(client) if profile.kind == "openclaw"]
    if len(names) != 1:
        raise NotFound("its settings do not say which gateway it heard. Name one with --profile.")
    return names[0]


async def _add_events(
    client: Client, log: StudioLog, profile: str, report: Report, path: Path
) -> None:
    source = log.name()

    async def send(events: list[Heard], last: bool = False) -> int:
        request = ImportEventsRequest(profile=profile, source=source, events=events, last=last)
        response = await client.call(request, ImportEventsResponse)
        report.events += response.added
        return response.through

    through = await send([])
    try:
        with Progress(console=Console(stderr=True), disable=not sys.stderr.isatty()) as progress:
            bar = progress.add_task("Events", total=log.last_id(), completed=through)
            for batch in _batches(log.events(through)):
                progress.update(bar, completed=await send(batch))
            progress.update(bar, completed=log.last_id())
    except sqlite3.DatabaseError as error:
        report.skipped.append(f"the rest of {path}: {error}")
    await send([], last=True)
    if log.damaged:
        ids = ", ".join(map(str, log.damaged[:10])) + ", …" * (len(log.damaged) > 10)
        report.skipped.append(f"rows of {path} that are damaged or over 4 MiB: {ids}")


def _batches(events: Iterator[Heard]) -> Iterator[list[Heard]]:
    batch: list[Heard] = []
    size = 0
    try:
        for heard in events:
            batch.append(heard)
            if (size := size + heard.ByteSize()) >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except sqlite3.DatabaseError:
        yield batch  # what came before the damage is good
        raise
    if batch:
        yield batch

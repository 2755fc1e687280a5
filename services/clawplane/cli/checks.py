"""What `clawplane doctor` checks."""

import asyncio
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from clawplane.adapter import discovery, settings, trial
from clawplane.adapter import store as adapter_store
from clawplane.adapter.gateway import identity
from clawplane.adapter.managed.config import PROFILE
from clawplane.adapter.profile import Profile
from clawplane.adapter.profiles import Profiles
from clawplane.adapter.trouble import Trouble
from clawplane.channels import store as channels_store
from clawplane.cli import places
from clawplane.cli.config import checked_config
from clawplane.cli.plane import Remote
from clawplane.core import database
from clawplane.core.client import Client
from clawplane.core.errors import Misconfigured, PlaneError, ServiceUnavailable
from clawplane.core.files import exclusive
from clawplane.memory import store as memory_store
from clawplane.projection import store
from clawplane.scheduler import sqlite_store
from clawplane.v1.channel_pb2 import ListConnectionsRequest, ListConnectionsResponse
from clawplane.v1.profile_pb2 import ListProfilesRequest, ListProfilesResponse
from clawplane.v1.status_pb2 import STATUS_CONNECTED
from clawplane.worker import service as worker

T = TypeVar("T")

_STORES = {
    "event log": store,
    "agents and trash": adapter_store,
    "memory": memory_store,
    "chats": channels_store,
}
_SECRET_FILES = (places.TOKEN_FILE, settings.FILE_NAME, identity.FILE_NAME, store.FILE_NAME)


class Finding(msgspec.Struct, omit_defaults=True):
    check: str
    ok: bool
    detail: str
    remedy: str = ""


def examine(plane: Remote, config: Path | None, discover: bool) -> list[Finding]:
    findings: list[Finding] = []

    def check(name: str, detail: str, probe: Callable[[], T]) -> T | None:
        try:
            result = probe()
        except PlaneError as error:
            findings.append(Finding(name, False, error.message, error.remedy or "Correct it."))
            return None
        findings.append(Finding(name, True, detail))
        return result

    folder = plane.state_dir
    configured = check("config", str(config or "no file"), lambda: checked_config(config))
    for notice in configured.managed.notices if configured else ():
        findings.append(Finding("config", False, notice, "See docs/managed.md."))
    check("state folder", str(folder), lambda: _check_folder(folder))
    saved = check("settings", "readable", lambda: settings.SettingsFile(folder))
    for name, own in _STORES.items():
        if (file := folder / own.FILE_NAME).exists():
            check(name, "intact", partial(database.check, file, own.MIGRATIONS))
    if places.redis_url():
        check("Redis", "durable", lambda: asyncio.run(_check_redis()))
    elif (jobs := folder / sqlite_store.FILE_NAME).exists():
        check("jobs", "intact", lambda: database.check(jobs, sqlite_store.MIGRATIONS))
    found = None
    if discover and discovery.config_path(os.environ).is_file():
        path = str(discovery.config_path(os.environ))
        found = check("local OpenClaw", path, lambda: discovery.discover(os.environ))

    try:
        findings += plane.run(_ask_running_plane)
    except PlaneError as error:
        stopped = isinstance(error, ServiceUnavailable) and not plane.address
        if stopped and saved and _is_free(folder):
            findings.append(Finding("server", True, "not running"))
            profiles = Profiles(saved, configured.profiles if configured else {}, found)
            if device := check("device key", "readable", lambda: identity.Device(folder, saved)):
                findings += asyncio.run(_try_profiles(profiles, device))
        elif saved:
            findings.append(Finding("server", False, error.message, error.remedy))
    return findings


def _check_folder(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Misconfigured(
            f"Cannot write in {nearest}.", remedy="Choose another with --state-dir."
        )
    for path in (folder / name for name in _SECRET_FILES):
        if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise Misconfigured(f"Other users can read {path}.", remedy=f"Run: chmod 600 {path}")


async def _check_redis() -> None:
    from clawplane.scheduler import redis_store

    async with redis_store.opened(places.redis_url()) as shared:
        await shared.version()
        await shared.require_durable()


def _is_free(folder: Path) -> bool:
    with suppress(Misconfigured), exclusive(folder, "adapter"):
        return True
    return False


async def _ask_running_plane(client: Client) -> list[Finding]:
    profiles = (await client.call(ListProfilesRequest(), ListProfilesResponse)).profiles
    findings = [Finding("server", True, "running")]
    for profile in profiles:
        if profile.status == STATUS_CONNECTED:
            findings.append(Finding(f"profile {profile.name}", True, "connected"))
        else:
            detail, remedy = profile.error or "Still connecting.", profile.remedy or "Ask again."
            findings.append(Finding(f"profile {profile.name}", False, detail, remedy))
    with suppress(ServiceUnavailable):  # that service need not be running
        listed = await client.call(ListConnectionsRequest(), ListConnectionsResponse)
        for chat in listed.connections:
            remedy = "Check its config against docs/channels.md." if chat.error else ""
            findings.append(
                Finding(f"connection {chat.id}", not chat.error, chat.error or chat.mode, remedy)
            )
    return findings


async def _try_profiles(profiles: Profiles, device: identity.Device) -> list[Finding]:
    async def attempt(name: str, profile: Profile) -> Finding:
        try:
            if profile.kind == PROFILE:
                await asyncio.to_thread(worker.check)
                return Finding(f"profile {name}", True, "this machine can run its sandboxes")
            detail = await trial.attempt(profile, device)
        except Misconfigured as error:
            return Finding(f"profile {name}", False, error.message, error.remedy)
        except Trouble as trouble:
            return Finding(f"profile {name}", False, trouble.error, trouble.remedy)
        return Finding(f"profile {name}", True, detail)

    return await asyncio.gather(*(attempt(name, p.profile) for name, p in profiles.all().items()))

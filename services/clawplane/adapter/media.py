"""The images that replies name in `MEDIA:` lines."""

import asyncio
import base64
import os
import posixpath
import stat
from pathlib import Path, PurePosixPath

from clawplane.adapter.disk import NO_FOLDER, Disk
from clawplane.adapter.roster import Roster
from clawplane.adapter.runtime import Runtime
from clawplane.core import openclaw
from clawplane.core.errors import InvalidArgument
from clawplane.v1.file_pb2 import GetMediaRequest, GetMediaResponse

_MAX_BYTES = 25 * 2**20
_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


class _File(openclaw.Shape):
    encoding: str
    content: str


class _Fetched(openclaw.Shape):
    file: _File


async def get_media(runtime: Runtime, request: GetMediaRequest) -> GetMediaResponse:
    path = request.path.strip()
    suffix = PurePosixPath(path).suffix.lower()
    faults = {
        "path is required": not path,
        "path too long": len(path) > 4096,
        "path contains invalid characters": any(character in path for character in "\0\r\n"),
        f"Unsupported media extension: {suffix[:20] or '(none)'}": suffix not in _TYPES,
        "path must be absolute or start with ~/": not path.startswith(("/", "~/")),
    }
    if fault := next((fault for fault, found in faults.items() if found), None):
        raise InvalidArgument(fault, field="path")
    disk = Disk.of(runtime)
    if disk and (file := disk.locate(path)):
        content = await asyncio.to_thread(_read, file)
    elif (fetched := await _from_a_workspace(runtime, path)) is not None:
        content = fetched
    else:
        message = "Refusing to read media outside the gateway's folder and its agents' workspaces"
        raise InvalidArgument(message, remedy="" if disk else NO_FOLDER, field="path")
    return GetMediaResponse(content_type=_TYPES[suffix], content=content)


def _read(file: Path) -> bytes:
    try:
        # It was no link when it was located. It must not become one, or a pipe, meanwhile.
        descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        raise InvalidArgument(f"path cannot be read: {error.strerror}", field="path") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or file.suffix.lower() not in _TYPES:
            raise InvalidArgument("path is not a file", field="path")
        if status.st_size > _MAX_BYTES:
            raise InvalidArgument(f"media file too large ({status.st_size} bytes)", field="path")
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


async def _from_a_workspace(runtime: Runtime, path: str) -> bytes | None:
    if not runtime.driver.dialect.serves_workspaces:
        return None
    roster = await runtime.read_as("agents.list", {}, Roster)
    home = PurePosixPath(runtime.driver.state_dir).parent
    absolute = PurePosixPath(posixpath.normpath(home / path.removeprefix("~/")))
    for agent in roster.agents:
        if agent.workspace and absolute.is_relative_to(agent.workspace):
            params = {"agentId": agent.id, "path": str(absolute.relative_to(agent.workspace))}
            file = (await runtime.ask("agents.workspace.get", params, _Fetched)).file
            if file.encoding != "base64":
                raise InvalidArgument("path is not an image", field="path")
            return base64.b64decode(file.content)
    return None

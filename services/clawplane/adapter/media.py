"""The images and other files that replies name in `MEDIA:` lines."""

import asyncio
import base64
import mimetypes
import os
import posixpath
import stat
from pathlib import Path, PurePosixPath

from clawplane.adapter.disk import NO_FOLDER, Disk
from clawplane.adapter.managed import reply_files
from clawplane.adapter.managed.config import PROFILE
from clawplane.adapter.managed.sandboxes import audience_of, workspace_of
from clawplane.adapter.managed.workers import Workers
from clawplane.adapter.runtime import Runtime
from clawplane.core import callers, openclaw
from clawplane.core.attachments import IMAGE_TYPES
from clawplane.core.errors import InvalidArgument
from clawplane.v1.file_pb2 import (
    Attachment,
    GetMediaRequest,
    GetMediaResponse,
    GetReplyFileRequest,
    GetReplyFileResponse,
)
from clawplane.v1.options_pb2 import ROLE_OPERATOR

_MAX_BYTES = 25 * 2**20
_ANY_TYPE = "application/octet-stream"


class _File(openclaw.Shape):
    encoding: str
    content: str

    @property
    def data(self) -> bytes:
        return (
            base64.b64decode(self.content) if self.encoding == "base64" else self.content.encode()
        )


class _Fetched(openclaw.Shape):
    file: _File


class Media:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    async def get_media(self, runtime: Runtime, request: GetMediaRequest) -> GetMediaResponse:
        path = request.path.strip()
        if runtime.profile.kind != PROFILE:
            return GetMediaResponse(
                content_type=_image_type(path), content=await _image(runtime, path)
            )
        if not (kind := IMAGE_TYPES.get(PurePosixPath(path).suffix.lower(), "")):
            callers.current.get().require(ROLE_OPERATOR, "A file that is no image")
        content = await self._workers.transfer(*reply_files.locate(path))
        return GetMediaResponse(content_type=kind or _ANY_TYPE, content=content)

    async def get_reply_file(
        self, runtime: Runtime, request: GetReplyFileRequest
    ) -> GetReplyFileResponse:
        """The rest of a gateway's folder holds its secrets, so only images come from there."""
        name, content = PurePosixPath(request.path).name, None
        if runtime.profile.kind == PROFILE:
            workspace, path = reply_files.locate(request.path)
            if workspace == workspace_of(request.agent_id, audience_of(request.session_key)):
                content = await self._workers.transfer(workspace, path)
        elif (content := await _from_own_workspace(runtime, request)) is None:
            is_image = PurePosixPath(name).suffix.lower() in IMAGE_TYPES
            if is_image and runtime.driver.dialect.is_openclaw:
                image = await self.get_media(runtime, GetMediaRequest(path=request.path))
                content = image.content
        if content is None:
            raise InvalidArgument(
                "It is not in a workspace of the agent's that Clawplane can read."
            )
        kind = mimetypes.guess_type(name)[0] or _ANY_TYPE
        return GetReplyFileResponse(file=Attachment(name=name, media_type=kind, content=content))


def _image_type(path: str) -> str:
    suffix = PurePosixPath(path).suffix.lower()
    faults = {
        "path is required": not path,
        "path too long": len(path) > 4096,
        "path contains invalid characters": any(character in path for character in "\0\r\n"),
        f"Unsupported media extension: {suffix[:20] or '(none)'}": suffix not in IMAGE_TYPES,
        "path must be absolute or start with ~/": not path.startswith(("/", "~/")),
    }
    if fault := next((fault for fault, found in faults.items() if found), None):
        raise InvalidArgument(fault, field="path")
    return IMAGE_TYPES[suffix]


async def _image(runtime: Runtime, path: str) -> bytes:
    disk = Disk.of(runtime)
    if disk and (file := disk.locate(path)):
        if file.suffix.lower() not in IMAGE_TYPES:
            raise InvalidArgument("path is not a file", field="path")
        content = await asyncio.to_thread(_read, file)
    elif fetched := await _from_a_workspace(runtime, path):
        if fetched.encoding != "base64":
            raise InvalidArgument("path is not an image", field="path")
        content = fetched.data
    else:
        message = "Refusing to read media outside the gateway's folder and its agents' workspaces"
        raise InvalidArgument(message, remedy="" if disk else NO_FOLDER, field="path")
    return content


async def _from_own_workspace(runtime: Runtime, request: GetReplyFileRequest) -> bytes | None:
    if runtime.profile.kind == "claude-code":
        own = runtime.profile.folder or f"{runtime.driver.state_dir}/{request.agent_id}/workspace"
        disk: Disk | None = await asyncio.to_thread(lambda: Disk(Path(own).resolve(), own))
    elif runtime.driver.dialect.is_openclaw:
        agents = (await runtime.read_roster()).agents
        own = next((a.workspace for a in agents if a.id.lower() == request.agent_id), "") or ""
        whole = Disk.of(runtime)
        ours = whole.locate(own) if whole else None
        disk = Disk(ours, own) if ours else None
    else:
        return None
    home = PurePosixPath(runtime.driver.state_dir).parent
    start = home if request.path.startswith("~/") else PurePosixPath(own)
    path = PurePosixPath(posixpath.normpath(start / request.path.removeprefix("~/")))
    if not (own and path.is_relative_to(own)) or "\0" in request.path:
        return None
    if disk and (file := disk.locate(str(path))):
        return await asyncio.to_thread(_read, file)
    fetched = await _from_a_workspace(runtime, str(path))
    return fetched.data if fetched else None


def _read(file: Path) -> bytes:
    try:
        # It was no link when it was located. It must not become one, or a pipe, meanwhile.
        descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        raise InvalidArgument(f"path cannot be read: {error.strerror}", field="path") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise InvalidArgument("path is not a file", field="path")
        if status.st_size > _MAX_BYTES:
            raise InvalidArgument(f"media file too large ({status.st_size} bytes)", field="path")
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


async def _from_a_workspace(runtime: Runtime, path: str) -> _File | None:
    if not runtime.driver.dialect.serves_workspaces:
        return None
    roster = await runtime.read_roster()
    home = PurePosixPath(runtime.driver.state_dir).parent
    absolute = PurePosixPath(posixpath.normpath(home / path.removeprefix("~/")))
    for agent in roster.agents:
        if agent.workspace and absolute.is_relative_to(agent.workspace):
            params = {"agentId": agent.id, "path": str(absolute.relative_to(agent.workspace))}
            return (await runtime.ask("agents.workspace.get", params, _Fetched)).file
    return None

"""A sandbox's folders. Anything in them may be a trap, so only another sandbox opens them."""

import asyncio
import re
import time
from pathlib import Path
from subprocess import PIPE

from clawplane.core import attachments
from clawplane.core.errors import InvalidArgument, TooLarge
from clawplane.core.sandbox.running import confined
from clawplane.core.sandbox.walls import Walls
from clawplane.core.workspaces import HOME, WORKSPACE

_SECONDS = 15
_WRITE = 'mkdir -p -- "${1%/*}" && rm -f -- "$1" && exec cat > "$1"'
_READ = f"""
file=$(realpath -e -- "$1") && test -f "$file" || {{ echo "It is no file." >&2; exit 1; }}
case $file in {WORKSPACE}/*) exec head -c {attachments.MAX_BYTES + 1} -- "$file"; esac
echo "It is not in the agent's workspace." >&2; exit 1
"""


class Workspace:
    def __init__(self, state_dir: Path, name: str) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,199}", name):
            raise InvalidArgument(f"{name[:200]!r} is no name of a workspace.")
        self.folder = state_dir.absolute() / "workspaces" / name
        self.mounts = {WORKSPACE: str(self.folder / "workspace"), HOME: str(self.folder / "home")}

    def make(self) -> None:
        for path in (self.folder.parent, self.folder, *map(Path, self.mounts.values())):
            path.mkdir(mode=0o700, exist_ok=True)

    def set_aside(self) -> None:
        if self.folder.exists():
            self.folder.rename(f"{self.folder}.{time.time_ns() // 10**6}")

    async def write(self, path: str, content: bytes) -> None:
        await self._run(_WRITE, path, content)

    async def read(self, path: str) -> bytes:
        if len(content := await self._run(_READ, path, b"")) > attachments.MAX_BYTES:
            raise TooLarge(attachments.TOO_LARGE)
        return content

    async def _run(self, script: str, path: str, given: bytes) -> bytes:
        if "\0" in path:
            raise InvalidArgument("It is no file.")
        await asyncio.to_thread(self.make)
        within = Walls({WORKSPACE: self.mounts[WORKSPACE]}, cwd=WORKSPACE)
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
        async with (
            confined(within, ["sh", "-c", script, "sh", path], (), **pipes) as process,
            asyncio.timeout(_SECONDS),
        ):
            content, complaints = await process.communicate(given)
        if process.returncode:
            raise InvalidArgument(complaints.decode(errors="replace").strip().rpartition("\n")[2])
        return content

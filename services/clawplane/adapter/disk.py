"""A gateway's state folder, for the few things that its own methods cannot do.

Nothing outside that folder is ever read or moved, wherever links point.
"""

import asyncio
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from clawplane.adapter.runtime import Runtime
from clawplane.core.errors import Conflict, ServiceUnavailable

NO_FOLDER = "Set the profile's folder to the gateway's state folder, where Clawplane can reach it."

Move = tuple[Path, Path]  # from, to

_HOME = "~/.openclaw"


@dataclass(frozen=True)
class Disk:
    folder: Path  # as we reach it
    theirs: str  # as the gateway names it, which differs under a mount

    @classmethod
    def of(cls, runtime: Runtime) -> "Disk | None":
        folder = runtime.profile.folder if runtime.driver.dialect.is_openclaw else ""
        return cls(Path(folder).resolve(), runtime.driver.state_dir) if folder else None

    def locate(self, path: str) -> Path | None:
        """Our name for one of the gateway's paths, if it lies strictly inside the folder."""
        for root in filter(None, (self.theirs, _HOME, str(self.folder))):
            if PurePosixPath(path).is_relative_to(root):
                try:
                    ours = (self.folder / PurePosixPath(path).relative_to(root)).resolve()
                except (OSError, RuntimeError):  # a name that is too long, or links in a loop
                    return None
                return ours if self.folder in ours.parents else None
        return None

    def trash(self, kind: str, name: str) -> Path:
        return self.folder / "trash" / kind / name


async def move(pairs: Iterable[Move]) -> list[Move]:
    """Moves those of the sources that exist, or none of them, and returns the pairs that moved."""
    return await asyncio.to_thread(_move, list(pairs))


def _move(pairs: list[Move]) -> list[Move]:
    present = [(source, target) for source, target in pairs if source.exists()]
    for _, target in present:
        if target.exists() or target.is_symlink():
            raise Conflict(
                f"Refusing to restore over existing path: {target}", remedy="Move it away."
            )
    moved: list[Move] = []
    try:
        for source, target in present:
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.move(source, target)
            moved.append((source, target))
    except OSError as error:
        for source, target in reversed(moved):
            shutil.move(target, source)
        raise ServiceUnavailable(f"Cannot move {error.filename}: {error.strerror}.") from None
    return moved

"""Private files in a state folder."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from clawplane.core.errors import Misconfigured


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Misconfigured(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Misconfigured(f"{path} is not UTF-8 text.", remedy="Save it as UTF-8.") from None


def from_the_future(path: Path, version: int) -> Misconfigured:
    return Misconfigured(
        f"{path} was written by a newer Clawplane (format {version}).",
        remedy="Upgrade Clawplane. The file has not been changed.",
    )


def write_private(path: Path, data: bytes, mode: int = 0o600) -> None:
    with replacing(path, mode) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """Replaces the file in one step with what the block wrote, and ends once that is on disk."""
    with _staged(path, lambda staged: staged.replace(path)) as file:
        os.fchmod(file.fileno(), mode)
        yield file


def read_or_create(path: Path, make: Callable[[], str] = lambda: secrets.token_urlsafe(32)) -> str:
    """Reads a secret, making it first if need be. Of several racing processes, one wins."""

    def link(staged: Path) -> None:
        with suppress(FileExistsError):
            os.link(staged, path)

    if not path.exists():
        with _staged(path, link) as file:
            file.write(f"{make()}\n".encode())
    if secret := read_text(path).strip():
        return secret
    raise Misconfigured(f"{path} is empty.", remedy="Delete it to have a new one made.")


@contextmanager
def exclusive(state_dir: Path, service: str) -> Iterator[None]:
    """Keeps a second copy of a service out of its state folder. The lock dies with its process."""
    with _writing(state_dir):
        lock = (state_dir / f"{service}.lock").open("a")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Misconfigured(
                f"Another Clawplane is using {state_dir}.",
                remedy="Stop it, or choose another folder with --state-dir.",
            ) from None
        yield


@contextmanager
def _staged(path: Path, place: Callable[[Path], object]) -> Iterator[BinaryIO]:
    with _writing(path.parent):
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file)
            place(Path(name))
        finally:
            Path(name).unlink(missing_ok=True)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise Misconfigured(f"Cannot write in {folder}: {error.strerror}.") from None

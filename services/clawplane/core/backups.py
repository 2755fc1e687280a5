"""Each service's part of a backup: copies of its files, in pieces that only the key opens."""

import asyncio
import itertools
import os
import re
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from clawplane.core.database import damage_in
from clawplane.core.errors import InvalidArgument, Misconfigured, ServiceUnavailable
from clawplane.core.tasks import to_the_end
from clawplane.v1.backup_pb2 import BackupPiece, BackupRequest, BackupResponse

_PIECE_BYTES, _NONCE_BYTES = 2**20, 12

# Puts the service's files, as of one moment, into a folder.
Copy = Callable[[Path], Coroutine[Any, Any, object]]


Handler = Callable[[BackupRequest], AsyncGenerator[BackupResponse]]


def of_files(state_dir: Path, *names: str) -> Handler:
    """A file that is missing is left out."""

    def copy(folder: Path) -> None:
        for source in filter(Path.exists, map(state_dir.joinpath, names)):
            if source.suffix in (".db", ".sqlite3"):
                with (
                    closing(sqlite3.connect(source)) as db,
                    closing(sqlite3.connect(folder / source.name)) as target,
                ):
                    db.backup(target)
                    if damage_in(target):
                        remedy = "Keep your last backup, and restore that file from it."
                        raise Misconfigured(f"{source} is damaged.", remedy=remedy)
            else:
                shutil.copy(source, folder)

    return handler(state_dir, names[0], lambda folder: asyncio.to_thread(copy, folder))


def handler(state_dir: Path | None, name: str, copy: Copy) -> Handler:
    """It clears away the copies that a crash left, so the service must hold its lock.

    With no state folder, they are made among the machine's temporary files.
    """
    prefix = f".backup-{name}-"
    for left in state_dir.glob(f"{prefix}*") if state_dir else ():
        shutil.rmtree(left)

    async def backup(request: BackupRequest) -> AsyncGenerator[BackupResponse]:
        if not re.fullmatch("[0-9a-fA-F]{64}", request.key):
            raise InvalidArgument("key must be 64 hexadecimal digits.", field="key")
        try:
            with tempfile.TemporaryDirectory(prefix=prefix, dir=state_dir) as folder:
                await to_the_end(copy(Path(folder)))
                pieces = _sealed(Path(folder), request)
                while sealed := await to_the_end(asyncio.to_thread(next, pieces, b"")):
                    yield BackupResponse(sealed=sealed)
        except (OSError, sqlite3.Error) as error:
            remedy = "Run `clawplane doctor`. It also needs as much room as the files take."
            raise ServiceUnavailable(f"{name} cannot be copied: {error}.", remedy=remedy) from None

    return backup


def unseal(key: bytes, sealed: bytes) -> BackupPiece | None:
    """None if the key is wrong, or the piece has been changed."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        data = AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
    except (InvalidTag, ValueError):
        return None
    return BackupPiece.FromString(zlib.decompress(data))


def _sealed(folder: Path, request: BackupRequest) -> Iterator[bytes]:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    cipher, numbers = AESGCM(bytes.fromhex(request.key)), itertools.count()

    def seal(name: str, data: bytes) -> bytes:
        piece = BackupPiece(service=request.service, number=next(numbers), file=name, data=data)
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + cipher.encrypt(nonce, zlib.compress(piece.SerializeToString(), 1), None)

    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            while data := file.read(_PIECE_BYTES):
                yield seal(path.name, data)
    yield seal("", b"")

"""A backup on disk: a line that names its format, a salt, and each piece after its length."""

import hashlib
import os
from collections.abc import Iterator
from typing import BinaryIO

from clawplane.core import backups
from clawplane.core.errors import InvalidArgument
from clawplane.v1 import options_pb2
from clawplane.v1.backup_pb2 import BackupPiece

# Those that follow the log come before it, so that it is behind none of them.
SERVICES = {
    "channels": options_pb2.OWNER_CHANNELS,
    "scheduler": options_pb2.OWNER_SCHEDULER,
    "adapter": options_pb2.OWNER_ADAPTER,
    "proxy": options_pb2.OWNER_PROXY,
    "memory": options_pb2.OWNER_MEMORY,
    "projection": options_pb2.OWNER_PROJECTION,
}

_NAME, _FORMAT = b"Clawplane backup ", b"1\n"
_SALT_BYTES, _MAX_PIECE_BYTES = 16, 2**21


def begin(file: BinaryIO, passphrase: str) -> bytes:
    """Returns the key."""
    file.write(_NAME + _FORMAT + (salt := os.urandom(_SALT_BYTES)))
    return _key(passphrase, salt)


def add(file: BinaryIO, sealed: bytes) -> None:
    file.write(len(sealed).to_bytes(4) + sealed)


def pieces(file: BinaryIO, passphrase: str) -> Iterator[BackupPiece]:
    """Raises unless every piece of every service is there, unchanged and in its place."""
    if (line := file.readline(40)) != _NAME + _FORMAT:
        newer = line.startswith(_NAME)
        raise InvalidArgument(
            "That backup is a newer Clawplane's." if newer else "That is no backup."
        )
    key, opened = _key(passphrase, file.read(_SALT_BYTES)), False
    for service in SERVICES.values():
        number, name = 0, "more"
        while name:
            length = min(int.from_bytes(file.read(4)), _MAX_PIECE_BYTES)
            piece = backups.unseal(key, file.read(length))
            if not piece or (piece.service, piece.number) != (service, number):
                cause = "The backup is" if opened else "The passphrase is wrong, or the backup is"
                raise InvalidArgument(f"{cause} damaged or cut short.")
            yield piece
            number, name, opened = number + 1, piece.file, True


def _key(passphrase: str, salt: bytes) -> bytes:
    return hashlib.scrypt(
        os.fsencode(passphrase), salt=salt, n=2**16, r=8, p=1, maxmem=2**27, dklen=32
    )

"""Gathers every service's files into one backup."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from clawplane.cli import backup_file
from clawplane.cli.output import note
from clawplane.core.client import Client
from clawplane.core.files import replacing
from clawplane.v1.backup_pb2 import BackupRequest, BackupResponse


async def make(client: Client, path: Path, passphrase: str) -> None:
    """A file that is there is replaced only by a whole backup."""
    with _output(path) as file:
        key = backup_file.begin(file, passphrase).hex()
        for service in backup_file.SERVICES.values():
            request = BackupRequest(service=service, key=key)
            async for sent in client.stream(request, BackupResponse):
                backup_file.add(file, sent.sealed)
    note("The backup is whole. It cannot be opened without its passphrase.")


def _output(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdout.buffer) if str(path) == "-" else replacing(path.absolute())

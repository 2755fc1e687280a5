"""Files on their way to an agent. They stay until room is needed, so a job can be retried."""

import hashlib
import mimetypes
import sqlite3
from collections.abc import Sequence

from clawplane.core import attachments
from clawplane.core.clock import DAY_MS, now_ms
from clawplane.core.database import Database
from clawplane.core.errors import TooLarge
from clawplane.core.openclaw import Json
from clawplane.v1.file_pb2 import Attachment, PutAttachmentRequest, PutAttachmentResponse

_MAX_KEPT_BYTES = 2**30
# By then its job has run, or was cancelled or never made.
_NEEDED_MS = 7 * DAY_MS


class Attachments:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def put_attachment(self, request: PutAttachmentRequest) -> PutAttachmentResponse:
        if not 0 < len(request.file.content) <= attachments.MAX_BYTES:
            raise TooLarge(attachments.TOO_LARGE if request.file.content else "It is empty.")
        return PutAttachmentResponse(id=await self._run(_put, request.file))

    async def prune(self, cutoff: int) -> None:
        sql = "DELETE FROM attachments WHERE needed_until < ?"
        await self._run(lambda db: db.execute(sql, (cutoff,)))

    async def for_gateway(self, ids: Sequence[str]) -> list[Json]:
        """As `chat.send` takes them. One that is no longer kept is left out."""
        return [
            {"fileName": file.name, "mimeType": file.media_type, "content": file.content}
            for file in (await self._run(_take, ids) if ids else ())
        ]


def _put(db: sqlite3.Connection, file: Attachment) -> str:
    file.name = (
        " ".join(file.name[-200:].replace("/", " ").replace("\0", " ").split()).lstrip(".")
        or "file"
    )
    guessed = mimetypes.guess_type(file.name)[0]
    file.media_type = file.media_type[:200] or guessed or "application/octet-stream"
    record = file.SerializeToString()
    id_ = hashlib.sha256(record).hexdigest()[:32]
    values = (id_, now_ms() + _NEEDED_MS, len(record), record)
    db.execute("REPLACE INTO attachments VALUES (?, ?, ?, ?)", values)
    excess = db.execute("SELECT sum(size) FROM attachments").fetchone()[0] - _MAX_KEPT_BYTES
    if excess > 0:
        _make_room(db, excess)
    return id_


def _make_room(db: sqlite3.Connection, excess: int) -> None:
    unneeded = "SELECT id, size FROM attachments WHERE needed_until <= ? ORDER BY rowid"
    for id_, size in db.execute(unneeded, (now_ms(),)).fetchall():
        db.execute("DELETE FROM attachments WHERE id = ?", (id_,))
        if (excess := excess - size) <= 0:
            return
    raise TooLarge("A gigabyte of files is waiting for agents, which is the limit.")


def _take(db: sqlite3.Connection, ids: Sequence[str]) -> list[Attachment]:
    sql = "UPDATE attachments SET needed_until = ? WHERE id = ? RETURNING record"
    return [
        Attachment.FromString(row[0])
        for id_ in ids
        for row in db.execute(sql, (now_ms(), id_)).fetchall()
    ]

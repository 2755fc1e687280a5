"""A gateway's frames. The envelope is parsed once, and the payload stays as bytes."""

import re

import msgspec

from clawplane.adapter.driver import Params
from clawplane.core.errors import HashConflict, RuntimeRefused
from clawplane.core.openclaw import mended

# Conflicts have no code of their own.
_CONFLICT = re.compile(r"base ?hash|changed since|re-run (config|exec\.approvals)\.get", re.I)


class Failure(msgspec.Struct):
    code: str = "GATEWAY_REQUEST_FAILED"
    message: str = "The gateway refused the request."
    details: msgspec.Raw = msgspec.Raw(b"")
    retryable: bool = False
    retry_after_ms: float = msgspec.field(default=0, name="retryAfterMs")


class Frame(msgspec.Struct, gc=False):
    type: str
    payload: msgspec.Raw = msgspec.Raw(b"null")
    event: str = ""
    seq: int | None = None
    id: str | None = None
    ok: bool = False
    error: Failure | None = None

    def result(self) -> bytes:
        """An answer's payload."""
        if self.ok:
            return bytes(self.payload)
        error = self.error or Failure()
        if error.code == "INVALID_REQUEST" and _CONFLICT.search(error.message):
            raise HashConflict(error.message)
        refusal = RuntimeRefused(error.message, error.code, bytes(error.details), error.retryable)
        refusal.retry_after = error.retry_after_ms / 1000
        raise refusal


_decode = msgspec.json.Decoder(Frame).decode


def parse(data: bytes) -> Frame | None:
    """None if the data is no frame."""
    try:
        try:
            data.decode()  # raw payloads are not checked for UTF-8 as they are skipped
            return _decode(data)
        except ValueError:
            return _decode(mended(data.decode(errors="replace")))
    except (ValueError, RecursionError):
        return None


def request(id_: str, method: str, params: Params) -> bytes:
    return msgspec.json.encode({"type": "req", "id": id_, "method": method, "params": params})

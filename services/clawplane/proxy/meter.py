"""Finds the usage in a model's answer, as that goes by. No I/O."""

import msgspec

from clawplane.core import openclaw
from clawplane.core.openclaw import Json

_MAX_LINE_BYTES = 16 * 2**20
# An event's envelope is not the model's text. This is about what one takes.
_ENVELOPE_BYTES = 200


class _Report(msgspec.Struct):
    usage: Json | None = None
    model: str | None = None
    # Anthropic's first event has both here, with a count of output that is not the last.
    message: "_Report | None" = None


class Meter:
    def __init__(self, streamed: bool) -> None:
        self.usage: Json = {}
        self.model = ""
        self.whole = False
        # Roughly how many characters the model has written.
        self.length = 0
        self._streamed = streamed
        self._rest = bytearray()

    def add(self, piece: bytes) -> None:
        if len(self._rest) < _MAX_LINE_BYTES:
            self._rest += piece
        if self._streamed and b"\n" in piece:
            *lines, self._rest = self._rest.split(b"\n")
            for line in lines:
                if line.startswith(b"data:"):
                    self._take(bytes(line[5:]))

    def finish(self) -> None:
        if self._rest:
            self._take(bytes(self._rest).removeprefix(b"data:"))

    def _take(self, data: bytes) -> None:
        self.length += max(4, len(data) - _ENVELOPE_BYTES)
        if b'"usage"' in data and (event := openclaw.read(data, _Report)):
            report = event.message or event
            self.usage |= {
                key: value
                for key, value in (report.usage or {}).items()
                if value is not None and (value or key not in self.usage)
            }
            self.model = report.model or self.model
            self.whole |= bool(event.usage)

"""What a server prints: lines for a person, or JSON for a collector."""

import logging

import msgspec

from clawplane.core import clock, request_ids


def set_up(service: str, as_json: bool, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        _Json(service) if as_json else _Text("%(asctime)s %(levelname)s %(message)s")
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("clawplane").setLevel(level.upper())


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        line, request_id = super().formatMessage(record), request_ids.current.get()
        return f"{line} [{request_id}]" if request_id else line


class _Json(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": clock.to_iso(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
            "requestId": request_ids.current.get(),
            "error": self.formatException(record.exc_info) if record.exc_info else "",
        }
        texts = {k: v.encode(errors="replace").decode() for k, v in fields.items() if v}
        return msgspec.json.encode(texts).decode()

"""Makes the parts of a turn from what a runtime said, for the log and a history alike. No I/O."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from clawplane.core import openclaw
from clawplane.core.attachments import IMAGE_TYPES
from clawplane.v1.turn_pb2 import Part

_Result: Any = str | openclaw.Message

_TOOL_LENGTH = 8000
_MOST_FILES = 20
_MEDIA = re.compile(r"^ {0,3}MEDIA:[ \t]*(\S.*\.\w{1,8})[ \t\r]*$", re.I | re.M)
_IMAGES = tuple(IMAGE_TYPES)
_FENCED = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)", re.M | re.S)


def media_in(text: str) -> Iterator[Part]:
    """A gateway takes `MEDIA:` lines out of its `chat` events, and leaves them in its messages."""
    for path in _MEDIA.findall(_FENCED.sub("", text))[:_MOST_FILES]:
        yield Part(
            kind=Part.KIND_IMAGE if path.lower().endswith(_IMAGES) else Part.KIND_FILE, text=path
        )


def without_media(text: str) -> str:
    paths = {part.text for part in media_in(text)}
    return _MEDIA.sub(lambda line: "" if line[1] in paths else line[0], text).strip()


def tool_arguments(raw: msgspec.Raw) -> str:
    return _cut(bytes(raw).decode())


def tool_result(raw: msgspec.Raw) -> str:
    result = openclaw.read(raw, _Result)
    if isinstance(result, openclaw.Message) and result.content is not None:
        result = result.text
    return _cut(result if isinstance(result, str) else bytes(raw).decode())


def _cut(text: str) -> str:
    return text if len(text) <= _TOOL_LENGTH else text[: _TOOL_LENGTH - 1] + "…"

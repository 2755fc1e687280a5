"""Gives a message's files to a model: in the message, or by where they are on its disk. No I/O."""

import base64
import re
from collections.abc import Collection
from contextlib import suppress

from clawplane.adapter.direct.turn import File, Turn
from clawplane.core.attachments import IMAGE_TYPES

IMAGES = tuple(dict.fromkeys(IMAGE_TYPES.values()))

_LONGEST_TEXT = 200_000


def split(turn: Turn, seen: Collection[str] = ()) -> tuple[str, list[File]]:
    """The message with its text files in it, and the files whose types the model can be shown."""
    shown = [file for file in turn.files if file.mime_type in seen]
    return "\n\n".join([turn.message, *(_in_words(f) for f in turn.files if f not in shown)]), shown


def encoded(file: File) -> str:
    return base64.b64encode(file.content).decode()


def safe_name(file: File) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", file.file_name[-60:] or "file")


def line_for(path: object) -> str:
    return f"(The attached file is at {path})"


def _in_words(file: File) -> str:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := file.content.decode("utf-8-sig")) and len(text) <= _LONGEST_TEXT:
            return (
                f"(The file {file.file_name} holds this.)\n{text}\n(That is the end of the file.)"
            )
    return f"(You cannot open the file {file.file_name}, so say that.)"

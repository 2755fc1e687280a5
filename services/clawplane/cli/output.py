"""Prints for people or for scripts. What agents wrote stays text: it cannot drive the terminal."""

import sys
from collections.abc import Iterable, Sequence

import msgspec
from google.protobuf.message import Message

from clawplane.core import codec
from clawplane.core.words import spelled_out


def line(value: str) -> str:
    return spelled_out(value).replace("\n", "\\n").replace("\t", "\\t")


def note(words: str) -> None:
    """Says something that is not part of the result."""
    print(line(words), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    data = codec.to_json(value) if isinstance(value, Message) else value
    sys.stdout.buffer.write(msgspec.json.encode(data) + b"\n")
    sys.stdout.buffer.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Nothing is cut off: people copy ids from these, and approve the commands in them."""
    from rich.cells import cell_len

    table = [headings, *([line(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        print("  ".join(cells).rstrip())

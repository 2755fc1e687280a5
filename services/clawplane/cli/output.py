"""Prints for people or for scripts. What agents wrote stays text: it cannot drive the terminal."""

import sys
from collections.abc import Iterable, Sequence

import msgspec
from google.protobuf.message import Message

from clawplane.core import codec
from clawplane.core.words import spelled_out


def line(value: str) -> str:
    if value.isprintable():
        return value
    return spelled_out(value).replace("\n", "\\n").replace("\t", "\\t")


def clipped(words: str, most: int) -> str:
    return words if len(words) <= most else words[:most] + "…"


def note(words: str) -> None:
    """Says something that is not part of the result."""
    print(line(words), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    data = codec.to_json(value) if isinstance(value, Message) else value
    sys.stdout.buffer.write(msgspec.json.encode(data) + b"\n")
    sys.stdout.buffer.flush()


def print_lines(*lines: str) -> None:
    print("\n".join(map(line, lines)))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], empty: str = "") -> None:
    """Nothing is cut off: people copy ids from these, and approve the commands in them.

    If there is no row, `empty` stands in for the table.
    """
    table = [headings, *rows]
    if empty and len(table) == 1:
        print(empty)
        return
    columns = (_padded(list(map(line, cells))) for cells in zip(*table, strict=True))
    print("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def _padded(cells: list[str]) -> list[str]:
    widths = list(map(_width, cells))
    widest = max(widths)
    return [cell + " " * (widest - width) for cell, width in zip(cells, widths, strict=True)]


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)

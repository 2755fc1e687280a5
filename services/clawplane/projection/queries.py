"""What the read models' queries share: optional conditions, named columns and bounded pages."""

import sqlite3
from collections.abc import Iterable
from typing import TypeVar

from google.protobuf.message import Message

from clawplane.core.addresses import ALL_PROFILES

M = TypeVar("M", bound=Message)

# Stays under the 4 MB that gRPC clients accept by default.
_PAGE_BYTES = 3 * 2**20


def select(db: sqlite3.Connection, sql: str, *values: object, **named: object) -> sqlite3.Cursor:
    """Returns rows whose columns are read by name."""
    cursor = db.cursor()
    cursor.row_factory = sqlite3.Row
    return cursor.execute(sql, named or values)


def where(conditions: dict[str, object]) -> tuple[str, list[object]]:
    """Joins the conditions that have a value. Each is SQL with one `?`."""
    used = {sql: value for sql, value in conditions.items() if value}
    return " AND ".join(used) or "1", list(used.values())


def one_profile(profile: str) -> str:
    """A condition's value for a profile that may be `*`."""
    return "" if profile == ALL_PROFILES else profile


def take_page(items: Iterable[tuple[int, M]], limit: int) -> tuple[list[M], int | None]:
    """Takes a page of (key, item) pairs. If more follow, also returns the last key taken."""
    page: list[M] = []
    size = last = 0
    for key, item in items:
        size += item.ByteSize()
        if len(page) == limit or (page and size > _PAGE_BYTES):
            return page, last
        page.append(item)
        last = key
    return page, None

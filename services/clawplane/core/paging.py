"""Bounded pages. A page's token is the key of the last item of the page before."""

from collections.abc import Iterable
from typing import TypeVar

from google.protobuf.message import Message

from clawplane.core.errors import InvalidArgument

M = TypeVar("M", bound=Message)

LAST_ID = 2**63 - 1

# Stays under the 4 MB that gRPC clients accept by default.
_PAGE_BYTES = 3 * 2**20


def read_token(token: str, default: int) -> int:
    if not token:
        return default
    if token.isascii() and token.isdigit() and int(token) <= LAST_ID:
        return int(token)
    raise InvalidArgument("pageToken must be a nextPageToken from this list.", field="pageToken")


def write_token(key: int | None) -> str | None:
    return None if key is None else str(key)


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

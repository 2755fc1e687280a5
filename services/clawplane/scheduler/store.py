"""What the scheduler needs of a store: records by key, ordered lists of keys, and a feed.

The store as a whole has a version. A commit names the version that it was worked out from, and is
refused if there has been another since. That fences off a replica that is stale, however it came
to be. Each commit adds an entry to the feed, from which other replicas catch up and the log gets
its events.
"""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

FORMAT = 1
# Above every record's number, and exact as a double, which is how Redis orders them.
END = 2**53


@dataclass
class Commit:
    base: int
    # Equal to `base` in a commit that only checks it.
    version: int
    entry: bytes = b""
    # None deletes.
    records: dict[str, bytes | None] = field(default_factory=dict)
    # A list's name, a record's number and its key.
    listed: list[tuple[str, int, str]] = field(default_factory=list)
    unlisted: list[tuple[str, int, str]] = field(default_factory=list)
    # Entries up to this version are no longer needed.
    trim: int = 0


def as_commits(whole: Commit, feed: Sequence[tuple[int, bytes]]) -> list[Commit]:
    """Takes all records and lists, and the feed, whose last entry has the store's version."""
    commits = [Commit(0, version, entry) for version, entry in feed]
    for before, commit in pairwise(commits):
        commit.base = before.version
    for first in commits[:1]:
        first.records, first.listed = whole.records, whole.listed
    return commits


class Store(Protocol):
    """A method raises `ServiceUnavailable` if the store fails. A commit may then have been made."""

    async def version(self) -> int: ...

    async def commit(self, commit: Commit) -> bool:
        """All of it is on disk, or none. After a refusal, commit again, if only to check."""

    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def page(self, name: str, before: int, limit: int) -> list[tuple[int, str]]:
        """The numbers and keys of a list, the highest first."""

    async def entries(self, after: int) -> tuple[int, list[bytes]]:
        """The version, and the feed up to it."""

    async def dump(self) -> list[Commit]:
        """What makes an empty store equal to this one, as it is at one moment."""

    def versions(self) -> AsyncIterator[int]:
        """Yields the version when another replica may have changed it."""

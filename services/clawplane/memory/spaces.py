"""Spaces, and who may see what in them."""

import re
import sqlite3
from typing import NamedTuple

from clawplane.core.callers import SYSTEM, Caller
from clawplane.core.errors import Forbidden, InvalidArgument, TooLarge
from clawplane.v1.memory_pb2 import ListSpacesResponse, Space
from clawplane.v1.options_pb2 import ROLE_ADMIN

MAX_SPACES = 10_000

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


class Visit(NamedTuple):
    """A caller in a space. A space that does not exist yet has the id 0, and nothing in it."""

    db: sqlite3.Connection
    space: int
    caller: Caller

    def holds(self, table: str) -> bool:
        sql = f"SELECT 1 FROM {table} WHERE space = ? LIMIT 1"
        return bool(self.db.execute(sql, (self.space,)).fetchone())

    def sees(self, owner: str | None, audience: str | None) -> bool:
        if owner is None or self.caller.role == ROLE_ADMIN:
            return True
        return owner == self.caller.agent and audience in (None, self.caller.audience)


def enter(db: sqlite3.Connection, name: str, caller: Caller, writes: bool) -> Visit:
    own = caller.space or _default(db)
    name = name.lower() or own
    if not _NAME.fullmatch(name):
        raise InvalidArgument("space must be up to 64 letters, digits, - and _.", field="space")
    row = db.execute("SELECT id, public FROM spaces WHERE name = ?", (name,)).fetchone()
    if caller.agent and name != own and (writes or not (row and row[1])):
        raise Forbidden(f"The space of {caller.agent} is {own!r}.", field="space")
    if row is None and writes:
        row = db.execute("INSERT INTO spaces (name) VALUES (?) RETURNING id", (name,)).fetchone()
        if row[0] > MAX_SPACES:
            raise TooLarge(f"There can be at most {MAX_SPACES:,} spaces.", field="space")
    return Visit(db, row[0] if row else 0, caller)


def list_spaces(db: sqlite3.Connection) -> ListSpacesResponse:
    default = _default(db)
    rows = db.execute("SELECT name, title, description, public FROM spaces").fetchall()
    spaces = {default: Space(name=default)} | {row[0]: _space(*row) for row in rows}
    spaces[default].default = True
    return ListSpacesResponse(spaces=[spaces[name] for name in sorted(spaces)])


def description_of(visit: Visit) -> Space:
    sql = "SELECT name, title, description, public FROM spaces WHERE id = ?"
    return _space(*visit.db.execute(sql, (visit.space,)).fetchone())


def describe(visit: Visit, space: Space) -> None:
    """Only the config file changes a space that holds anything, or says which is the default."""
    db = visit.db
    if visit.caller.name == SYSTEM.name:
        db.execute("UPDATE spaces SET public = 0 WHERE is_default")
        db.execute("UPDATE spaces SET is_default = (id = ?)", (visit.space,))
    elif visit.holds("facts") or visit.holds("entities"):
        return
    db.execute(
        "UPDATE spaces SET title = ?, description = ?, public = ? WHERE id = ?",
        (space.title, space.description, space.public, visit.space),
    )


def _space(name: str, title: str, description: str, public: int) -> Space:
    return Space(name=name, title=title, description=description, public=bool(public))


def _default(db: sqlite3.Connection) -> str:
    row = db.execute("SELECT name FROM spaces WHERE is_default").fetchone()
    return str(row[0]) if row else "default"

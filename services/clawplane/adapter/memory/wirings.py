"""Each agent's wiring: its own over its profile's, each from the config file or else as set."""

import re

from clawplane.adapter import store
from clawplane.adapter.memory.config import MOST_RECALLED, SPACE, MemoryConfig, fault_in_addresses
from clawplane.core.database import Database
from clawplane.core.errors import Conflict, InvalidArgument, TooLarge
from clawplane.core.tasks import Pulse
from clawplane.v1.wiring_pb2 import Wiring

_MOST_PATTERNS = 200
_DEFAULTS = Wiring(recall_limit=6, auto_recall=False, auto_capture=False, share_captures=False)


class Wirings:
    """A scope is an agent's address or a profile's name, in lower case."""

    def __init__(self, database: Database, config: MemoryConfig) -> None:
        self.config = config
        self.changed = Pulse()
        self._run = database.run
        self._stored: dict[str, Wiring] = {}

    async def load(self) -> None:
        self._stored = await self._run(store.wirings)

    def of(self, scope: str) -> Wiring:
        profile = scope.partition("/")[0]
        wiring = _layered(
            _DEFAULTS, self.config.usual, self._set_for(profile), self._set_for(scope)
        )
        wiring.may_message[:] = [pattern.lower() for pattern in wiring.may_message if pattern]
        if wiring.memory != Wiring.MEMORY_SHARED:
            wiring.auto_recall = wiring.auto_capture = False
        # An outside endpoint has no private facts.
        wiring.auto_capture &= wiring.share_captures or not self.config.outside
        return wiring

    def any_captures(self) -> bool:
        return any(self.of(scope).auto_capture for scope in (*self.config.agents, *self._stored))

    async def change(self, scope: str, change: Wiring) -> None:
        if scope in self.config.agents:
            raise Conflict(f"{scope} is set up in the config file.", remedy="Change it there.")
        if change.space and not re.fullmatch(SPACE, change.space):
            message = "space must be up to 64 lower-case letters, digits, - and _."
            raise InvalidArgument(message, field="space")
        if change.HasField("recall_limit") and not 1 <= change.recall_limit <= MOST_RECALLED:
            message = f"recallLimit must be from 1 to {MOST_RECALLED}."
            raise InvalidArgument(message, field="recallLimit")
        if len(change.may_message) > _MOST_PATTERNS:
            raise TooLarge(f"mayMessage must be at most {_MOST_PATTERNS}.", field="mayMessage")
        if fault := fault_in_addresses(change.may_message):
            raise InvalidArgument(f"mayMessage {fault}", field="mayMessage")

        self._stored[scope] = await self._run(
            store.edit_wiring, scope, lambda old: _layered(old, change)
        )
        self.changed.fire()

    def _set_for(self, scope: str) -> Wiring | None:
        return self.config.agents.get(scope) or self._stored.get(scope)


def _layered(*layers: Wiring | None) -> Wiring:
    wiring = Wiring()
    for layer in filter(None, layers):
        if layer.may_message:
            wiring.ClearField("may_message")
        wiring.MergeFrom(layer)
    return wiring

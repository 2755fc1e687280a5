"""The seam between the adapter and a kind of runtime."""

from collections.abc import Mapping
from typing import Any, Protocol

from clawplane.adapter.gateway.dialect import Dialect
from clawplane.v1.profile_pb2 import Capability

Params = Mapping[str, Any]

CALL_SECONDS = 15.0
# For methods that a runtime answers only when their work is done.
SLOW_CALL_SECONDS = 605.0


class Driver(Protocol):
    """Speaks OpenClaw's methods and events for a runtime, whatever that runtime speaks itself."""

    # As of the last connection.
    dialect: Dialect
    state_dir: str

    @property
    def capabilities(self) -> tuple[Capability, ...]: ...

    async def run(self) -> None:
        """Keeps the runtime connected until cancelled, and reports to the profile's journal."""

    async def call(
        self, method: str, params: Params, timeout: float = CALL_SECONDS, masked: bool = True
    ) -> bytes:
        """Returns the method's payload as JSON, or raises `Unsupported` if it has no such thing.

        A payload that is not `masked` may hold the profile's token.
        """

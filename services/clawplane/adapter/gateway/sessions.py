"""Which of a gateway's sessions are busy, as `sessions.list` shows it."""

from clawplane.adapter.gateway.connecting import Gateway
from clawplane.core import openclaw
from clawplane.core.clock import now_ms


class Row(openclaw.Shape):
    key: str = ""
    status: str | None = None
    updated_at: float | None = None
    has_active_run: bool | None = None
    active_run_ids: list[str] | None = None
    aborted_last_run: bool | None = None

    @property
    def busy(self) -> bool:
        # `hasActiveRun` covers only runs that came by chat.send, and `status` outlives a crash.
        return bool(self.has_active_run or (self.status == "running" and not self.aborted_last_run))


class Rows(openclaw.Shape):
    sessions: list[Row] = []
    ts: float | None = None

    def skew_ms(self) -> int:
        """Valid just after the answer came."""
        return 0 if self.ts is None else int(self.ts) - now_ms()


async def list_sessions(gateway: Gateway, **query: object) -> Rows:
    params = {"includeGlobal": True, "includeUnknown": True, **query}
    return await gateway.ask("sessions.list", params, Rows) or Rows()

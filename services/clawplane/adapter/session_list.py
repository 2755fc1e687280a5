"""A runtime's sessions, as `sessions.list` gives them."""

from clawplane.adapter.gateway.dialect import Policy
from clawplane.adapter.runtime import Runtime
from clawplane.core import openclaw
from clawplane.core.errors import PlaneError
from clawplane.core.openclaw import Json

_PAGE = 200


class SessionRow(openclaw.Shape):
    key: str = ""
    updated_at: openclaw.Milliseconds | None = None
    model: str | None = None
    model_provider: str | None = None
    thinking_level: str | None = None
    exec_host: str | None = None
    exec_security: str | None = None
    exec_ask: str | None = None
    permission_mode: str | None = None

    @property
    def policy(self) -> Policy:
        return Policy.of(self.exec_security, self.exec_ask).over(
            Policy.of_mode(self.permission_mode)
        )


class SessionList(openclaw.Shape):
    sessions: list[SessionRow] = []
    has_more: bool = False


async def settings_of(runtime: Runtime) -> dict[str, SessionRow]:
    """For a runtime whose sessions are listed from the log: what only it knows of them, by key."""
    try:
        listed = await runtime.read_as("sessions.list", {}, SessionList)
    except PlaneError:
        return {}
    return {row.key.lower(): row for row in listed.sessions}


async def sessions_of(runtime: Runtime, agent_id: str) -> list[SessionRow]:
    """All of a gateway's agent's, as they are now. Protocol 3 has no further pages."""
    query: Json = {
        "agentId": agent_id,
        "limit": _PAGE if runtime.driver.dialect.has_permission_modes else 5000,
    }
    rows: list[SessionRow] = []
    while True:
        page = await runtime.ask("sessions.list", query, SessionList)
        rows += page.sessions
        if not (page.has_more and page.sessions and runtime.driver.dialect.has_permission_modes):
            return rows
        query["offset"] = len(rows)

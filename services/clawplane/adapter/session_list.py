"""A runtime's sessions, as `sessions.list` gives them."""

from clawplane.adapter.gateway.dialect import Policy
from clawplane.adapter.runtime import Runtime
from clawplane.core import openclaw
from clawplane.core.errors import PlaneError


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

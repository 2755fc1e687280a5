"""A gateway's approvals file, which says for each agent whether its commands are asked about."""

from collections.abc import Callable

import msgspec

from clawplane.adapter.gateway.dialect import Policy
from clawplane.adapter.roster import Roster
from clawplane.adapter.runtime import Runtime
from clawplane.core import openclaw
from clawplane.core.openclaw import Json


class Approvals(openclaw.Shape):
    """The answer to `exec.approvals.get`."""

    hash: str | None = None
    file: Json = {}

    def __post_init__(self) -> None:
        for key in ("agents", "defaults"):
            msgspec.convert(self.file.get(key), Json | None)

    def entry(self, agent_id: str) -> Json | None:
        entry = (self.file.get("agents") or {}).get(agent_id)
        return entry if isinstance(entry, dict) else None


async def read(runtime: Runtime) -> Approvals:
    return await runtime.ask("exec.approvals.get", {}, Approvals)


async def edit(
    runtime: Runtime, agent_id: str, change: Callable[[Json | None], Json | None]
) -> None:
    """None stands for no entry."""

    async def attempt() -> None:
        approvals = await read(runtime)
        if (entry := change(approvals.entry(agent_id))) != approvals.entry(agent_id):
            agents = {**(approvals.file.get("agents") or {}), agent_id: entry}
            kept = {id_: value for id_, value in agents.items() if value is not None}
            base = {"baseHash": approvals.hash} if approvals.hash else {}
            file = {**approvals.file, "version": 1, "agents": kept}
            await runtime.call("exec.approvals.set", {"file": file, **base})

    await runtime.persist(attempt)


def policy_of(approvals: Approvals, roster: Roster, agent_id: str) -> Policy:
    """The agent's own policy, as far as the gateway shows it."""
    agent, entry = roster.find(agent_id), approvals.entry(agent_id) or {}
    implied = Policy.of_mode(agent and agent.default_permission_mode)
    return Policy.of(entry.get("security"), entry.get("ask")).over(implied)

"""Where protocols 3 and 4 differ, and what is left out of the log. No I/O."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from clawplane.core import openclaw
from clawplane.core.masking import without_webhooks
from clawplane.core.openclaw import Json
from clawplane.v1.event_pb2 import RunLinked
from clawplane.v1.permission_pb2 import COMMAND_MODE_ASK, COMMAND_MODE_AUTO, CommandMode

PROTOCOLS = (3, 4)

_FOLLOW_UP = "exec-approval-followup:"
_FOLLOW_UP_PROMPT = re.compile(r"An async command .*?\(gateway id=([\w-]+)", re.DOTALL)

# These come because we subscribe to sessions. Each repeats the session's whole row, some 4 kB on
# protocol 4, so only the fields that say what happened are logged.
_TRIMMED = {
    "session.message": ("sessionKey", "agentId", "runId", "message", "messageId", "messageSeq"),
    "session.tool": ("sessionKey", "agentId", "runId", "stream", "data", "seq", "ts"),
    "sessions.changed": ("sessionKey", "agentId", "reason", "ts"),
}
_PERMISSION_MODES = {
    "read-only": ("deny", "off"),
    "guarded": ("allowlist", "on-miss"),
    "workspace": ("allowlist", "on-miss"),
    "full": ("full", "off"),
}
_EXEC_MODES = {"deny": "deny", "allowlist": "ask", "full": "full"}


class Policy(NamedTuple):
    """Whether commands run, in protocol 3's words. None is unset."""

    security: str | None = None
    ask: str | None = None

    @classmethod
    def of(cls, security: object, ask: object) -> "Policy":
        return cls(
            str(security) if security in ("deny", "allowlist", "full") else None,
            str(ask) if ask in ("off", "on-miss", "always") else None,
        )

    @classmethod
    def of_mode(cls, permission_mode: object) -> "Policy":
        return cls(*_PERMISSION_MODES.get(str(permission_mode), (None, None)))

    def over(self, inherited: "Policy") -> "Policy":
        return Policy(self.security or inherited.security, self.ask or inherited.ask)


@dataclass(frozen=True)
class Dialect:
    protocol: int
    # Other runtimes have only the simple methods, and no config, approvals file or schedules.
    is_openclaw: bool = True

    def for_log(self, name: str, payload: msgspec.Raw) -> object | None:
        """The payload to log, or None if the event says nothing. Unknown events pass through."""
        if name == "tick":
            return None
        if name == "cron" and (event := openclaw.read(payload, Json)):
            return without_webhooks(event)
        if name not in _TRIMMED or not (fields := openclaw.read(payload, dict[str, msgspec.Raw])):
            return payload
        reason = openclaw.read(fields.get("reason", b""), str)
        if name == "sessions.changed" and reason not in openclaw.FRESH_STARTS:
            return None
        # Protocol 3 announces a user's message twice: on arrival, and with an id once it is stored.
        if name == "session.message" and self.protocol == 3 and "messageId" not in fields:
            return None
        return {key: fields[key] for key in _TRIMMED[name] if key in fields}

    @property
    def has_follow_ups(self) -> bool:
        """Protocol 4 holds a run while it waits for an approval. Protocol 3 ends the run, and
        reports the outcome under a new id."""
        return self.protocol == 3

    def call_to_stop(self, session_key: str, run_id: str) -> tuple[str, Json]:
        """For a run that did not come by `chat.send`."""
        if self.protocol >= 4:
            return "sessions.abort", {"key": session_key, "runId": run_id}
        # Steering interrupts the session, and this message starts nothing in its place. An isolated
        # cron run has no stored session, so nothing reaches it.
        return "sessions.steer", {"key": session_key, "message": "/stop"}

    def link_for(self, approval_id: str) -> RunLinked | None:
        if not self.has_follow_ups:
            return None
        return RunLinked(approval_id=approval_id, follow_up_id=_FOLLOW_UP + approval_id)

    def run_of(self, message: openclaw.Message) -> str | None:
        """The id under which the gateway ran a message of its history, if that can be told."""
        may_follow_up = self.has_follow_ups and message.role == "user"
        prompt = _FOLLOW_UP_PROMPT.match(message.text) if may_follow_up else None
        return _FOLLOW_UP + prompt[1] if prompt else message.run_id

    @property
    def has_every_file(self) -> bool:
        return self.protocol == 3

    @property
    def serves_workspaces(self) -> bool:
        return self.protocol >= 4

    @property
    def keeps_databases_open(self) -> bool:
        """Then an agent's own folder cannot be moved while the agent exists."""
        return self.protocol >= 4

    @property
    def installs_per_agent(self) -> bool:
        return self.protocol >= 4

    @property
    def has_permission_modes(self) -> bool:
        return self.protocol >= 4

    def agent_entry(self, config: Json, agent_id: str) -> Json:
        """The agent's own settings, without its id. Empty if it has none."""
        agents = config.get("agents") or {}
        if self.protocol >= 4:
            return dict((agents.get("entries") or {}).get(agent_id) or {})
        listed = (entry for entry in agents.get("list") or () if _is_for(entry, agent_id))
        return {key: value for key, value in next(listed, {}).items() if key != "id"}

    def set_agent_entry(self, config: Json, agent_id: str, entry: Json) -> None:
        agents = config.setdefault("agents", {})
        if self.protocol >= 4:
            agents.setdefault("entries", {})[agent_id] = entry
            return
        listed = agents.setdefault("list", [])
        place = next((n for n, old in enumerate(listed) if _is_for(old, agent_id)), len(listed))
        listed[place : place + 1] = [{"id": agent_id, **entry}]

    def show_agents_as_list(self, config: Json) -> None:
        agents = config.get("agents")
        if isinstance(agents, dict) and isinstance(entries := agents.get("entries"), dict):
            agents["list"] = [
                {"id": id_, **own} for id_, own in entries.items() if isinstance(own, dict)
            ]

    def policy_for(self, mode: CommandMode) -> Policy:
        if mode == COMMAND_MODE_ASK:
            # Told `always`, Studio's UI aborts the run to pause it, and protocol 4 then denies.
            return Policy("allowlist", "always" if self.protocol == 3 else "on-miss")
        return Policy("full" if mode == COMMAND_MODE_AUTO else "deny", "off")

    def looser_modes(self, policy: Policy) -> tuple[str, ...]:
        """The permission modes with which a session would escape its agent's policy.

        Protocol 3 has none: there the approvals file binds every session.
        """
        if not self.has_permission_modes or policy.security == "full":
            return ()
        return ("full", "workspace", *(["guarded"] if policy.security == "deny" else []))

    def exec_config(self, policy: Policy) -> Json:
        """For `tools.exec` in an agent's entry."""
        return (
            {"mode": _EXEC_MODES[str(policy.security)]} if self.protocol >= 4 else policy._asdict()
        )

    def session_policy(self, policy: Policy, sandboxed: bool) -> Json:
        """The `sessions.patch` fields that make a session follow its agent's policy."""
        host = None if policy.security == "deny" else "sandbox" if sandboxed else "gateway"
        patch = {"execHost": host, "execSecurity": policy.security, "execAsk": policy.ask}
        return self.session_patch(patch, policy)

    def session_patch(self, patch: Json, own: Policy) -> Json:
        """Takes protocol 3's fields. `own` is the agent's policy.

        A permission mode also decides about files, so it is set only where the policy differs.
        """
        rest = {
            key: value for key, value in patch.items() if key not in ("execSecurity", "execAsk")
        }
        if not self.has_permission_modes or rest == patch:
            return patch
        policy = Policy(patch.get("execSecurity"), patch.get("execAsk")).over(own)
        if policy == own:
            mode = None
        elif policy.security == "deny":
            mode = "read-only"
        else:
            mode = "full" if policy == ("full", "off") else "guarded"
        return {**rest, "permissionMode": mode}


PLAIN = Dialect(3, is_openclaw=False)


def _is_for(entry: Json, agent_id: str) -> bool:
    return str(entry.get("id")).lower() == agent_id.lower()

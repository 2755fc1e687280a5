"""Where protocols 3 and 4 differ, and what is left out of the log. No I/O."""

import re
from dataclasses import dataclass

import msgspec

from clawplane.core import openclaw
from clawplane.v1.event_pb2 import RunLinked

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
_TRANSCRIPT_CHANGES = ("reset", "new", "delete")


@dataclass(frozen=True)
class Dialect:
    protocol: int

    def for_log(self, name: str, payload: msgspec.Raw) -> object | None:
        """The payload to log, or None if the event says nothing. Unknown events pass through."""
        if name == "tick":
            return None
        if name not in _TRIMMED or not (fields := openclaw.read(payload, dict[str, msgspec.Raw])):
            return payload
        reason = openclaw.read(fields.get("reason", b""), str)
        if name == "sessions.changed" and reason not in _TRANSCRIPT_CHANGES:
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

    def link_for(self, approval_id: str) -> RunLinked | None:
        if not self.has_follow_ups:
            return None
        return RunLinked(approval_id=approval_id, follow_up_id=_FOLLOW_UP + approval_id)

    def run_of(self, message: openclaw.Message) -> str | None:
        """The id under which the gateway ran a message of its history, if that can be told."""
        may_follow_up = self.has_follow_ups and message.role == "user"
        prompt = _FOLLOW_UP_PROMPT.match(message.text) if may_follow_up else None
        return _FOLLOW_UP + prompt[1] if prompt else message.run_id

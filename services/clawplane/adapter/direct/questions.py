"""The approvals that a direct runtime's runs are waiting for. Each is answered at most once."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Sequence

from clawplane.adapter.approvals import already_resolved, refusal
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.journal import Journal
from clawplane.core.clock import now_ms
from clawplane.core.openclaw import Json
from clawplane.v1.event_pb2 import ApprovalExpired

ONCE, ALWAYS, DENY = "allow-once", "allow-always", "deny"

WAIT_SECONDS = 1800

# Hands a decision to the runtime, and raises if the runtime did not take it.
Deliver = Callable[["Question", str], Awaitable[None]]


class Question:
    def __init__(
        self,
        journal: Journal,
        voice: Voice,
        command: str,
        decisions: Sequence[str],
        deliver: Deliver | None = None,
        cwd: str | None = None,
        approval_id: str = "",
    ) -> None:
        """With `deliver` the runtime does the waiting, for as long as it likes. Else we do."""
        self.id = approval_id or str(uuid.uuid4())
        self.decision = ""
        request = {"command": command, "cwd": cwd, "allowedDecisions": decisions, **voice.names}
        self.payload: Json = {"id": self.id, "request": request, "createdAtMs": now_ms()}
        if deliver is None:
            self.payload["expiresAtMs"] = self.payload["createdAtMs"] + WAIT_SECONDS * 1000
        self._journal = journal
        self._voice = voice
        self._decisions = decisions
        self._deliver = deliver
        self._lock = asyncio.Lock()
        self._closed = asyncio.Event()
        voice.emit("exec.approval.requested", self.payload)

    @property
    def open(self) -> bool:
        return not self._closed.is_set()

    @property
    def why_not(self) -> str:
        """What an agent is told of a command that was not allowed."""
        return "It was denied." if self.decision else "Nobody answered."

    async def wait(self) -> str:
        """Returns the decision, which is empty if there was none."""
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self._closed.wait()
        except TimeoutError:
            self.expire("Nobody answered.")
        return self.decision

    async def answer(self, decision: str) -> None:
        async with self._lock:
            if self.open:
                if decision not in self._decisions:
                    message = f"decision must be one of: {', '.join(self._decisions)}."
                    raise refusal(message, "APPROVAL_ALLOW_ALWAYS_UNAVAILABLE")
                if self._deliver:
                    await self._deliver(self, decision)
                self.settle(decision)
        if not self.decision:
            raise not_found()
        if decision != self.decision:
            raise already_resolved()

    async def quiet(self) -> None:
        """Waits until no answer is on its way to the runtime."""
        async with self._lock:
            pass

    def settle(self, decision: str) -> None:
        if self.open:
            self.decision = decision
            self._voice.emit("exec.approval.resolved", {**self.payload, "decision": decision})
            self._closed.set()

    def expire(self, reason: str) -> None:
        if self.open:
            self._journal.write(ApprovalExpired(id=self.id, reason=reason))
            self._closed.set()


def not_found() -> Exception:
    return refusal("unknown or expired approval id", "APPROVAL_NOT_FOUND")

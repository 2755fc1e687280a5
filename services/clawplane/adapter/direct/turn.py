"""One run on a direct runtime: all that an engine is given, and all that it can do."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from clawplane.adapter.direct.agents import Agents
from clawplane.adapter.direct.ledger import Ledger
from clawplane.adapter.direct.questions import DENY, Deliver, Question
from clawplane.adapter.direct.records import Agent, Records, Session
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.journal import Journal
from clawplane.adapter.memory.mcp_client import Outcome
from clawplane.adapter.prices import Spent
from clawplane.core import addresses, openclaw
from clawplane.core.tools import TOOLS
from clawplane.v1.event_pb2 import RunUsage
from clawplane.v1.wiring_pb2 import Wiring

_MAX_HISTORY = 2000


class Exchange(NamedTuple):
    run_id: str
    message: str
    reply: str


class File(openclaw.Shape):
    content: bytes
    file_name: str = "file"
    mime_type: str = ""


class Turn:
    def __init__(
        self,
        journal: Journal,
        records: Records,
        agents: Agents,
        run_id: str,
        session_key: str,
        message: str | None,
    ) -> None:
        """With no message, it takes up the session's `remote` run."""
        self.id = run_id
        self.session_key = session_key
        self.message = message or ""
        self.files: list[File] = []
        self.resumed = message is None
        self.agents = agents
        self.session = Session()
        self.voice = Voice(journal, run_id, session_key)
        self.questions: list[Question] = []
        self.begun = False
        # It has no effects outside Clawplane, so another run may take its place.
        self.harmless = False
        # An engine sets this if it must tell the runtime to stop. Else it is only cancelled.
        self.stop: Callable[[], Awaitable[None]] | None = None
        self.stopping = False
        # The `chat` state that it ended in.
        self.outcome = ""
        self._journal = journal
        self._records = records

    @property
    def agent(self) -> Agent:
        return self.agents.get(addresses.agent_of(self.session_key))

    @property
    def model(self) -> str:
        return self.session.model or self.agents.model_of(self.agent.id)

    @property
    def address(self) -> str:
        return f"{self._journal.profile}/{self.agent.id}"

    @property
    def has_native_memory(self) -> bool:
        return self._journal.memory.wirings.of(self.address).memory == Wiring.MEMORY_NATIVE

    async def begin(self) -> None:
        if not self.resumed:  # the fleet may have been paused while it waited for its session
            await self._journal.gate.wait_until_open(self._journal.profile, self.agent.id)
        self.session, self.begun = await self._records.session(self.session_key), True
        if not self.resumed:
            self.voice.begin()

    async def remember(self, **fields: object) -> None:
        """Changes the stored session."""

        def change(session: Session) -> Session:
            for name, value in fields.items():
                setattr(session, name, value)
            return session

        self.session = await self._records.edit_session(self.session_key, change)

    async def history(self) -> list[Exchange]:
        """Oldest first, with each reply as far as it came. A message with none is left out."""
        await self._journal.outbox.flush()
        logged = (await self._journal.messages(self.session_key, _MAX_HISTORY)).messages
        replies = {m.run_id: m.text for m in logged if m.role == "assistant"}
        return [
            Exchange(m.run_id, m.text, replies[m.run_id])
            for m in logged
            if m.role == "user" and replies.get(m.run_id, "").strip()
        ]

    def tools(self) -> list[openclaw.Json]:
        """Those for memory and the fleet."""
        return self._journal.memory.tools_of(self._journal.profile, self.session_key)

    async def use_tool(self, name: str, arguments: openclaw.Json) -> Outcome:
        if TOOLS[name].changes and self.session.acted != self.id:
            await self.remember(acted=self.id)
        names = (self._journal.profile, self.session_key, self.id)
        return await self._journal.memory.call(*names, name, arguments)

    def ask(
        self,
        command: str,
        decisions: Sequence[str],
        deliver: Deliver | None = None,
        cwd: str | None = None,
        approval_id: str = "",
    ) -> Question:
        asked = Question(self._journal, self.voice, command, decisions, deliver, cwd, approval_id)
        self.questions.append(asked)
        return asked

    async def spend(self, *calls: Spent) -> None:
        """With no calls, it says that some tokens went uncounted."""
        await self._journal.spend(self._usage(), *calls)

    async def spend_up_to(self, totals: Mapping[str, Spent]) -> list[Spent]:
        return await Ledger(self._journal, self._records).advance(self._usage(), totals)

    def end(self, state: str, error: str = "", lost: bool = False, retryable: bool = False) -> None:
        if self.outcome:
            return
        self.outcome = state
        for question in self.questions:
            if state == "aborted":  # as on a gateway
                question.settle(DENY)
            question.expire(error if lost else "The run ended without an answer to it.")
        stop_reason = "rpc" if state == "aborted" else ""
        fields = {
            "errorMessage": error,
            "retryable": retryable and self.session.acted != self.id,
            "stopReason": openclaw.INTERRUPTED if lost else stop_reason,
        }
        self.voice.end(state, self.begun, **{key: value for key, value in fields.items() if value})

    def _usage(self) -> RunUsage:
        return RunUsage(run_id=self.id, session_key=self.session_key)

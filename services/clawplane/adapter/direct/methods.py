"""OpenClaw's methods, as a direct runtime answers them."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, get_type_hints

import msgspec
from msgspec import UNSET, UnsetType

from clawplane.adapter.direct import questions
from clawplane.adapter.direct.agents import Agents
from clawplane.adapter.direct.records import Permissions, Records, Session
from clawplane.adapter.direct.turn import File, Turn
from clawplane.adapter.direct.turns import Turns
from clawplane.adapter.driver import Params
from clawplane.adapter.journal import Journal
from clawplane.core import addresses
from clawplane.core.errors import InvalidArgument, Unsupported
from clawplane.core.openclaw import Json, Shape, abort_answer
from clawplane.v1 import profile_pb2

Thinking = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]


class _None(Shape):
    pass


class _Send(Shape):
    session_key: str
    message: str
    idempotency_key: str
    attachments: list[File] = []


class _Abort(Shape):
    session_key: str
    run_id: str | None = None


class _Resolve(Shape):
    id: str
    decision: str


class _Reset(Shape):
    key: str


class _Patch(_Reset, forbid_unknown_fields=True):
    model: str | UnsetType | None = UNSET
    thinking_level: Thinking | UnsetType | None = UNSET


class _Create(Shape):
    name: str
    restore: str = ""


class _OfAgent(Shape):
    agent_id: str


class _Update(_OfAgent):
    name: str | None = None
    model: str | None = None
    permissions: Permissions | None = None


class _File(_OfAgent):
    name: str


class _Content(_File):
    content: str


class Methods:
    def __init__(
        self,
        kind: str,
        capabilities: tuple[profile_pb2.Capability, ...],
        journal: Journal,
        records: Records,
        agents: Agents,
        turns: Turns,
    ) -> None:
        self._kind = kind
        self._journal = journal
        self._records = records
        self._agents = agents
        self._turns = turns
        table: dict[str, Callable[[Any], Awaitable[object]]] = {
            "chat.send": self._send,
            "chat.abort": self._abort,
            "exec.approval.list": self._list_approvals,
            "exec.approval.resolve": self._resolve,
            "agents.list": self._list_agents,
            "sessions.reset": self._reset,
        }
        if profile_pb2.CAPABILITY_AGENTS in capabilities:
            table |= {
                "agents.create": self._create,
                "agents.update": self._update,
                "agents.delete": self._delete,
                "agents.files.get": self._get_file,
                "agents.files.set": self._set_file,
                "models.list": self._list_models,
                "sessions.list": self._list_sessions,
                "sessions.patch": self._patch,
            }
        self._table = {name: (f, get_type_hints(f)["params"]) for name, f in table.items()}

    async def call(self, method: str, params: Params) -> object:
        if method not in self._table:
            raise Unsupported(f"A {self._kind} runtime has no {method}.")
        function, shape = self._table[method]
        try:
            typed = msgspec.convert(params, shape)
        except msgspec.ValidationError as error:
            raise InvalidArgument(f"{method}: {error}.") from None
        return await function(typed)

    async def _send(self, params: _Send) -> object:
        key, run_id = self._key(params.session_key), params.idempotency_key
        self._agents.require(addresses.agent_of(key))
        turn = Turn(self._journal, self._records, self._agents, run_id, key, params.message)
        turn.files = params.attachments
        self._turns.start(turn)
        return {"runId": run_id, "status": "started"}

    async def _abort(self, params: _Abort) -> object:
        key = self._key(params.session_key)
        turns = [t for t in self._turns if t.session_key == key and params.run_id in (None, t.id)]
        return abort_answer(await self._turns.abort(turns))

    async def _list_approvals(self, params: _None) -> object:
        return [question.payload for question in self._turns.questions() if question.open]

    async def _resolve(self, params: _Resolve) -> object:
        question = next((q for q in self._turns.questions() if q.id == params.id), None)
        if question is None:
            raise questions.not_found()
        await question.answer(params.decision)
        return {"ok": True}

    async def _reset(self, params: _Reset) -> object:
        def forget(session: Session) -> None:
            session.resets += 1
            session.their_id, session.spent = "", {}

        key = self._key(params.key)
        await self._abort(_Abort(key))
        await self._records.edit_session(key, forget)
        self._journal.relay("sessions.changed", {"sessionKey": key, "reason": "reset"})
        return {"ok": True, "key": key}

    async def _patch(self, params: _Patch) -> object:
        key = self._key(params.key)
        agent = self._agents.require(addresses.agent_of(key))
        model = params.model and self._agents.checked_model(params.model)

        def change(session: Session) -> Session:
            if model is not UNSET:
                session.model = model or None
            if params.thinking_level is not UNSET:
                session.thinking_level = params.thinking_level
            return session

        row = self._row(key, await self._records.edit_session(key, change))
        resolved = {**row, "model": row["model"] or self._agents.model_of(agent.id)}
        return {"ok": True, "key": key, "entry": row, "resolved": resolved}

    async def _list_sessions(self, params: _None) -> object:
        """Only those that have settings. The log knows the rest."""
        sessions = await self._records.sessions_with_settings()
        return {"sessions": [self._row(key, session) for key, session in sessions.items()]}

    async def _list_models(self, params: _None) -> object:
        models = [
            {"id": m.id, "name": m.name or m.id, "provider": self._kind}
            | ({"contextWindow": m.context} if m.context else {})
            | {"reasoning": bool(m.thinking)}
            for m in self._agents.catalog.models.values()
        ]
        return {"models": models}

    async def _list_agents(self, params: _None) -> object:
        return self._agents.roster()

    async def _create(self, params: _Create) -> object:
        agent = await self._agents.create(params.name, params.restore)
        return {"ok": True, "agentId": agent.id, "name": params.name}

    async def _update(self, params: _Update) -> object:
        changes: Json = {"name": params.name} if params.name else {}
        if params.model is not None:
            changes["model"] = self._agents.checked_model(params.model)
        if params.permissions:  # what was allowed under the old ones is asked about again
            changes |= {"permissions": params.permissions, "allowed": []}
        await self._agents.change(params.agent_id, **changes)
        return {"ok": True, "agentId": params.agent_id}

    async def _delete(self, params: _OfAgent) -> object:
        agent_id = self._agents.require(params.agent_id).id
        await self._turns.abort([turn for turn in self._turns if turn.agent.id == agent_id])
        await self._agents.change(agent_id, deleted=True)
        return {"ok": True, "agentId": agent_id}

    async def _get_file(self, params: _File) -> object:
        return self._agents.file(params.agent_id, params.name)

    async def _set_file(self, params: _Content) -> object:
        await self._agents.set_file(params.agent_id, params.name, params.content)
        return self._agents.file(params.agent_id, params.name)

    def _key(self, key: str) -> str:
        return self._journal.full_key(key).lower()

    def _row(self, key: str, session: Session) -> Json:
        return {
            "key": key,
            "model": session.model,
            "modelProvider": self._kind,
            "thinkingLevel": session.thinking_level,
        }

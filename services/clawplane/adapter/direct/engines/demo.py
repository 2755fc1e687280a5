"""Scripted agents that need no model, key or network, and say so."""

import asyncio
import re
import uuid

from clawplane.adapter.direct.engine import Builtin, Catalog, Engine, Place
from clawplane.adapter.direct.questions import DENY, ONCE
from clawplane.adapter.direct.turn import Turn

_WORD_SECONDS = 0.03


class Demo(Engine):
    probe_every_seconds = 3600

    def __init__(self, place: Place) -> None:
        self._unit = place.unit
        self._scripts = {
            "main": ("Demo guide", self._guide),
            "researcher": ("Demo researcher (calls a tool)", self._researcher),
            "operator": ("Demo operator (asks for approval)", self._operator),
            "storyteller": ("Demo storyteller (long replies)", self._storyteller),
        }

    async def probe(self) -> Catalog:
        return Catalog([Builtin(id_, name) for id_, (name, _) in self._scripts.items()])

    async def answer(self, turn: Turn) -> None:
        turn.harmless = True
        _, script = self._scripts.get(turn.agent.id, self._scripts["main"])
        await script(turn)

    async def _guide(self, turn: Turn) -> None:
        heard = " ".join(turn.message.split())
        await self._say(
            turn,
            f'You said: "{heard[:200]}{"…" if len(heard) > 200 else ""}". '
            "I am a scripted demo agent, with no model behind me. Try `researcher` for a tool "
            "call, `operator` for an approval, or `storyteller` for a long reply that you can "
            "stop.",
        )

    async def _researcher(self, turn: Turn) -> None:
        call_id, found = str(uuid.uuid4()), "3 demo notes"
        turn.voice.tool_started(call_id, "search", {"query": turn.message[:200]})
        await asyncio.sleep(0.4 * self._unit)
        turn.voice.tool_ended(call_id, "search", found)
        text = f"My pretend search found {found}. This is a demo: nothing was looked up."
        await self._say(turn, text)

    async def _operator(self, turn: Turn) -> None:
        call_id, command = str(uuid.uuid4()), "rm -r ./build"
        turn.voice.tool_started(call_id, "exec", {"command": command})
        decision = await turn.ask(command, (ONCE, DENY)).wait()
        turn.voice.tool_ended(call_id, "exec", decision or "expired")
        if decision == ONCE:
            text = f"You allowed `{command}`. This is a demo, so nothing really ran."
        else:
            text = f"`{command}` was not allowed, so this demo agent left it alone."
        await self._say(turn, text)

    async def _storyteller(self, turn: Turn) -> None:
        await self._say(
            turn, "This demo story takes about a minute. Stop me whenever you like.\n\n"
        )
        for mile in range(1, 41):
            await self._say(turn, f"At mile {mile} the crab walked on, sideways as ever. ", pace=5)
        turn.voice.reply.part()
        await self._say(turn, "And so it reached the sea.")

    async def _say(self, turn: Turn, text: str, pace: float = 1) -> None:
        for word in re.findall(r"\S+\s*", text):
            await asyncio.sleep(_WORD_SECONDS * pace * self._unit)
            turn.voice.reply.add(word)

"""A direct runtime's open runs: in order within a session, and each ended exactly once."""

import asyncio
import logging
from collections.abc import Iterator
from weakref import WeakValueDictionary

from clawplane.adapter.direct.engine import Engine, Failure, Lost, Stopped
from clawplane.adapter.direct.questions import Question
from clawplane.adapter.direct.turn import Turn
from clawplane.core.errors import PlaneError, RuntimeRefused

logger = logging.getLogger(__name__)

MAX_OPEN = 1000
RESTARTED = "Clawplane restarted or the profile was changed, and this work does not outlive that."

# How long a runtime gets to wind a run up, once it has been told to stop.
_STOP_SECONDS = 5


class Turns:
    def __init__(self, engine: Engine, group: asyncio.TaskGroup, doubt: asyncio.Event) -> None:
        """`doubt` is set when a run fails, as the runtime may be down."""
        self._engine = engine
        self._group = group
        self._doubt = doubt
        self._open: dict[Turn, asyncio.Task[None]] = {}
        self._sessions: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._slots = asyncio.Semaphore(engine.at_once)

    def __iter__(self) -> Iterator[Turn]:
        return iter(list(self._open))

    def questions(self) -> Iterator[Question]:
        return (question for turn in self._open for question in turn.questions)

    def start(self, turn: Turn) -> None:
        if len(self._open) >= MAX_OPEN:
            message = f"This profile has {MAX_OPEN:,} runs open, which is its limit."
            raise RuntimeRefused(message, "UNAVAILABLE", temporary=True)
        session = self._sessions.setdefault(turn.session_key, asyncio.Lock())
        self._open[turn] = self._group.create_task(self._play(turn, session))
        self._open[turn].add_done_callback(lambda _: self._close(turn))

    async def abort(self, turns: list[Turn]) -> list[str]:
        """Returns the ids of the runs that it stopped, once they have ended."""
        stopping = (self._abort(turn) for turn in sorted(turns, key=lambda turn: turn.begun))
        for failure in await asyncio.gather(*stopping, return_exceptions=True):
            if failure:
                raise failure
        return [turn.id for turn in turns if turn.outcome == "aborted"]

    async def _abort(self, turn: Turn) -> None:
        if not (task := self._open.get(turn)):
            return
        if not turn.stopping:  # a second cancellation would cut its winding up short
            turn.stopping = True
            if turn.stop:
                try:
                    await turn.stop()
                except Exception:
                    turn.stopping = False
                    raise
                await asyncio.wait([task], timeout=_STOP_SECONDS)
            task.cancel()
        await asyncio.wait([task])

    async def _play(self, turn: Turn, session: asyncio.Lock) -> None:
        try:
            async with session, self._slots:
                await turn.begin()
                await self._engine.answer(turn)
                turn.end("final")
        except Stopped:
            turn.end("aborted")
        except (Failure, PlaneError) as failure:
            retryable = isinstance(failure, Failure) and failure.retryable
            turn.end("error", str(failure), isinstance(failure, Lost), retryable)
            self._doubt.set()
        except Exception:
            logger.exception("The run %s failed", turn.id)
            turn.end("error", "The run failed unexpectedly. See the server's log.")

    def _close(self, turn: Turn) -> None:
        """It has not ended yet if it was cancelled."""
        del self._open[turn]
        if turn.stopping:
            turn.end("aborted")
        elif turn.session.remote and turn.session.remote.run_id == turn.id:
            turn.voice.reply.flush()  # the next driver takes it up
        elif not turn.resumed:
            turn.end("error", RESTARTED, lost=True, retryable=turn.harmless or not turn.begun)

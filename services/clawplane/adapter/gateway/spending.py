"""Reads what a gateway's models used from the messages that they wrote."""

from collections.abc import Sequence

import msgspec

from clawplane.adapter.journal import Journal
from clawplane.adapter.prices import Spent
from clawplane.core import openclaw
from clawplane.v1.event_pb2 import RunUsage

_NOTHING = openclaw.Tokens()


class _Reported(openclaw.Shape):
    session_key: str
    message: openclaw.Message
    run_id: str | None = None


async def count_message(journal: Journal, payload: msgspec.Raw) -> None:
    """Takes the payload of a `session.message` event."""
    if (said := openclaw.read(payload, _Reported)) and said.message.role == "assistant":
        event = RunUsage(run_id=said.run_id or said.message.run_id, session_key=said.session_key)
        calls = _calls([said.message])
        if calls != []:
            await journal.spend(event, *calls or ())


async def total_of(
    journal: Journal, session_key: str, run_id: str, replies: Sequence[openclaw.Message]
) -> RunUsage | None:
    """Takes every reply of a run, from its session's history."""
    event, calls = RunUsage(run_id=run_id, session_key=session_key, total=True), _calls(replies)
    return await journal.priced(event, *calls) if calls else None


def _calls(replies: Sequence[openclaw.Message]) -> list[Spent] | None:
    """None if one was cut short, as a gateway then shows zero for tokens that were spent."""
    calls = []
    for reply in replies:
        if (tokens := reply.usage or _NOTHING) != _NOTHING:
            calls.append(Spent(reply.model or "", tokens, reply.cost, reply.provider or ""))
        elif reply.abort or reply.stop_reason == "aborted":
            return None
    return calls

"""Some runtimes report only running totals. This logs by how much they have grown."""

from collections.abc import Mapping

from msgspec.structs import astuple

from clawplane.adapter.direct.records import Records, Session
from clawplane.adapter.journal import Journal
from clawplane.adapter.prices import Spent
from clawplane.core.openclaw import Tokens
from clawplane.v1.event_pb2 import RunUsage


class Ledger:
    def __init__(self, journal: Journal, records: Records) -> None:
        self._journal = journal
        self._records = records

    async def advance(self, about: RunUsage, totals: Mapping[str, Spent]) -> list[Spent]:
        """`totals` are the session's, each under a name of its own. Returns what was logged."""

        def note(session: Session) -> list[Spent]:
            grown = (_growth(session.spent.get(name), total) for name, total in totals.items())
            found = [spent for spent in grown if spent.tokens != Tokens()]
            session.spent |= totals
            return found

        found = await self._records.edit_session(about.session_key, note)
        for spent in found:
            event = RunUsage()
            event.CopyFrom(about)
            await self._journal.spend(event, spent)
        return found


def _growth(before: Spent | None, now: Spent) -> Spent:
    if before is None:
        return now
    counts = [a - b for a, b in zip(astuple(now.tokens), astuple(before.tokens), strict=True)]
    if min(counts) < 0:  # the runtime has begun to count again
        return now
    cost = None if now.cost is None or before.cost is None else max(0, now.cost - before.cost)
    return now._replace(tokens=Tokens(*counts), cost=cost)

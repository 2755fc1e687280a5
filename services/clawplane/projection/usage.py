"""The usage read model: each run's own count, and a sum for each day, agent and model."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from operator import itemgetter

from clawplane.core import clock
from clawplane.core.addresses import ALL_PROFILES, one_profile
from clawplane.core.database import where
from clawplane.core.errors import InvalidArgument
from clawplane.core.ring import Scope
from clawplane.projection import profiles
from clawplane.v1.event_pb2 import RunUsage
from clawplane.v1.run_pb2 import Usage
from clawplane.v1.usage_pb2 import GetUsageRequest, GetUsageResponse, Totals

TOKENS = ("input", "output", "cache_read", "cache_write")

# Money is kept in whole billionths of a dollar, so that sums are exact.
_PER_DOLLAR = 10**9
_DEFAULT_DAYS = 30
_FIGURES = (*TOKENS, "cost", "unpriced")
_ADD = ", ".join(f"{name} = {name} + :{name}" for name in _FIGURES)
_SUMS = ", ".join(f"sum({name})" for name in (*_FIGURES, "uncounted"))
_THE_RUN = "run_id = :run_id AND profile = :profile"


def add(db: sqlite3.Connection, scope: Scope, event: RunUsage, at: int) -> None:
    names = {**scope._asdict(), "model": event.model, "day": _day_of(at).isoformat()}
    if not event.HasField("usage"):
        db.execute(f"UPDATE runs SET counted = 0 WHERE {_THE_RUN}", names)
        return
    figures = {name: getattr(event.usage, name) for name in TOKENS}
    figures["unpriced"] = 0 if event.usage.HasField("cost") else sum(figures.values())
    figures["cost"] = round(event.usage.cost * _PER_DOLLAR)
    if event.total:
        sql = f"UPDATE runs SET counted = 1 WHERE {_THE_RUN} RETURNING {', '.join(_FIGURES)}"
        rows = db.execute(sql, names).fetchall()
        if not rows:
            return
        figures = {n: max(0, figures[n] - had) for n, had in zip(_FIGURES, rows[0], strict=True)}
    db.execute(f"UPDATE runs SET {_ADD}, model = :model WHERE {_THE_RUN}", names | figures)
    db.execute(
        f"INSERT INTO usage VALUES (:day, :profile, :agent_id, :model, :{', :'.join(_FIGURES)}, 0)"
        f" ON CONFLICT DO UPDATE SET {_ADD}",
        names | figures,
    )


def of_run(row: sqlite3.Row) -> Usage | None:
    tokens = {name: row[name] for name in TOKENS}
    if not row["counted"] or row["model"] is None:
        return None
    return Usage(**tokens, cost=None if row["unpriced"] else row["cost"] / _PER_DOLLAR)


def get_usage(db: sqlite3.Connection, request: GetUsageRequest) -> GetUsageResponse:
    profile, agent_id = profiles.resolve_agent(db, request.profile, request.agent_id, ALL_PROFILES)
    until = _read_day(request.until, "until") or _day_of(clock.now_ms())
    since = _read_day(request.since, "since") or date.fromordinal(
        max(1, until.toordinal() - _DEFAULT_DAYS + 1)
    )
    if since > until:
        raise InvalidArgument("since must not be after until.", field="since")
    sql, values = where(
        {
            "day >= ?": since.isoformat(),
            "day <= ?": until.isoformat(),
            "profile = ?": one_profile(profile),
            "agent_id = ?": agent_id,
        }
    )

    def grouped(*keys: str) -> list[tuple[tuple[str, ...], Sequence[int]]]:
        by = ", ".join(keys)
        rows = db.execute(f"SELECT {by}, {_SUMS} FROM usage WHERE {sql} GROUP BY {by}", values)
        return [(row[: len(keys)], row[len(keys) :]) for row in rows if any(row[len(keys) :])]

    days, both = grouped("day"), grouped("profile", "agent_id", "model")
    return GetUsageResponse(
        since=since.isoformat(),
        until=until.isoformat(),
        totals=_totals(sums for _, sums in days),
        by_agent=[
            GetUsageResponse.OfAgent(profile=key[0], agent_id=key[1], totals=totals)
            for key, totals in _ranked(both, slice(2))
        ],
        by_model=[
            GetUsageResponse.OfModel(model=key[0] or None, totals=totals)
            for key, totals in _ranked(both, slice(2, 3))
        ],
        by_day=[GetUsageResponse.OfDay(day=key[0], totals=_totals([sums])) for key, sums in days],
    )


def _ranked(
    rows: Iterable[tuple[tuple[str, ...], Sequence[int]]], part: slice
) -> list[tuple[tuple[str, ...], Totals]]:
    """Joins the rows that agree in a part of their key."""
    groups = defaultdict(list)
    for key, sums in rows:
        groups[key[part]].append(sums)
    joined = sorted(((key, _totals(sums)) for key, sums in groups.items()), key=itemgetter(0))
    return sorted(joined, key=lambda pair: (-pair[1].cost, -pair[1].input - pair[1].output))


def _totals(rows: Iterable[Sequence[int]]) -> Totals:
    *tokens, cost, unpriced, uncounted = map(sum, zip([0] * 7, *rows, strict=True))
    totals = Totals(unpriced_tokens=unpriced, uncounted_runs=uncounted)
    if any(tokens) or not uncounted:
        totals.input, totals.output, totals.cache_read, totals.cache_write = tokens
    if sum(tokens) > unpriced or not (unpriced or uncounted):
        totals.cost = cost / _PER_DOLLAR
    return totals


def _day_of(ms: int) -> date:
    return date(1970, 1, 1) + timedelta(milliseconds=ms)


def _read_day(text: str, field: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise InvalidArgument(f"{field} must be a day, as YYYY-MM-DD.", field=field) from None

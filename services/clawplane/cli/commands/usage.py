"""`clawplane usage`."""

from enum import StrEnum
from typing import Annotated

import typer

from clawplane.cli.flags import Agent, Profile, command, flag
from clawplane.cli.output import note, print_table
from clawplane.cli.plane import Plane
from clawplane.core.client import Client
from clawplane.v1.usage_pb2 import GetUsageRequest, GetUsageResponse, Totals

app = typer.Typer()

_HEADINGS = ("INPUT", "CACHED", "OUTPUT", "COST")


class Grouping(StrEnum):
    agent = "agent"
    model = "model"
    day = "day"


@command(app, "usage")
def show(
    plane: Plane,
    by: Annotated[Grouping, flag("by", "What each row is.")] = Grouping.agent,
    since: Annotated[str, flag("since", "The first day, as YYYY-MM-DD in UTC.")] = "",
    until: Annotated[str, flag("until", "The last day.")] = "",
    profile: Profile = "",
    agent: Agent = "",
) -> None:
    """Show tokens and cost, by default for the last 30 days."""
    request = GetUsageRequest(profile=profile, agent_id=agent, since=since, until=until)
    usage = plane.run(Client.call, request, GetUsageResponse)
    plane.exit_if_json(usage)
    groups = {
        "agent": [(f"{row.profile}/{row.agent_id}", row.totals) for row in usage.by_agent],
        "model": [(row.model or "unknown", row.totals) for row in usage.by_model],
        "day": [(row.day, row.totals) for row in usage.by_day],
    }
    rows = (*groups[by], (f"{usage.since} to {usage.until}", usage.totals))
    print_table((by.upper(), *_HEADINGS), [(name, *_cells(totals)) for name, totals in rows])
    if usage.totals.uncounted_runs:
        note(f"Runs whose tokens were not all reported: {usage.totals.uncounted_runs:,}.")
    if usage.totals.unpriced_tokens:
        note(f"Tokens with no price: {usage.totals.unpriced_tokens:,}. The config takes [prices].")


def _cells(totals: Totals) -> list[str]:
    """A figure that is only a lower bound ends in a plus."""
    more = "+" * bool(totals.uncounted_runs)
    counts = (totals.input + totals.cache_write, totals.cache_read, totals.output)
    cells = [f"{count:,}{more}" if totals.HasField("input") else "unknown" for count in counts]
    digits = 4 if 0 < totals.cost < 1 else 2
    cost = f"${totals.cost:,.{digits}f}{more or '+' * bool(totals.unpriced_tokens)}"
    return [*cells, cost if totals.HasField("cost") else "unknown"]

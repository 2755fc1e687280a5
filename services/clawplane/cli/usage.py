"""`clawplane usage`."""

from clawplane.cli.output import note, print_json, print_table
from clawplane.core.client import Client
from clawplane.v1.usage_pb2 import GetUsageRequest, GetUsageResponse, Totals

_HEADINGS = ("INPUT", "CACHED", "OUTPUT", "COST")


async def show(client: Client, request: GetUsageRequest, by: str, as_json: bool) -> None:
    usage = await client.call(request, GetUsageResponse)
    if as_json:
        print_json(usage)
        return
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

"""`clawplane budget`."""

from typing import Annotated

import typer

from clawplane.cli.flags import command, default_command, flag
from clawplane.cli.output import note, print_table
from clawplane.cli.plane import Plane
from clawplane.core.openclaw import Json
from clawplane.v1.budget_pb2 import ListBudgetsRequest, SetBudgetRequest

app = typer.Typer(name="budget")


@default_command(app)
def budgets(plane: Plane) -> None:
    """List or change the caps on tokens and money."""
    listed = plane.ask(ListBudgetsRequest)
    headings = ("SCOPE", "PERIOD", "STATE", "TOKENS", "COST")
    print_table(headings, map(_row, listed["budgets"]), "There are no budgets.")
    if paused := listed["pause"]:
        note(f"The fleet is paused, by {paused['by']} since {paused['since']}. {paused['reason']}")


@command(app, "set")
def set_budget(
    plane: Plane,
    scope: Annotated[str, typer.Argument(help="profile/agentId, a profile, or fleet.")],
    period: Annotated[str, typer.Argument(help="day or month.")],
    tokens: Annotated[int | None, flag("tokens", "The cap on tokens.")] = None,
    cost: Annotated[float | None, flag("cost", "The cap in US dollars.")] = None,
) -> None:
    """Set a budget. With neither cap, remove it."""
    named = {"agent": scope} if "/" in scope else {"profile": "*" if scope == "fleet" else scope}
    plane.call(SetBudgetRequest, period=period, tokens=tokens, cost=cost, **named)
    budgets(plane)


def _row(budget: Json) -> tuple[str, ...]:
    tokens, cost = f"{budget['spentTokens']:,}", _dollars(budget["spentCost"])
    if budget["tokens"] is not None:
        tokens += f" of {budget['tokens']:,}"
    if budget["cost"] is not None:
        cost += f" of {_dollars(budget['cost'])}"
    return budget["scope"].replace("*", "fleet"), budget["period"], budget["state"], tokens, cost


def _dollars(amount: float) -> str:
    """In cents, and finer only for a small amount that has a part of one."""
    digits = 4 if amount < 1 and round(amount, 4) != round(amount, 2) else 2
    return f"${amount:,.{digits}f}"

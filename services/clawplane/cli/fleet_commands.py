"""The commands that talk to agents and watch them, and their flags."""

from enum import StrEnum
from typing import Annotated

import typer

from clawplane.cli import flags
from clawplane.cli.flags import Address, Json, StateDir, flag
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer()
approvals_app = typer.Typer(invoke_without_command=True)
app.add_typer(approvals_app, name="approvals")


class Grouping(StrEnum):
    agent = "agent"
    model = "model"
    day = "day"


ApprovalId = Annotated[
    str, typer.Argument(metavar="ID", help="The approval's id, or the start of it.")
]


@app.command()
def agents(
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List the agents of every runtime."""
    from clawplane.cli import fleet, remote

    remote.run(Place(state_dir, address), fleet.list_agents, profile, json)


@app.command()
def chat(
    agent: Annotated[
        str, typer.Argument(help="profile/agentId, or an id on the default profile.")
    ] = "",
    message: Annotated[
        list[str] | None, typer.Argument(help="Else standard input is read.")
    ] = None,
    session: Annotated[str, flag("session", "A session other than the agent's main one.")] = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Talk to an agent. Replies stream, approvals are asked about, and Ctrl-C stops a reply."""
    from clawplane.cli.chat import converse

    raise typer.Exit(
        converse(Place(state_dir, address), agent, " ".join(message or ()), session, json)
    )


@app.command()
def tail(
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    session: Annotated[str, flag("session", "Only the session with this key.")] = "",
    after: Annotated[int | None, flag("after", "Replay from this event id.", min=0)] = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Follow the event log. Streamed pieces of replies are shown only with --json."""
    from clawplane.cli import remote
    from clawplane.cli.tail import follow

    remote.run(Place(state_dir, address), follow, profile, agent, session, after, json)


@app.command()
def usage(
    by: Annotated[Grouping, flag("by", "What each row is.")] = Grouping.agent,
    since: Annotated[str, flag("since", "The first day, as YYYY-MM-DD in UTC.")] = "",
    until: Annotated[str, flag("until", "The last day.")] = "",
    profile: flags.Profile = "",
    agent: flags.Agent = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show tokens and cost, by default for the last 30 days."""
    from clawplane.cli import remote
    from clawplane.cli.usage import show
    from clawplane.v1.usage_pb2 import GetUsageRequest

    request = GetUsageRequest(profile=profile, agent_id=agent, since=since, until=until)
    remote.run(Place(state_dir, address), show, request, by.value, json)


@approvals_app.callback()
def approvals(
    context: typer.Context,
    every: Annotated[
        bool, flag("all", "Include those that have been answered or have expired.")
    ] = False,
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List the commands that agents are waiting to run, or answer one."""
    if context.invoked_subcommand is None:
        from clawplane.cli import inbox, remote

        remote.run(Place(state_dir, address), inbox.list_approvals, profile, every, json)


@approvals_app.command()
def allow(
    approval: ApprovalId,
    always: Annotated[
        bool, typer.Option("--always", help="And do not ask about it again.")
    ] = False,
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Let the command run."""
    from clawplane.cli import inbox, remote

    decision = "allow-always" if always else "allow-once"
    remote.run(Place(state_dir, address), inbox.answer, profile, approval, decision, json)


@approvals_app.command()
def deny(
    approval: ApprovalId,
    profile: flags.Profile = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Refuse the command."""
    from clawplane.cli import inbox, remote

    remote.run(Place(state_dir, address), inbox.answer, profile, approval, "deny", json)

"""The commands for memory, and their flags."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from clawplane.cli.flags import Address, Json, Limit, StateDir, flag, run_in
from clawplane.cli.places import DEFAULT_STATE_DIR, Place

app = typer.Typer(help="Search and keep long-term memory.", no_args_is_help=True)

Space = Annotated[str, flag("space", "A space other than the default one.")]
FactId = Annotated[int, typer.Argument(metavar="ID", help="The fact's id.")]
Text = Annotated[list[str] | None, typer.Argument(help="Else standard input is read.")]
Query = Annotated[list[str] | None, typer.Argument(help="With none, all are listed.")]
Kind = Annotated[str, flag("kind", "Such as fact, decision or preference.")]

_run = partial(run_in, "memory")


@app.command()
def search(
    query: Query = None,
    space: Space = "",
    entity: Annotated[str, flag("entity", "Only facts about this one.")] = "",
    kind: Kind = "",
    since: Annotated[str, flag("since", "The first day, as in 2027-01-31.")] = "",
    until: Annotated[str, flag("until", "The last day.")] = "",
    as_agent: Annotated[str, flag("as-agent", "With this agent's private facts.")] = "",
    limit: Limit = 10,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Recall the facts that fit a question, or list the latest."""
    filters = {"entity": entity, "kind": kind, "since": since, "until": until, "asAgent": as_agent}
    q = " ".join(query or ())
    _run("search", Place(state_dir, address), json, q=q, space=space, limit=limit, **filters)


@app.command()
def save(
    text: Text = None,
    space: Space = "",
    kind: Kind = "",
    about: Annotated[list[str] | None, flag("about", "An entity's slug. Repeatable.")] = None,
    supersedes: Annotated[int | None, flag("supersedes", "The fact that it corrects.")] = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Save a fact, and print its id."""
    fact = {
        "content": " ".join(text or ()),
        "kind": kind,
        "entities": about,
        "supersedes": supersedes,
    }
    _run("save", Place(state_dir, address), json, space=space, facts=[fact])


@app.command()
def show(
    fact: FactId,
    space: Space = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show a fact with its source and its history."""
    _run("show", Place(state_dir, address), json, space=space, id=fact)


@app.command()
def forget(
    fact: FactId,
    space: Space = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Erase a fact and its history, for good."""
    _run("forget", Place(state_dir, address), json, space=space, id=fact)


@app.command()
def entities(
    query: Query = None,
    space: Space = "",
    limit: Limit = 50,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """List entities, or find them by name."""
    q = " ".join(query or ())
    _run("entities", Place(state_dir, address), json, space=space, q=q, limit=limit)


@app.command()
def entity(
    slug: str,
    space: Space = "",
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show an entity with its relationships."""
    _run("entity", Place(state_dir, address), json, space=space, entity=slug)


@app.command()
def export(
    space: Space = "", state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None
) -> None:
    """Print a whole space as JSON Lines, private facts too."""
    _run("export", Place(state_dir, address), True, space=space)


@app.command("import")
def import_(
    file: Path, space: Space = "", state_dir: StateDir = DEFAULT_STATE_DIR, address: Address = None
) -> None:
    """Add what an export holds. Running it again adds nothing twice."""
    _run("import_file", Place(state_dir, address), False, space=space, file=file)


@app.command()
def connect(
    profile: Annotated[str, typer.Argument(help="The gateway's. By default the default one.")] = "",
    url: Annotated[
        str,
        flag(
            "url",
            "Clawplane's address, as a remote gateway reaches it.",
            envvar="CLAWPLANE_PUBLIC_URL",
        ),
    ] = "",
    undo: Annotated[bool, flag("undo", "Take the tools away instead.")] = False,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Give an OpenClaw gateway's agents the tools for memory and the fleet."""
    _run("connect", Place(state_dir, address), json, profile=profile, url=url, disconnect=undo)


@app.command()
def wire(
    whose: Annotated[str, typer.Argument(help="profile/agentId, or a profile for all its agents.")],
    shared: Annotated[bool | None, flag("shared/--native", "Whether it has this memory.")] = None,
    space: Annotated[str | None, flag("space", "Its space.")] = None,
    recall: Annotated[bool | None, flag("recall/--no-recall", "Add facts to messages.")] = None,
    capture: Annotated[bool | None, flag("capture/--no-capture", "Save exchanges.")] = None,
    may_message: Annotated[
        list[str] | None, flag("may-message", "An address, with * for anything. Repeatable.")
    ] = None,
    state_dir: StateDir = DEFAULT_STATE_DIR,
    address: Address = None,
    json: Json = False,
) -> None:
    """Show or change an agent's memory, and whom it may message."""
    profile, _, agent_id = whose.partition("/")
    changes = {
        "memory": None if shared is None else "shared" if shared else "native",
        "space": space,
        "autoRecall": recall,
        "autoCapture": capture,
        "mayMessage": may_message,
    }
    _run(
        "wire", Place(state_dir, address), json, profile=profile, agentId=agent_id, changes=changes
    )

"""`clawplane memory`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from clawplane.cli import memory_file
from clawplane.cli.flags import Limit, Text, command, flag, text_of
from clawplane.cli.output import note, print_lines, print_table
from clawplane.cli.plane import Plane, Remote
from clawplane.core.openclaw import Json
from clawplane.core.words import spelled_out
from clawplane.v1 import entity_pb2, memory_pb2, wiring_pb2

app = typer.Typer(name="memory", help="Search and keep long-term memory.", no_args_is_help=True)

Space = Annotated[str, flag("space", "A space other than the default one.")]
FactId = Annotated[int, typer.Argument(metavar="ID", help="The fact's id.")]
Query = Annotated[list[str] | None, typer.Argument(help="With none, all are listed.")]
Kind = Annotated[str, flag("kind", "Such as fact, decision or preference.")]


@command(app)
def search(
    plane: Plane,
    query: Query = None,
    space: Space = "",
    entity: Annotated[str, flag("entity", "Only facts about this one.")] = "",
    kind: Kind = "",
    since: Annotated[str, flag("since", "The first day, as in 2027-01-31.")] = "",
    until: Annotated[str, flag("until", "The last day.")] = "",
    as_agent: Annotated[str, flag("as-agent", "With this agent's private facts.")] = "",
    limit: Limit = 10,
) -> None:
    """Recall the facts that fit a question, or list the latest."""
    filters = {"entity": entity, "kind": kind, "since": since, "until": until, "asAgent": as_agent}
    q = " ".join(query or ())
    found = plane.ask(memory_pb2.ListFactsRequest, q=q, space=space, limit=limit, **filters)
    if q and found["facts"] and "note" in found:
        note(found["note"])
    _print_facts(found["facts"])


@command(app)
def save(
    plane: Plane,
    text: Text = None,
    space: Space = "",
    kind: Kind = "",
    about: Annotated[list[str] | None, flag("about", "An entity's slug. Repeatable.")] = None,
    supersedes: Annotated[int | None, flag("supersedes", "The fact that it corrects.")] = None,
) -> None:
    """Save a fact, and print its id."""
    content = text_of(text).strip()
    fact = {"content": content, "kind": kind, "entities": about, "supersedes": supersedes}
    print(*plane.ask(memory_pb2.SaveFactsRequest, space=space, facts=[fact])["ids"])


@command(app)
def show(plane: Plane, fact: FactId, space: Space = "") -> None:
    """Show a fact with its source and its history."""
    found = plane.ask(memory_pb2.GetFactRequest, space=space, id=fact)
    print(spelled_out(found["fact"].pop("content")), end="\n\n")
    _print_fields(found["fact"])
    if len(found["history"]) > 1:
        print()
        _print_facts(found["history"])


@command(app)
def forget(plane: Plane, fact: FactId, space: Space = "") -> None:
    """Erase a fact and its history, for good."""
    gone = plane.ask(memory_pb2.ForgetFactRequest, space=space, id=fact)
    note(f"Forgot {', '.join(map(str, gone['ids']))}.")


@command(app)
def entities(plane: Plane, query: Query = None, space: Space = "", limit: Limit = 50) -> None:
    """List entities, or find them by name."""
    q = " ".join(query or ())
    found = plane.ask(entity_pb2.ListEntitiesRequest, space=space, q=q, limit=limit)
    rows = [(each["slug"], each["type"], each["name"]) for each in found["entities"]]
    print_table(("SLUG", "TYPE", "NAME"), rows, "No entity fits.")


@command(app)
def entity(plane: Plane, slug: str, space: Space = "") -> None:
    """Show an entity with its relationships."""
    found = plane.ask(entity_pb2.GetEntityRequest, space=space, entity=slug)
    _print_fields(found["entity"])
    for link in found["relationships"]:
        print_lines(f"{link['from']} {link['type']} {link['to']}")


@command(app)
def export(plane: Remote, space: Space = "") -> None:
    """Print a whole space as JSON Lines, private facts too."""
    plane.run(memory_file.export, space)


@command(app, "import")
def import_(plane: Remote, file: Path, space: Space = "") -> None:
    """Add what an export holds. Running it again adds nothing twice."""
    added = plane.run(memory_file.import_, space, file)
    print(f"Added {added:,} facts, entities and relationships.")


@command(app)
def connect(
    plane: Plane,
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
) -> None:
    """Give an OpenClaw gateway's agents the tools for memory and the fleet."""
    done = plane.ask(wiring_pb2.ConnectGatewayRequest, profile=profile, url=url, disconnect=undo)
    tools = done["gatewayUrl"]
    print(f"Its agents now have the tools at {tools}." if tools else "Its tools are gone.")


@command(app)
def wire(
    plane: Plane,
    whose: Annotated[str, typer.Argument(help="profile/agentId, or a profile for all its agents.")],
    shared: Annotated[bool | None, flag("shared/--native", "Whether it has this memory.")] = None,
    space: Annotated[str | None, flag("space", "Its space.")] = None,
    recall: Annotated[bool | None, flag("recall/--no-recall", "Add facts to messages.")] = None,
    capture: Annotated[bool | None, flag("capture/--no-capture", "Save exchanges.")] = None,
    may_message: Annotated[
        list[str] | None, flag("may-message", "An address, with * for anything. Repeatable.")
    ] = None,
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
    if any(value is not None for value in changes.values()):
        plane.call(wiring_pb2.SetWiringRequest, profile=profile, agentId=agent_id, **changes)
    wiring = plane.ask(wiring_pb2.GetWiringRequest, profile=profile, agentId=agent_id)
    _print_fields(wiring, keep_false=True)


def _print_facts(facts: list[Json]) -> None:
    rows = [(str(f["id"]), f["occurredAt"][:10], f["author"], f["content"]) for f in facts]
    print_table(("ID", "ON", "BY", "FACT"), rows, "No fact fits.")


def _print_fields(fields: Json, keep_false: bool = False) -> None:
    """Leaves out what is empty."""
    for name, value in fields.items():
        if value or (keep_false and value is False):
            shown = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            print_lines(f"{name}: {shown}")

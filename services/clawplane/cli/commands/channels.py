"""`clawplane channels`."""

from typing import Annotated

import typer

from clawplane.cli.flags import Limit, command, default_command, flag
from clawplane.cli.output import note, print_lines, print_table
from clawplane.cli.plane import Plane, Remote
from clawplane.core.openclaw import Json
from clawplane.v1 import channel_pb2 as pb

app = typer.Typer(name="channels")


@default_command(app)
def channels(plane: Plane) -> None:
    """Show chat connections, who may talk on them, and alerts."""
    found: Json = {}
    for kind in (pb.ListConnectionsRequest, pb.ListSendersRequest, pb.ListAlertsRequest):
        found |= plane.call(kind)
    plane.exit_if_json(found)
    if not found["connections"]:
        print("The config file has no connection.")
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("CONNECTION", "MODE", "AGENT", "STATE"): [
            (c["id"], c["mode"], c["agent"], c["error"] or c["state"]) for c in found["connections"]
        ],
        ("SENDER", "NAME", "CONNECTION", "PAIRING"): [
            (s["sender"], s["name"], s["connection"], s["code"] or f"paired by {s['pairedBy']}")
            for s in found["senders"]
        ],
        ("ALERT", "SINCE"): [(alert["text"], alert["since"]) for alert in found["alerts"]],
    }
    for headings, rows in tables.items():
        if rows:
            print_table(headings, rows)
            print()


@command(app)
def pair(plane: Plane, code: str) -> None:
    """Let whoever was given this code talk to the agent."""
    sender = plane.ask(pb.PairSenderRequest, code=code)["sender"]
    print_lines("{name} ({sender}) can now talk on {connection}.".format(**sender).strip())


@command(app)
def unpair(plane: Remote, connection: str, sender: str) -> None:
    """End a pairing."""
    plane.call(pb.RemoveSenderRequest, connection=connection, sender=sender)
    note(f"{sender} is not paired any more.")


@command(app)
def deliveries(
    plane: Plane,
    state: Annotated[
        str | None, flag("state", "Only waiting, sent, failed or unknown ones.")
    ] = None,
    limit: Limit = 30,
) -> None:
    """List what was sent to chats, newest first."""
    found = plane.ask(pb.ListDeliveriesRequest, state=state, limit=limit)["deliveries"]
    rows = [(str(d["id"]), d["state"], d["to"], d["error"] or d["text"][:60]) for d in found]
    print_table(("ID", "STATE", "TO", "TEXT OR ERROR"), rows, "There is none.")


@command(app)
def retry(
    plane: Plane, delivery: Annotated[int, typer.Argument(metavar="ID", help="The delivery's id.")]
) -> None:
    """Send the parts of a delivery that failed or are unknown again."""
    plane.ask(pb.RetryDeliveryRequest, id=delivery)
    note("It is being sent again.")

"""`clawplane channels`."""

from clawplane.cli.output import line, note, print_json, print_table
from clawplane.cli.remote import ask
from clawplane.core.client import Client
from clawplane.core.openclaw import Json
from clawplane.v1 import channel_pb2 as pb


async def overview(client: Client, as_json: bool, fields: Json) -> None:
    found: Json = {}
    for kind in (pb.ListConnectionsRequest, pb.ListSendersRequest, pb.ListAlertsRequest):
        found |= await ask(client, kind, {}, False)
    if as_json:
        return print_json(found)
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
    return None


async def pair(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, pb.PairSenderRequest, fields, as_json):
        print(
            line(
                "{name} ({sender}) can now talk on {connection}.".format(**found["sender"])
            ).strip()
        )


async def unpair(client: Client, as_json: bool, fields: Json) -> None:
    await ask(client, pb.RemoveSenderRequest, fields, as_json)
    note(f"{fields['sender']} is not paired any more.")


async def deliveries(client: Client, as_json: bool, fields: Json) -> None:
    if found := await ask(client, pb.ListDeliveriesRequest, fields, as_json):
        rows = [
            (str(d["id"]), d["state"], d["to"], d["error"] or d["text"][:60])
            for d in found["deliveries"]
        ]
        print_table(("ID", "STATE", "TO", "TEXT OR ERROR"), rows) if rows else print(
            "There is none."
        )


async def retry(client: Client, as_json: bool, fields: Json) -> None:
    if await ask(client, pb.RetryDeliveryRequest, fields, as_json):
        note("It is being sent again.")

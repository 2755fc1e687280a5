"""`clawplane token`."""

from clawplane.cli.output import note, print_json, print_table
from clawplane.core import codec
from clawplane.core.client import Client
from clawplane.v1 import token_pb2


async def show(client: Client, as_json: bool) -> None:
    listed = await client.call(token_pb2.ListTokensRequest(), token_pb2.ListTokensResponse)
    if as_json:
        print_json(listed)
    elif listed.tokens:
        tokens = map(codec.to_json, listed.tokens)
        rows = [
            (t["name"], f"{t['role']} {t.get('agent', '')}", t["createdAt"], t["createdBy"])
            for t in tokens
        ]
        print_table(("NAME", "ROLE", "CREATED", "BY"), rows)
    else:
        print("There are no named tokens.")


async def create(client: Client, name: str, role: str, agent: str, as_json: bool) -> None:
    request = codec.from_json(
        {"name": name, "role": role, "agent": agent}, token_pb2.CreateTokenRequest
    )
    created = await client.call(request, token_pb2.CreateTokenResponse)
    if as_json:
        print_json(created)
    else:
        note(f"This {role} token is shown only once:")
        print(created.token)


async def revoke(client: Client, name: str, as_json: bool) -> None:
    revoked = await client.call(
        token_pb2.RevokeTokenRequest(name=name), token_pb2.RevokeTokenResponse
    )
    if as_json:
        print_json(revoked)
    else:
        note(f"Revoked {name}.")

"""`clawplane profile`."""

import getpass
import sys
from collections.abc import Mapping, Sequence

from clawplane.cli.output import line, print_json, print_table
from clawplane.core import codec
from clawplane.core.client import Client
from clawplane.v1 import profile_pb2


def read_token() -> str:
    """A token on the command line would be left in the shell's history and shown by `ps`."""
    return (
        getpass.getpass("Token, password or API key: ") if sys.stdin.isatty() else sys.stdin.read()
    )


async def show(client: Client, as_json: bool) -> None:
    request = profile_pb2.ListProfilesRequest()
    _print((await client.call(request, profile_pb2.ListProfilesResponse)).profiles, as_json)


async def put(client: Client, fields: Mapping[str, object], as_json: bool) -> None:
    request = codec.from_json(fields, profile_pb2.PutProfileRequest)
    _print((await client.call(request, profile_pb2.PutProfileResponse)).profiles, as_json)


async def remove(client: Client, name: str, as_json: bool) -> None:
    request = profile_pb2.DeleteProfileRequest(name=name)
    _print((await client.call(request, profile_pb2.DeleteProfileResponse)).profiles, as_json)


def _print(profiles: Sequence[profile_pb2.Profile], as_json: bool) -> None:
    described = list(map(codec.to_json, profiles))
    if as_json:
        print_json({"profiles": described})
        return
    rows = [
        (p["name"] + (" (default)" if p["default"] else ""), p["kind"], p["status"], p["url"])
        for p in described
    ]
    print_table(("PROFILE", "KIND", "STATUS", "URL"), rows)
    for profile in profiles:
        if profile.error:
            print("\n" + line(f"{profile.name}: {profile.error} {profile.remedy}"))

"""`[agents.ID.skills.mcp.NAME]`: an agent's MCP servers."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec

from clawplane.adapter.config_values import checked_url, convert, expand, header_value
from clawplane.core.errors import InvalidArgument
from clawplane.core.tool_policy import OWN_SERVER
from clawplane.v1.proxy_pb2 import Pass

_IN_TEXT = re.compile(r"\$\{env:(\w+)\}")


class _OAuth(msgspec.Struct, forbid_unknown_fields=True):
    auth_url: str = ""
    token_url: str = ""
    issuer: str = ""
    client_id: str = ""
    client_secret: str = ""
    scopes: list[str] = []
    token_endpoint_auth_method: Literal["", "none", "client_secret_post", "client_secret_basic"] = (
        ""
    )


class _Server(msgspec.Struct, forbid_unknown_fields=True):
    type: Literal["streamable-http", "http", "sse", "stdio"] | None = None
    url: str = ""
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    headers: dict[str, str] = {}
    auth_scope: Literal["user", "channel"] = "user"
    oauth: dict[str, Any] = {}


def read(
    name: str, written: object, folder: Path, place: str, environ: Mapping[str, str]
) -> Pass.Server:
    """A path that starts with `./` is in `folder`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,29}", name) or name == OWN_SERVER:
        remedy = f"Use up to 30 letters, digits, - and _, and not {OWN_SERVER}."
        raise InvalidArgument(f"{name!r} is no id for a server.", remedy=remedy)
    table, server = convert(written, _Server, place), Pass.Server()

    def variable(key: str, reference: str) -> str:
        if (value := expand(key, reference, environ)) != reference:
            server.secrets.append(value)
        return str(value)

    def filled(key: str, text: str) -> str:
        return variable(key, _IN_TEXT.sub(lambda m: variable(key, f"${m[1]}"), text))

    server.type = table.type or ("stdio" if table.command else "streamable-http")
    needed, spare = ("command", "url") if server.type == "stdio" else ("url", "command")
    if not getattr(table, needed) or getattr(table, spare):
        raise InvalidArgument(f"a {server.type} server has a {needed}, and no {spare}.")
    server.url = checked_url("url", filled("url", table.url).strip())
    server.per_channel = table.auth_scope == "channel"
    server.env.update({key: filled(key, value) for key, value in table.env.items()})
    server.headers.update({k: header_value(k, filled(k, v)) for k, v in table.headers.items()})
    for word in filter(None, (table.command, *table.args)):
        is_path = word.startswith(("./", "../"))
        server.command.append(os.path.normpath(folder / word) if is_path else filled("args", word))
    given = msgspec.structs.asdict(convert(table.oauth, _OAuth, f"{place}, oauth"))
    oauth = Pass.OAuth(**{k: v if k == "scopes" else filled(k, v) for k, v in given.items()})
    urls = [checked_url(key, getattr(oauth, key)) for key in ("auth_url", "token_url", "issuer")]
    if oauth.client_id and not all(urls[:2]):
        raise InvalidArgument("oauth has a client_id, so it needs auth_url and token_url.")
    if oauth.issuer and urlsplit(oauth.issuer)[:2] != urlsplit(oauth.token_url)[:2]:
        raise InvalidArgument("oauth's issuer must be on the host of its token_url.")
    server.oauth.CopyFrom(oauth)
    return server

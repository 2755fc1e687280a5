"""Who is calling, and whether they may. HTTP and gRPC callers go through the same checks."""

import hmac
import ipaddress
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from starlette.requests import cookie_parser

from clawplane.core.allowlist import check_method
from clawplane.core.errors import Forbidden, Unauthenticated
from clawplane.core.fields import words_of
from clawplane.core.rpcs import Rpc
from clawplane.core.server import parse_bearer, parse_request
from clawplane.v1.gateway_pb2 import CallGatewayRequest
from clawplane.v1.options_pb2 import ROLE_ADMIN, Role

SESSION_COOKIE = "clawplane_session"
SESSION_SECONDS = 30 * 24 * 3600

# Scripts written for OpenClaw Studio send the token itself in this cookie.
_STUDIO_COOKIE = "studio_access"
_HOW = "Send `Authorization: Bearer TOKEN`, or open the sign-in link that Clawplane printed."


class Access:
    def __init__(self, token: str, hosts: Collection[str] = ()) -> None:
        """`hosts` are the names that browsers may use for us, besides localhost and addresses."""
        self._token = token.encode()
        self._hosts = {_hostname(host) for host in hosts}

    def role_of_token(self, token: str) -> Role:
        if not token:
            raise Unauthenticated("An access token is required.", remedy=_HOW)
        if not hmac.compare_digest(token.encode(), self._token):
            raise Unauthenticated("The access token is wrong.", remedy=_HOW)
        return ROLE_ADMIN

    def role_of_request(self, headers: Mapping[str, str], now: float) -> Role:
        if token := parse_bearer(headers.get("authorization", "")):
            return self.role_of_token(token)
        cookies = cookie_parser(headers.get("cookie", ""))
        if self._is_session(cookies.get(SESSION_COOKIE, ""), now):
            role = ROLE_ADMIN
        else:
            role = self.role_of_token(cookies.get(_STUDIO_COOKIE, ""))
        # A browser sends cookies for any page that asks, so the page has to be ours.
        self.check_host(headers)
        self._check_origin(headers)
        return role

    def new_session(self, now: float) -> str:
        """A cookie that expires, dies with the token, and is of no use as the token."""
        return self._session(str(int(now) + SESSION_SECONDS))

    def check_host(self, headers: Mapping[str, str]) -> None:
        """Stops DNS rebinding, which needs a name that someone else controls."""
        name = _hostname(headers.get("host", ""))
        if not (name == "localhost" or _is_address(name) or (name and name in self._hosts)):
            raise Forbidden(
                f"Browsers may not reach Clawplane under the name {name[:100]!r}.",
                remedy="If the name is yours, start Clawplane with --allowed-host NAME.",
                field="Host",
            )

    def _check_origin(self, headers: Mapping[str, str]) -> None:
        if origin := headers.get("origin"):
            authority = origin.partition("://")[2].lower()
            # A proxy may rewrite Host, so an allowed name on the default port counts too.
            ours = authority == headers["host"].lower() or authority in self._hosts - {""}
        else:
            ours = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if not ours:
            raise Forbidden(
                "The request comes from another site.",
                remedy="Call from Clawplane's own pages, or send a Bearer token.",
                field="Origin",
            )

    def _session(self, expiry: str) -> str:
        signature = hmac.new(self._token, f"session:{expiry}".encode(), "sha256").hexdigest()
        return f"{expiry}.{signature}"

    def _is_session(self, cookie: str, now: float) -> bool:
        expiry = cookie.partition(".")[0]
        signed = hmac.compare_digest(cookie.encode(), self._session(expiry).encode())
        return signed and int(expiry) > now


def check_role(role: Role, rpc: Rpc) -> None:
    if not rpc.public or role < rpc.role:
        needed = words_of(Role.DESCRIPTOR).get(rpc.role, "internal")
        raise Forbidden(f"{rpc.name} needs the {needed} role.")


def check_allowlist(rpc: Rpc, request: bytes) -> None:
    if rpc.request is CallGatewayRequest:
        call = parse_request(rpc, request)
        assert isinstance(call, CallGatewayRequest)
        if method := call.method.strip():  # the adapter words the error for a missing one
            check_method(method)


def _hostname(authority: str) -> str:
    try:
        return urlsplit(authority if "://" in authority else f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True

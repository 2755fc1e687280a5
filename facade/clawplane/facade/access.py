"""Who is calling: by a Bearer token, or by a cookie from one of our own pages."""

import hmac
import ipaddress
import time
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from starlette.requests import Request, cookie_parser

from clawplane.core.callers import digest_of
from clawplane.core.errors import Forbidden, Unauthenticated
from clawplane.core.server import parse_bearer
from clawplane.facade.attempts import Attempts
from clawplane.facade.requests import address_of
from clawplane.facade.tokens import Grant, Tokens

SESSION_COOKIE = "clawplane_session"
SESSION_SECONDS = 30 * 24 * 3600

# Scripts written for OpenClaw Studio send the token itself in this cookie.
_STUDIO_COOKIE = "studio_access"
_HOW = "Send `Authorization: Bearer TOKEN`, or open the sign-in link that Clawplane printed."


class Access:
    def __init__(self, tokens: Tokens, key: str, hosts: Collection[str] = ()) -> None:
        """`key` signs cookies. `hosts` are names for us, besides localhost and addresses."""
        self._tokens = tokens
        self._key = key.encode()
        self._hosts = {_hostname(host) for host in hosts}
        self._attempts = Attempts()

    def by_request(self, request: Request) -> Grant:
        return self.by_headers(request.headers, address_of(request), time.time())

    def by_token(self, token: str, address: str, now: float) -> Grant:
        if not token:
            raise Unauthenticated(
                "Access token required. Open /?access_token=... once to set a cookie.", remedy=_HOW
            )
        self._attempts.before(address, token, now)
        if grant := self._tokens.by_digest(digest_of(token)):
            return grant
        self._attempts.failed(address, now)
        self._tokens.check_current()
        raise Unauthenticated("Invalid access token.", remedy=_HOW)

    def by_headers(self, headers: Mapping[str, str], address: str, now: float) -> Grant:
        if token := parse_bearer(headers.get("authorization", "")):
            return self.by_token(token, address, now)
        cookies = cookie_parser(headers.get("cookie", ""))
        session = cookies.get(SESSION_COOKIE)
        grant = (session and self._by_session(session, address, now)) or self.by_token(
            cookies.get(_STUDIO_COOKIE, ""), address, now
        )
        # A browser sends cookies for any page that asks, so the page has to be ours.
        self.check_host(headers)
        self._check_origin(headers)
        return grant

    def new_session(self, grant: Grant, now: float) -> str:
        """A cookie that expires, dies with its token, and is of no use as the token."""
        return self._session(grant, str(int(now) + SESSION_SECONDS))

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

    def _session(self, grant: Grant, expiry: str) -> str:
        signature = hmac.new(self._key, f"{grant.digest}:{expiry}".encode(), "sha256").hexdigest()
        return f"{expiry}~{signature}~{grant.caller.name.replace('@', '+')}"

    def _by_session(self, cookie: str, address: str, now: float) -> Grant | None:
        expiry, name = cookie.partition("~")[0], cookie.rpartition("~")[2].replace("+", "@")
        # A cookie can be made from a guess at the key, so it counts as one.
        self._attempts.before(address, self._key.decode(), now)
        grant = self._tokens.by_name(name)
        if grant and hmac.compare_digest(cookie.encode(), self._session(grant, expiry).encode()):
            return grant if int(expiry) > now else None
        self._attempts.failed(address, now)
        self._tokens.check_current()
        return None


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

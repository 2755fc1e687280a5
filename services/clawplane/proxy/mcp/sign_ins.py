"""OAuth for MCP servers. The SDK discovers, registers, refreshes and stores."""

import asyncio
import logging
import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
from mcp.client import oauth

from clawplane.core import openclaw
from clawplane.core.errors import Forbidden, InvalidArgument, PlaneError
from clawplane.core.files import read_or_create
from clawplane.core.sign_in import CALLBACK_PATH
from clawplane.proxy import guard
from clawplane.proxy.passes import Holder
from clawplane.v1.proxy_pb2 import Pass, ReportUseRequest

logger = logging.getLogger(__name__)

_NAME = "Clawplane"
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_LINK_SECONDS, _MOST_DEVICE_SECONDS = 600, 1800
_MOST_WAITING = 1000
_THEN = "Its tools come with their next message after that."


class SignedOut(Exception):
    def __init__(self, challenge: oauth.Challenge | None) -> None:
        self.challenge = challenge


class _DeviceCode(openclaw.Shape, rename=None):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: float = _LINK_SECONDS
    interval: float = 5


def http_client(holder: Holder, server: Pass.Server) -> httpx2.AsyncClient:
    trusted = [httpx2.URL(url) for url in (server.url, server.oauth.token_url) if url]
    timeout = httpx2.Timeout(None, connect=guard.CONNECT_SECONDS)
    return httpx2.AsyncClient(transport=guard.Guarded(holder, trusted), timeout=timeout)


class SignIns:
    def __init__(self, group: asyncio.TaskGroup, state_dir: Path, unit: float) -> None:
        """It is made on a thread, as it reads the key."""
        key = os.environ.get("CLAWPLANE_ENCRYPTION_KEY") or read_or_create(state_dir / "proxy-key")
        self._store = oauth.FileOAuthStore(state_dir, encryption_key=key.ljust(32))
        self._group = group
        self._unit = unit
        # The links that are out, by their `state`, and the device codes, by whom they are for.
        self._links: dict[str, tuple[Holder, str]] = {}
        self._codes: dict[tuple[str, str], str] = {}

    async def auth_of(self, holder: Holder, name: str) -> oauth.UserAuth:
        server = holder.granted.servers[name]
        return self._app(holder, server).auth(server.url, user_id=_owner(holder, server))

    async def token_of(self, holder: Holder, name: str) -> str:
        if not holder.granted.servers[name].url:
            return ""
        tokens = await (await self.auth_of(holder, name)).get_tokens()
        return tokens.access_token if tokens else ""

    async def start(self, holder: Holder, name: str, out: SignedOut) -> str:
        """Returns what the agent is to tell its user."""
        granted, auth = holder.granted, await self.auth_of(holder, name)
        if granted.shared and not granted.servers[name].per_channel:
            return (
                f"Each person signs in to {name} for themselves, so it works only in a direct chat."
                ' An operator can share one sign-in here with auth_scope = "channel".'
            )
        try:
            # A link comes back to the facade, which another machine's browser may not reach.
            if not granted.facade_is_public and (words := await self._by_code(holder, name, out)):
                return words
            asked = await auth.start_authorization(out.challenge, session_id=_NAME)
        except oauth.OAuthError as error:
            raise PlaneError(f"No sign-in to {name} could be started: {error}.") from None
        self._links[asked.state] = holder, name
        if len(self._links) > _MOST_WAITING:
            del self._links[next(iter(self._links))]
        return f"Ask the user to sign in to {name} at this private link: {asked.url} {_THEN}"

    async def finish(self, target: str) -> str:
        """Returns the server's id."""
        state = parse_qs(urlsplit(target).query).get("state", [""])[0]
        if state not in self._links:
            raise Forbidden("This link has been used, or has expired.", remedy="Ask for another.")
        holder, name = self._links.pop(state)
        server = holder.granted.servers[name]
        try:
            await self._app(holder, server).finish_authorization(
                holder.granted.facade_url + target, user_id=_owner(holder, server), session_id=_NAME
            )
        except oauth.OAuthError as error:
            raise InvalidArgument(f"The sign-in failed: {error}.", remedy="Ask again.") from None
        await holder.report(ReportUseRequest(signed_in=name))
        return name

    def _app(self, holder: Holder, server: Pass.Server) -> oauth.OAuthApp:
        return oauth.OAuthApp(
            _NAME,
            store=self._store,
            server_settings={server.url: _settings(holder, server)},
            http_client_factory=lambda: http_client(holder, server),
        )

    async def _by_code(self, holder: Holder, name: str, out: SignedOut) -> str:
        """The device flow (RFC 8628), which the SDK lacks. Empty if the server has none."""
        server, steps = holder.granted.servers[name], oauth.OAuthSteps()
        if words := self._codes.get(key := (_owner(holder, server), name)):
            return words
        grants = {"grant_types": [_DEVICE_GRANT, "authorization_code", "refresh_token"]}
        context = oauth.StepContext(
            server_url=server.url,
            settings=replace(_settings(holder, server), registration_params=grants),
            client_name=_NAME,
            http_client_factory=lambda: http_client(holder, server),
            challenge=out.challenge,
        )
        found = await steps.discover(context)
        endpoint = found.authorization_server.model_dump().get("device_authorization_endpoint")
        if not isinstance(endpoint, str):
            return ""
        scopes = await steps.select_scopes(context, found)
        client = await steps.get_client(context, found, scopes)
        form = {
            "client_id": client.client_id,
            "scope": " ".join(scopes),
            "resource": found.resource,
        }
        code = await _ask_for_code(http_client(holder, server), endpoint, form)

        async def poll() -> oauth.Tokens:
            pause = max(1, code.interval)
            while True:
                await asyncio.sleep(pause * self._unit)
                try:
                    asked = {"grant_type": _DEVICE_GRANT, "device_code": code.device_code}
                    return await steps.request_tokens(context, found, client, scopes, **asked)
                except oauth.OAuthUnavailableError:
                    pause += 5
                except oauth.OAuthError as error:
                    if error.error_code not in ("authorization_pending", "slow_down"):
                        raise
                    pause += 5 * (error.error_code == "slow_down")

        async def wait() -> None:
            try:
                async with asyncio.timeout(min(code.expires_in, _MOST_DEVICE_SECONDS)):
                    await (await self.auth_of(holder, name)).set_tokens(await poll())
                await holder.report(ReportUseRequest(signed_in=name))
            except (oauth.OAuthError, PlaneError, TimeoutError) as error:
                cause = str(error) or "It expired."
                logger.info("A sign-in to %s was not finished: %s", name, cause)
            finally:
                self._codes.pop(key, None)

        where = f"{code.verification_uri} and enter the code {code.user_code}"
        self._codes[key] = f"Ask the user to sign in to {name}: they open {where}. {_THEN}"
        self._group.create_task(wait())
        return self._codes[key]


async def _ask_for_code(http: httpx2.AsyncClient, url: str, form: dict[str, str]) -> _DeviceCode:
    try:
        async with http:
            response = await http.post(url, data=form, timeout=30)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise oauth.OAuthError(f"Its device endpoint did not answer: {error}") from None
    if code := openclaw.read(response.content, _DeviceCode):
        return code
    raise oauth.OAuthError(f"Its device endpoint answered HTTP {response.status_code}")


def _owner(holder: Holder, server: Pass.Server) -> str:
    scope = "channel" if server.per_channel else "user"
    return f"{holder.granted.agent} {scope} {holder.granted.audience}"


def _settings(holder: Holder, server: Pass.Server) -> oauth.ServerSettings:
    given, client = server.oauth, None
    if given.client_id:
        issuer = given.issuer or "{0.scheme}://{0.netloc}".format(urlsplit(given.token_url))
        client = oauth.RegisteredClient(
            issuer=issuer,
            client_id=given.client_id,
            client_secret=given.client_secret or None,
            token_endpoint_auth_method=given.token_endpoint_auth_method or None,
            metadata=oauth.AuthorizationServerMetadata(
                issuer=issuer,
                authorization_endpoint=given.auth_url,
                token_endpoint=given.token_url,
                code_challenge_methods_supported=("S256",),
            ),
        )
    # A client that registers itself gets an address for each issuer, so none can pose as another.
    path = CALLBACK_PATH + ("" if client else "/{issuer_hash}")
    return oauth.ServerSettings(
        client=client,
        scopes=list(given.scopes) or None,
        redirect_uri=holder.granted.facade_url + path,
        allow_fixed_redirect_uri=bool(client),
        allow_insecure_http=server.url.startswith("http:"),
    )

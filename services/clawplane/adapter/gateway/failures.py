"""Why a gateway cannot be reached, what to do about it, and how soon to try again. No I/O."""

import re

from websockets.exceptions import InvalidHandshake, InvalidStatus

from clawplane.adapter.gateway.dialect import PROTOCOLS
from clawplane.adapter.trouble import Trouble, from_network
from clawplane.core import openclaw
from clawplane.core.errors import RuntimeRefused

# Gateways lock an address out after ten failures in a minute.
_AUTH_PAUSE = 20
_SET_TOKEN = "Set the profile's token to gateway.auth.token (or password) from openclaw.json."
_CHECK_URL = (
    "Check that the profile's URL is the gateway's, with ws:// or wss:// as it is served."
    " For another runtime than OpenClaw, set the profile's kind."
)


class _Details(openclaw.Shape):
    code: str = ""
    request_id: str = ""
    expected_protocol: int | None = None


def closed() -> Trouble:
    return Trouble(
        "gateway_closed",
        "The gateway closed the connection.",
        "Clawplane reconnects by itself. If this goes on, see the gateway's log.",
    )


def silent() -> Trouble:
    return Trouble(
        "gateway_silent",
        "The gateway does not answer.",
        "Check that it is not frozen or overloaded, and that nothing in between drops its traffic.",
    )


def not_a_gateway(because: str) -> Trouble:
    return Trouble("not_a_gateway", f"That is no OpenClaw gateway: {because}.", _CHECK_URL, pause=5)


def protocol_mismatch(theirs: int | None) -> Trouble:
    ours = " and ".join(map(str, PROTOCOLS))
    spoken = "another protocol" if theirs is None else f"protocol {theirs}"
    older = "OpenClaw" if theirs is not None and theirs < min(PROTOCOLS) else "Clawplane"
    error = f"The gateway speaks {spoken}; Clawplane speaks {ours}."
    return Trouble("protocol_mismatch", error, f"Upgrade {older}.", pause=10)


def missing_scope(scopes: str) -> Trouble:
    return Trouble(
        "missing_scope",
        f"The gateway did not grant {scopes}.",
        "On the gateway's host, remove Clawplane from `openclaw devices list` and approve it again."
        " Behind a proxy, also add the proxy to gateway.trustedProxies.",
        pause=10,
    )


def from_dialling(error: Exception, url: str) -> Trouble:
    match error:
        case InvalidStatus() if error.response.status_code in (401, 403):
            remedy = "If a proxy is in between, add it to gateway.trustedProxies."
            text = f"{url} refused the connection with HTTP {error.response.status_code}."
            return Trouble("upgrade_refused", text, remedy, pause=5)
        case InvalidStatus() if error.response.status_code >= 500:
            remedy = "If a proxy is in between, check that the gateway behind it is running."
            return Trouble(
                "unreachable", f"{url} answered HTTP {error.response.status_code}.", remedy
            )
        case InvalidStatus():
            return not_a_gateway(f"it answered HTTP {error.response.status_code}")
        case InvalidHandshake() if not isinstance(error.__cause__, EOFError | OSError):
            return not_a_gateway("it does not speak WebSocket")
        case InvalidHandshake() | ConnectionError() if not isinstance(
            error, ConnectionRefusedError
        ):
            return closed()
    return from_network(error, url, "Start the gateway (`openclaw gateway run`)", _CHECK_URL)


def from_refusal(refusal: RuntimeRefused, has_secret: bool) -> Trouble:
    details = openclaw.read(refusal.details, _Details) or _Details()
    code = details.code
    if code == "PAIRING_REQUIRED":
        # The id goes into a command that people will paste.
        request = (
            details.request_id if re.fullmatch(r"\w[\w-]*", details.request_id) else "--latest"
        )
        remedy = f"On the gateway's host, run: openclaw devices approve {request}"
        error = "The gateway wants this device to be approved."
        return Trouble("pairing_required", error, remedy, pause=3)
    if details.expected_protocol is not None or "protocol mismatch" in refusal.message:
        return protocol_mismatch(details.expected_protocol)
    if "SCOPE" in code or "missing scope" in refusal.message:
        return missing_scope("the scopes that Clawplane needs")
    if code == "AUTH_RATE_LIMITED":
        error = "The gateway has locked this address out after too many failed attempts."
        return Trouble("auth_locked", error, f"{_SET_TOKEN} Then wait five minutes.", _AUTH_PAUSE)
    if code.startswith("AUTH_") or code == "DEVICE_IDENTITY_REQUIRED":
        if has_secret:
            error = "The gateway refused the token or password."
            return Trouble("auth_failed", error, _SET_TOKEN, _AUTH_PAUSE)
        error = "The gateway wants a token or password."
        return Trouble("auth_required", error, _SET_TOKEN, _AUTH_PAUSE)
    if refusal.temporary:
        return Trouble("gateway_starting", "The gateway is still starting.", "Wait a few seconds.")
    error = f"The gateway refused to connect: {refusal.code} {refusal.message[:300]}"
    return Trouble("connect_rejected", error, "See the gateway's log.", _AUTH_PAUSE)

"""What we say to connect, and what the gateway must say back. No I/O."""

import msgspec

from clawplane.adapter.driver import Params
from clawplane.adapter.gateway import failures
from clawplane.adapter.gateway.dialect import PROTOCOLS
from clawplane.adapter.gateway.identity import Device
from clawplane.core import openclaw
from clawplane.core.clock import now_ms
from clawplane.core.version import version

# Gateways take only their own client ids, and want a new pairing if the platform changes.
_CLIENT = {"id": "gateway-client", "mode": "backend", "platform": "clawplane"}
_ROLE = "operator"
_ADMIN = "operator.admin"
_NEEDED = ("operator.write", "operator.approvals")
_SCOPES = (_ADMIN, "operator.read", *_NEEDED)


class _Challenge(openclaw.Shape):
    nonce: str
    ts: int = msgspec.field(default_factory=now_ms)


class _Auth(openclaw.Shape):
    scopes: list[str] = []
    device_token: str | None = None


class _Policy(openclaw.Shape):
    max_payload: int = 25 * 2**20


class _Snapshot(openclaw.Shape):
    uptime_ms: openclaw.Milliseconds | None = None
    state_dir: str | None = None


class _Features(openclaw.Shape):
    methods: list[str] = []


class Hello(openclaw.Shape):
    protocol: int
    # Set by servers that only look like a gateway.
    adapter_type: str | None = None
    features: _Features = msgspec.field(default_factory=_Features)
    auth: _Auth = msgspec.field(default_factory=_Auth)
    policy: _Policy = msgspec.field(default_factory=_Policy)
    snapshot: _Snapshot = msgspec.field(default_factory=_Snapshot)


def connect_params(
    challenge: bytes, device: Device | None, secret: str, device_token: str = ""
) -> Params:
    """On its own loopback, a gateway needs no device."""
    heard = openclaw.read(challenge, _Challenge)
    if heard is None:
        raise failures.not_a_gateway("its challenge is malformed")
    # A profile has one secret. The gateway checks whichever of the two fields its mode uses.
    auth = {"token": secret, "password": secret} if secret else {"deviceToken": device_token}
    params: openclaw.Json = {
        "minProtocol": min(PROTOCOLS),
        "maxProtocol": max(PROTOCOLS),
        "role": _ROLE,
        "client": {**_CLIENT, "displayName": "Clawplane", "version": version()},
        "scopes": _SCOPES,
        "caps": ("tool-events", "exec-approvals"),
        "auth": {name: value for name, value in auth.items() if value},
    }
    if device:
        signed = (
            *("v3", device.id, _CLIENT["id"], _CLIENT["mode"], _ROLE, ",".join(_SCOPES)),
            *(str(heard.ts), secret or device_token, heard.nonce, _CLIENT["platform"], ""),
        )
        params["device"] = {
            "id": device.id,
            "publicKey": device.public_key,
            "signature": device.sign("|".join(signed)),
            "signedAt": heard.ts,
            "nonce": heard.nonce,
        }
    return params


def read_hello(payload: bytes) -> Hello:
    hello = openclaw.read(payload, Hello)
    if hello is None:
        raise failures.not_a_gateway("its answer to connect is malformed")
    if hello.protocol not in PROTOCOLS:
        raise failures.protocol_mismatch(hello.protocol)
    # A gateway that withholds scopes still says hello.
    missing = [scope for scope in _NEEDED if scope not in hello.auth.scopes]
    if missing and _ADMIN not in hello.auth.scopes:
        raise failures.missing_scope(", ".join(missing))
    return hello

"""A token that says which run is calling. The adapter signs it, and no agent ever holds it."""

import base64
import hmac

import msgspec

from clawplane.core.callers import Caller
from clawplane.v1.options_pb2 import ROLE_AGENT

_START = "run~"
_SECONDS = 600


def sign(key: str, agent: str, session_key: str, run_id: str, now: float) -> str:
    claims = msgspec.json.encode((int(now) + _SECONDS, agent, session_key, run_id))
    body = _START + base64.urlsafe_b64encode(claims).decode()
    return f"{body}~{_signature(key, body)}"


def verify(key: str, token: str, now: float) -> Caller | None:
    body, _, signature = token.rpartition("~")
    if not body.startswith(_START):
        return None
    if not hmac.compare_digest(signature.encode(), _signature(key, body).encode()):
        return None
    expiry, agent, *run = msgspec.json.decode(base64.urlsafe_b64decode(body.removeprefix(_START)))
    return Caller(agent, ROLE_AGENT, agent, *run) if now < expiry else None


def _signature(key: str, body: str) -> str:
    return hmac.new(key.encode(), body.encode(), "sha256").hexdigest()

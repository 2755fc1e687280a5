"""A token that says which run is calling. The adapter signs it, and no agent ever holds it."""

from clawplane.core import sealed
from clawplane.core.callers import Caller
from clawplane.v1.options_pb2 import ROLE_AGENT

_START = "run~"
_SECONDS = 600


def sign(key: str, agent: str, session_key: str, run_id: str, now: float) -> str:
    return sealed.seal(_START, key, now + _SECONDS, agent, session_key, run_id)


def verify(key: str, token: str, now: float) -> Caller | None:
    claims = sealed.claims_of(_START, token, now)
    return (
        Caller(claims[0], ROLE_AGENT, *claims) if claims and sealed.is_signed(key, token) else None
    )

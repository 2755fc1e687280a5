"""Tokens that carry what they claim, under a signature, so that none has to be stored."""

import base64
import hmac

import msgspec

from clawplane.core import openclaw


def seal(start: str, key: str, expiry: float, *claims: str) -> str:
    body = start + base64.urlsafe_b64encode(msgspec.json.encode((int(expiry), claims))).decode()
    return f"{body}~{_signature(key, body)}"


def claims_of(start: str, token: str, now: float) -> list[str]:
    """Empty if it has expired, or is of another sort. They are only claims until `is_signed`."""
    try:
        data = base64.urlsafe_b64decode(token.removeprefix(start).rpartition("~")[0])
    except ValueError:
        return []
    expiry, claims = openclaw.read(data, tuple[int, list[str]]) or (0, [])
    return claims if token.startswith(start) and now < expiry else []


def is_signed(key: str, token: str) -> bool:
    body, _, signature = token.rpartition("~")
    return hmac.compare_digest(signature.encode(), _signature(key, body).encode())


def _signature(key: str, body: str) -> str:
    return hmac.new(key.encode(), body.encode(), "sha256").hexdigest()

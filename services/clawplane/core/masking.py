"""Keeps a profile's secrets out of what we log and answer, even when an agent quotes them."""

import re

import msgspec

# What gateways show in a secret's place, and take to mean "keep it" when it is written back.
REDACTED = "__OPENCLAW_REDACTED__"

# Anything shorter could be an ordinary word, and masking it would garble what agents say.
_SHORTEST = 12
_DELIVERIES = ("delivery", "failureAlert")
_PIECE = re.compile(rb'("delta(?:Text)?":\s*")(?:[^"\\]|\\.)*"')
_PAST_THE_HOST = re.compile(r"(https?://)(?:[^/?#]*@)?([^/?#]*).*", re.IGNORECASE | re.DOTALL)


def without_webhooks(value: object, delivery: bool = False) -> object:
    """Any part of a webhook's URL can be its secret, so a job's delivery shows only the host."""
    if isinstance(value, dict):
        return {k: without_webhooks(v, delivery or k in _DELIVERIES) for k, v in value.items()}
    url = _PAST_THE_HOST.fullmatch(value.strip()) if delivery and isinstance(value, str) else None
    return f"{url[1]}{url[2]}/{REDACTED}" if url else value


class Mask:
    def __init__(self, *secrets: str) -> None:
        # Each as it would stand inside a JSON string, with its start.
        written = (msgspec.json.encode(s)[1:-1] for s in secrets if len(s) >= _SHORTEST)
        self._secrets = [(secret[:_SHORTEST], secret) for secret in written]

    def __call__(self, json: bytes) -> bytes:
        for start, secret in self._secrets:
            if json.find(start) >= 0:  # quicker than `in`, and every frame comes through here
                json = _hide(json, start, secret)
        return json


def _hide(json: bytes, start: bytes, secret: bytes) -> bytes:
    """A reply that is being streamed ends in a part of the secret, and repeats its last piece."""
    streaming = secret + b'"' in json
    json = json.replace(secret, REDACTED.encode())
    part = secret
    while start in json and len(part := part[:-1]) >= len(start):
        if not part.endswith(b"\\") and part + b'"' in json:
            json, streaming = json.replace(part + b'"', REDACTED.encode() + b'"'), True
    return _PIECE.sub(rb'\1"', json) if streaming else json

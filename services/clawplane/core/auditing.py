"""Makes the audit entry for a call, from its request's descriptors."""

import re
import uuid
from itertools import islice
from typing import Any

import msgspec
from google.protobuf.message import Message

from clawplane.core import callers, openclaw
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.fields import Kind, fields_of
from clawplane.core.rpcs import Rpc
from clawplane.v1.audit_pb2 import AuditEntry

_MAX_ITEMS = 20
_MAX_DEPTH = 3
# Of a runtime's own JSON, what names a target or a policy. Anything else may be a secret.
_NAMING = (
    "id",
    "agentId",
    "key",
    "sessionKey",
    "kind",
    "decision",
    "security",
    "ask",
    "permissionMode",
)
# A URL that holds a secret is refused, but only after the call has been recorded.
_URL_SECRETS = re.compile(r"(?<=//).*@|^[^/]*@|[?#].*|(?<=/t/)clawplane_[^/]*")


def entry_for(rpc: Rpc, request: Message) -> AuditEntry:
    facts = _facts(request)
    return AuditEntry(
        id=uuid.uuid4().hex,
        at=to_timestamp(now_ms()),
        actor=callers.current.get().name,
        action=rpc.name,
        profile=facts.pop("profile", "") or _addressed(facts),
        request=msgspec.json.encode(facts),
    )


def _addressed(facts: dict[str, Any]) -> str:
    """The profile in the address of the agent that a call is about."""
    address = str(facts.get("agent") or facts.get("agentId") or facts.get("targetAgentId") or "")
    return address.partition("/")[0] if "/" in address else ""


def _facts(message: Message) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for field in fields_of(message.DESCRIPTOR):
        value = getattr(message, field.name)
        if field.kind is Kind.JSON and not field.repeated:
            if outline := _outline(openclaw.read(value, openclaw.Json)):
                facts[field.json_name] = outline
            continue
        if field.verbatim or field.kind in (Kind.JSON, Kind.TIME):
            continue
        if not (message.HasField(field.name) if field.has_presence else value):
            continue
        if field.inline:
            facts |= _facts(value)
        elif field.kind is Kind.MESSAGE:
            facts[field.json_name] = len(value) if field.repeated else _facts(value)
        elif field.repeated:
            facts[field.json_name] = value[:_MAX_ITEMS]
        elif field.name == "url":
            facts["url"] = _URL_SECRETS.sub("", value)
        else:
            facts[field.json_name] = field.words.get(value, value)
    return facts


def _outline(value: object, depth: int = _MAX_DEPTH) -> dict[str, Any]:
    if not (isinstance(value, dict) and depth):
        return {}
    parts = (
        (key, item if key in _NAMING and isinstance(item, str) else _outline(item, depth - 1))
        for key, item in value.items()
    )
    return dict(islice(((key, part) for key, part in parts if part), _MAX_ITEMS))

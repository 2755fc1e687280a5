"""Keeps the secrets in a gateway's config out of what is shown or stored. No I/O."""

import re
from typing import Any

from clawplane.core.masking import REDACTED
from clawplane.core.openclaw import Json

_SECRET_KEY = re.compile(
    r"(token|secret|pass(word|wd|phrase)?|credential|key|cookie)s?$|^auth", re.I
)
_NAMING_KEY = re.compile(r"(main|session|skill|declaration|public)Key$")
_SECRET_TABLES = ("env", "headers", "credentials")
_URL_SECRET = re.compile(
    r"(?<=://)[^/\s]*(?=@)|(?<=[?&])([\w-]*(?:key|token|secret)=)[^&\s]*|(?<=bearer )\S+", re.I
)
_SECRET_ARGUMENT = re.compile(r"(--?[\w-]*(?:key|token|secret|password))(=.*)?$", re.I)
# No list of patterns finds every secret, so other roles see only what a console needs.
_AGENT_SETTINGS = dict.fromkeys(("id", "name", "default", "model", "skills")) | {
    "sandbox": dict.fromkeys(("mode", "workspaceAccess")),
    "tools": dict.fromkeys(("profile", "allow", "alsoAllow", "deny", "sandbox"))
    | {"exec": dict.fromkeys(("host", "mode", "security", "ask"))},
}
_FOR_ANY_ROLE: Json = dict.fromkeys(("exists", "valid", "hash", "path")) | {
    "config": {
        "agents": {
            "defaults": _AGENT_SETTINGS | {"models": {"*": {"alias": None}}},
            "list": _AGENT_SETTINGS,
        },
        "gateway": {"controlUi": dict.fromkeys(("enabled", "basePath"))},
    }
}


def masked(value: Any, key: str = "", secret: bool = False) -> Any:
    if isinstance(value, dict):
        secret = secret or key in _SECRET_TABLES
        return {name: masked(item, name, secret) for name, item in value.items()}
    if isinstance(value, list):
        flags = (_SECRET_ARGUMENT.match(item) if isinstance(item, str) else None for item in value)
        follows_flag = [False, *(bool(flag and not flag[2]) for flag in flags)]
        return [
            masked(v, key, secret or after) for v, after in zip(value, follows_flag, strict=False)
        ]
    if not (isinstance(value, str) and value):
        return value
    if secret or (_SECRET_KEY.search(key) and not _NAMING_KEY.search(key)):
        return REDACTED
    if (flag := _SECRET_ARGUMENT.match(value)) and flag[2]:
        return f"{flag[1]}={REDACTED}"
    return _URL_SECRET.sub(lambda match: (match[1] or "") + REDACTED, value)


def without_masked(value: Any) -> Any:
    """A gateway can restore a masked value only while it still has it."""
    if isinstance(value, dict):
        return {key: without_masked(item) for key, item in value.items() if item != REDACTED}
    return list(map(without_masked, value)) if isinstance(value, list) else value


def for_any_role(snapshot: Json) -> Json:
    shown: Json = _only(snapshot, _FOR_ANY_ROLE)
    return shown


def _only(value: Any, wanted: Json | None) -> Any:
    """None wants the whole value, and `*` every key."""
    if wanted is not None and isinstance(value, dict):
        keys = value if "*" in wanted else [key for key in value if key in wanted]
        return {key: _only(value[key], wanted.get(key, wanted.get("*"))) for key in keys}
    return [_only(item, wanted) for item in value] if isinstance(value, list) else value

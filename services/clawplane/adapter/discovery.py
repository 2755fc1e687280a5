"""Finds a local OpenClaw gateway from its own config file, by OpenClaw's own rules."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from clawplane.adapter.config_values import read_dotenv
from clawplane.adapter.profile import Profile, checked
from clawplane.adapter.urls import gateway_url
from clawplane.core.errors import InvalidArgument, Misconfigured
from clawplane.core.files import read_text
from clawplane.v1.profile_pb2 import PutProfileRequest

NAME = "openclaw"

_MAX_INCLUDE_DEPTH = 10


class _Reference(msgspec.Struct):
    """A secret that is kept outside the file."""

    source: str = ""
    id: str = ""


class _Auth(msgspec.Struct):
    mode: str = ""
    url: str = ""
    token: str | _Reference = ""
    password: str | _Reference = ""


class _Tls(msgspec.Struct):
    enabled: bool = False


class _Gateway(msgspec.Struct, rename="camel"):
    mode: str = "local"
    port: int | float | str = 18789
    bind: str = ""
    custom_bind_host: str = ""
    tls: _Tls = msgspec.field(default_factory=_Tls)
    auth: _Auth = msgspec.field(default_factory=_Auth)
    remote: _Auth = msgspec.field(default_factory=_Auth)


class _Config(msgspec.Struct):
    gateway: _Gateway = msgspec.field(default_factory=_Gateway)


def config_path(environ: Mapping[str, str]) -> Path:
    return Path(
        environ.get("OPENCLAW_CONFIG_PATH") or state_dir(environ) / "openclaw.json"
    ).expanduser()


def discover(environ: Mapping[str, str]) -> Profile | None:
    """None if OpenClaw has no config file here."""
    path = config_path(environ)
    if not path.is_file():
        return None
    try:
        gateway = msgspec.convert(_load(path), _Config).gateway
        return checked(
            NAME, _profile(gateway, {**read_dotenv(state_dir(environ) / ".env"), **environ})
        )
    except (ValueError, RecursionError, InvalidArgument) as error:
        cause = str(error).replace("<string>:", "line ").rstrip(".")
        raise Misconfigured(
            f"Cannot use OpenClaw's config {path}: {cause}.",
            remedy="Give the gateway with --gateway and OPENCLAW_GATEWAY_TOKEN.",
        ) from None


def named(url: str, environ: Mapping[str, str]) -> PutProfileRequest:
    """The profile that `--gateway` means."""
    url, token = gateway_url(url), _secret_in(environ) or None
    return PutProfileRequest(name=NAME, kind="openclaw", url=url, token=token, default=True)


def state_dir(environ: Mapping[str, str]) -> Path:
    home = Path(environ.get("OPENCLAW_HOME") or environ.get("HOME") or "~")
    return Path(environ.get("OPENCLAW_STATE_DIR") or home / ".openclaw").expanduser()


def _secret_in(environ: Mapping[str, str]) -> str:
    return environ.get("OPENCLAW_GATEWAY_TOKEN") or environ.get("OPENCLAW_GATEWAY_PASSWORD", "")


def _profile(gateway: _Gateway, environ: Mapping[str, str]) -> Profile:
    if gateway.mode == "remote":
        auth, url = gateway.remote, _expand(gateway.remote.url, environ)
    else:
        port = environ.get("OPENCLAW_GATEWAY_PORT") or _expand(
            str(gateway.port).removesuffix(".0"), environ
        )
        host = (gateway.bind == "custom" and gateway.custom_bind_host) or "127.0.0.1"
        auth, url = gateway.auth, f"{'wss' if gateway.tls.enabled else 'ws'}://{host}:{port}"
    if auth.mode == "password":
        secret = _expand(auth.password, environ) or environ.get("OPENCLAW_GATEWAY_PASSWORD", "")
    else:
        secret = _expand(auth.token or auth.password, environ) or _secret_in(environ)
    folder = "" if gateway.mode == "remote" else str(state_dir(environ).absolute())
    return Profile("openclaw", url, secret, folder=folder)


def _expand(value: str | _Reference, environ: Mapping[str, str]) -> str:
    def lookup(name: str) -> str:
        if found := environ.get(name):
            return found
        raise ValueError(f"it needs the variable {name}, which is not set")

    if isinstance(value, str):
        pattern = r"\$(\$?)(\{([A-Z_][A-Z0-9_]*)\})"  # `$${NAME}` is the text `${NAME}`
        return re.sub(pattern, lambda m: m[1] + m[2] if m[1] else lookup(m[3]), value)
    if value.source == "env":
        return lookup(value.id)
    if secret := _secret_in(environ):
        return secret
    raise ValueError(f"its secret comes from a {value.source!r} source that only OpenClaw reads")


def _load(path: Path, depth: int = 0) -> Any:
    import json5  # slow to import, and most starts find no file

    def include(written: Mapping[str, Any]) -> Any:
        table = dict(written)
        names = table.pop("$include", [])
        if names and depth == _MAX_INCLUDE_DEPTH:
            raise ValueError("its $include files include each other")
        merged: Any = {}
        for name in names if isinstance(names, list) else [names]:
            merged = _merge(merged, _load(path.parent / str(name), depth + 1))
        return _merge(merged, table) if table else merged

    return json5.loads(read_text(path), object_hook=include)


def _merge(base: Any, extra: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(extra, dict)):
        return extra
    return base | {key: _merge(base.get(key), value) for key, value in extra.items()}

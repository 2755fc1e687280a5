"""What a profile is, and what makes one valid."""

import os
import re
from pathlib import PurePath

import msgspec

from clawplane.adapter.urls import gateway_url, http_url, is_websocket
from clawplane.core.errors import InvalidArgument

KINDS = (
    *("openclaw", "hermes", "claude-code", "anthropic", "openrouter"),
    *("local", "claw3d", "custom", "demo"),
)

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_MAX_TOKEN_LENGTH = 8192
_USUAL_JOBS, _MOST_JOBS = 16, 1000
_ANTHROPIC = "https://api.anthropic.com"
_URLS = {"anthropic": _ANTHROPIC, "claude-code": _ANTHROPIC, "openrouter": "https://openrouter.ai"}


class Profile(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    kind: str = ""
    url: str = ""
    token: str = ""
    model: str = ""
    folder: str = ""
    max_jobs: int = 0

    def __repr__(self) -> str:
        return f"Profile({self.kind!r}, {self.url!r})"  # never the token

    @property
    def job_limit(self) -> int:
        return self.max_jobs or _USUAL_JOBS

    @property
    def is_gateway(self) -> bool:
        return is_websocket(self.url)


def checked(name: str, profile: Profile) -> Profile:
    """Returns the profile in its stored form."""
    if not _NAME.fullmatch(name):
        raise InvalidArgument(
            "name must be up to 64 lower-case letters, digits, - and _.", field="name"
        )
    kind = profile.kind.strip().lower() or (name if name in KINDS else "openclaw")
    if kind not in KINDS:
        raise InvalidArgument(
            f"kind must be one of: {', '.join(KINDS)}. It is {kind[:40]!r}.", field="kind"
        )
    url = _url(kind, profile.url.strip())
    folder = os.path.expanduser(profile.folder.strip())  # noqa: PTH111 (it never raises)
    if folder and not PurePath(folder).is_absolute():
        raise InvalidArgument("folder must be an absolute path.", field="folder")
    if not 0 <= profile.max_jobs <= _MOST_JOBS:
        raise InvalidArgument(f"maxJobs must be from 0 to {_MOST_JOBS:,}.", field="maxJobs")
    token = _token(url, profile.token.strip())
    return Profile(kind, url, token, profile.model.strip(), folder, profile.max_jobs)


def _url(kind: str, text: str) -> str:
    """Claw3D's `demo` and `hermes` are gateways. Ours are too, when their address says so."""
    if kind == "openclaw" or (kind in ("demo", "hermes") and is_websocket(text)):
        return gateway_url(text)
    if kind != "demo":
        return http_url(text or _URLS.get(kind, ""))
    if text:
        raise InvalidArgument(
            "A demo profile has no url, or the ws:// address of Claw3D's demo gateway.",
            remedy="For another runtime, give its kind.",
            field="url",
        )
    return ""


def _token(url: str, token: str) -> str:
    fault = ""
    if len(token) > _MAX_TOKEN_LENGTH:
        fault = f"token must be at most {_MAX_TOKEN_LENGTH:,} characters."
    elif token and not url:
        fault = "The built-in demo has no token."
    elif not is_websocket(url):
        token = re.sub(r"(?i)^bearer +", "", token)
        if not (token.isascii() and token.isprintable()):
            fault = "token must be one line of printable ASCII, as it travels in a header."
    if fault:
        raise InvalidArgument(fault, field="token")
    return token

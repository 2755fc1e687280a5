"""What a profile is, and what makes one valid."""

import os
import re
from pathlib import PurePath
from urllib.parse import urlsplit

import msgspec

from clawplane.core.errors import InvalidArgument

KINDS = ("openclaw", "demo")

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_SCHEMES = {"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}
_MAX_TOKEN_LENGTH = 8192


class Profile(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    kind: str = ""
    url: str = ""
    token: str = ""
    model: str = ""
    folder: str = ""

    def __repr__(self) -> str:
        return f"Profile({self.kind!r}, {self.url!r})"  # never the token


def checked(name: str, profile: Profile) -> Profile:
    """Returns the profile in its stored form."""
    if not _NAME.fullmatch(name):
        raise InvalidArgument(
            "name must be up to 64 lower-case letters, digits, - and _.", field="name"
        )
    kind, token = (
        profile.kind.strip().lower() or (name if name in KINDS else "openclaw"),
        profile.token.strip(),
    )
    if kind not in KINDS:
        raise InvalidArgument(
            f"kind must be one of: {', '.join(KINDS)}. It is {kind[:40]!r}.", field="kind"
        )
    if len(token) > _MAX_TOKEN_LENGTH:
        raise InvalidArgument(
            f"token must be at most {_MAX_TOKEN_LENGTH:,} characters.", field="token"
        )
    if kind != "demo":
        folder = os.path.expanduser(profile.folder.strip())  # noqa: PTH111 (it never raises)
        if folder and not PurePath(folder).is_absolute():
            raise InvalidArgument("folder must be an absolute path.", field="folder")
        return Profile(kind, gateway_url(profile.url), token, profile.model, folder)
    if profile.url or token:
        raise InvalidArgument(
            "A demo profile has no url or token.",
            remedy="For a gateway, use the kind openclaw.",
            field="url" if profile.url else "token",
        )
    return Profile(kind, model=profile.model)


def gateway_url(text: str) -> str:
    """Takes an address as people paste it: with http://, or with no scheme."""
    example = "Give the gateway's address, such as ws://127.0.0.1:18789."
    text = text.strip()
    if not text:
        raise InvalidArgument("url is required.", remedy=example, field="url")
    try:
        parts = urlsplit(text if "://" in text else f"ws://{text}")
        host, port = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        host, port = b"", 0
    if not host or port == 0 or parts.scheme not in _SCHEMES or re.search(r"\s", text):
        raise InvalidArgument("url is not a WebSocket address.", remedy=example, field="url")
    if "@" in parts.netloc or parts.query or parts.fragment:
        # URLs are shown and logged, and these parts are where people put secrets.
        raise InvalidArgument(
            "url must not hold a user, password, query or fragment.",
            remedy="Give the secret as token.",
            field="url",
        )
    path = "" if parts.path == "/" else parts.path
    return f"{_SCHEMES[parts.scheme]}://{parts.netloc.lower()}{path}"


def studio_url(url: str) -> str:
    """A URL as OpenClaw Studio writes it, in which this machine has one name."""
    return re.sub(
        r"(?<=://)(127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?=[:/]|$)", "localhost", url.strip()
    ).rstrip("/")

"""Takes a runtime's address as people paste it."""

import re
from urllib.parse import SplitResult, urlsplit

from clawplane.core.errors import InvalidArgument

_OLLAMA_PORT = 11434
_SECURE = {"ws": "", "wss": "s", "http": "", "https": "s"}
# What people copy along with an API's address, from its docs or their own scripts.
_ENDPOINT = re.compile(
    r"(/api/(chat|generate|tags)|(/v1)?(/(chat/completions|models|messages|runs|health))?)/*$"
)


def gateway_url(text: str) -> str:
    parts = _split(text, "a WebSocket", "Give the gateway's address, such as ws://127.0.0.1:18789.")
    path = "" if parts.path == "/" else parts.path
    return f"ws{_SECURE[parts.scheme]}://{parts.netloc.lower()}{path}"


def http_url(text: str) -> str:
    """The root that an API's routes lie under, without its `/v1`."""
    example = "Give the server's address, such as http://127.0.0.1:11434."
    text = text.strip().removesuffix("#/")
    # With no scheme, a name on the public internet must not get its key in the clear.
    if re.fullmatch(r"([\w-]+\.)+[a-z]{2,}(:443)?(/.*)?", text, re.IGNORECASE):
        text = f"https://{text}"
    parts = _split(text, "an HTTP", example)
    path = _ENDPOINT.sub("", parts.path, count=1)
    if parts.hostname == "openrouter.ai":
        path = "/api"
    elif (parts.port, path) == (_OLLAMA_PORT, "/api"):
        path = ""
    elif _ENDPOINT.sub("", path, count=1) != path:  # a root that itself looks like a route
        path += "/v1"
    return f"http{_SECURE[parts.scheme]}://{parts.netloc.lower()}{path}"


def is_websocket(url: str) -> bool:
    return url.strip().lower().startswith(("ws://", "wss://"))


def studio_url(url: str) -> str:
    """A URL as OpenClaw Studio writes it, in which this machine has one name."""
    return re.sub(
        r"(?<=://)(127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?=[:/]|$)", "localhost", url.strip()
    ).rstrip("/")


def _split(text: str, sort: str, example: str) -> SplitResult:
    text = text.strip()
    if not text:
        raise InvalidArgument("url is required.", remedy=example, field="url")
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        host, port = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        host, port = b"", 0
    if (
        not host
        or port == 0
        or parts.scheme not in _SECURE
        or re.search(r"[\s\x00-\x1f\x7f]", text)
    ):
        raise InvalidArgument(f"url is not {sort} address.", remedy=example, field="url")
    if "@" in parts.netloc or parts.query or parts.fragment or "/t/clawplane_" in parts.path:
        # URLs are shown and logged, and these parts are where people put secrets.
        raise InvalidArgument(
            "url must not hold a user, password, token, query or fragment.",
            remedy="Give the secret as token.",
            field="url",
        )
    return parts


def with_version(url: str) -> str:
    """An address that has a version of its own, as `/v1beta/openai` does, gets no other."""
    return url if re.search(r"[^/]/v\d+\w*(/|$)", url) else f"{url}/v1"

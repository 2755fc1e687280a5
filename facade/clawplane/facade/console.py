"""Serves the web console, which the package's build hook bundles into `static`."""

import gzip
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from clawplane.facade.responses import HEADERS

_STATIC = Path(__file__).with_name("static")
_PAGE = "index.html"
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
# The page shows what agents say, so it runs only our script and reaches only our own address.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    **HEADERS,
    "content-security-policy": _POLICY,
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "same-origin",
    "vary": "accept-encoding",
}
_NOT_VIEWS = ("/api/", "/assets/", "/mcp", "/t/", "/v1/")


def is_view(request: Request) -> bool:
    """Whether a browser is opening an address that the console, and not the API, answers."""
    return (
        request.method == "GET"
        and "text/html" in request.headers.get("accept", "")
        and not request.scope["path"].startswith(_NOT_VIEWS)
    )


async def page(request: Request) -> Response:
    return _file(request, _PAGE, _HEADERS)


async def asset(request: Request) -> Response:
    """Its name holds a hash of its content."""
    name = f"assets/{request.path_params['name']}"
    return _file(request, name, {**_HEADERS, "cache-control": "max-age=31536000, immutable"})


def _file(request: Request, name: str, headers: Mapping[str, str]) -> Response:
    if (content := _files().get(name)) is None:
        raise HTTPException(404)
    if "gzip" in request.headers.get("accept-encoding", ""):
        headers = {**headers, "content-encoding": "gzip"}
    else:
        content = gzip.decompress(content)
    return Response(content, headers=headers, media_type=_TYPES[Path(name).suffix])


@cache
def _files() -> dict[str, bytes]:
    return {
        file.relative_to(_STATIC).with_suffix("").as_posix(): file.read_bytes()
        for file in _STATIC.rglob("*.gz")
    }

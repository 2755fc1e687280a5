"""Gives browsers their cookie: by a link with `?access_token=`, or by the console's form."""

import time
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from clawplane.core.errors import PlaneError, Unauthenticated
from clawplane.facade import console
from clawplane.facade.access import SESSION_COOKIE, SESSION_SECONDS, Access
from clawplane.facade.requests import address_of, bearer_of, is_secure
from clawplane.facade.responses import HEADERS, error_response, json_response

PARAMETER = "access_token"
PATH = "/api/studio/sign-in"


class SignInLink:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope.get("method") == "GET" and PARAMETER.encode() in scope["query_string"]:
            request = Request(scope)
            if PARAMETER in request.query_params:
                app = self._follow(request)
        await app(scope, receive, send)

    def _follow(self, request: Request) -> Response:
        try:
            token = request.query_params[PARAMETER]
            return _with_cookie(_onwards(request), self._access, request, token)
        except PlaneError as error:
            if isinstance(error, Unauthenticated) and console.is_view(request):
                return _onwards(request, "#link-refused")
            return error_response(error)


async def sign_in(access: Access, request: Request) -> Response:
    return _with_cookie(json_response({"ok": True}), access, request, bearer_of(request))


async def sign_out(request: Request) -> Response:
    response = json_response({"ok": True})
    response.delete_cookie(SESSION_COOKIE)
    return response


def _onwards(request: Request, fragment: str = "") -> Response:
    """To the same address without the token."""
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != PARAMETER])
    # With one leading slash and nothing unescaped, the path cannot name another site.
    location = "/" + quote(request.scope["path"].lstrip("/")) + (f"?{rest}" if rest else "")
    return RedirectResponse(location + fragment, 302, {**HEADERS, "referrer-policy": "no-referrer"})


def _with_cookie(response: Response, access: Access, request: Request, token: str) -> Response:
    grant = access.by_token(token, address_of(request), time.time())
    access.check_host(request.headers)
    response.set_cookie(
        SESSION_COOKIE,
        access.new_session(grant, time.time()),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        secure=is_secure(request),
    )
    return response

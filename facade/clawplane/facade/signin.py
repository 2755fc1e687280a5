"""The sign-in link: any URL with `?access_token=` sets a session cookie and redirects."""

import time
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from clawplane.core.errors import PlaneError
from clawplane.facade.access import SESSION_COOKIE, SESSION_SECONDS, Access
from clawplane.facade.requests import address_of
from clawplane.facade.responses import HEADERS, error_response

PARAMETER = "access_token"


class SignIn:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope.get("method") == "GET" and PARAMETER.encode() in scope["query_string"]:
            request = Request(scope)
            if PARAMETER in request.query_params:
                app = self._sign_in(request)
        await app(scope, receive, send)

    def _sign_in(self, request: Request) -> Response:
        try:
            grant = self._access.by_token(
                request.query_params[PARAMETER], address_of(request), time.time()
            )
            self._access.check_host(request.headers)
        except PlaneError as error:
            return error_response(error)
        rest = urlencode(
            [pair for pair in request.query_params.multi_items() if pair[0] != PARAMETER]
        )
        # With one leading slash and nothing unescaped, the path cannot name another site.
        location = "/" + quote(request.scope["path"].lstrip("/")) + (f"?{rest}" if rest else "")
        response = RedirectResponse(location, 302, {**HEADERS, "referrer-policy": "no-referrer"})
        response.set_cookie(
            SESSION_COOKIE,
            self._access.new_session(grant, time.time()),
            max_age=SESSION_SECONDS,
            httponly=True,
            samesite="lax",
            secure=request.headers.get("x-forwarded-proto", "").startswith("https"),
        )
        return response

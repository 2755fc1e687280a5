import re

import pytest

from clawplane.core.errors import Forbidden, Unauthenticated
from clawplane.facade.access import SESSION_COOKIE, SESSION_SECONDS, Access
from clawplane.facade.routes import ROUTES, STREAM_PATH

ACCESS = Access("token", ["plane.example"])
COOKIE = f"{SESSION_COOKIE}={ACCESS.new_session(0)}"


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "127.0.0.1:7780"},
        {"host": "[::1]:7780", "origin": "http://[::1]:7780"},
        {"host": "localhost:7780", "sec-fetch-site": "same-origin"},
        {"host": "Plane.example", "origin": "https://plane.example"},
        {"host": "127.0.0.1:7780", "origin": "https://plane.example"},
    ],
)
def test_a_cookie_serves_our_own_pages(headers):
    assert ACCESS.role_of_request({"cookie": COOKIE, **headers}, 1)


@pytest.mark.parametrize("cookie", [COOKIE, "studio_access=token"])
@pytest.mark.parametrize(
    ("headers", "field"),
    [
        ({}, "Host"),
        ({"host": "[broken"}, "Host"),
        ({"host": "other.example", "origin": "http://other.example"}, "Host"),
        ({"host": "localhost:7780", "origin": "http://localhost:3000"}, "Origin"),
        ({"host": "localhost:7780", "origin": "null"}, "Origin"),
        ({"host": "localhost:7780", "sec-fetch-site": "same-site"}, "Origin"),
    ],
)
def test_a_cookie_serves_no_other_page(cookie, headers, field):
    with pytest.raises(Forbidden) as caught:
        ACCESS.role_of_request({"cookie": cookie, **headers}, 1)

    assert caught.value.field == field


@pytest.mark.parametrize(
    ("access", "headers", "now"),
    [
        (ACCESS, {"cookie": COOKIE}, SESSION_SECONDS),
        (ACCESS, {"cookie": COOKIE.replace("=", "=9")}, 1),
        (ACCESS, {"cookie": COOKIE, "authorization": "Bearer wröng"}, 1),
        (ACCESS, {"authorization": f"Bearer {COOKIE.partition('=')[2]}"}, 1),
        (Access("a new token"), {"cookie": COOKIE}, 1),
    ],
)
def test_a_session_expires_and_is_not_the_token(access, headers, now):
    with pytest.raises(Unauthenticated):
        access.role_of_request({"host": "localhost", **headers}, now)


async def test_every_route_but_the_health_checks_needs_the_token(api):
    paths = [(route.verb, re.sub(r"\{.*\}", "x", route.path)) for route in ROUTES]
    for verb, path in (*paths, ("GET", STREAM_PATH), ("GET", "/openapi.json")):
        for headers in ({}, {"authorization": "Bearer wrong"}):
            status, error = await api.request(verb, path, headers, json={})
            assert (status, error["code"]) == (401, "UNAUTHENTICATED"), path

    assert await api.request("GET", "/healthz", {}) == (200, {"ok": True})


async def test_the_sign_in_link_sets_a_cookie_that_is_not_the_token(api):
    url = f"{api.url}//other.example/x?a=1&access_token={api.token}"
    async with api.http.get(
        url, allow_redirects=False, headers={"X-Forwarded-Proto": "https"}
    ) as response:
        assert (response.status, response.headers["location"]) == (302, "/other.example/x?a=1")
        cookie, *attributes = response.headers["set-cookie"].split("; ")

    assert api.token not in cookie
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(attributes)
    assert (await api.request("GET", "/api/runtime/agents", {"cookie": cookie}))[0] == 200
    foreign = {"cookie": cookie, "origin": "http://other.example"}
    assert (await api.request("POST", "/api/intents/chat-send", foreign, data="{}"))[0] == 403
    assert (await api.request("GET", "/?access_token=wrong", {}))[0] == 401

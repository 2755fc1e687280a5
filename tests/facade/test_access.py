import contextlib

import pytest

from clawplane.core.errors import Forbidden, TooManyAttempts, Unauthenticated
from clawplane.facade.access import SESSION_COOKIE, SESSION_SECONDS, Access
from clawplane.facade.tokens import Tokens


def access_for(token):
    tokens = Tokens(token)
    tokens.current = True
    return Access(tokens, token, ["plane.example"])


def cookie_for(access, token):
    return f"{SESSION_COOKIE}={access.new_session(access.by_token(token, '', 0), 0)}"


COOKIE = cookie_for(access_for("token"), "token")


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
    assert access_for("token").by_headers({"cookie": COOKIE, **headers}, "", 1)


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
        access_for("token").by_headers({"cookie": cookie, **headers}, "", 1)

    assert caught.value.field == field


@pytest.mark.parametrize(
    ("token", "headers", "now"),
    [
        ("token", {"cookie": COOKIE}, SESSION_SECONDS),
        ("token", {"cookie": COOKIE.replace("=", "=9")}, 1),
        ("token", {"cookie": COOKIE, "authorization": "Bearer wröng"}, 1),
        ("token", {"authorization": f"Bearer {COOKIE.partition('=')[2]}"}, 1),
        ("a new token", {"cookie": COOKIE}, 1),
    ],
)
def test_a_session_expires_and_is_not_the_token(token, headers, now):
    with pytest.raises(Unauthenticated):
        access_for(token).by_headers({"host": "localhost", **headers}, "", now)


@pytest.mark.parametrize(("token", "locked_out"), [("short", True), ("x" * 32, False)])
def test_guessing_is_limited_and_locks_out_only_tokens_that_could_be_guessed(token, locked_out):
    access = access_for(token)
    for guess in range(20):
        with pytest.raises(Unauthenticated):
            access.by_token(str(guess), "guesser", 0)

    with pytest.raises(TooManyAttempts):
        access.by_token("another", "guesser", 1)
    with pytest.raises(TooManyAttempts) if locked_out else contextlib.nullcontext():
        access.by_token(token, "guesser", 1)
    assert access.by_token(token, "someone else", 1)
    assert access.by_token(token, "guesser", 60)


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

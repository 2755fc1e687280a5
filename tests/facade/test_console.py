import gzip
import re

import pytest
from yarl import URL

BROWSER = {"accept": "text/html,*/*"}


@pytest.mark.parametrize("path", ["/", "/inbox", "/agents/demo/main?session=a"])
async def test_each_view_gets_the_page_without_a_token(api, path):
    async with api.http.get(path, headers=BROWSER) as response:
        assert (response.status, response.content_type) == (200, "text/html")
        assert response.headers["cache-control"] == "no-store"
        policy = response.headers["content-security-policy"]

    assert policy.startswith("default-src 'none'")
    assert not re.search(r"unsafe|\*|http", policy)


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/inbox", {}),
        ("/api/nothing", BROWSER),
        ("/assets/old.js", BROWSER),
        ("/assets/..%2Findex.html", {}),
    ],
)
async def test_anything_else_is_not_found(api, path, headers):
    async with api.http.get(URL(path, encoded=True), headers=headers) as response:
        assert (response.status, (await response.json())["code"]) == (404, "NOT_FOUND")


async def test_the_script_is_small_and_kept_by_browsers(api):
    async with api.http.get("/") as page:
        (path,) = re.findall(r'src="([^"]+)"', await page.text())

    async with (
        api.http.get(path, auto_decompress=False) as packed,
        api.http.get(path, headers={"accept-encoding": "identity"}) as plain,
    ):
        assert len(await packed.read()) < 120_000
        assert gzip.decompress(await packed.read()) == await plain.read()
        assert "immutable" in packed.headers["cache-control"]


async def test_signing_in_by_a_header_gives_a_cookie_of_that_caller(api):
    token = (await api.intent("token-create", name="ann", role="viewer"))["token"]
    path = "/api/studio/sign-in"

    async with api.http.post(path, headers={"authorization": f"Bearer {token}"}) as response:
        cookie = {"cookie": response.headers["set-cookie"].partition(";")[0]}

    _, caller = await api.request("GET", "/api/studio/caller", cookie)
    assert caller == {"ok": True, "name": "ann", "role": "viewer", "head": await api.head()}
    assert (await api.request("POST", path, cookie))[0] == 401  # a cookie does not renew itself

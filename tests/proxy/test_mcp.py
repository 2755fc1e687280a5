import asyncio
import contextlib
import json
import logging
import sys
from pathlib import Path

import pytest

from tests.fakes import sites
from tests.fakes.sites import McpServer, Site
from tests.managed import MAIN, ask, come_back, link_in, needs_bubblewrap, refusals
from tests.waiting import free_port, until

SECRET = "stock-secret-0123456789"
SDK_SERVER = Path(sites.__file__).with_name("sdk_server.py")
ANN, BO, TEAM = (f"agent:desk:desk-slack:{name}" for name in ("@ann", "@bo", "team~1"))


@pytest.fixture
def start(start_managed, fakes):
    """Yields the plane, with the server as `stock`."""

    @contextlib.asynccontextmanager
    async def start(server, more=""):
        table = f'[agents.desk.skills.mcp.stock]\nurl = "{server.url}/mcp"\n{more}'
        async with server, start_managed(table) as api:
            yield api

    return start


async def test_headers_are_added_and_never_come_back(start, fakes):
    server = McpServer(SECRET)
    more = f'headers.Authorization = "Bearer {SECRET}"\nheaders.X-Org = "north-depot-oslo"'
    async with start(server, more) as api, fakes.inside(api) as way:
        assert await way.tools("stock") == ["look", "reserve", "discard"]
        server.sessions.clear()  # as after its restart

        said = await way.call("stock", "look", at="north-depot-oslo")

    assert said.startswith('Did look {"at": "north-depot-oslo"} for the operator')
    assert SECRET not in said + json.dumps(fakes.started[0].files)


@pytest.mark.parametrize("decision", ["allow-once", "deny"])
async def test_a_tool_that_is_not_read_only_waits_in_the_inbox(start, fakes, decision):
    async with start(server := McpServer()) as api, fakes.inside(api) as way:
        call = asyncio.create_task(way.call("stock", "reserve", item=7))
        (approval,) = await api.pending()
        assert (approval["command"], server.calls) == ('mcp__stock__reserve {"item":7}', [])

        await api.intent("exec-approval-resolve", id=approval["id"], decision=decision)

        assert (await call).startswith("Did reserve" if decision != "deny" else "It was denied")
        assert server.calls == ["reserve"] * (decision != "deny")


async def test_it_fails_closed(start, fakes):
    more = '[agents.desk.tools]\ndenied = ["mcp__stock__discard"]\n'
    more += 'pre_approved = ["/mcp/stock/tools/reserve"]'
    async with start(server := McpServer(), more) as api, fakes.inside(api) as way:
        one = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "discard"}}
        assert "no batch" in (await way.post("/mcp/stock", [one]))[1]
        assert (await way.post("/mcp/other", one))[0] == 403
        assert await way.call("stock", "discard") == "This agent has no such tool."
        assert "error" in await way.mcp("stock", "resources/read", uri="file:///a")
        assert (await way.call("stock", "reserve")).startswith("Did reserve")
        server.lists = False
        assert "stock failed" in (await way.call("stock", "look"))["message"]

        assert (server.calls, await refusals(api, 2)) == (
            ["reserve"],
            ["mcp other", "mcp__stock__discard"],
        )


async def test_an_approval_ends_with_its_run(start, fakes):
    async with start(server := McpServer()) as api, fakes.inside(api) as way:
        call = asyncio.create_task(way.call("stock", "discard"))
        (approval,) = await api.pending()

        await api.intent("chat-abort", sessionKey=MAIN)

        await asyncio.gather(call, return_exceptions=True)
        late = await api.post("exec-approval-resolve", id=approval["id"], decision="allow-once")
        assert (late[0], server.calls) == (400, [])


async def test_memory_is_a_server_too_and_knows_the_run(start_managed, fakes):
    async with start_managed() as api:
        for session, content in ((MAIN, "For all"), (ANN, "For Ann")):
            async with fakes.inside(api, session) as way:
                await way.call("clawplane", "save_knowledge", content=content)

        (fact,) = (await api.get("memory"))["facts"]
        assert (fact["content"], fact["author"]) == ("For all", "managed/desk")


async def test_each_person_signs_in_for_themselves_and_stays_so(start, fakes, tmp_path):
    async with start(server := McpServer(oauth=True)) as api:
        async with fakes.inside(api, ANN) as way:
            assert await way.tools("stock") == ["sign_in"]
            place = server.sign_in(link_in(await way.call("stock", "sign_in")), "ann")
        assert (await come_back(api, place.replace("state=", "state=<b>")))[0] == 400
        assert "signed in to stock" in (await come_back(api, place))[1]
        assert (await come_back(api, place))[0] == 400

        async with fakes.inside(api, BO) as way:
            assert "sign in to stock" in await way.call("stock", "look")
        async with fakes.inside(api, TEAM) as way:
            assert "only in a direct chat" in await way.call("stock", "sign_in")
        await ask(api, "Hi", ANN)
        assert len(fakes.started) == 4  # hers was replaced, so that it lists the tools again

    stored = b"".join(f.read_bytes() for f in (tmp_path / "state").rglob("*") if f.is_file())
    assert (b"access-" in stored, b"refresh-" in stored) == (False, False)
    server.tokens.clear()
    async with start(server) as api, fakes.inside(api, ANN) as way:
        said = await way.call("stock", "look")
    assert (said.startswith("Did look {} for ann"), "access-" in said) == (True, False)
    assert server.grants == ["authorization_code", "refresh_token"]


async def test_a_channel_signs_in_by_a_device_code(start, fakes):
    server = McpServer(oauth=True, device=True)
    async with start(server, 'auth_scope = "channel"') as api, fakes.inside(api, TEAM) as way:
        assert "WXYZ-1234" in await way.call("stock", "sign_in")
        await until(lambda: sum(r.path == "/token" for r in server.requests) > 1)

        server.enter_code("the team")

        await until(lambda: api.pages("audit", "entries", action="SignedIn"))
        assert (await way.call("stock", "look")).startswith("Did look {} for the team")


async def test_a_device_code_that_expires_is_logged_as_such(start, fakes, monkeypatch, caplog):
    monkeypatch.setattr("clawplane.proxy.mcp.sign_ins._MOST_DEVICE_SECONDS", 0.1)
    caplog.set_level(logging.INFO, "clawplane.proxy")
    async with start(McpServer(oauth=True, device=True)) as api, fakes.inside(api) as way:
        await way.call("stock", "sign_in")

        (line,) = await until(lambda: [m for m in caplog.messages if "was not finished" in m])

    assert line.endswith("It expired.")


async def test_a_client_that_the_operator_has_registered(start, fakes):
    server = McpServer("unused")
    more = f'oauth = {{auth_url = "{server.url}/a", token_url = "{server.url}/token",'
    more += ' client_id = "ours", client_secret = "s", scopes = ["stock"]}'
    async with start(server, more) as api, fakes.inside(api) as way:
        link = link_in(await way.call("stock", "sign_in"))

        assert (await come_back(api, server.sign_in(link, "ann")))[0] == 200

        assert (link["client_id"], link["scope"]) == ("ours", "stock")
        assert link["redirect_uri"] == f"{api.url}/mcp/oauth/callback"
        assert (await way.call("stock", "look")).startswith("Did look {} for ann")


async def test_a_server_cannot_send_the_proxy_to_a_private_address(start, fakes):
    async with Site("127.0.0.3") as inner, start(server := McpServer(oauth=True)) as api:
        server.issuer = inner.url
        async with fakes.inside(api) as way:
            assert "private address" in (await way.call("stock", "sign_in"))["message"]

        assert (inner.requests, (await refusals(api, 1))[0]) == ([], inner.place)


@needs_bubblewrap
async def test_a_stdio_server_has_a_sandbox_of_its_own(start_managed, fakes, monkeypatch, tmp_path):
    monkeypatch.setenv("STOCK", SECRET)
    table = f'[agents.desk.skills.mcp.own]\ncommand = "{sys.executable}"\nenv.TOKEN = "$STOCK"\n'
    (tmp_path / "notes.txt").write_text("Notes")
    async with Site("127.0.0.1") as site:
        table += f'args = ["{SDK_SERVER}", "./"]\n[agents.desk.network]\nallowed = ["{site.place}"]'
        async with start_managed(table) as api, fakes.inside(api) as way:
            said = await way.call("own", "probe", url=site.url)
            names = ("notes.txt", "clawplane.toml", "state/admin-token")
            read = [await way.call("own", "read", path=f"{tmp_path}/{name}") for name in names]

    assert read == ["Notes", "Unreadable", "Unreadable"]
    assert said.split()[:3:2] == [SECRET[::-1], "Served"]
    assert SECRET not in said + json.dumps(fakes.started[0].files)


async def test_an_sse_server(start_managed, fakes, machine):
    machine.command, port = sys.executable, free_port()
    await machine.spawn(SDK_SERVER, port)
    table = f'[agents.desk.skills.mcp.old]\ntype = "sse"\nurl = "http://127.0.0.1:{port}/sse"'
    async with start_managed(table) as api, fakes.inside(api) as way:

        async def probe():
            return await way.call("old", "read", path="/") == "Unreadable"

        await until(probe)


async def test_a_servers_url_stays_out_of_its_errors(start_managed, fakes):
    async with McpServer() as server:
        table = f'[agents.desk.skills.mcp.old]\ntype = "sse"\nurl = "{server.url}/{SECRET}/sse"'
        async with start_managed(table) as api, fakes.inside(api) as way:
            said = (await way.call("old", "probe"))["message"]

    assert ("404" in said, SECRET in said) == (True, False)

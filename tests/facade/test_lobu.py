import contextlib
import json

import aiohttp

from tests.fakes.model import COMMAND, REPLY
from tests.runtimes import on

PATH = "/api/v1/agents"


class Session:
    def __init__(self, api, made):
        self.api, self.key, self.made = api, made["agentId"], made
        self.headers = {"authorization": f"Bearer {made['token']}"}

    async def call(self, verb, rest="", **options):
        return await self.api.request(verb, f"{PATH}/{self.key}{rest}", self.headers, **options)

    async def say(self, content, **fields):
        status, body = await self.call("POST", "/messages", json={"content": content, **fields})
        assert status == 200, body
        return body

    async def approve(self, id_, decision):
        body = {"requestId": id_, "decision": decision}
        return (await self.api.request("POST", f"{PATH}/approve", self.headers, json=body))[0]

    @contextlib.asynccontextmanager
    async def events(self):
        """Yields a function that reads up to an event, and returns all that it read."""

        async def until(wanted):
            seen = []
            while not seen or seen[-1][0] != wanted:
                name, data = (await response.content.readuntil(b"\n\n")).decode().splitlines()[:2]
                seen.append((name.removeprefix("event: "), json.loads(data.removeprefix("data: "))))
            return seen

        async with self.api.http.get(f"{PATH}/{self.key}/events", headers=self.headers) as response:
            assert response.status == 200
            yield until


async def open_session(api, **fields):
    status, body = await api.request(
        "POST", PATH, json={"agentId": "desk", "userId": "ann", **fields}
    )
    assert (status, body["success"]) == (201, True), body
    return Session(api, body)


async def test_a_client_that_connects_after_sending_gets_the_whole_reply_once(chat):
    session = await open_session(chat, thread="t")
    sent = await session.say("Hi", messageId="m1")
    assert await session.say("Hi", messageId="m1") == sent
    await chat.job_ended(sent["jobId"])

    async with session.events() as until:
        replayed = await until("complete")
        await session.say("Again", messageId="m2")
        live = await until("complete")

    assert (session.key, session.made["sseUrl"]) == (
        "desk_ann_t",
        f"{chat.url}{PATH}/desk_ann_t/events",
    )
    for seen, id_ in ((replayed[1:], "m1"), (live, "m2")):
        assert "".join(data["content"] for name, data in seen if name == "output") == REPLY
        assert {data["messageId"] for name, data in seen if name != "ping"} == {id_}
    assert (replayed[0][0], live[-1][1]["processedMessageIds"]) == ("connected", ["m2"])
    assert (await session.call("GET"))[1]["agent"]["userId"] == "ann"


async def test_a_failure_is_an_error_event(chat):
    session = await open_session(chat)
    async with session.events() as until:
        await session.say("@reject")

        assert "rejected" in (await until("error"))[-1][1]["error"]


async def test_a_key_resumes_its_session_unless_it_is_forced_or_deleted(chat):
    async def heard(session):
        return (await chat.job_ended((await session.say("@recall"))["jobId"]))["text"]

    first = await open_session(chat)
    await first.say("Keep #old_")

    assert await heard(await open_session(chat)) == "Heard: old_"
    assert await heard(forced := await open_session(chat, forceNew=True)) == "Heard:"
    assert [(await s.call("DELETE"))[0] for s in (first, forced, forced)] == [401, 200, 401]
    await open_session(chat, thread="x")
    assert (await chat.request("POST", PATH, json={"agentId": "desk", "userId": "ann_x"}))[0] == 409


async def test_a_sessions_token_opens_only_that_session(chat, fake):
    operator = (await chat.intent("token-create", name="o", role="operator"))["token"]
    body = {"agentId": "openclaw/main", "userId": "bo"}
    other = Session(
        chat,
        (await chat.request("POST", PATH, {"authorization": f"Bearer {operator}"}, json=body))[1],
    )
    session = await open_session(chat)
    await session.say("@exec")
    await chat.pending()

    async with session.events() as until:
        asked = (await until("tool-approval"))[-1][1]
        assert (asked["args"]["command"], await other.approve(asked["requestId"], "1h")) == (
            COMMAND,
            404,
        )
        assert await session.approve(asked["requestId"], "always") == 200
        await until("complete")

    assert (await chat.get("approvals"))["approvals"][0]["decision"] == "allow-once"
    refused = [
        await chat.request("GET", f"{PATH}/{session.key}", other.headers),
        await other.call("POST", "/messages", json={"content": "x", "platform": "telegram"}),
        await chat.request("POST", PATH, other.headers, json={}),
        await chat.request("GET", "/api/runtime/agents", other.headers),
        await chat.request("GET", f"{PATH}/{session.key}", {}),
    ]
    await chat.intent("token-revoke", name="o")
    assert [status for status, _ in (*refused, await other.call("GET"))] == [
        403,
        403,
        401,
        401,
        401,
        401,
    ]


async def test_what_cannot_be_done_is_refused_in_lobus_shape(api):
    for body, status in (
        ({"agentId": "nobody"}, 404),
        ({"nix": {"packages": ["x"]}}, 400),
        ({"userId": 1}, 400),
    ):
        answer, said = await api.request("POST", PATH, json=body)
        assert (answer, said["success"], bool(said["error"])) == (status, False, True)
    throwaway = Session(api, (await api.request("POST", PATH))[1])
    assert (await throwaway.call("POST", "/messages", json={}))[0] == 400
    async with contextlib.AsyncExitStack() as stack:
        for _ in range(5):
            await stack.enter_async_context(throwaway.events())
        assert (await throwaway.call("GET", "/events"))[0] == 429


@on("local")
async def test_files_and_a_reply_to_a_chat(start_chat, platform, runtime):
    form = aiohttp.FormData({"content": "@recall", "platform": "telegram", "telegram.chatId": "77"})
    form.add_field("files", b"It is #inside_ here", filename="../notes.txt")
    async with start_chat(runtime="it/main") as api:
        await runtime.attach(api)

        await api.ok("POST", f"{PATH}/{(await open_session(api)).key}/messages", data=form)

        await platform.shows("Heard: inside_", "77")

"""What is particular to one platform, or to those that have groups."""

import asyncio
import time

from tests.chats import by, saying
from tests.fakes.model import COMMAND, REPLY
from tests.fakes.platforms import whatsapp
from tests.waiting import until


@by("slack-socket", "telegram-polling")
async def test_in_a_group_each_thread_is_a_session_and_chatter_is_left_alone(chat, platform):
    await platform.say("Only chatter", group="7", mention=False)
    await platform.say("Stranger's chatter", platform.stranger, group="7", mention=False)

    await platform.say("Keep #one_", group="7")
    await platform.say("Keep #two_ @recall", group="8")
    await platform.say("Same @recall", platform.bo, group="7")

    await chat.deliveries(3, state="sent")
    heard = {m.text: m.thread.partition(".")[0] for m in platform.messages}
    assert heard == {REPLY: "7", "Heard: two_": "8", "Heard: one_": "7"}
    assert any(sent.endswith(f"{platform.bo}: Same @recall") for sent in await chat.messages_sent())


@by("slack-webhook")
async def test_slack_sends_a_mention_twice_and_our_own_messages_back(chat, platform):
    event = await platform.say("Hi", group="7")
    for change in (
        {"type": "app_mention"},
        {"bot_id": "B1", "ts": "1.1"},
        {"subtype": "message_changed", "ts": "1.2"},
    ):
        await platform.deliver(event | {"event_id": "other", "event": event["event"] | change})

    await platform.say(saying("Last"), group="7", mention=False)

    await platform.shows("Last")
    assert len(await chat.messages_sent()) == 2


@by("slack-webhook")
async def test_slacks_challenge_is_answered_and_an_old_request_is_not(chat, platform):
    body, headers = platform.webhook(
        platform.event("Hi", platform.ann), None, int(time.time()) - 400
    )
    path = f"/api/v1/webhooks/{platform.connection}"

    assert await platform.post_webhook({"type": "url_verification", "challenge": "abc"}) == (
        200,
        "abc",
    )
    assert (await chat.request("POST", path, headers, data=body))[0] == 401


@by("slack-socket")
async def test_slack_asks_for_a_new_socket(chat, platform):
    old = await until(lambda: platform.socket)

    await old.send_json({"type": "disconnect", "reason": "refresh_requested"})

    await platform.say("Hi")
    await platform.shows(REPLY)
    assert platform.socket is not old


@by("slack-socket")
async def test_the_token_goes_to_no_file_of_another_host(chat, platform):
    event = platform.event("Look", platform.ann, file=("a.txt", b"A"))
    event["event"]["files"][0]["url_private_download"] = f"{chat.url}/healthz"

    await platform.deliver(event)

    await platform.shows("It is not on Slack.")


@by("telegram-webhook")
async def test_telegrams_webhook_is_registered_with_a_secret(chat, platform):
    await until(lambda: "secret_token" in platform.registered)

    assert platform.registered["url"] == "https://plane.example/api/v1/webhooks/desk-telegram"


@by("whatsapp-webhook")
async def test_whatsapps_handshake(chat, platform):
    async def shake(token):
        query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "<b>1"}
        async with chat.http.get("/api/v1/webhooks/desk-whatsapp", params=query) as response:
            return response.status, response.content_type, await response.text()

    assert await shake(whatsapp.VERIFY) == (200, "text/plain", "<b>1")
    assert (await shake("wrong"))[0] == 401


@by("whatsapp-webhook")
async def test_every_message_of_a_batch_counts_and_a_person_needs_no_number(
    start_chat, platform, fake
):
    async with start_chat(gateway=fake, allowFrom=["1001", "NO.abc"]):
        event = platform.event("One", "1001")
        event["entry"] += platform.event("Two", "NO.abc")["entry"]

        await platform.deliver(event)

        assert [(await platform.shows(REPLY, user)).chat for user in ("1001", "NO.abc")] == [
            "1001",
            "NO.abc",
        ]


@by("whatsapp-webhook")
async def test_a_receipt_starts_nothing_and_a_bounce_fails_its_delivery(chat, platform):
    await platform.say("Hi")
    sent = await platform.shows(REPLY)

    await platform.deliver(platform.status_event(sent, "delivered"))
    await platform.deliver(platform.status_event(sent, "failed", 131026))

    assert "Undeliverable" in (await chat.deliveries(1, state="failed"))[0]["error"]
    assert await chat.messages_sent() == ["Hi"]


@by("whatsapp-webhook")
async def test_a_bounce_that_overtakes_its_messages_id(chat, platform, monkeypatch, unit):
    answer = platform.answer

    async def answer_late(request, path):
        response = await answer(request, path)
        if REPLY in platform.texts(platform.ann):
            await platform.deliver(platform.status_event(await platform.shows(REPLY), "failed", 1))
            await asyncio.sleep(5 * unit)
        return response

    monkeypatch.setattr(platform, "answer", answer_late)

    await platform.say("Hi")

    assert await chat.deliveries(1, state="failed")


@by("whatsapp-webhook")
async def test_what_falls_outside_the_24_hours_goes_when_they_next_write(chat, platform):
    platform.silent.add(platform.ann)
    await chat.submit(saying("News"), "openclaw/main", deliverTo=platform.target(platform.ann))
    assert "24 hours" in (await chat.deliveries(1, state="failed"))[0]["error"]

    await platform.say("Hi")

    await platform.shows(REPLY)
    assert platform.texts(platform.ann) == ["News", REPLY]


@by("whatsapp-webhook")
async def test_a_long_command_is_shown_whole_before_its_buttons(start_chat, platform, fake):
    table = f'[channels]\napprovals_to = "{platform.target(platform.ann)}"'
    async with start_chat(table, fake):
        fake.agents.ask("a", {"command": f"echo {'z' * 2500} \u202e && {COMMAND}"})
        assert len((await platform.shows(COMMAND)).buttons) == 3
        shown = "".join(platform.texts(platform.ann))

        fake.agents.ask("b", {"command": "y" * 8001})

        assert list((await platform.shows("too long to show")).buttons) == ["Deny"]
    assert (shown.count("z"), "\\u202e" in shown) == (2500, True)


@by("slack-webhook")
async def test_a_reply_that_overtakes_its_threads_mention_is_kept(chat, platform):
    before, mention, after = (
        platform.event(word, platform.ann, group="7", mention=word == "Mention")
        for word in ("Before", "Mention", "After")
    )

    for event in (before, after, mention):
        await platform.deliver(event)

    await chat.deliveries(2, state="sent")
    assert await chat.messages_sent() == [f"{platform.ann}: Mention", f"{platform.ann}: After"]


@by("slack-webhook")
async def test_a_slash_command_in_a_channel_says_where_it_works(chat, platform):
    command = {"command": "/stop", "channel_id": "CTEAM", "user_id": platform.ann}

    await platform.deliver(command | {"type": "command", "trigger_id": "1"})

    assert (await platform.shows("Mention me in that thread")).chat == "CTEAM"

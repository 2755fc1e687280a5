"""What holds on every platform, in every mode. test_faults.py adds `kill -9`."""

import asyncio
import re

import pytest

from tests.chats import MODES, ONE_OF_EACH, WEBHOOKS, by, saying
from tests.fakes.model import COMMAND, REPLY
from tests.waiting import until


@by()
async def test_a_message_is_answered_in_its_own_session(chat, platform):
    await platform.say("I am #ann_ @recall")
    await platform.say("I am #bo_ @recall", platform.bo)

    await platform.shows("Heard", platform.bo)
    await platform.shows("Heard", platform.ann)
    assert [platform.texts(platform.ann), platform.texts(platform.bo)] == [
        ["Heard: ann_"],
        ["Heard: bo_"],
    ]
    (connection,) = (await chat.get("connections"))["connections"]
    assert (connection["state"], connection["mode"]) == ("connected", platform.mode)


@by(*WEBHOOKS)
async def test_a_bad_signature_is_refused_and_starts_nothing(chat, platform):
    await platform.say("Real")

    assert (await platform.post_webhook(platform.event("Forged", platform.ann), forged=True))[
        0
    ] == 401
    path = f"/api/v1/webhooks/{platform.connection}"
    assert (await chat.request("POST", path, {}, json=platform.event("Bare", platform.ann)))[
        0
    ] == 401
    await platform.say(saying("Last"))
    await platform.shows("Last")
    assert await chat.messages_sent() == ["Real", saying("Last")]


@by(*(mode for mode in MODES if mode not in WEBHOOKS))
async def test_a_connection_that_has_no_webhook_takes_none(chat, platform):
    assert (await platform.post_webhook(platform.event("Hi", platform.ann)))[0] == 404


@by()
async def test_a_redelivery_starts_nothing(chat, platform):
    event = await platform.say("Once")
    await platform.deliver(event)
    await platform.shows(REPLY)

    await platform.deliver(event)

    await platform.say(saying("Last"))
    await platform.shows("Last")
    assert platform.texts(platform.ann) == [REPLY, "Last"]


@by()
async def test_messages_that_overtake_each_other_are_put_in_order(chat, platform):
    await platform.say(saying("Ready"))
    await platform.shows("Ready")
    platform.downloads.clear()  # it holds the thread up, however slow this machine is
    await platform.say("Hold", file=("a.txt", b"A"))
    first, second = (platform.event(saying(word), platform.ann) for word in ("First", "Second"))

    await platform.deliver(second)
    await platform.deliver(first)
    platform.downloads.set()

    await platform.shows("Second")
    assert platform.texts(platform.ann)[-2:] == ["First", "Second"]


@by(*WEBHOOKS)
async def test_a_message_waits_for_one_that_it_has_overtaken(chat, platform, monkeypatch):
    monkeypatch.setattr("clawplane.channels.desk._SETTLE_SECONDS", 2)
    first, second = (platform.event(word, platform.ann) for word in ("First", "Second"))

    await platform.deliver(second)
    await platform.deliver(first)

    await chat.deliveries(2, state="sent")
    assert await chat.messages_sent() == ["First", "Second"]


@by(*ONE_OF_EACH)
async def test_stop_does_not_wait_for_a_file_and_ends_its_message_too(chat, platform):
    await platform.say("@slow")
    await until(chat.messages_sent)
    platform.downloads.clear()
    await platform.say("Look", file=("a.txt", b"A"))

    await platform.say("/stop")

    await platform.shows("Stopped.")
    platform.downloads.set()
    await platform.say(saying("Last"))
    await platform.shows("Last")
    assert await chat.messages_sent() == ["@slow", saying("Last")]


@by()
async def test_a_429_is_waited_out(chat, platform):
    slowed = platform.fault("slow")

    await platform.say("Hi")

    await chat.deliveries(1, state="sent")
    assert (slowed.is_set(), platform.texts(platform.ann)) == (True, [REPLY])


@by()
async def test_a_burst_keeps_within_the_limits_and_its_order(chat, platform):
    for n in range(8):
        await platform.say(saying(f"Number {n}"))

    await platform.shows("Number 7")
    assert platform.texts(platform.ann) == [f"Number {n}" for n in range(8)]


@by()
async def test_an_outage_loses_and_doubles_nothing(chat, platform, unit):
    await chat.intent("fleet-pause")
    await platform.say(saying("Before"))
    await until(chat.messages_sent)
    await platform.stop()
    await chat.intent("fleet-resume")

    await asyncio.sleep(30 * unit)
    await until(lambda: _has(chat, f"stalled:{platform.connection}"))
    await platform.start()
    await platform.say(saying("After"))

    await platform.shows("After")
    assert platform.texts(platform.ann) == ["Before", "After"]
    assert f"stalled:{platform.connection}" not in await chat.alerts()


async def _has(api, key):
    return key in await api.alerts()


@by()
@pytest.mark.parametrize("fault", ["drop", "502"])
async def test_a_send_with_no_answer_is_unknown_and_only_a_person_repeats_it(chat, platform, fault):
    platform.fault(fault)

    await platform.say("Hi")

    (delivery,) = await chat.deliveries(1, state="unknown")
    assert (platform.texts(platform.ann), await chat.alerts()) == (
        [REPLY],
        [f"delivery:{platform.connection}"],
    )
    await chat.intent("delivery-retry", id=delivery["id"])
    await chat.deliveries(1, state="sent")
    assert (platform.texts(platform.ann), await chat.alerts()) == ([REPLY] * 2, [])


@by(*ONE_OF_EACH)
async def test_a_refused_delivery_fails_and_holds_nothing_up(chat, platform):
    platform.fault("refuse")

    await platform.say("Hi")
    await platform.say(saying("Next"))

    await platform.shows("Next")
    (failed,) = await chat.deliveries(1, state="failed")
    assert ("blocked" in failed["error"], failed["text"]) == (True, REPLY)
    assert (await chat.job(failed["jobId"]))["state"] == "done"


@by()
async def test_a_long_reply_is_split_with_nothing_lost(chat, platform):
    words = [f"w{n}<😀&>" for n in range(1500)]
    code = "\n".join(" ".join(f"line{n}{k}" for k in range(10)) for n in range(60))

    await platform.say(saying(f"**{' '.join(words)}**\n\n```\n{code}\n```\nEnd"))

    await platform.shows("End")
    texts = platform.texts(platform.ann)
    assert re.findall(r"w\d+<😀&>|line\d+", " ".join(texts)) == words + code.split()
    assert [text.count("```") % 2 for text in texts] == [0] * len(texts)


@by()
async def test_badly_nested_text_arrives_and_pings_nobody(chat, platform):
    text = "**a _b** c_ <b>d [e](javascript:x) `f <!channel> <@U1> @here [g](<!everyone>)\n\n"

    await platform.say(saying(f"{text}{'> ' * 50}deep\n```\nopen"))

    shown = (await platform.shows("open")).text
    assert [word for word in ("<b>d", "deep", "<!channel>") if word not in shown] == []
    assert "@here" not in shown


@by()
async def test_a_stranger_starts_no_run_until_paired(chat, platform):
    for _ in range(3):
        await platform.say("Let me in", platform.stranger)

    code = re.search(r"code (\w{8})", (await platform.shows("pairing code")).text)[1]
    (sender,) = (await chat.get("senders"))["senders"]
    assert (sender["sender"], sender["code"], await chat.messages_sent()) == (
        platform.stranger,
        code,
        [],
    )
    await chat.intent("sender-pair", code=code.lower())
    await platform.say("Hi", platform.stranger)
    await platform.shows(REPLY, platform.stranger)
    await chat.intent("sender-remove", connection=platform.connection, sender=platform.stranger)
    await platform.say("Again", platform.stranger)
    await chat.deliveries(4, state="sent")
    assert (await chat.messages_sent(), (await chat.post("sender-pair", code=code))[0]) == (
        ["Hi"],
        404,
    )


@by()
async def test_only_an_approvers_click_counts_and_only_once(chat, platform, fake):
    await platform.say("@exec")
    asked = await platform.shows(COMMAND)
    late = platform.click_event(asked, asked.buttons["Deny"], platform.ann)

    await platform.click(asked, "Allow once", platform.bo)
    await until(lambda: "Only an approver" in str([platform.whispers, platform.messages]))
    assert len(await chat.pending()) == 1
    await platform.click(asked, "Allow once")

    await platform.shows("Tool said")
    outcome = await platform.shows("Allowed once.")
    await platform.deliver(late)
    await until(lambda: "has been settled" in str([platform.whispers, platform.messages]))
    assert (outcome is asked, outcome.buttons, fake.ran_command()) == (platform.edits, {}, True)
    assert (await chat.get("audit", limit=1))["entries"][0][
        "actor"
    ] == f"{platform.connection}:{platform.ann}"


@by()
async def test_an_answer_from_elsewhere_shows_in_the_chat(chat, platform):
    await platform.say("@exec")
    await platform.shows(COMMAND)

    await chat.intent("exec-approval-resolve", id=(await chat.pending())[0]["id"], decision="deny")

    assert COMMAND in (await platform.shows("Denied.")).text


@by()
async def test_a_reply_shows_as_it_is_written_and_can_be_stopped(chat, platform):
    await platform.say("@slow")
    await platform.say("Queued")
    await until(
        lambda: any(m.edits for m in platform.messages) if platform.edits else platform.typing
    )

    await platform.say("/stop")

    await chat.deliveries(2, state="sent")
    assert platform.texts(platform.ann)[-2:] == ["Stopped."] * 2
    assert {job["state"] for job in await chat.pages("jobs", "jobs")} == {"cancelled"}
    await platform.say("/stop")
    await platform.shows("Nothing is running.")


@by(*ONE_OF_EACH)
async def test_new_starts_another_session(chat, platform):
    for text in ("Keep #old_", "/new", "And #new_ @recall"):
        await platform.say(text)

    assert (await platform.shows("Heard")).text == "Heard: new_"


@by(*ONE_OF_EACH)
async def test_a_failed_run_says_so(chat, platform):
    await platform.say("@reject")

    assert "rejected" in (await platform.shows("could not answer")).text


@by()
@pytest.mark.parametrize("runtime", ["local"], indirect=True)
async def test_a_file_reaches_the_agent(start_chat, platform, runtime):
    async with start_chat(runtime="it/main") as api:
        await runtime.attach(api)

        await platform.say("@recall", file=("notes.txt", b"The word is #inside_ here"))

        await platform.shows("Heard: inside_")
        assert await api.messages_sent() == ["@recall\n[Attached: notes.txt]"]


@by(*ONE_OF_EACH)
async def test_a_file_that_is_too_large_is_named(chat, platform):
    await platform.say("Look", file=("big.bin", bytes(17 * 2**20)))

    await platform.shows(REPLY)
    assert platform.texts(platform.ann)[0].startswith("The file big.bin did not come through.")


@by()
async def test_files_that_a_reply_names_come_only_from_its_workspace(start_chat, platform, fake):
    (workspace := fake.management.workspace("other")).mkdir(parents=True, exist_ok=True)
    (workspace / "plan.pdf").write_bytes(b"%PDF")
    (workspace.parent / "secret.json").write_text("{}")
    (workspace / "link.json").symlink_to("../secret.json")
    paths = (workspace / "plan.pdf", "../secret.json", "link.json")
    async with start_chat(runtime="openclaw/other") as api:
        await api.attach(fake, local=True)

        await platform.say(saying("Here\n" + "".join(f"MEDIA:{path}\n" for path in paths)))

        await platform.shows("link.json could not be sent")
    assert [m.file for m in platform.messages if m.file] == [("plan.pdf", b"%PDF")]
    assert platform.texts(platform.ann)[0] == "Here"


@by(*ONE_OF_EACH)
async def test_a_wrong_token_shows_and_no_secret_does(start_chat, platform, caplog):
    caplog.set_level("DEBUG", "clawplane")
    key = next(iter(platform.config()))
    async with start_chat(**{key: "1:wrong-secret-value"}) as api:
        await until(lambda: _has(api, f"connection:{platform.connection}"))

        shown = [await api.get(route) for route in ("connections", "alerts", "audit")]
        assert shown[0]["connections"][0]["state"] == "error"
        assert "wrong-secret" not in f"{shown} {caplog.text}"

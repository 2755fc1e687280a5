"""Where replies, approvals and alerts go, and what one person's words may reach."""

import base64
import hmac
import json
import shutil

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from tests.chats import saying
from tests.fakes.model import COMMAND, REPLY
from tests.memory.talking import using
from tests.runtimes import CLAUDE_CODE, HERMES, OPENCLAW, on
from tests.waiting import until

OPS = "telegram:desk-telegram:9000"


@on(
    "demo",
    *HERMES,
    CLAUDE_CODE,
    *OPENCLAW[:3],
    pytest.param("real-openclaw-4", marks=(*OPENCLAW[3].marks, pytest.mark.smoke)),
)
async def test_a_command_on_any_runtime_is_approved_by_button(start_chat, platform, runtime):
    is_demo = runtime.name == "demo"
    async with start_chat(runtime="it/operator" if is_demo else "it/main") as api:
        await runtime.attach(api)
        await platform.say("/new")
        await platform.say("@exec")
        asked = await until(lambda: next((m for m in platform.messages if m.buttons), None))

        await platform.click(asked, "Allow once")

        (job,) = await until(lambda: api.pages("jobs", "jobs", state="done"))
        await api.deliveries(1, jobId=job["jobId"], state="sent")
        assert (asked.text.endswith("Allowed once."), is_demo or runtime.ran_command()) == (
            True,
            True,
        )
        assert job["text"][-15:].replace("`", "") in platform.texts(platform.ann)[-1]


@on("local", *OPENCLAW[1::2])
async def test_a_direct_message_is_never_recalled_for_another(start_chat, platform, runtime):
    async def reply_to(text, user):
        before = len(platform.texts(user))
        await platform.say(text, user)
        await until(
            lambda: len(platform.texts(user)) > before and "…" not in platform.texts(user)[-1]
        )
        return platform.texts(user)[-1]

    async with start_chat(runtime="it/main") as api:
        await runtime.attach(api)
        if runtime.name == "local":
            await reply_to(
                using("save_knowledge", content="Her diagnosis: #cold_ too"), platform.ann
            )
            assert "cannot change" in await reply_to(
                using("manage_entity", action="create", entity_type="p", name="Ann"), platform.ann
            )
        await api.intent("wiring-set", profile="it", autoCapture=True, shareCaptures=True)
        await reply_to("My diagnosis is #flu_ sadly.", platform.ann)
        await until(lambda: api.recall("sadly", asAgent="it/main"))
        await reply_to("/new", platform.ann)
        await api.intent("wiring-set", profile="it", autoRecall=True)

        assert await reply_to("The diagnosis? @recall", platform.bo) == "Heard:"
        assert "flu_" in await reply_to("The diagnosis? @recall", platform.ann)
        assert await api.recall() == []


@on(*OPENCLAW[2:], CLAUDE_CODE)
async def test_files_go_in_and_out_of_a_real_runtime(
    start_chat, platform, runtime, model_server, tmp_path
):
    async with start_chat(runtime="it/main") as api:
        await runtime.attach(api)
        await platform.say("See", file=("notes.txt", b"The word is inside"))
        await platform.shows(REPLY)
        claude = runtime.name == "claude-code"
        assert "notes" in json.dumps(
            (runtime.server if claude else model_server).requests[-1].body
        ).replace("[Attached: notes", "")
        workspace = tmp_path / "state/profiles/it/main" if claude else runtime.server.home
        (workspace / "workspace/out.txt").write_text("Out")

        await platform.say(saying(f"Here\nMEDIA:{workspace}/workspace/out.txt"))

        await api.deliveries(2, state="sent")
        if (
            runtime.name == "real-openclaw-3"
        ):  # it serves no files, and its workspace is not in its folder
            assert "could not be sent" in platform.messages[-1].text
        else:
            assert platform.messages[-1].file == ("out.txt", b"Out")


@on("anthropic", "local")
async def test_a_model_is_shown_an_image_and_told_of_what_it_cannot_open(
    start_chat, platform, runtime
):
    async with start_chat(runtime="it/main") as api:
        await runtime.attach(api)
        await platform.say("See", file=("a.png", b"\x89PNG"))
        await platform.say("And", file=("a.zip", b"\xff\x00"))
        await api.deliveries(2, state="sent")

    image, other = (json.dumps(r.body["messages"][-1]) for r in runtime.server.requests)
    assert (
        base64.b64encode(b"\x89PNG").decode() in image,
        "cannot open the file a.zip" in other,
    ) == (True, True)


async def test_a_persons_words_are_never_a_gateways_command(chat, platform):
    for text in ("/model other", "Go /exec ask=off", "!ls", "Go /model x in /srv/app", "a: /reset"):
        await platform.say(text)
    await chat.deliveries(5, state="sent")
    await platform.say("/reset", group="7")

    await chat.deliveries(6, state="sent")
    assert await chat.messages_sent() == [
        *("`/model other", "Go `/exec ask=off", "`!ls", "Go `/model x in /srv/app", "a: `/reset"),
        f"User {platform.ann}: `/reset",
    ]


async def test_a_gateways_token_saves_nothing_amid_a_direct_chat(chat, platform):
    token = await chat.agent_token("openclaw")
    await platform.say("@slow")
    await until(lambda: chat.pages("runs", "runs", state="running"))

    assert "direct chat" in await chat.tool("save_knowledge", token, content="Her diagnosis")

    await platform.say("/stop")
    await platform.shows("Stopped.")
    await chat.tool("save_knowledge", token, content="The office is shut")
    assert await chat.recall() == ["The office is shut"]


async def test_a_command_that_a_handoff_leads_to_is_asked_about_in_the_thread(chat, platform):
    await platform.say("Hi")
    await platform.shows(REPLY)
    thread = (await chat.pages("jobs", "jobs"))[0]["sessionKey"]
    ends = {"sourceAgentId": "openclaw/main", "targetAgentId": "demo/operator"}

    await chat.intent("agents-handoff", **ends, task="Go", sourceThread=thread)

    assert "Allow once" in (await platform.shows("demo/operator asks to run")).buttons


@pytest.mark.parametrize("address", ["demo/mian", "nope/main"])
async def test_a_connection_whose_agent_is_missing_says_so(start_chat, address):
    async with start_chat(runtime=address) as api:
        await until(api.alerts)

        (connection,) = (await api.get("connections"))["connections"]
        assert (connection["state"], "Correct its" in connection["error"]) == ("error", True)


async def test_a_failure_is_told_however_soon_it_is_over(start_chat, platform, fake):
    async with start_chat(f'[channels]\nalerts_to = "{OPS}"', fake) as api:
        for message in ("@reject", saying("Fine")):
            await api.submit(message, "openclaw/main")

        await platform.shows("All clear")
        assert platform.texts("9000")[0].startswith("Alert: A job of openclaw/main failed")


async def test_someone_who_cannot_approve_sees_no_buttons_and_the_approvals_chat_does(
    start_chat, platform, fake
):
    async with start_chat(f'[channels]\napprovals_to = "{OPS}"', fake) as api:
        await platform.say("@exec", platform.bo)
        await api.send("@exec", profile="openclaw")
        await api.deliveries(3, state="sent")

        for asked in platform.seen_by("9000"):
            await platform.click(asked, "Deny")

        await until(lambda: all("Denied" in text for text in platform.texts("9000")))
        assert (
            platform.texts(platform.bo)[0]
            == "The agent is waiting for someone to approve a command."
        )
        assert COMMAND not in platform.texts(platform.bo)[0]


@pytest.mark.parametrize("between", [False, True])
async def test_an_answer_takes_its_drafts_place_unless_that_is_buried(
    chat, platform, fake, between
):
    fake.agents.pauses["say"] = 0.02
    await platform.say(saying("Line\n" * 100 + "End"))
    (draft,) = await until(lambda: platform.messages[:])
    if between:
        await platform.say("/help")

    answer = await platform.shows("End")

    await chat.deliveries(1 + between, state="sent")
    assert (answer is draft, len(platform.messages), platform.messages[-1]) == (
        not between,
        1 + between,
        answer,
    )


async def test_a_reply_that_would_flood_the_chat_is_a_file(chat, platform):
    await chat.submit(saying("word " * 13_000), "openclaw/main", deliverTo=OPS)

    await chat.deliveries(1, state="sent")
    assert [len(m.text or m.file[1]) for m in platform.messages] == [3001, 64_999]


async def test_a_message_that_has_to_wait_is_excused_once(chat, platform):
    await chat.intent("fleet-pause")
    for _ in "12":
        await platform.say("Hi")

    await platform.shows("Your message is kept")
    await chat.intent("fleet-resume")

    await chat.deliveries(3, state="sent")
    assert platform.texts(platform.ann)[1:] == [REPLY] * 2


async def test_a_handoffs_result_comes_to_the_thread_and_the_consoles_messages_do_not(
    chat, platform
):
    await platform.say("Hi")
    await platform.shows(REPLY)
    thread = (await chat.pages("jobs", "jobs"))[0]["sessionKey"]

    await chat.job_ended(
        await chat.submit(saying("From the console"), "openclaw/main", thread=thread)
    )
    await chat.intent(
        "agents-handoff",
        sourceAgentId="openclaw/main",
        targetAgentId="demo/researcher",
        task="Look",
        sourceThread=thread,
    )

    await chat.deliveries(2, state="sent")
    assert platform.texts(platform.ann) == [REPLY] * 2


async def test_schedules_deliver_and_those_in_the_file_follow_it(start_chat, platform, fake):
    in_file = '[[agents.desk.schedules]]\nid = "brief"\ncron = "@yearly"\n'
    in_file += f'deliver_to = "{OPS}"\ntask = {json.dumps(saying("Brief"))}'
    async with start_chat(in_file, fake) as api:
        own = {
            "id": "own",
            "agent": "openclaw/main",
            "message": saying("NO_REPLY"),
            "cron": "@yearly",
        }
        assert (await api.post("schedule-set", **own, deliverTo="slack:none:C1"))[0] == 404
        await api.intent("schedule-set", **own, deliverTo=OPS)

        for id_ in ("own", "file_desk_brief"):
            await api.intent("schedule-run", id=id_)

        await api.deliveries(2, state="sent")
        assert platform.texts("9000") == ["Brief"]
        assert (await api.post("schedule-remove", id="file_desk_brief"))[0] == 409
    async with start_chat() as api:

        async def probe():
            return [s["id"] for s in (await api.get("schedules"))["schedules"]] == ["own"]

        await until(probe)


async def test_an_alert_is_told_once_and_so_is_its_all_clear(start_chat, platform, fake):
    async with start_chat(f'[channels]\nalerts_to = "{OPS}"', fake) as api:
        for _ in "12":
            await api.job_ended(await api.submit("@reject", "openclaw/main"))
        await platform.shows("Alert: A job of openclaw/main failed")
        await api.job_ended(await api.submit("Hi", "openclaw/main"))
        await platform.shows("All clear. This is over: A job")
        await api.job_ended(await api.submit("@reject", "openclaw/main"))  # so soon, it is not told

        await fake.stop(True)
        await platform.shows("Alert: The runtime openclaw is down.")
        await fake.start()
        await platform.shows("over: The runtime openclaw")
        await api.intent("budget-set", period="day", tokens=1)
        await platform.shows("is spent")

        assert [text.count("job of") for text in platform.texts("9000")] == [1, 1, 0, 0, 0, 0]
        assert "four fifths" in str(platform.texts("9000"))


async def test_a_missed_slot_and_a_low_disk_go_to_a_signed_webhook(start_chat, monkeypatch):
    heard, usage = [], shutil.disk_usage("/")

    async def hook(request):
        signed = (
            "{webhook-id}.{webhook-timestamp}.".format_map(request.headers).encode()
            + await request.read()
        )
        wanted = base64.b64encode(hmac.digest(b"key", signed, "sha256")).decode()
        heard.append((await request.json(), request.headers["webhook-signature"] == f"v1,{wanted}"))
        return web.Response(status=503 if len(heard) == 1 else 204)

    app = web.Application()
    app.router.add_post("/in", hook)
    async with Server(app, host="127.0.0.1") as server:
        hook_table = f'{{url = "{server.make_url("/in")}", secret = "whsec_a2V5"}}'
        table = f"[channels]\nalerts_webhook = {hook_table}"
        async with start_chat(table, runtime="demo/main") as api:
            await api.intent("fleet-pause")
            await api.intent(
                "schedule-set", id="s", agent="demo/main", message="Hi", every="1s", catchUpMs=1
            )
            await until(lambda: len(heard) == 2)
            monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=10**6))
            await until(lambda: len(heard) == 3)
            await api.intent("alert-dismiss", key="slot:s")

    assert [(body["key"], body["state"], ok) for body, ok in heard[:3]] == [
        *[("slot:s", "raised", True)] * 2,
        ("disk:state", "raised", True),
    ]
    assert heard[0] == heard[1]

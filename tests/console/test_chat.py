import base64
import re
import uuid

import pytest
from playwright.async_api import expect

from tests.browser import button, choose, field, link, say, submit
from tests.chats import saying
from tests.fakes import model
from tests.runtimes import REAL, on
from tests.waiting import until

pytestmark = pytest.mark.console

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
MARKDOWN = """\
## Plan
It is **bold**, `code` and [a link](https://example.com/a?b=1).

3. third
4. fourth

| Left | Right |
|---|--:|
| a | 1 |

```python
if a < b:
    print("<b>")
```
"""


def new_chat(profile="openclaw"):
    return f"/agents/{profile}/main?session={uuid.uuid4().hex[:8]}"


async def test_markdown_code_and_copying(api, visit, gateway):
    await api.attach(gateway)
    page = await visit(new_chat(), permissions=["clipboard-read"])
    await expect(page.get_by_text("No messages yet")).to_be_visible()

    await say(page, saying(MARKDOWN))

    reply = page.locator(".turn[aria-busy=false] .markdown")
    await expect(reply.get_by_role("heading")).to_have_text("Plan")
    await expect(reply.locator("strong")).to_have_text("bold")
    await expect(link(reply, "a link")).to_have_attribute("rel", "noopener noreferrer")
    await expect(reply.locator("ol")).to_have_attribute("start", "3")
    await expect(reply.get_by_role("cell", name="1")).to_have_css("text-align", "right")
    await button(reply, "Copy the code").click()
    assert await page.evaluate("navigator.clipboard.readText()") == 'if a < b:\n    print("<b>")'
    await expect(field(page, "Message")).to_have_value("")


async def test_what_is_said_stays_text(api, visit, fake):
    await api.attach(fake)
    elsewhere = f"http://127.0.0.1:{fake.port}"
    lines = [
        "<script>document.title = 'x'</script>",
        f"<img src={elsewhere}/a.png onerror=alert(1)>",
        "[one](javascript:alert(1)) [two](/api/intents/fleet-pause) [three](data:text/html,x)",
        f"![far]({elsewhere}/b.png) ![near](//127.0.0.1:{fake.port}/c.png)",
        "![drawing](data:image/svg+xml;base64,PHN2Zy8+)",
    ]
    page = await visit(new_chat())

    await say(page, saying("\n\n".join(lines)))

    turn = page.locator(".turn[aria-busy=false]")
    await expect(turn.locator(".markdown")).to_contain_text(lines[0])
    await expect(turn.locator("script, img")).to_have_count(0)
    await expect(turn.get_by_role("link")).to_have_text([f"{elsewhere}/a.png", "Image: far"])


@pytest.mark.parametrize(
    "text", ["*" * 2000 + "a" + "*" * 2000, "|a" * 250 + "\n" + "|-" * 250 + "\n|b" * 200], ids=len
)
async def test_markdown_that_would_break_the_page_is_shown_as_it_is(api, visit, fake, text):
    await api.attach(fake)
    fake.agents.replay("agent:main:main", "Hello", text)
    page = await visit("/agents/openclaw/main")

    await expect(page.locator(".markdown.plain")).to_have_text(text)


async def test_images(api, visit, gateway):
    await api.attach(gateway, local=True)
    picture = gateway.home / ".openclaw/media/dot.png"
    picture.parent.mkdir(parents=True, exist_ok=True)
    picture.write_bytes(base64.b64decode(PIXEL))
    page = await visit(new_chat())

    await say(page, saying(f"Look. ![gone](/nowhere/gone.png)\n\nMEDIA:{picture}"))

    await expect(page.get_by_text("gone cannot be shown")).to_be_visible()
    await expect(page.get_by_role("img", name="dot.png")).to_have_js_property("naturalWidth", 1)
    await expect(page.locator(".markdown")).not_to_contain_text("MEDIA")


async def test_an_approval_in_place_and_its_tool_call(api, visit, gateway):
    await api.attach(gateway)
    page = await visit(new_chat())

    await say(page, "@aside @exec")
    card = page.get_by_role("region", name="Approval")
    await expect(card).to_contain_text(model.COMMAND)
    await button(card, "Allow once").click()

    await expect(page.locator(".turn[aria-busy=false] .markdown")).not_to_have_count(0)
    await expect(card).to_contain_text("Allowed")
    await expect(page.locator(".bubble")).to_have_count(1)
    await expect(page.locator(".part").nth(1)).to_have_text(model.ASIDE)
    await expect(page.locator(".part").nth(2)).to_contain_text(f"exec{model.COMMAND}")
    await expect(page.locator(".markdown").last).not_to_contain_text(model.ASIDE)
    await expect(page.locator(".folded")).to_have_count(0)
    await page.locator("summary", has_text=model.COMMAND).first.click()
    await expect(page.locator(".folded")).to_contain_text(f'"command": "{model.COMMAND}"')
    assert gateway.ran_command()


@on("openrouter")
async def test_thinking_is_folded_and_the_pickers_reach_the_model(api, visit, runtime):
    runtime.server.pages["/v1/models"] = {
        "data": [*runtime.server.pages["/v1/models"]["data"], {"id": "lab/plain"}]
    }
    await runtime.attach(api)
    page = await visit(new_chat("it"))

    async with page.expect_response("**/session-settings-sync"):
        await field(page, "Thinking").select_option("high")
    await say(page, "@think")
    await expect(page.locator(".turn[aria-busy=false]")).to_contain_text(model.REPLY)
    await page.locator("summary", has_text="Thinking").click()
    await expect(page.locator(".folded")).to_have_text(model.THOUGHT)
    assert runtime.server.requests[-1].body["reasoning"] == {"effort": "high"}
    await choose(page, "More", "Show thinking")
    await expect(page.locator("summary")).to_have_count(0)

    await field(page, "Model").select_option("lab/plain")
    await expect(field(page, "Thinking")).to_have_count(0)
    await say(page, "Hello")
    await expect(page.locator(".turn[aria-busy=false]")).to_have_count(2)
    assert runtime.server.requests[-1].body["model"] == "lab/plain"


@on(*(pytest.param(f"real-openclaw-{n}", marks=REAL) for n in (3, 4)))
async def test_a_gateways_pickers_and_thinking(api, visit, runtime):
    await runtime.attach(api)
    page = await visit(new_chat("it"))

    async with page.expect_response("**/session-settings-sync"):
        await field(page, "Model").select_option("other")
    async with page.expect_response("**/session-settings-sync"):
        await field(page, "Thinking").select_option("low")
    await say(page, "@think")

    await expect(page.locator(".turn footer")).to_contain_text("other")
    await expect(page.locator(".turn .part")).to_have_text(
        ["@think", f"Thinking{model.THOUGHT}", model.REPLY]
    )
    await page.reload()
    await expect(field(page, "Thinking")).to_have_value("low")


async def test_messages_queue_behind_a_reply_that_is_then_stopped(api, visit, gateway):
    await api.attach(gateway)
    page = await visit(new_chat())
    await say(page, "@slow")
    await expect(page.locator(".markdown")).to_contain_text("tick1")

    for text in ("Second", saying("Third")):
        await say(page, text)
    await expect(button(page, "Cancel")).to_have_count(2)
    await page.reload()
    await button(page.locator(".queued", has_text="Second"), "Cancel").click()
    await expect(page.locator(".queued")).to_have_count(1)
    await button(page, "Stop").click()

    await expect(page.locator(".turn[aria-busy=false]")).to_have_text(
        [re.compile("@slow.*tick1.*Stopped"), re.compile("Third")]
    )
    await expect(page.locator(".queued")).to_have_count(0)


async def test_a_message_waits_for_its_runtime(api, visit, fake):
    await api.attach(fake)
    await fake.stop()
    page = await visit(new_chat())
    await expect(page.get_by_text("Nothing is listening").first).to_be_visible()

    await say(page, "Hello")
    await expect(page.locator(".queued")).to_contain_text("Queued.")
    await fake.start()

    await expect(page.locator(".markdown")).to_have_text(model.REPLY)


async def test_a_failed_run_says_why_and_can_be_tried_again(api, visit, fake):
    await api.attach(fake)
    page = await visit(new_chat())
    await say(page, "@reject")

    await expect(page.get_by_role("alert")).to_contain_text("provider rejected")
    await button(page, "Try again").click()
    await expect(page.get_by_role("alert")).to_have_count(2)


async def test_a_message_whose_agent_has_gone_is_not_lost(api, visit, fake):
    await api.attach(fake)
    await api.intent("fleet-pause")
    page = await visit("/agents/openclaw/other")
    await say(page, "Hello")
    await expect(page.locator(".queued")).to_contain_text("Queued.")

    await api.intent("agent-delete", agentId="other")
    await api.intent("fleet-resume")

    await expect(page.locator(".queued")).to_contain_text(re.compile("Hello.*Not sent"))


async def test_an_approval_that_no_run_asked_for_says_where_it_would_run(api, visit, fake):
    await api.attach(fake)
    place = {"host": "node", "nodeId": "db", "cwd": "/srv", "sessionKey": "agent:main:main"}
    fake.agents.ask("a", {"command": "ls", **place})
    page = await visit("/agents/openclaw/main")

    await expect(page.get_by_role("region", name="Approval")).to_contain_text(
        "On the node db, in /srv"
    )


async def test_search_finds_the_word_in_a_long_reply(api, visit, fake):
    await api.attach(fake)
    fake.agents.replay("agent:main:main", "Hello", "Hay.\n\n" * 150 + "Needle" + "\n\nHay." * 30)
    await until(lambda: api.pages("search", "results", q="needle"))
    page = await visit("/search?q=needle")

    await page.locator(".result").click()

    await expect(page.get_by_text("Needle", exact=True)).to_be_in_viewport()


async def test_a_message_that_is_refused_can_be_edited(api, visit, fake):
    await api.attach(fake)
    token = (await api.intent("token-create", name="op", role="operator"))["token"]
    page = await visit(new_chat(), token)

    await say(page, "/exec security=full")
    await expect(page.get_by_role("alert")).to_contain_text(re.compile("Not sent.*admin"))
    await button(page, "Edit").click()

    await expect(field(page, "Message")).to_have_value("/exec security=full")


async def test_sessions_drafts_and_a_reset(api, visit, gateway):
    await api.attach(gateway)
    first = new_chat()
    page = await visit(first)
    await say(page, "One")
    await expect(page.locator(".turn[aria-busy=false]")).to_have_count(1)
    await field(page, "Message").fill("Half")
    await field(page, "Message").press("Shift+Enter")

    await button(page, "New session").click()
    await expect(page.get_by_text("No messages yet")).to_be_visible()
    await expect(field(page, "Message")).to_have_value("")
    await choose(page, "Sessions", first.partition("=")[2])
    await expect(field(page, "Message")).to_have_value("Half\n")

    await choose(page, "More", "Reset this session")
    await submit(page, "Reset")
    await expect(page.locator(".turn")).to_have_text([re.compile("One.*The session was reset")])
    await say(page, "Two")
    await expect(page.locator(".turn[aria-busy=false]")).to_have_count(2)
    await say(page, "/new")
    await expect(page.locator(".turn").first).not_to_contain_text("was reset")
    await expect(page.locator(".divider")).to_have_count(1)


async def test_what_a_gateway_had_before_us_is_shown_once(api, visit, gateway):
    await api.attach(gateway, "before")
    session = f"agent:main:{uuid.uuid4().hex[:8]}"
    await api.ended(await api.send("Hello", session, "before"), "before")
    await api.ok("DELETE", "/api/studio/profiles/before")
    await api.attach(gateway)
    page = await visit(f"/agents/openclaw/main?session={session.split(':')[2]}")
    await expect(page.locator(".markdown")).to_have_text([model.REPLY])

    await say(page, "Hello")
    await expect(page.locator(".turn[aria-busy=false]")).to_have_count(2)
    await page.reload()

    await expect(page.locator(".part")).to_have_text(["Hello", model.REPLY] * 2)


# Scrolls by steps, and returns the furthest that any turn on show moved by itself in between.
SCROLL = """async ([step, end]) => {
    const box = document.querySelector("[role=log]");
    const frame = () => new Promise(requestAnimationFrame);
    const atEnd = () => step < 0 ? box.scrollTop === 0
        : box.scrollHeight - box.scrollTop - box.clientHeight < 1;
    const seen = new Set();
    let worst = 0, most = 0;
    while (!atEnd() || !seen.has(end)) {
        box.scrollTop += step;
        const turns = [...box.querySelectorAll(".turn")];
        const turn = turns.find((turn) => turn.getBoundingClientRect().top > 200);
        const top = turn.getBoundingClientRect().top;
        await frame();
        await frame();
        worst = Math.max(worst, Math.abs(turn.getBoundingClientRect().top - top));
        most = Math.max(most, turns.length);
        for (const bubble of box.querySelectorAll(".bubble")) seen.add(bubble.textContent);
    }
    return { worst, most, seen: seen.size };
}"""


@pytest.fixture
async def long_session(api, fake):
    await api.attach(fake)
    for n in range(200):
        fake.agents.replay("agent:main:main", f"Question {n}", f"Answer {n}.\n\n" * (1 + n % 4))

    async def logged():
        return (await api.get("search", q="Answer 199"))["results"]

    await until(logged)


@pytest.mark.usefixtures("long_session")
async def test_scrolling_through_history_never_jumps(visit):
    page = await visit("/agents/openclaw/main")
    await expect(page.get_by_text("Question 199")).to_be_in_viewport()

    for step, end in ((-600, "Question 0"), (600, "Question 199")):
        scrolled = await page.evaluate(SCROLL, [step, end])

        assert scrolled["worst"] <= 1
        assert (scrolled["seen"], scrolled["most"]) == (200, 60)
        await expect(page.get_by_text(end, exact=True)).to_be_in_viewport()


@pytest.mark.usefixtures("long_session")
async def test_a_reply_follows_only_a_reader_at_the_end(api, visit):
    page = await visit("/agents/openclaw/main")
    await page.get_by_role("log").hover()
    await expect(page.get_by_text("Question 199")).to_be_in_viewport()
    await page.mouse.wheel(0, -900)
    await expect(page.get_by_text("Question 199")).not_to_be_in_viewport()

    await api.submit("@long")
    await expect(page.get_by_text("Part 39")).to_be_attached()
    await expect(page.get_by_text("Question 199")).not_to_be_in_viewport()
    await expect(page.get_by_text("Part 39")).not_to_be_in_viewport()

    await button(page, "Latest").click()
    await say(page, "@long")
    await expect(page.locator(".turn[aria-busy=false]", has_text="Part 39")).to_have_count(2)
    await expect(page.locator(".turn footer").last).to_be_in_viewport()


@pytest.mark.usefixtures("long_session")
@pytest.mark.parametrize("by", ["palette", "page"])
async def test_search_lands_on_the_message(visit, by):
    page = await visit("/" if by == "palette" else "/search")
    if by == "palette":
        await expect(page.locator(".agent-row").first).to_be_visible()
        await page.keyboard.press("Control+k")
        await page.keyboard.type("question 57")
        await expect(page.get_by_role("option", name="Question 57")).to_be_visible()
        await page.keyboard.press("Enter")
    else:
        await field(page, "Search messages").fill("question 57")
        await expect(page.locator("mark")).to_have_text(["Question", "57"])
        await page.locator(".result").click()

    await expect(page.locator(".found")).to_have_text("Question 57")
    await expect(page.locator(".found")).to_be_in_viewport()
    await button(page, "Latest").click()
    await expect(page.get_by_text("Question 199")).to_be_in_viewport()

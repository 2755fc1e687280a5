import asyncio
import random
import re

import pytest
from playwright.async_api import expect

from tests.browser import button, field, link, say
from tests.fakes import model
from tests.fakes.gateway import FakeGateway
from tests.fakes.relay import Relay
from tests.processes import kill
from tests.waiting import until

pytestmark = pytest.mark.console

HIDE = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
# The page, without what depends on the clock or on how many ids it has handed out.
SHOWN = """() => {
    const copy = document.querySelector("#app").cloneNode(true);
    for (const time of copy.querySelectorAll("time")) time.textContent = "";
    const walk = (node) => node.nodeType === Node.TEXT_NODE ? node.data
        : `<${node.tagName} ${[...node.attributes]
            .filter(({ name }) => !["id", "name"].includes(name))
            .map(({ name, value }) => `${name}=${value}`).sort()}>`
            + [...node.childNodes].map(walk).join("") + "</>\\n";
    return document.title + walk(copy);
}"""


def is_stream(response):
    return "/api/runtime/stream" in response.url


async def equals_a_fresh_load(tabs, api, page):
    fresh = await tabs.open(api, page.url, url="/".join(page.url.split("/")[:3]))
    both = []

    async def same():
        both[:] = [await page.evaluate(SHOWN), await fresh.evaluate(SHOWN)]
        return both[0] == both[1]

    try:
        await until(same)
    finally:
        assert both[0] == both[1]


@pytest.mark.timeout(600)
async def test_fifty_reconnects_and_a_restart_in_mid_reply(machine, gateway, tabs):
    server = await machine.start("up", "--no-discover")
    chance = random.Random(6)
    async with machine.api() as api, Relay(machine.port) as relay:
        await api.attach(gateway)
        url, agent = f"http://127.0.0.1:{relay.port}", await api.new_agent()
        page = await tabs.open(api, f"/agents/openclaw/{agent}", url=url)
        others = [await tabs.open(api, path) for path in ("/", "/work", "/inbox")]
        await say(page, "@exec")
        await button(page, "Allow once").click()
        if fake := isinstance(gateway, FakeGateway) and gateway.agents:
            fake.pauses["slow"] = 2  # so that it outlasts the faults on a slow machine
        await say(page, "@slow")
        reply = page.locator(".markdown").last
        await expect(reply).to_contain_text("tick0")

        for n in range(50):
            async with page.expect_response(is_stream):
                relay.cut()
                relay.mend()
                if n % 20 == 0:
                    await say(page, f"Queued {n}")
            await asyncio.sleep(chance.random() / 10)  # so that cuts fall at all stages of a read
        await expect(button(page, "Cancel")).to_have_count(3)
        said = len((await reply.inner_text()).split())
        await kill(server)
        await expect(page.get_by_text("Clawplane cannot be reached.")).to_be_visible()
        await say(page, "Typed while it was down")
        await machine.start("up", "--no-discover")

        await expect(reply).to_contain_text(f"tick{said + 1}")
        await expect(button(page, "Cancel")).to_have_count(4)
        if fake:
            fake.pauses["slow"] = 0.01
        await expect(page.locator(".turn[aria-busy=false]")).to_have_count(6, timeout=120_000)
        await expect(page.locator(".bubble")).to_have_text(
            ["@exec", "@slow", "Queued 0", "Queued 20", "Queued 40", "Typed while it was down"]
        )
        await expect(page.locator(".markdown", has_text="tick0")).to_have_text(
            "".join(model.CHUNKS["slow"])
        )
        for kept in (page, *others):
            await equals_a_fresh_load(tabs, api, kept)


async def test_a_message_typed_offline_outlives_a_reload(api, visit):
    page = await visit("/agents/demo/main")
    await expect(page.get_by_text("No messages yet")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    await page.route("**/job-submit", lambda route: route.abort())

    await say(page, "Hello")
    await expect(page.locator(".queued")).to_contain_text("This will be sent when it can be.")
    await page.reload()
    await expect(page.locator(".queued")).to_contain_text("Hello")
    await page.unroute("**/job-submit")

    await expect(page.locator(".markdown")).to_contain_text('You said: "Hello"')
    assert len((await api.get("jobs"))["jobs"]) == 1


async def test_a_message_that_is_stuck_holds_up_no_other_session(visit):
    page = await visit("/agents/demo/researcher")

    async def as_a_proxy(route):
        status = {"Stuck": 502, "Large": 413}.get(route.request.post_data_json["message"])
        await (route.fulfill(status=status, body="<h1>No</h1>") if status else route.continue_())

    await page.route("**/job-submit", as_a_proxy)
    await say(page, "Large")
    await expect(page.get_by_role("alert")).to_contain_text("HTTP 413")
    await say(page, "Stuck")
    await link(page, "Demo guide").click()
    await say(page, "Hello")
    await expect(page.locator(".markdown")).to_contain_text('You said: "Hello"')

    await page.go_back()
    await button(page, "Take back").click()
    await expect(field(page, "Message")).to_have_value("Stuck")


async def test_a_failed_read_says_why_and_can_be_repeated(visit):
    page = await visit("/work")
    failure = {"error": "The scheduler failed.", "code": "INTERNAL", "remedy": "Look at its log."}
    await page.route("**/schedules", lambda route: route.fulfill(status=500, json=failure))

    await link(page, "Schedules").click()
    await expect(page.get_by_role("alert")).to_contain_text(
        "The scheduler failed. Look at its log."
    )
    await page.unroute("**/schedules")
    await button(page, "Try again").click()

    await expect(page.get_by_text("No schedules yet")).to_be_visible()


async def test_a_hidden_tab_gives_up_its_stream_and_still_counts(api, visit):
    page = await visit("/agents/demo/operator")
    await page.clock.install()
    async with page.expect_response(is_stream):
        await page.reload()
    async with page.expect_event("requestfailed", is_stream):
        await page.evaluate(HIDE, True)

    await api.submit("Go", "operator")
    await api.pending()
    await page.clock.run_for(10_000)
    await expect(page).to_have_title(re.compile(r"^\(1\)"))

    await page.evaluate(HIDE, False)
    await button(page, "Deny").click()
    await expect(page.locator(".markdown")).to_contain_text("was not allowed")


async def test_a_stream_that_goes_silent_is_replaced(api, tabs):
    async with Relay(int(api.url.rpartition(":")[2])) as relay:
        page = await tabs.open(api, "/agents/demo/main", url=f"http://127.0.0.1:{relay.port}")
        await page.clock.install()
        async with page.expect_response(is_stream):
            await page.reload()
        await expect(field(page, "Message")).to_be_visible()

        relay.freeze()
        async with page.expect_event("requestfailed", is_stream) as failed:
            while not failed.is_done():
                await page.clock.run_for(36_000)
        relay.mend()

        await api.submit("Hello")
        await expect(page.locator(".markdown")).to_contain_text('You said: "Hello"')

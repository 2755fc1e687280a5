import pytest
from playwright.async_api import expect

from tests.browser import button, field, link, submit
from tests.fakes.model import REPLY

pytestmark = pytest.mark.console


async def test_pairing_and_a_failed_delivery(chat, platform, tabs):
    page = await tabs.open(chat)
    platform.fault("refuse")
    await platform.say("Hi")
    await chat.deliveries(1, state="failed")
    await platform.say("Let me in", platform.stranger)

    await expect(page.get_by_role("status").filter(has_text="was not delivered")).to_be_visible()
    await link(page, "Look").click()
    await expect(page.get_by_role("region", name="Connections")).to_contain_text("Connected")
    await button(page, "Pair").click()
    await platform.shows("You are paired", platform.stranger)
    await field(page, "State").select_option("failed")
    await button(page, "Send again").click()

    await platform.shows(REPLY, platform.ann)
    await expect(page.get_by_role("region", name="Alerts")).to_have_count(0)
    await button(page, "Unpair").click()
    await submit(page, "Unpair")
    assert (await chat.get("senders"))["senders"] == []

import re

import pytest
from playwright.async_api import expect

from tests.browser import button, field, link, submit

pytestmark = pytest.mark.console


async def test_a_token_is_shown_once_audited_and_revoked(api, visit):
    page = await visit("/settings/tokens")
    await button(page, "New token").click()
    await field(page, "Name").fill("phone")
    await field(page, "Role").select_option("operator")
    await button(page, "Create").click()
    token = await page.get_by_role("dialog").locator("pre").first.inner_text()
    await button(page, "Done").click()

    phone = await visit("/usage", token)
    await phone.get_by_role("switch").click()
    await expect(phone.get_by_text("The fleet is paused.")).to_be_visible()
    await link(page, "Audit").click()
    await expect(page.get_by_role("listitem")).to_have_text(
        [re.compile("Pause fleet.*by phone"), re.compile("Create token.*by admin.*role operator")]
    )
    await button(page, "phone").click()
    await expect(page.get_by_role("listitem")).to_have_count(1)

    await link(page, "Tokens").click()
    await button(page, "Revoke").click()
    await submit(page, "Revoke")
    await expect(phone.get_by_role("heading", name="Sign in to Clawplane")).to_be_visible()
    assert token not in await page.content()


async def test_a_chat_token_is_told_why_it_cannot_come_in(api, visit):
    token = (await api.intent("token-create", name="bot", role="chat"))["token"]
    page = await visit(token=token)

    await expect(page.get_by_role("alert")).to_contain_text("this token has chat")


async def test_a_draft_does_not_pass_to_the_next_person(api, visit):
    token = (await api.intent("token-create", name="first", role="operator"))["token"]
    page = await visit("/agents/demo/main", token)
    await field(page, "Message").fill("Mine")
    await api.intent("token-revoke", name="first")

    await field(page, "Token or sign-in link").fill(api.token)
    await button(page, "Sign in").click()

    await expect(field(page, "Message")).to_have_value("")

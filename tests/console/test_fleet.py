import re

import pytest
from playwright.async_api import expect

from tests.browser import button, choose, field, link, submit

pytestmark = pytest.mark.console


def row(page, name):
    return page.locator(".agent-row", has_text=name)


async def test_rows_are_live_and_can_be_filtered(api, visit, fake):
    await api.attach(fake)
    page = await visit()
    await expect(page.locator(".agent-row")).to_have_count(6)

    await api.submit("Go", "demo/storyteller")
    await api.submit("Go", "demo/operator")
    await expect(row(page, "storyteller")).to_contain_text(re.compile("This demo story.*Running"))
    await expect(row(page, "operator")).to_contain_text("1 approval")
    await page.get_by_role("radio", name="Waiting").check()
    await page.reload()
    await expect(page.locator(".agent-row .name")).to_have_text([re.compile("Demo operator")])

    await page.get_by_role("radio", name="All").check()
    await field(page, "Filter agents").press_sequentially("OTHER openclaw")
    await expect(page.locator(".agent-row .name")).to_have_text(["other"])
    await fake.stop()
    await expect(row(page, "other")).to_contain_text("Offline")
    await expect(page.get_by_role("status")).to_contain_text("Nothing is listening")
    await field(page, "Filter agents").fill("nobody")
    await expect(page.get_by_text("No agent matches")).to_be_visible()


async def test_create_rename_delete_and_undo(api, visit, gateway):
    await api.attach(gateway)
    name = f"Zoë {await api.head()}<b>"
    page = await visit()

    await button(page, "New agent").click()
    await submit(page, "Create", Name=name)
    await expect(page.get_by_role("heading", name=name)).to_be_visible()
    await link(page, "Fleet").click()
    await choose(page, f"Actions for {name}", "Rename")
    await submit(page, "Rename", Name=f"{name} II")
    await choose(page, f"Actions for {name} II", "Delete")
    await submit(page, "Delete")
    await button(page, "Undo").click()
    await expect(page.get_by_text(f"Restored {name} II.")).to_be_visible()
    await expect(row(page, f"{name} II")).to_have_count(1)

    await choose(page, f"Actions for {name} II", "Delete")
    await submit(page, "Delete")
    await expect(row(page, name)).to_have_count(0)
    await page.reload()
    await page.get_by_text("Trash (1)").click()
    await button(page, "Restore").click()
    await expect(row(page, f"{name} II")).to_have_count(1)


async def test_a_refusal_keeps_what_was_typed(api, visit, fake):
    await api.attach(fake)
    page = await visit()
    await button(page, "New agent").click()
    await field(page, "Name").fill("other")
    await button(page, "Create").click()

    await expect(page.get_by_role("alert")).to_contain_text("already exists")
    await expect(field(page, "Name")).to_have_value("other")


async def test_the_inbox_holds_every_runtimes_approvals(api, visit, fake):
    await api.attach(fake)
    page = await visit("/inbox")
    await expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()

    await api.submit("Go", "demo/operator")
    await api.pending()
    await api.submit("@exec", "openclaw/other")
    cards = page.get_by_role("region", name="Approval")
    await expect(cards).to_have_text(
        [re.compile(r"Demo operator.*\d+m.* left.*rm -r \./build"), re.compile("other.*touch")]
    )
    await expect(page).to_have_title("(2) Inbox · Clawplane")

    await button(cards.first, "Deny").click()
    await expect(page).to_have_title("(1) Inbox · Clawplane")
    await button(cards, "Allow once").click()
    await expect(page).to_have_title("Inbox · Clawplane")
    await expect(page.get_by_role("region", name="Earlier").get_by_role("listitem")).to_have_text(
        [re.compile("touch.*Allowed"), re.compile("rm -r.*Denied")]
    )
    assert fake.ran_command()


async def test_a_second_tap_does_not_answer_the_next_approval(api, visit):
    for thread in "ab":
        await api.submit("Go", "demo/operator", thread=thread)
    await api.pending(2)
    page = await visit("/inbox")
    await expect(button(page, "Allow once")).to_have_count(2)

    await page.evaluate("""() => {
        const allow = () => document.querySelector(".approval .primary").click();
        new MutationObserver(allow).observe(document.querySelector(".stack"), { childList: true });
        allow();
    }""")

    await expect(page.get_by_role("region", name="Earlier")).to_be_visible()
    await expect(button(page, "Allow once")).to_have_count(1)
    await expect(button(page, "Allow once")).to_be_enabled()
    assert len(await api.pending(1)) == 1


async def test_a_command_shows_what_would_be_unseen(api, visit, fake):
    await api.attach(fake)
    request = {"command": "ls \u202e;rm\x1b[2K <i>", "sessionKey": "agent:main:main"}
    fake.agents.ask("odd", request)
    page = await visit("/inbox")

    await expect(page.locator(".command pre")).to_have_text("ls U+202E;rmU+001B[2K <i>")

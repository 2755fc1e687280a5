import pytest
from playwright.async_api import expect

from tests.browser import button, field, link, submit

pytestmark = pytest.mark.console


async def test_a_fact_is_saved_found_corrected_and_forgotten(api, visit):
    await api.remember("Lunch is at noon.", space="north")
    page = await visit("/memory")
    await expect(page.get_by_text("Nothing has been saved yet")).to_be_visible()
    await field(page, "Space").select_option("north")

    await button(page, "New fact").click()
    await submit(page, "Save", Fact="The <b>depot</b> opens at six.")
    await field(page, "Search memory").fill("When does the depot open?")
    await expect(page.locator(".result")).to_have_count(1)
    await expect(page.get_by_text("Recall goes by words alone.")).to_be_visible()
    await page.get_by_text("The <b>depot</b> opens at six.").click()
    await button(page, "Correct").click()
    await submit(page, "Save", Fact="The depot opens at seven.")

    history = page.get_by_role("region", name="History").get_by_role("link")
    await expect(history).to_contain_text(["at seven", "at six"])
    await history.last.click()
    await expect(page.get_by_text("This has been corrected")).to_be_visible()
    await button(page, "Forget").click()
    await submit(page, "Forget")
    await expect(page.locator(".result")).to_contain_text(["Lunch"])
    assert await api.recall(space="north", includeSuperseded="true") == ["Lunch is at noon."]


async def test_an_entitys_page_has_its_relationships_and_facts(api, visit):
    await api.intent("entity-set", type="firm", name="Acme")
    await api.remember("Ann Lee likes tea.", {"content": "Ann Lee's secret", "owner": "demo/main"})
    page = await visit("/memory/entities")
    await button(page, "New entity").click()
    await submit(page, "Save", Name="Ann Lee", Type="person")
    await api.intent("relationship-set", type="works at", **{"from": "ann-lee", "to": "acme"})

    await page.get_by_role("link", name="Ann Lee").click()
    await button(page, "New fact").click()
    await submit(page, "Save", Fact="She leaves in May.")

    await expect(page.locator(".result")).to_contain_text(["She leaves", "likes tea"])
    await expect(page.locator(".result")).to_have_count(2)
    await page.get_by_role("link", name="works-at → Acme").click()
    await expect(page.get_by_role("heading", name="Acme")).to_be_visible()
    await button(page, "Delete Acme").click()
    await submit(page, "Delete")
    await expect(page.locator(".list a")).to_contain_text(["Ann Lee"])
    await link(page, "Facts").click()
    await field(page, "With the private facts of").select_option("demo/main")
    await expect(page.get_by_text("Ann Lee's secret")).to_be_visible()


async def test_one_click_connects_a_gateway_and_an_agent_can_differ(api, visit, fake):
    await api.attach(fake)
    page = await visit("/memory/runtimes")
    section = page.get_by_role("region", name="openclaw")

    await button(section, "Connect").click()
    await expect(section).to_contain_text(f"Its agents reach them at {api.url}/mcp.")
    await field(section, "Recall by itself").click()
    await expect(field(section, "Recall by itself")).to_be_checked()
    await button(section, "Change").click()
    await submit(page, "Save", May_message="demo/*\nopenclaw/main")
    await page.goto("/agents/openclaw/other/settings/memory")
    await field(page, "Recall by itself").click()
    await expect(field(page, "Recall by itself")).not_to_be_checked()

    wired = [await api.get("wiring", agent=f"openclaw/{name}") for name in ("main", "other")]
    assert [each["autoRecall"] for each in wired] == [True, False]
    assert wired[1]["mayMessage"] == ["demo/*", "openclaw/main"]

import pytest
from playwright.async_api import expect

from tests.browser import button, link, submit
from tests.chats import saying
from tests.fakes.model import REPLY
from tests.managed import MAIN

pytestmark = pytest.mark.console


async def test_a_sandbox_starts_is_refused_a_host_and_is_stopped(start_managed, fakes, tabs):
    async with start_managed('[agents.desk.worker]\nnix_packages = ["jq"]') as api:
        fakes.may_start.clear()
        page = await tabs.open(api, "/agents/managed/desk")
        await api.send("Hi", MAIN)
        await expect(page.get_by_text("Starting its sandbox")).to_be_visible()
        fakes.may_start.set()
        await expect(page.get_by_role("main").get_by_text(REPLY).first).to_be_visible()

        await api.send(saying("Done\nMEDIA:report.pdf"), MAIN)
        await expect(link(page, "report.pdf")).to_have_attribute("download", "report.pdf")

        async with fakes.inside(api) as way:
            await way.fetch("http://unlisted.test/")
            await page.goto("/settings/workers")

            for region, words in {
                "In the config file": "nix_packages",
                "Workers": "Ready",
                "Sandboxes": "desk for main",
                "Refusals": "unlisted.test:80",
            }.items():
                await expect(page.get_by_role("region", name=region)).to_contain_text(words)
            await button(page, "Stop").click()
            await submit(page, "Stop")
            assert (await api.ended(way.run_id))["state"] == "interrupted"
        await page.close()

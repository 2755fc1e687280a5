import re

import pytest
from playwright.async_api import expect

from tests.browser import button, choose, field, fill, link, submit
from tests.runtimes import on

pytestmark = pytest.mark.console


async def test_jobs_say_why_they_wait_and_can_be_cancelled_and_retried(api, visit):
    page = await visit("/work")
    await expect(page.get_by_text("No jobs yet")).to_be_visible()
    await api.intent("fleet-pause", reason="lunch")
    await api.submit("Later")
    job = page.get_by_role("listitem")

    await expect(job).to_contain_text(re.compile("Queued.*Later.*The fleet is paused"))
    await button(job, "Cancel").click()
    await expect(job).to_contain_text("Cancelled")
    await button(job, "Retry").click()
    await button(page, "Resume").click()
    await expect(job).to_contain_text("Done")

    await field(page, "State").select_option("failed")
    await expect(page.get_by_text("No job matches")).to_be_visible()
    await field(page, "State").select_option("done")
    await link(page, "Later").click()
    await expect(page.get_by_role("region", name="Reply")).to_contain_text('You said: "Later"')


async def test_a_long_list_is_paged(api, visit):
    await api.intent("fleet-pause")
    for n in range(55):
        await api.submit(f"Job {n}")
    page = await visit("/work")

    await expect(page.get_by_role("listitem")).to_have_count(50)
    await button(page, "Show more").click()
    await api.submit("One more")

    await expect(page.get_by_role("listitem")).to_have_count(56)


async def test_a_schedule_from_its_preview_to_its_slots(api, visit):
    page = await visit("/work/schedules", timezone_id="Europe/Paris")
    await button(page, "New schedule").click()
    dialog = page.get_by_role("dialog")
    preview = dialog.get_by_role("status")

    await fill(dialog, Repeat="weekdays", At="07:30")
    await expect(preview).to_contain_text("At 07:30 on Monday through Friday (Europe/Paris)")
    await expect(preview.get_by_role("listitem")).to_have_text([re.compile("7:30:00")] * 3)
    await fill(dialog, Repeat="cron", Cron_expression="61 * * * *")
    await expect(preview.locator(".bad")).to_contain_text("cron")
    await submit(
        page, "Save", Name="Tick", Agent="demo/main", Message="Hi", Repeat="every", Every="1s"
    )
    await link(page, "Tick").click()
    slots = page.get_by_role("region", name="Past times").get_by_role("listitem")
    await expect(slots.nth(1)).to_contain_text(re.compile("Ran|Late|Skipped"))

    await page.get_by_role("switch").click()
    await expect(page.get_by_role("switch")).not_to_be_checked()
    await choose(page, "More", "Run now")
    await expect(page.get_by_role("heading", name="Job")).to_be_visible()
    await page.go_back()
    await choose(page, "More", "Delete")
    await submit(page, "Delete")
    await expect(page.get_by_text("No schedules yet")).to_be_visible()


async def test_editing_a_schedule_keeps_what_was_not_touched(api, visit):
    fields = {"agent": "main", "message": "long " * 1000, "timezone": "Asia/Tokyo", "maxRuns": 3}
    before = (await api.intent("schedule-set", id="s", at="2099-01-02T03:04", **fields))["schedule"]
    page = await visit("/work/schedules/s")

    await button(page, "Edit").click()
    await expect(field(page, "At")).to_have_value("2099-01-02T03:04")
    await submit(page, "Save", Name="Renamed")

    assert (await api.get("schedules/s"))["schedule"] == {**before, "name": "Renamed"}


async def test_a_handoff_and_what_it_led_to_are_a_tree(api, visit):
    await api.job_ended(await api.submit("No part of a chain"))
    page = await visit("/work/handoffs")
    await expect(page.get_by_text("No handoffs yet")).to_be_visible()

    await button(page, "Hand off").click()
    fields = {"To": "demo/researcher", "Report_back_to": "demo/main", "Deliverables": "One\nTwo"}
    await submit(page, "Hand off", Task="Find a venue", **fields)
    await expect(page.get_by_role("region", name="Message")).to_contain_text("- One - Two")
    await expect(page.locator(".tree .node").first).to_contain_text("Returned")
    onward = {"sourceAgentId": "researcher", "targetAgentId": "operator", "task": "Book it"}
    await api.intent("agents-handoff", parentJobId=page.url.rpartition("/")[2], **onward)

    await page.goto("/work/handoffs")
    await expect(page.locator(".tree > ul > li > .node")).to_have_text([re.compile("Find a venue")])
    await expect(page.locator(".tree li li > .node")).to_have_text(
        [re.compile("Result: Find a venue"), re.compile("Demo operator.*Book it.*Running")]
    )


@on("anthropic")
async def test_usage_budgets_and_the_pause(api, visit, runtime):
    await runtime.attach(api)
    page = await visit("/usage")
    await expect(page.get_by_text("Nothing was spent")).to_be_visible()

    await api.job_ended(await api.submit("Hello"))
    await expect(page.locator(".chart li")).to_have_count(30)
    await expect(page.locator(".chart li:has(i)")).to_have_attribute(
        "aria-label", re.compile("110$")
    )
    await expect(page.get_by_role("region", name="By agent")).to_contain_text(
        re.compile("Assistant.*110")
    )
    await page.get_by_role("radio", name="Cost").check()
    await page.get_by_role("radio", name="7 days").check()
    await expect(page.locator(".chart li")).to_have_count(7)
    await expect(page.get_by_role("region", name="By model")).to_contain_text(
        re.compile(r"claude-sonnet-4-5.*\$0\.0004")
    )

    budgets = page.get_by_role("region", name="Budgets")
    await button(page, "New budget").click()
    await submit(page, "Save", For="it/main", Tokens="120")
    await expect(budgets).to_contain_text(re.compile("Nearly spent.*110 of 120 tokens a month"))
    await button(page, "New budget").click()
    await fill(page.get_by_role("dialog"), For="it/main", US_dollars="5")
    await button(page, "Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("There is a budget for that already.")
    await button(page, "Cancel").click()
    await choose(page, "Actions for Assistant · it", "Remove")
    await expect(budgets).to_contain_text("No budgets")

    await page.get_by_role("switch", name="Pause the fleet").click()
    await expect(page.get_by_text("The fleet is paused.")).to_be_visible()
    assert (await api.get("budgets"))["pause"]["by"] == "admin"
    await page.keyboard.press("Control+k")
    await page.keyboard.type("resume\n")
    await submit(page, "Resume")
    assert (await api.get("budgets"))["pause"] is None

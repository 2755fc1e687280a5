import re

import pytest
from playwright.async_api import expect

from tests.browser import button, choose, field, link, submit
from tests.runtimes import on

pytestmark = pytest.mark.console


@pytest.fixture
async def agent(api, gateway):
    await api.attach(gateway, local=True)
    return await api.new_agent()


async def test_instruction_files(api, visit, agent):
    page = await visit(f"/agents/openclaw/{agent}/settings/instructions?file=SOUL")

    async def saved():
        return (await api.get("agent-file", agentId=agent, name="SOUL.md"))["payload"]["file"]

    await field(page, "SOUL.md").fill("Be <brief>.\n")
    await page.get_by_role("radio", name="USER").check()
    await expect(field(page, "USER.md")).not_to_have_value("Be <brief>.\n")
    await page.reload()
    await page.get_by_role("radio", name="SOUL •").check()
    await api.intent("agent-file-set", agentId=agent, name="SOUL.md", content="Someone else's")
    await button(page, "Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("has changed since you began")
    assert (await saved())["content"] == "Someone else's"

    await button(page, "Save").click()
    await expect(page.get_by_text("Saved SOUL.md.")).to_be_visible()
    assert (await saved())["content"] == "Be <brief>.\n"


async def test_permissions(api, visit, agent):
    page = await visit(f"/agents/openclaw/{agent}/settings/permissions")
    await expect(page.get_by_role("radio", name="Ask")).to_be_checked()

    await page.get_by_role("radio", name="Off").check()
    await page.get_by_role("switch", name="Web").click()
    await button(page, "Save").click()
    await expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    await page.reload()

    await expect(page.get_by_role("radio", name="Off")).to_be_checked()
    await expect(page.get_by_role("switch", name="Web")).not_to_be_checked()
    tools = (await api.ended(await api.send("@tools", f"agent:{agent}:main")))["text"].split()
    assert {"exec", "web_fetch", "read"} & set(tools) == {"read"}


async def test_skills(api, visit, gateway, agent):
    name = f"skill-of-{agent}"
    folder = gateway.home / ".openclaw/skills" / name
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: A test.\n---\nHello.\n")
    page = await visit(f"/agents/openclaw/{agent}/settings/skills")
    await field(page, "Filter skills").fill(name)
    switch = page.get_by_role("switch", name=name)

    await expect(switch).to_be_checked()
    await switch.click()
    await expect(switch).not_to_be_checked()
    await button(page, "Allow all").click()
    await expect(switch).to_be_checked()
    await choose(page, f"Actions for {name}", "Turn off for all agents")
    await expect(page.get_by_text("Off for all agents")).to_be_visible()
    await choose(page, f"Actions for {name}", "Remove")
    await submit(page, "Remove")
    assert not folder.exists()


async def test_our_schedules_and_the_gateways_own(api, visit, agent):
    job = {"sessionTarget": "isolated", "wakeMode": "now", "delivery": {"mode": "none"}}
    job |= {"schedule": {"kind": "cron", "expr": "0 2 1 1 *", "tz": "Asia/Tokyo"}}
    payload = {"kind": "agentTurn", "message": "Digest"}
    await api.intent("cron-add", name="Yearly", agentId=agent, payload=payload, **job)
    page = await visit(f"/agents/openclaw/{agent}/settings/schedules")

    await button(page, "New schedule").click()
    await button(page, "Weekly review").click()
    await submit(page, "Save")
    await expect(page.get_by_role("listitem")).to_have_text(
        [re.compile("Weekly review.*09:00 on Monday"), re.compile("Yearly.*02:00.*Tokyo.*Digest")]
    )
    await choose(page, "Actions for Yearly", "Delete")
    await submit(page, "Delete")
    await expect(page.get_by_role("listitem")).to_have_count(1)


@on("custom")
async def test_what_a_runtime_cannot_do_is_absent(api, visit, runtime, fake):
    await runtime.attach(api)
    await api.attach(fake)
    page = await visit()
    for profile, wanted in {
        "openclaw": ["General", "Instructions", "Permissions", "Skills", "Memory", "Schedules"],
        "it": ["General", "Instructions", "Memory", "Schedules"],
        "demo": ["General", "Memory", "Schedules"],
    }.items():
        await page.goto(f"/agents/{profile}/main")
        await link(page, "Agent settings").click()

        await expect(page.locator(".tabs a")).to_have_text(wanted)
        await expect(button(page, "Rename")).to_have_count(int(profile != "demo"))
        await expect(field(page, "Model")).to_have_count(int(profile != "demo"))
        await expect(link(page, "Open")).to_have_count(int(profile == "openclaw"))


@on("custom")
async def test_an_agents_model_and_picture(api, visit, runtime):
    await runtime.attach(api)
    page = await visit("/agents/it/main/settings")

    picture = page.locator(".setting .avatar")
    async with page.expect_response("**/agent-model-set"):
        await field(page, "Model").select_option("big")
    first = await picture.get_attribute("style")
    # A random seed might give the same colour.
    await page.evaluate("crypto.getRandomValues = (numbers) => numbers.fill(1); null")
    await button(page, "Shuffle").click()
    await expect(picture).not_to_have_attribute("style", first)
    shuffled = await picture.get_attribute("style")
    await page.reload()

    await expect(field(page, "Model")).to_have_value("custom/big")
    await expect(picture).to_have_attribute("style", shuffled)

"""What holds on each screen, for a fleet that has something to show on all of them."""

import re

import pytest
from playwright.async_api import expect

from tests.browser import PHONE, field, link

pytestmark = pytest.mark.console

# Controls that change only what this browser shows.
HARMLESS = re.compile(
    r"Skip to|Go to or|Copy|Filter|Search|Sessions|More$|Actions for (main|other|Demo)|Sign out"
    r"|Runtime|Kind|State|Agent$|radio:(State|Range|Measure|File|Theme)"
)
CONTROLS = """() => [...document.querySelectorAll("button, input, select, textarea")]
    .map((control) => control.type === "radio"
        ? "radio:" + control.closest("[role=radiogroup]").ariaLabel
        : control.ariaLabel ?? control.labels[0]?.textContent ?? control.textContent)"""
# What sticks out of the screen, but for content of something that scrolls or cuts it.
OUTSIDE = """() => [...document.querySelectorAll("main *, .sidebar *")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth + 1)
    .filter((part) => !part.parentElement.closest(".tabs, .wide, .cut, pre"))
    .map((part) => part.outerHTML.slice(0, 80))"""
# The lowest contrast of any text, as WCAG measures it.
CONTRAST = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const light = (colours) => {
        for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((value) =>
            value < 11 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (part) =>
        part ? [...behind(part.parentElement), getComputedStyle(part).backgroundColor] : [];
    return [...document.querySelectorAll("#app *")]
        .filter((part) => part.checkVisibility() && !part.disabled)
        .filter((part) => [...part.childNodes].some((node) => node.data?.trim()))
        .map((part) => {
            const both = [light(behind(part)), light([getComputedStyle(part).color])];
            return [Math.max(...both) / Math.min(...both), part.outerHTML.slice(0, 80)];
        })
        .sort((a, b) => a[0] - b[0])[0];
}"""


@pytest.fixture
def api(chat):
    return chat


@pytest.fixture
async def screens(api, fake, platform):
    """The address of each, with a text that it shows once it has loaded."""
    platform.fault("refuse")
    await platform.say("Hi", platform.stranger)
    skill = fake.home / ".openclaw/skills/weather/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.touch()
    wide = "unbroken" * 30
    await api.job_ended(await api.submit(wide, "other"))
    await api.job_ended(await api.submit("@reject", "other"))
    handoff = await api.intent(
        "agents-handoff", sourceAgentId="main", targetAgentId="other", task="@exec"
    )
    await api.pending()
    await api.submit("Queued", "other")
    await api.intent("schedule-set", id="daily", agent="other", message=wide, cron="@yearly")
    await api.intent("budget-set", period="day", tokens=10**9)
    await api.intent("token-create", name="phone", role="operator")
    await api.intent("entity-set", type=wide, name=wide, slug="wide", metadata={wide: wide})
    await api.intent("relationship-set", type=wide, **{"from": "wide", "to": "wide"})
    await api.remember({"content": wide, "author": wide, "entities": ["wide"], "sourceUrl": wide})
    await api.remember({"content": f"Corrected {wide}", "supersedes": 1})
    await api.intent("fleet-pause", reason="a test")
    agent = "/agents/openclaw/other"
    return {
        "/": "1 approval",
        agent: "Queued.",
        f"{agent}/settings": "Control UI",
        f"{agent}/settings/instructions": "How it works",
        f"{agent}/settings/permissions": "Commands",
        f"{agent}/settings/skills": "weather",
        f"{agent}/settings/schedules": "January",
        "/inbox": "touch approved.txt",
        "/work": "provider rejected",
        f"/work/jobs/{handoff['jobId']}": "Chain",
        "/work/schedules": "January",
        "/work/schedules/daily": "None has come yet",
        "/work/handoffs": "@exec",
        f"{agent}/settings/memory": "Recall by itself",
        "/memory": "Corrected",
        "/memory/facts/1": "History",
        "/memory/entities": "unbroken",
        "/memory/entities/wide": "Corrected",
        "/memory/runtimes": "cannot save or search yet",
        "/usage": "By model",
        "/search?q=scripted": "Hello from the",
        "/settings": "Connected",
        "/settings/channels": "was not delivered",
        "/settings/workers": "Let Clawplane run agents",
        "/settings/browser": "Signed in as",
        "/nowhere": "Go to the fleet",
    }


FOR_ADMINS = {
    "/settings/new-profile": "More options",
    "/settings/profiles/openclaw": "More options",
    "/settings/tokens": "Revoke",
    "/settings/audit": "Pause fleet",
}


async def each(page, screens):
    for path, text in screens.items():
        await page.goto(path)
        await expect(page.get_by_role("main")).to_contain_text(text)
        await expect(page.locator(".loading")).to_have_count(0)
        yield path


async def items_of(page, menu):
    await menu.click()
    items = page.locator(":popover-open .grow")
    await expect(items.first).to_be_visible()
    texts = await items.all_inner_texts()
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("menu")).to_have_count(0)
    return texts


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_each_fits_a_phone_and_can_be_read(visit, screens, scheme):
    page = await visit(**PHONE, color_scheme=scheme)

    async for path in each(page, screens | FOR_ADMINS):
        assert await page.evaluate(OUTSIDE) == [], path
        assert all(await page.evaluate(CONTROLS)), f"a control on {path} has no name"
        contrast, text = await page.evaluate(CONTRAST)
        assert contrast >= 4.5, (path, text)


async def test_a_long_profile_name_fits_a_phone(api, visit):
    name = "the-gateway-in-the-office-on-the-second-floor"
    await api.put_profile(name, kind="demo")
    fleet = await visit(**PHONE)
    chat = await visit(f"/agents/{name}/main", **PHONE)

    note = await fleet.get_by_role("region", name=name).get_by_text("4 agents").bounding_box()
    assert note["width"] > note["height"]
    await expect(chat.locator(".top").get_by_text(name)).to_be_visible()
    assert await chat.evaluate(OUTSIDE) == []


async def test_a_viewer_sees_no_control_that_changes_anything(api, visit, screens):
    page = await visit(token=(await api.intent("token-create", name="v", role="viewer"))["token"])
    refused = []
    page.on("response", lambda response: response.status == 403 and refused.append(response.url))

    async for path in each(page, screens | dict.fromkeys(FOR_ADMINS, "is for admins")):
        assert [c for c in await page.evaluate(CONTROLS) if not HARMLESS.match(c)] == [], path
        await expect(page.locator(", ".join(f"a[href='{p}']" for p in FOR_ADMINS))).to_have_count(0)
        for menu in await page.locator("[aria-haspopup]").all():
            viewing = {"Settings", "main", "Show thinking", "Show tool calls"}
            assert set(await items_of(page, menu)) <= viewing, path
    await page.keyboard.press("Control+k")
    await expect(page.get_by_role("option").last).to_have_text("Settings")
    assert refused == []


async def test_an_operator_is_not_offered_an_admins_controls(api, visit, screens):
    async def offered(token):
        page, found = await visit(token=token), set()
        async for _ in each(page, screens):
            found.update(await page.evaluate(CONTROLS))
            for menu in await page.locator("[aria-haspopup]").all():
                found.update(await items_of(page, menu))
        return found

    operator = (await api.intent("token-create", name="o", role="operator"))["token"]

    assert await offered(api.token) - await offered(operator) == {
        *("Delete", "radio:Commands", "Web", "Files"),
        *("Allow all", "Allow none", "weather", "Actions for weather", "Turn off for all agents"),
        *("New budget", "Actions for The whole fleet", "Edit…", "Remove"),
        *("Actions for demo", "Actions for openclaw", "Make the default", "Disconnect", "Remove…"),
        *("With the private facts of", "Connect", "Change"),
        *("Shared memory", "Recall by itself", "Save each exchange"),
    }


async def test_by_keyboard_alone(visit):
    page = await visit()
    keys = page.keyboard

    async def tab_to(name, key="Tab"):
        named = "() => document.activeElement.ariaLabel ?? document.activeElement.textContent"
        for _ in range(40):
            await keys.press(key)
            if await page.evaluate(named) == name:
                return
        pytest.fail(f"{key} never reaches {name}")

    await expect(page.locator(".agent-row")).to_have_count(6)
    await tab_to("Actions for other")
    await keys.press("Enter")
    await expect(page.get_by_role("menuitem", name="Settings")).to_be_focused()
    await keys.press("ArrowDown")
    await keys.press("Enter")
    await expect(field(page, "Name")).to_be_focused()
    await keys.press("Control+a")
    await keys.type("Builder\n")
    await expect(field(page, "Actions for Builder")).to_be_focused()

    await keys.press("Control+k")
    await keys.type("build\n")
    await expect(field(page, "Message")).to_be_focused()
    await keys.type("@exec\n")
    await expect(page.get_by_role("region", name="Approval")).to_be_visible()
    await tab_to("Allow once", "Shift+Tab")
    await keys.press("Enter")
    await expect(page.get_by_role("log")).to_contain_text("Tool said")


async def test_the_theme_follows_the_system_until_one_is_chosen(visit):
    page = await visit("/settings", color_scheme="dark")
    await expect(page.locator("body")).to_have_css("background-color", "rgb(19, 20, 23)")

    await link(page, "This browser").click()
    await page.get_by_role("radio", name="Light").check()
    await page.reload()

    await expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")

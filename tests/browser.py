"""Chromium, as a person uses the console in it."""

import contextlib
import os
import shutil

from playwright.async_api import async_playwright, expect

from tests.waiting import PATIENCE

DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 380, "height": 760}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=PATIENCE * 1000)


@contextlib.asynccontextmanager
async def chromium():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Put Chromium on the PATH, or name it in CHROMIUM."
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


class Tabs:
    """Opens pages, and keeps whatever goes wrong in them."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self.faults = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for context in self._contexts:
            await context.close()

    async def open(self, api, path="/", token=None, url=None, **device):
        """An empty token signs nobody in. `url` is that of a relay in front of the server."""
        url, token = url or api.url, api.token if token is None else token
        context = await self._browser.new_context(base_url=url, **DESK | device)
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        context.on("weberror", lambda error: self.faults.append(error.error.stack))
        context.on("console", self._note)
        context.on("request", lambda request: self._check(request.url, url))
        page = await context.new_page()
        await page.goto(
            f"{path}{'&' if '?' in path else '?'}access_token={token}" if token else path
        )
        return page

    def _note(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def _check(self, asked, ours):
        if not asked.startswith((f"{ours}/", "data:")):
            self.faults.append(f"The page asked for {asked}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def field(within, name):
    return within.get_by_label(name, exact=True)


async def choose(page, menu, item):
    await button(page, menu).click()
    await page.locator(".menu:popover-open button", has_text=item).first.click()


async def submit(page, name, **fields):
    """Fills in the open dialog, and waits for it to close. An underscore stands for a space."""
    dialog = page.get_by_role("dialog")
    await fill(dialog, **fields)
    await button(dialog, name).click()
    await expect(dialog).to_have_count(0)


async def fill(within, **fields):
    for label, value in fields.items():
        control = field(within, label.replace("_", " "))
        is_choice = await control.evaluate("element => element.tagName === 'SELECT'")
        await (control.select_option(value) if is_choice else control.fill(value))


async def say(page, text):
    await field(page, "Message").fill(text)
    await field(page, "Message").press("Enter")

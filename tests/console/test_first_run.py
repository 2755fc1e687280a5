import pytest
from playwright.async_api import expect

from tests.browser import button, choose, field, fill, link, submit
from tests.conftest import GATEWAYS
from tests.fakes.relay import Relay
from tests.runtimes import on
from tests.waiting import free_port

pytestmark = pytest.mark.console


async def test_the_link_signs_in_to_a_demo_that_works(api, visit):
    page = await visit()

    await expect(page).to_have_url(f"{api.url}/")
    await expect(page.get_by_role("region", name="demo").get_by_role("listitem")).to_have_count(4)
    await button(page, "Try an approval").click()
    await button(page, "Allow once").click()
    await expect(page.get_by_role("log")).to_contain_text("You allowed rm -r ./build.")


async def test_signing_in_and_out_by_the_form(api, visit):
    page = await visit("/inbox", token="stale")
    await expect(page.get_by_role("alert")).to_contain_text("link's token is not valid")
    assert "stale" not in page.url

    await field(page, "Token or sign-in link").fill("wrong")
    await button(page, "Sign in").click()
    await expect(page.get_by_text("That token is not valid.")).to_be_visible()
    await field(page, "Token or sign-in link").fill(f" {api.url}/?access_token={api.token} ")
    await button(page, "Sign in").click()
    await expect(page.get_by_role("heading", name="Inbox")).to_be_visible()

    await page.goto("/settings/browser")
    await button(page, "Sign out").click()
    await expect(page.get_by_role("heading", name="Sign in to Clawplane")).to_be_visible()


async def test_each_failure_to_connect_is_explained(api, visit, fake):
    page = await visit()
    await link(page, "Add a runtime").click()

    await fill(page, Name="work", URL=f"127.0.0.1:{free_port()}")
    await button(page, "Connect").click()
    await expect(page.get_by_role("alert")).to_contain_text("Nothing is listening at")
    await fill(page, URL=fake.url, Token="wrong")
    await expect(page.get_by_role("alert")).to_have_count(0)
    await button(page, "Test").click()
    await expect(page.get_by_role("alert")).to_contain_text("gateway.auth.token")
    await fill(page, Name="demo", Token=fake.token)
    await button(page, "Connect").click()
    await expect(page.get_by_role("alert")).to_contain_text("There is a runtime demo already.")
    assert len((await api.ok("GET", "/api/studio/profiles"))["profiles"]) == 1

    await fill(page, Name="work")
    await button(page, "Connect").click()
    await expect(page.get_by_role("region", name="work")).to_contain_text("2 agents")
    await expect(page.get_by_role("region", name="Welcome")).to_have_count(0)


@pytest.mark.parametrize("which", GATEWAYS)
async def test_pairing_a_device(visit, make_gateway, which):
    async with (
        make_gateway(*which, remote=True) as gateway,
        Relay(gateway.port, "X-Forwarded-For: 203.0.113.7") as relay,
    ):
        page = await visit("/settings/new-profile")
        await fill(page, URL=relay.url, Token=gateway.token)
        await button(page, "Connect").click()
        command = await page.get_by_role("region", name="Pairing").locator("pre").inner_text()

        await gateway.run_command(*command.split()[1:])

        await expect(page.get_by_text("It works")).to_be_visible()
        await button(page, "Connect").click()
        await expect(page.get_by_role("region", name="openclaw")).to_contain_text("Connected")


@on("local")
async def test_adding_changing_and_removing_a_runtime(api, visit, runtime):
    page = await visit("/settings/new-profile")
    await page.get_by_role("radio", name="Local model").check()
    await fill(page, URL=runtime.server.url, API_key=runtime.fields["token"])
    await button(page, "Connect").click()
    await expect(page.get_by_role("region", name="local")).to_contain_text("Assistant")

    await link(page, "Settings").click()
    await choose(page, "Actions for local", "Edit")
    await fill(page, Model="echo")  # the saved key is kept
    await button(page, "Save").click()
    await expect(page.get_by_role("heading", name="Fleet")).to_be_visible()
    await link(page, "Settings").click()
    row = page.get_by_role("listitem").filter(has_text="Local model")
    await expect(row).to_contain_text("echo")
    await choose(page, "Actions for local", "Disconnect")
    await expect(row).to_contain_text("Stopped")
    await choose(page, "Actions for local", "Connect")
    await expect(row).to_contain_text("Connected")
    await choose(page, "Actions for local", "Remove")
    await submit(page, "Remove")
    await expect(row).to_have_count(0)

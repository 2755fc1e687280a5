import json

import pytest


@pytest.fixture
async def cli(api, machine):
    machine.reach(api)
    return machine.run


async def test_jobs_and_the_pause(cli):
    await cli("pause", "for", "lunch")
    job_id = (
        await cli("jobs", "submit", "main", "--timeout", "5m", typed="Hi \x1b[2J")
    ).out.strip()

    assert "The fleet is paused (for lunch)." in (await cli("jobs")).out
    assert "cancelled" in (await cli("jobs", "cancel", job_id)).out
    assert (await cli("jobs", "show", job_id, "--wait")).status == 1
    await cli("resume")
    await cli("jobs", "retry", job_id)
    status, out, _ = await cli("jobs", "show", job_id, "--wait")
    assert (status, "You said" in out, "\x1b" in out) == (0, True, False)
    assert json.loads((await cli("jobs", "--state", "failed", "--json")).out)["jobs"] == []


async def test_schedules(cli):
    flags = ("--agent", "main", "--message", "Hi", "--cron", "30 7 * * 1-5", "--catch-up", "10m")

    words, *times = (await cli("schedules", "set", "am", *flags)).out.splitlines()

    assert (words, len(times)) == ("At 07:30 on Monday through Friday (UTC)", 5)
    assert "no time zone 'Mars'" in (await cli("schedules", "set", "am", "--timezone", "Mars")).err
    await cli("schedules", "set", "am", "--disable")
    assert "disabled" in (await cli("schedules")).out
    assert (await cli("schedules", "run", "am")).out.startswith("job-")
    assert (await cli("schedules", "slots", "am")).out == "There are no slots.\n"
    assert (await cli("schedules", "remove", "am")).status == 0


async def test_budgets(cli):
    out = (await cli("budget", "set", "fleet", "day", "--tokens", "5000", "--cost", "2.5")).out

    assert out.splitlines()[1].split() == [
        "fleet",
        "day",
        "ok",
        "0",
        "of",
        "5,000",
        "$0.00",
        "of",
        "$2.50",
    ]
    assert (await cli("budget", "set", "fleet", "day")).out == "There are no budgets.\n"


@pytest.mark.parametrize(("cap", "shown"), [("12345.67", "$12,345.67"), ("0.004", "$0.0040")])
async def test_a_cap_on_money_is_not_rounded_away(cli, cap, shown):
    assert (await cli("budget", "set", "fleet", "day", "--cost", cap)).out.split()[-1] == shown


async def test_a_message_that_is_not_utf_8_is_sent(cli):
    shown = await cli("jobs", "submit", "main", "caf\udce9", "--wait", "--json")

    assert json.loads(shown.out)["job"]["message"] == "caf?"

import re

import pytest


@pytest.fixture
def unit():
    return 1


async def test_pairing_and_deliveries(machine, platform):
    (machine.home / "c.toml").write_text(platform.toml("demo/main"))
    await machine.start("up", "--config", "c.toml")
    await platform.say("Hi", platform.stranger)
    code = re.search(r"code (\w+)", (await platform.shows("pairing code")).text)[1]

    listed, paired = [await machine.run("channels", *words) for words in ((), ("pair", code))]

    assert re.search(
        rf"desk-telegram +polling +demo/main +connected.*1003.*{code}", listed.out, re.S
    )
    assert paired.out == "User 1003 (1003) can now talk on desk-telegram.\n"
    assert (
        "I do not know you" in (await machine.run("channels", "deliveries", "--state", "sent")).out
    )
    assert "connection desk-telegram: polling" in (await machine.run("doctor")).out

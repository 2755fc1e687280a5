"""Each way of reaching a chat platform, for a test to run on."""

import json

import pytest

from tests.fakes.platforms.slack import FakeSlack
from tests.fakes.platforms.telegram import FakeTelegram
from tests.fakes.platforms.whatsapp import FakeWhatsApp

MODES = (
    "slack-socket",
    "slack-webhook",
    "telegram-polling",
    "telegram-webhook",
    "whatsapp-webhook",
)
WEBHOOKS = tuple(mode for mode in MODES if mode.endswith("webhook"))
ONE_OF_EACH = tuple({mode.partition("-")[0]: mode for mode in MODES[::-1]}.values())

_FAKES = {"slack": FakeSlack, "telegram": FakeTelegram, "whatsapp": FakeWhatsApp}


def fake_of(mode, unit):
    name, _, way = mode.partition("-")
    return _FAKES[name](way, unit)


def by(*modes):
    """Runs a test once for each mode, as its `platform` fixture."""
    return pytest.mark.parametrize("platform", modes or MODES, indirect=True)


def saying(text):
    """Has the scripted model say it. A gateway may take runs of spaces out of a message."""
    return "@say " + json.dumps(text).replace("  ", r"\u0020\u0020")

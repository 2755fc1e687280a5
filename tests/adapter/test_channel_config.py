import pytest

from clawplane.cli.config import checked_config
from clawplane.core.errors import Misconfigured


def connection(kind, config):
    return f'[[agents.depot.connections]]\ntype = "{kind}"\nconfig = {{{config}}}\n'


TELEGRAM = connection("telegram", 'botToken = "1:a"')
SCHEDULE = '[[agents.depot.schedules]]\nid = "late"\ntask = "List"\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(text):
        (tmp_path / "lobu.toml").write_text(text)
        return checked_config(tmp_path / "lobu.toml").chats

    monkeypatch.setenv("DEPOT_TOKEN", " xoxb-1\n")
    monkeypatch.setenv("DEPOT_PEOPLE", "+47 912 34 567, 44")
    return read


@pytest.mark.parametrize(
    ("kind", "config", "mode"),
    [
        ("slack", 'botToken = "$DEPOT_TOKEN", signingSecret = "s"', "webhook"),
        ("slack", 'botToken = "b", signingSecret = "s", appToken = "a"', "socket"),
        ("telegram", 'botToken = "1:a", mode = "auto", publicUrl = "https://a.example"', "polling"),
    ],
)
def test_a_mode_that_needs_no_public_url_is_the_default(read, kind, config, mode):
    (found,) = read(connection(kind, config)).channels.connections

    assert (found.id, found.mode, found.agent) == (f"depot-{kind}", mode, "managed/depot")


def test_ids_are_taken_as_people_write_them(read):
    keys = 'accessToken = "a", appSecret = "b", verifyToken = "c", phoneNumberId = 5'

    (found,) = read(
        connection("whatsapp", f'{keys}, allowFrom = "$DEPOT_PEOPLE", approvers = [44]')
    ).channels.connections

    assert (found.allow_from, found.approvers, found.phone_number_id) == (
        ["4791234567", "44"],
        ["44"],
        "5",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (connection("slack", 'botTokn = "x"'), "unknown key 'botTokn'"),
        (
            connection("slack", 'botToken = "$UNSET_ONE"'),
            "botToken is $UNSET_ONE, which is not set",
        ),
        (connection("slack", 'botToken = ""'), "botToken is empty"),
        (connection("slack", 'botToken = "x"'), "lacks appToken"),
        (connection("discord", ""), "'discord'"),
        (
            connection("telegram", 'botToken = "1:a", allowFrom = ["@ann"]'),
            "'@ann', which is no id",
        ),
        (connection("telegram", 'botToken = "1:a", approvers = ["*"]'), "'*', which is no id"),
        (connection("telegram", 'botToken = "1:a", mode = "webhook"'), "lacks publicUrl"),
        (connection("telegram", 'botToken = "1:a", apiUrl = "localhost"'), "apiUrl is no URL"),
        (TELEGRAM.replace("connections", "conections"), "`conections`"),
        (TELEGRAM.replace("config", "confg"), "`confg`"),
        (TELEGRAM * 2, "two connections have the id"),
        (TELEGRAM + TELEGRAM.replace("depot", "other"), "the same bot"),
        (SCHEDULE + 'cron = "61 * * * *"', "the schedule late"),
        (SCHEDULE + 'cron = "@daily"\ndeliver_to = "slack:depot-slack:C1"', "no connection"),
        (TELEGRAM + '[channels]\napprovals_to = "telegram:depot-telegram:1"', "no approvers"),
        ('[channels]\nalerts_webhook = {url = "https://a.example"}', "`secret`"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_a_remedy(read, text, cause):
    with pytest.raises(Misconfigured) as raised:
        read(text)

    assert ("lobu.toml" in raised.value.message, cause in raised.value.message) == (True, True), (
        raised.value
    )
    assert raised.value.remedy

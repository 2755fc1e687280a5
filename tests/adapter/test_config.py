import pytest

from clawplane.adapter.config import read_config
from clawplane.adapter.profile import Profile
from clawplane.core.errors import Misconfigured

CLEAN = '[profiles.home]\nkind = "openclaw"\nurl = "ws://home:18789"\ntoken = "$HOME_TOKEN"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "c.toml").write_bytes(text.encode(encoding))
        return read_config(tmp_path / "c.toml", {"HOME_TOKEN": "secret"})

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("$HOME_TOKEN", "${HOME_TOKEN}"),
        CLEAN.replace('"ws://home:18789"', '" http://HOME:18789/ "'),
        CLEAN.replace('kind = "openclaw"\n', "").replace("ws://", ""),
        CLEAN + '[agents.depot]\nruntime = "home/main"\n[memory.owletto]\nenabled = true\n',
    ],
)
def test_a_file_as_people_write_it(read, text):
    assert read(text).profiles == {"home": Profile("openclaw", "ws://home:18789", "secret")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("token", "tokn"), r"\[profiles.home\].*unknown field `tokn`"),
        (CLEAN.replace("HOME_", "NO_"), r"token is \$NO_TOKEN, which is not set"),
        (CLEAN.replace("profiles", "profile"), "unknown key 'profile'"),
        (CLEAN.replace('"openclaw"', '"claw"'), "kind must be one of"),
        (CLEAN.replace('"$HOME_TOKEN"', "123"), "Expected `str`.*token"),
        (CLEAN.replace('"ws://home:18789"', "ws://home"), "not valid TOML.*line 3"),
        ("[prices.gpt-4.1]\ninput = 2\noutput = 8\n", r'\[prices."gpt-4"\].*unknown field `1`'),
        ('[prices.big]\ninput = "$2"\noutput = 8\n', "Expected `float`.*input"),
        ("[prices.big]\ninput = nan\noutput = 8\n", "Expected `float` >= 0"),
        ("[[profiles]]\n", r"\[profiles.NAME\]"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(Misconfigured, match=f"c.toml.*{message}"):
        read(text)


def test_another_encoding_is_named(read):
    with pytest.raises(Misconfigured, match="not UTF-8"):
        read(CLEAN, "utf-16")

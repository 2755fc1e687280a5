import pytest

from clawplane.adapter.discovery import discover
from clawplane.adapter.profile import Profile
from clawplane.core.errors import Misconfigured

LOCAL = "ws://127.0.0.1:18789"


@pytest.fixture
def find(tmp_path):
    folder = tmp_path / ".openclaw"
    folder.mkdir()
    (folder / ".env").write_text("IN_DOTENV='from dotenv'\n")
    (folder / "gateway.json5").write_text("{port: 1, auth: {token: 'included'}}")

    def find(text, **environ):
        (folder / "openclaw.json").write_text(text, "utf-8")
        return discover({"HOME": str(tmp_path), **environ})

    return find


@pytest.mark.parametrize(
    ("text", "environ", "url", "token"),
    [
        (
            "\ufeff// hi\r\n{gateway: {port: 0x10, auth: {token: 't',},},}",
            {},
            "ws://127.0.0.1:16",
            "t",
        ),
        ("{}", {"OPENCLAW_GATEWAY_TOKEN": "t"}, LOCAL, "t"),
        ("{gateway: {port: 1}}", {"OPENCLAW_GATEWAY_PORT": "2"}, "ws://127.0.0.1:2", ""),
        ("{gateway: {auth: {mode: 'password', token: 't', password: 'p'}}}", {}, LOCAL, "p"),
        ("{gateway: {auth: {token: 'a${T}$${T}'}}}", {"T": "b"}, LOCAL, "ab${T}"),
        ("{gateway: {auth: {token: {source: 'env', id: 'IN_DOTENV'}}}}", {}, LOCAL, "from dotenv"),
        ("{gateway: {$include: './gateway.json5', port: 2}}", {}, "ws://127.0.0.1:2", "included"),
        (
            "{gateway: {mode: 'remote', remote: {url: 'wss://far', token: 't'}}}",
            {},
            "wss://far",
            "t",
        ),
        ("{gateway: {tls: {enabled: true}}}", {}, "wss://127.0.0.1:18789", ""),
    ],
)
def test_openclaws_own_rules(find, tmp_path, text, environ, url, token):
    folder = "" if "remote" in text else str(tmp_path / ".openclaw")

    assert find(text, **environ) == Profile("openclaw", url, token, folder=folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{gateway: ", "openclaw.json"),
        ("{gateway: {auth: {token: '${UNSET}'}}}", "UNSET, which is not set"),
        ("{gateway: {auth: {token: {source: 'exec', id: 'x'}}}}", "'exec' source"),
        ("{$include: 'openclaw.json'}", "include each other"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(find, text, message):
    with pytest.raises(Misconfigured, match=message):
        find(text)


def test_no_file_is_no_gateway(tmp_path):
    assert discover({"HOME": str(tmp_path)}) is None

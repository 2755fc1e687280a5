import pytest

from clawplane.core import callers, slash_commands
from clawplane.core.errors import Forbidden
from clawplane.v1.options_pb2 import ROLE_OPERATOR


@pytest.fixture(autouse=True)
def operator():
    before = callers.current.set(callers.Caller("ann", ROLE_OPERATOR))
    yield
    callers.current.reset(before)


@pytest.mark.parametrize(
    "message",
    [
        "/exec security=full",
        "Please\u00a0/EXEC: ask=off and go",
        "Go /elev full",
        "/ex\x01ec ask=off",
        "  /config set a=1",
        "/new /config set a=1",
        "[Mon 10:00] Ann: /allowlist add x",
        "/restart",
        "! ls",
    ],
)
def test_a_command_that_changes_policy_needs_an_admin(message):
    with pytest.raises(Forbidden, match="needs the admin role"):
        slash_commands.check(message)


@pytest.mark.parametrize(
    "message",
    [
        *("/new", "/think high", "/my-skill go", "/config/app.toml is wrong", "Run it!"),
        *("What does `/exec` do?", "See bin/exec and /executor", "Fix the /login page"),
    ],
)
def test_other_text_passes(message):
    assert slash_commands.check(message) is None

import pytest

from clawplane.core.tool_policy import offers, runs_anything, verdict
from clawplane.v1.proxy_pb2 import Pass

SOME = Pass.Tools(allowed=["Bash(git:*)", "Bash(ls)"], denied=["Bash(git push:*)", "Bash(rm:*)"])


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        *((c, "allow") for c in ("git status", "ls", "git log 2>&1 | git am; ls", "git tag 'a;b'")),
        *((c, "ask") for c in ("gitk", "ls -l", "git st; id", "git st\nid", "git st & id", "")),
        *((c, "ask") for c in ("git $(id)", "git `id`", "git st > a", "git <(id)", "git 'open")),
        *((c, "ask") for c in ("A=1 git st", "git st # '\nid # '", "git \\' ; id ; \\'")),
        *((c, "deny") for c in ("git push", "ls && git  push -f", "/bin/rm a", "echo $(rm a)")),
        *((c, "deny") for c in ("sh -c 'rm a'", "r''m a", "sudo \\rm a")),
    ],
)
def test_each_command_in_a_line_is_checked(command, wanted):
    assert verdict(SOME, command) == wanted


def test_strict_leaves_only_what_is_allowed():
    strict = Pass.Tools(
        allowed=["read", "Bash(ls:*)", "mcp__gh__*"], denied=["*__drop"], strict=True
    )
    names = ("Read", "Write", "Bash", "mcp__gh__list", "mcp__gh__drop", "mcp__other__list")

    assert [name for name in names if offers(strict, name)] == ["Read", "Bash", "mcp__gh__list"]
    assert verdict(strict, "id") == "deny"


def test_commands_go_unchecked_only_if_none_is_denied():
    assert runs_anything(Pass.Tools(allowed=["*"]))
    assert not runs_anything(Pass.Tools(allowed=["*"], denied=["Bash(rm:*)"]))
    assert not runs_anything(Pass.Tools())


@pytest.mark.parametrize("pattern", ["Bash(rm*)", "Bash(rm -rf /*)", "Bash(* -rf:*)"])
def test_a_star_is_any_text(pattern):
    assert verdict(Pass.Tools(allowed=["*"], denied=[pattern]), "ls; rm -rf /workspace") == "deny"
    assert verdict(Pass.Tools(allowed=[pattern]), "rm -rf /workspace") == "allow"

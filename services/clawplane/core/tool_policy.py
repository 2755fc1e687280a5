"""Which tools and commands a managed agent has, by Lobu's patterns. No I/O."""

import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from clawplane.v1.proxy_pb2 import Pass

SHELL = "Bash"
BUILT_IN = ("Read", "Write", "Edit", SHELL, "WebFetch")
# The MCP server that has memory and the fleet.
OWN_SERVER = "clawplane"

_COMMANDS = re.compile(r"bash\((\s*\S.*?)(:\*|\s\*)?\)", re.IGNORECASE)
_MOST_WORDS = 50
# What starts another command, unless it is quoted.
_JOINERS = ";&|\n"
# With these, the words do not show all that a command will do. `2>&1` is the harmless one.
_OPAQUE = re.compile(r"[$`<>(){}#\\]")


def offers(tools: Pass.Tools, name: str) -> bool:
    some_commands = name == SHELL and any(map(_COMMANDS.fullmatch, tools.allowed))
    wanted = not tools.strict or some_commands or _matches(tools.allowed, name)
    return wanted and not _matches(tools.denied, name)


def can_match(pattern: str, servers: Iterable[str]) -> bool:
    start = pattern.lower().partition("*")[0]
    prefixes = (mcp_name(server, "").lower() for server in (OWN_SERVER, *servers))
    of_a_server = any(
        start.startswith(p) or ("*" in pattern and p.startswith(start)) for p in prefixes
    )
    built_in = any(_matches([pattern], name) for name in BUILT_IN)
    return of_a_server or built_in or bool(_COMMANDS.fullmatch(pattern))


def mcp_name(server: str, tool: str) -> str:
    return f"mcp__{server}__{tool}"


def is_pre_approved(tools: Pass.Tools, server: str, tool: str) -> bool:
    return any(f"/mcp/{server}/tools/{name}" in tools.pre_approved for name in (tool, "*"))


def runs_anything(tools: Pass.Tools) -> bool:
    return _matches(tools.allowed, SHELL) and not any(map(_COMMANDS.fullmatch, tools.denied))


def verdict(tools: Pass.Tools, command: str) -> Literal["allow", "deny", "ask"]:
    """A denied command is looked for everywhere, as `sudo` or `sh -c` may stand before it."""
    loose = re.split(r"[\s;&|()`<>{}]+", re.sub(r"""["'\\]""", "", command))
    for denied in _commands(tools.denied, more=True):
        for n, word in enumerate(loose):
            rest = loose[n + 1 : n + _MOST_WORDS]
            if any(denied.fullmatch(" ".join((w, *rest))) for w in (word, word.rpartition("/")[2])):
                return "deny"
    if _matches(tools.allowed, SHELL):
        return "allow"
    allowed, chained = _commands(tools.allowed), _chained(command)
    if chained and all(any(a.fullmatch(" ".join(words)) for a in allowed) for words in chained):
        return "allow"
    return "deny" if tools.strict else "ask"


def _matches(patterns: Iterable[str], name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def _commands(patterns: Iterable[str], more: bool = False) -> list[re.Pattern[str]]:
    """Each `Bash(…)`. With `more`, or its own `:*`, further words may follow."""
    return [
        re.compile(start + r"(?: .*)?" * (more or bool(found[2])), re.DOTALL)
        for found in filter(None, map(_COMMANDS.fullmatch, patterns))
        for start in [".*".join(map(re.escape, " ".join(found[1].split()).split("*")))]
    ]


def _chained(command: str) -> list[list[str]]:
    """The words of each command in a line. Empty if they do not tell what it does."""
    if _OPAQUE.search(command := command.replace(" 2>&1", " ")):
        return []
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_JOINERS)
    lexer.whitespace, lexer.whitespace_split = " \t", True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            commands[-1].append(word) if word.strip(_JOINERS) or not word else commands.append([])
    except ValueError:
        return []
    return list(filter(None, commands))

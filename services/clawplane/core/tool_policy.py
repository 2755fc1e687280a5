"""Which tools and commands a managed agent has, by Lobu's patterns. No I/O."""

import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from clawplane.v1.proxy_pb2 import Pass

SHELL = "Bash"
# The MCP server that has memory and the fleet.
OWN_SERVER = "clawplane"

_COMMANDS = re.compile(r"bash\((.*?)(:\*|\s\*)?\)", re.IGNORECASE)
# What starts another command, unless it is quoted.
_JOINERS = ";&|\n"
# With these, the words do not show all that a command will do. `2>&1` is the harmless one.
_OPAQUE = re.compile(r"[$`<>(){}#\\]")


def offers(tools: Pass.Tools, name: str) -> bool:
    some_commands = name == SHELL and any(map(_COMMANDS.fullmatch, tools.allowed))
    wanted = not tools.strict or some_commands or _matches(tools.allowed, name)
    return wanted and not _matches(tools.denied, name)


def mcp_name(server: str, tool: str) -> str:
    return f"mcp__{server}__{tool}"


def is_pre_approved(tools: Pass.Tools, server: str, tool: str) -> bool:
    return any(f"/mcp/{server}/tools/{name}" in tools.pre_approved for name in (tool, "*"))


def runs_anything(tools: Pass.Tools) -> bool:
    return _matches(tools.allowed, SHELL) and not any(map(_COMMANDS.fullmatch, tools.denied))


def verdict(tools: Pass.Tools, command: str) -> Literal["allow", "deny", "ask"]:
    """A denied command is looked for everywhere, as `sudo` or `sh -c` may stand before it."""
    loose = re.split(r"[\s;&|()`<>{}]+", re.sub(r"""["'\\]""", "", command))
    for denied, _ in _commands(tools.denied):
        places = (n for n, word in enumerate(loose) if denied[0] in (word, word.rpartition("/")[2]))
        if any(loose[n + 1 : n + len(denied)] == denied[1:] for n in places):
            return "deny"
    if _matches(tools.allowed, SHELL):
        return "allow"
    allowed, chained = _commands(tools.allowed), _chained(command)
    if chained and all(
        any((words[: len(start)] if more else words) == start for start, more in allowed)
        for words in chained
    ):
        return "allow"
    return "deny" if tools.strict else "ask"


def _matches(patterns: Iterable[str], name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def _commands(patterns: Iterable[str]) -> list[tuple[list[str], bool]]:
    """The words of each `Bash(…)`, and whether more may follow them."""
    found = filter(None, map(_COMMANDS.fullmatch, patterns))
    return [(match[1].split(), bool(match[2])) for match in found if match[1].strip()]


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

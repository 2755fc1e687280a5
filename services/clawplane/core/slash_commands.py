"""Commands that are typed into a chat. A gateway takes them all for ours, and we are an admin."""

import re

from clawplane.core import callers
from clawplane.v1.options_pb2 import ROLE_ADMIN

# OpenClaw obeys these wherever they stand in a message.
_DIRECTIVES = "exec|elevated|elev"
# And these at its start, which may come after a label or another command.
_COMMANDS = (
    "acp|allowlist|approve|bash|codex|config|crestodian|debug|diagnostics|export[a-z-]*|login|mcp"
    "|openclaw|pair|phone|plugins?|restart|trajectory|update"
)
_FOR_ADMINS = re.compile(
    rf"(?:(?<![^\s\]:])(/(?:{_DIRECTIVES}))|^(?:.*[\]:]| ?/.*)? ?(?<![^\s\]:])(/(?:{_COMMANDS})))"
    r"(?![^\s:@])|\A\s*(!)",
    re.IGNORECASE | re.MULTILINE,
)
# Any command where one can start, and the directives that anyone may give, wherever they stand.
_FOR_ANYONE = re.compile(
    r"(?:(?:^|(?<=[\]:])) ?(?=/[a-z][\w-]*(?![^\s:@]))|(?<=\s)(?=/(?:model|queue|reason(?:ing)?"
    r"|t|think(?:ing)?|v|verbose|trace|fast|status|whoami|id|help|commands)(?![^\s:@])))",
    re.IGNORECASE | re.MULTILINE,
)


def check(message: str) -> None:
    caller = callers.current.get()
    if caller.role < ROLE_ADMIN and (found := _FOR_ADMINS.search(_tidied(message))):
        caller.require(ROLE_ADMIN, f"The gateway's command {found[found.lastindex or 0]}")


def defused(message: str) -> str:
    """For an agent's words, which have no role: each command gets a backtick in front."""
    if not _FOR_ADMINS.search(tidied := _tidied(message)):
        return message
    return re.sub(r"(?<![^\s\]:])(?=/[a-z])|\A(?=\s*!)", "`", tidied, flags=re.IGNORECASE)


def as_words(message: str) -> str:
    """For someone who has no role, and so may give no other command either."""
    message = defused(message)
    words, found = _FOR_ANYONE.subn(r"\g<0>`", _tidied(message))
    return words if found else message


def _tidied(message: str) -> str:
    """As a gateway reads it, with no control characters. Spaces are single, to bound the search."""
    printable = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", "", message)
    return re.sub(r"[^\S\n]+", " ", printable.replace("\ufeff", " ").replace("\r", "\n"))

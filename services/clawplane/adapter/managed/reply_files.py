"""The files that a managed agent's reply names. Outside, a path has its workspace's name in it."""

import posixpath
import re
from collections.abc import Iterable

from clawplane.core import parts
from clawplane.core.errors import InvalidArgument
from clawplane.core.workspaces import WORKSPACE

_ROOT = "/workspaces"


def named(text: str, others: Iterable[str], workspace: str) -> str:
    """Whatever a sandbox writes, it can name only what is its own."""
    paths = [*(part.text for part in parts.media_in(text)), *others]
    lines = dict.fromkeys(f"MEDIA:{_outside(' '.join(p.split()), workspace)}" for p in paths[:20])
    if not lines:
        return text
    if any(parts.media_in(text := parts.without_media(text))):  # more than are read at once
        text = re.sub("(?i)(?<=MEDIA):", "\u2060:", text)
    return "\n".join(filter(None, (text, *lines)))


def locate(path: str) -> tuple[str, str]:
    """Returns the workspace, and the path in its sandbox."""
    workspace, slash, inside = path.removeprefix(f"{_ROOT}/").partition("/")
    if not (path.startswith(_ROOT) and slash):
        raise InvalidArgument("It is not in the agent's workspace.", field="path")
    return workspace, f"/{inside}"


def _outside(path: str, workspace: str) -> str:
    if path.startswith(("http://", "https://")):
        return path
    inside = posixpath.normpath(posixpath.join(WORKSPACE, path.removeprefix("file://")))
    return f"{_ROOT}/{workspace}{inside}"

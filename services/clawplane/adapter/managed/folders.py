"""An agent's own folder, and the skills there and in the project's."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from clawplane.adapter.config_values import convert
from clawplane.core.errors import Misconfigured
from clawplane.core.files import read_text
from clawplane.core.workspaces import SKILLS
from clawplane.v1.worker_pb2 import WorkResponse

IDENTITY_FILES = ("IDENTITY.md", "SOUL.md", "USER.md", "AGENTS.md")

_MAX_BYTES, _MAX_FILES = 16 * 2**20, 2000
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_LEFT_OUT = ("node_modules", "__pycache__")


class Network(msgspec.Struct, forbid_unknown_fields=True):
    allow: list[str] = []
    deny: list[str] = []


class Needs(msgspec.Struct, rename="camel"):
    """What a skill's front matter adds to its agent."""

    name: str = ""
    description: str = ""
    mcp_servers: dict[str, dict[str, Any]] | None = None
    nix_packages: list[str] | None = None
    network: Network | None = None


class Skill(NamedTuple):
    path: Path
    needs: Needs
    files: list[WorkResponse.File]


def identity_of(folder: Path | None) -> dict[str, str]:
    """A file that is missing is empty, so that it replaces an old copy."""
    found = {file.name.upper(): file for file in folder.iterdir()} if folder else {}
    return {n: read_text(found[n.upper()]) if n.upper() in found else "" for n in IDENTITY_FILES}


def skills_in(*folders: Path) -> list[Skill]:
    """Of two with one name, the later folder's counts."""
    paths = {
        path.parent.name: path for folder in folders for path in sorted(folder.glob("*/SKILL.md"))
    }
    skills, size, count = [], 0, 0
    for path in paths.values():
        skills.append(skill := Skill(path, _needs_of(path), []))
        for file in _files_in(path.parent):
            size, count = size + file.stat().st_size, count + 1
            if size > _MAX_BYTES or count > _MAX_FILES:
                raise Misconfigured(
                    f"With {file}, an agent's skills have over {_MAX_FILES:,} files or"
                    f" {_MAX_BYTES // 2**20} MiB.",
                    remedy="Keep large data elsewhere.",
                )
            skill.files.append(
                WorkResponse.File(
                    path=f"{SKILLS}/{file.relative_to(path.parent.parent)}",
                    content=read_text(file).encode() if file == path else file.read_bytes(),
                    executable=os.access(file, os.X_OK),
                )
            )
    return skills


def _needs_of(path: Path) -> Needs:
    import yaml

    found = _FRONT_MATTER.match(read_text(path))
    try:
        return convert((found and yaml.safe_load(found[1])) or {}, Needs, str(path))
    except yaml.YAMLError as error:
        message = f"{path}: its front matter is not valid YAML: {' '.join(str(error).split())}."
        raise Misconfigured(message, remedy="Quote a value that has a colon in it.") from None


def _files_in(folder: Path) -> Iterator[Path]:
    """Hidden files stay behind, as `.env` is one. So do links that lead out of the skill."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _LEFT_OUT)
        for file in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if file.is_file() and file.resolve().is_relative_to(folder.resolve()):
                yield file

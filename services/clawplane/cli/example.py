"""The project that `clawplane init` writes."""

import json
import re
import shlex
from pathlib import Path

from clawplane.adapter.managed import providers
from clawplane.core.errors import Conflict, InvalidArgument
from clawplane.core.files import write_private

_MODELS = {"openai": "gpt-4.1-mini", "claude": "claude-sonnet-4-5", "gemini": "gemini-2.5-flash"}

_CONFIG = """\
# docs/managed.md has all the keys.

[agents.assistant]
name = "Assistant"
dir = "./agents/assistant"

[[agents.assistant.providers]]
{provider}

# It can reach these hosts, and no others.
[agents.assistant.network]
allowed = ["*.wikipedia.org"]

# Any other command waits for your approval.
[agents.assistant.tools]
allowed = ["Bash(ls:*)", "Bash(cat:*)", "Bash(date:*)"]

# To talk to it on Telegram, as docs/channels.md describes:
# [[agents.assistant.connections]]
# type = "telegram"
# config = {{ botToken = "$TELEGRAM_BOT_TOKEN" }}

# It recalls what it has learnt before each reply.
[memory.owletto]
enabled = true
"""
_FILES = {
    "agents/assistant/IDENTITY.md": "You are Assistant, a colleague who gets small jobs done.\n",
    "agents/assistant/SOUL.md": "Be brief and exact. Say so when you do not know.\n",
    "agents/assistant/USER.md": "The people who write to you work in one team.\n",
    "skills/notes/SKILL.md": """\
---
name: notes
description: Keeps a list of notes. Use it when someone asks you to note or list something.
---

Notes are in `notes.md` in your workspace, one to a line, with the newest last.
""",
}


def write(folder: Path, provider: str, model: str, base_url: str) -> None:
    """It replaces no file that is there."""
    provider = provider.strip().lower()
    if not re.fullmatch(providers.ID, provider):
        raise InvalidArgument("--provider must be one word, such as openai.")
    variable = f"{provider.replace('claude', 'anthropic').upper().replace('-', '_')}_API_KEY"
    keys = {"id": provider, "model": model or _MODELS.get(provider, "")}
    keys |= {"base_url": base_url} if base_url else {"key": f"${variable}"}
    if lack := providers.lack_of(providers.Provider(**keys)):  # type: ignore[arg-type]
        raise InvalidArgument(f"For {provider}, {lack}", remedy="See --base-url and --model.")
    lines = "\n".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in keys.items())
    files = {"clawplane.toml": _CONFIG.format(provider=lines), **_FILES}
    if taken := next((name for name in files if (folder / name).exists()), None):
        raise Conflict(f"{folder / taken} is there already.", remedy="Name another folder.")
    files |= {".env": "" if base_url else f"{variable}=\n"}
    for name, text in files.items():
        if not (folder / name).exists():
            write_private(folder / name, text.encode(), 0o600 if name == ".env" else 0o644)
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write("\n" * bool(ignored.tell()) + ".env\n")
    steps = [
        *[f"Put your key in {folder / '.env'}, as {variable}=..."] * (not base_url),
        "clawplane worker install",
        f"clawplane up --config {shlex.quote(str(folder / 'clawplane.toml'))}",
        "clawplane chat managed/assistant",
    ]
    print("The project is written. Next:", *steps, sep="\n  ")

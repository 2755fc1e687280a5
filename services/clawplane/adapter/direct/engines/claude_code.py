"""Claude Code, through its SDK. Each run has a process of its own, which resumes the session."""

import asyncio
import json
import os
import re
import shlex
import shutil
import sys
import uuid
from collections import deque
from contextlib import nullcontext, suppress
from pathlib import Path

import claude_agent_sdk as sdk
import psutil

from clawplane.adapter.direct.engine import Builtin, Catalog, Engine, Failure, Place
from clawplane.adapter.direct.engines import anthropic, attached, keeper, web
from clawplane.adapter.direct.engines.claude_run import ClaudeRun, tools_for
from clawplane.adapter.direct.engines.claude_sandbox import BASE_URL, Confinement
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.trouble import Trouble
from clawplane.core.errors import Misconfigured
from clawplane.core.files import write_private
from clawplane.core.sandbox import launcher, walls

# All that the child inherits.
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
_PROXY = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
_SWITCHES = (
    *("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"),
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
)
# Left to itself, it deletes sessions after 30 days.
_SETTINGS = json.dumps({"cleanupPeriodDays": 36_500})
_UUID = re.compile(r"[0-9a-f-]{36}")
_MAX_MESSAGE_BYTES = 32 * 2**20
_INTERRUPT_SECONDS = 3


class ClaudeCode(Engine):
    at_once = 8  # each takes some 150 MB
    probe_every_seconds = 300

    def __init__(self, place: Place) -> None:
        self._profile = place.profile
        self._folder = place.folder.absolute()
        self._web = web.Web(place, anthropic.headers_for(place.profile))
        bundled = Path(sdk.__file__).with_name("_bundled") / "claude"
        self._program = str(bundled) if bundled.exists() else shutil.which("claude")
        self._launcher: Path | None = None
        self._parts = place.managed if walls.is_installed() else None

    async def probe(self) -> Catalog:
        if not self._program:
            remedy = "Its SDK has no build for this machine, so put `claude` on the PATH."
            raise Trouble("not_installed", "Claude Code was not found.", remedy, pause=3600)
        if self._profile.folder and not await asyncio.to_thread(
            os.path.isdir, self._profile.folder
        ):
            error = f"There is no folder {self._profile.folder}."
            raise Trouble("no_folder", error, "Make it, or correct the profile's folder.")
        try:
            if self._parts:
                await asyncio.to_thread(walls.check)
        except Misconfigured as error:
            raise Trouble("no_sandbox", error.message, error.remedy, pause=10) from None
        models = await anthropic.list_models(self._web, self._profile)
        return Catalog([Builtin(name="Claude Code")], models)

    async def answer(self, turn: Turn) -> None:
        if not _UUID.fullmatch(turn.session.their_id):
            await turn.remember(their_id=str(uuid.uuid4()))
        complaints: deque[str] = deque(maxlen=3)
        confinement = self._parts and Confinement(self._parts, self._profile, turn)
        options = await asyncio.to_thread(self._options, turn, confinement)
        message = await asyncio.to_thread(self._with_files, turn)
        run = ClaudeRun(turn, str(options.cwd), counts=not confinement)
        options.can_use_tool, options.stderr = run.can_use_tool, complaints.append
        options.mcp_servers = run.servers()
        options.hooks = {
            "PreToolUse": [sdk.HookMatcher("Bash|WebFetch|WebSearch", [run.always_ask])]
        }
        try:
            with confinement.opened() if confinement else nullcontext():
                async with sdk.ClaudeSDKClient(options) as client:
                    await client.query(message)
                    turn.stop = lambda: _interrupt(client)
                    await run.follow(client.receive_response())
        except sdk.ClaudeSDKError as error:
            await turn.spend()
            raise Failure(f"Claude Code failed: {error} {' '.join(complaints)}"[:2000]) from None

    async def aclose(self) -> None:
        await self._web.aclose()

    def _options(self, turn: Turn, confinement: Confinement | None) -> sdk.ClaudeAgentOptions:
        """Also makes the files and folders that they name."""
        agent, session, level = turn.agent, turn.session.their_id, turn.session.thinking_level
        own = self._folder / agent.id
        write_private(own / "instructions.md", agent.instructions.encode())
        # It reads its own records without asking, so each session has them to itself.
        records, inputs, home = own / "sessions" / session, own / "input" / session, own / "home"
        for folder in (home, own / "workspace", records, inputs):
            folder.mkdir(parents=True, exist_ok=True)
        known = any(records.glob(f"projects/*/{session}.jsonl"))
        cwd, env = Path(self._profile.folder or own / "workspace"), _settings(home, records)
        if confinement:
            env |= {"ANTHROPIC_BASE_URL": BASE_URL, keeper.KEY: walls.PLACEHOLDER}
            readable = (inputs, own / "instructions.md")
            env = confinement.environment(self._program or "", env, (cwd, home, records), readable)
        else:
            env |= {"ANTHROPIC_BASE_URL": self._profile.url, keeper.KEY: self._profile.token}
        return sdk.ClaudeAgentOptions(
            cli_path=self._launch_script(),
            cwd=cwd,
            env=self._inherited() | env,
            add_dirs=[inputs],
            resume=session if known else None,
            session_id=None if known else session,
            model=turn.model or None,
            thinking={"type": "disabled"} if level == "off" else None,
            effort=None if level in (None, "off") else "low" if level == "minimal" else level,  # type: ignore[arg-type]
            system_prompt={"type": "preset", "preset": "claude_code", "snapshot": False},
            extra_args={"append-system-prompt-file": str(own / "instructions.md")},
            tools=tools_for(agent.permissions),
            permission_mode="default",
            # Settings files can hold hooks and standing permissions, and the agent can write them.
            setting_sources=[],
            settings=_SETTINGS,
            strict_mcp_config=True,
            # Else `@path` in a message reads that file, and `/clear` is obeyed.
            verbatim_prompts=True,
            include_partial_messages=True,
            max_buffer_size=_MAX_MESSAGE_BYTES,
        )

    def _with_files(self, turn: Turn) -> str:
        """Writes them where it may read without asking, and names them."""
        folder = self._folder / turn.agent.id / "input" / turn.session.their_id
        paths = [folder / uuid.uuid4().hex[:8] / attached.safe_name(file) for file in turn.files]
        for path, file in zip(paths, turn.files, strict=True):
            write_private(path, file.content)
        return "\n".join([turn.message, *map(attached.line_for, paths)])

    def _inherited(self) -> dict[str, str]:
        """The SDK only adds to our environment, so the rest is made empty, and dropped later."""
        kept = _INHERITED + _PROXY * self._profile.url.startswith("https:")
        return {name: value if name in kept else "" for name, value in os.environ.items()}

    def _launch_script(self) -> Path:
        """The SDK runs one file, with no arguments of ours."""
        if self._launcher is None:
            libraries = f"PYTHONPATH={shlex.quote(str(Path(psutil.__file__).parents[1]))}"
            command = shlex.join([sys.executable, "-P", keeper.__file__, self._program or ""])
            line = (
                f"exec {shlex.join(launcher.COMMAND)}"
                if self._parts
                else f"{libraries} exec {command}"
            )
            script = self._folder / ".launch"
            write_private(script, f'#!/bin/sh\n{line} "$@"\n'.encode(), 0o700)
            self._launcher = script
        return self._launcher


def _settings(home: Path, records: Path) -> dict[str, str]:
    return {
        **dict.fromkeys(_SWITCHES, "1"),
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(records),
        "CLAUDE_CODE_TMPDIR": str(records),
        "CLAUDE_CODE_MAX_RETRIES": "3",
    }


async def _interrupt(client: sdk.ClaudeSDKClient) -> None:
    """A process that does not obey is ended all the same."""
    with suppress(TimeoutError, sdk.ClaudeSDKError):
        async with asyncio.timeout(_INTERRUPT_SECONDS):
            await client.interrupt()

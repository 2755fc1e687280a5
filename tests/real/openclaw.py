"""Runs a real OpenClaw gateway on loopback, wired to the scripted model.

OpenClaw is installed with npm into the user's cache folder on first use, and so is Node, with
micromamba, if the one on PATH does not fit. The gateway inherits no environment and has its own
HOME.
"""

import asyncio
import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import aiohttp

from tests.waiting import free_port

VERSIONS = {3: "2026.5.7", 4: "2026.9.6"}

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "real-openclaw"
_QUIET = (
    "DISABLE_BONJOUR",
    "NO_AUTO_UPDATE",
    "NO_RESPAWN",
    "OFFLINE",
    "SKIP_CANVAS_HOST",
    "SKIP_GMAIL_WATCHER",
)


class RealGateway:
    def __init__(self, protocol, home, model_url, auth="token", trusted_proxies=()):
        self.protocol = protocol
        self.token = f"real-gateway-secret-{protocol}"
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}"
        self.home = home
        self._model_url = model_url
        self._process = None
        self._path, self._entry = _install(VERSIONS[protocol])
        for name in (".openclaw", "tmp"):
            (home / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        config = self._config()
        config["gateway"] |= {
            "auth": {"mode": auth, auth: self.token},
            "trustedProxies": list(trusted_proxies),
        }
        (home / ".openclaw/openclaw.json").write_text(json.dumps(config, indent=2))

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop(crash=True)

    async def start(self):
        with (self.home / "gateway.log").open("a") as log:
            self._process = await self._spawn("gateway", "run", stdout=log, stderr=log)
        async with aiohttp.ClientSession() as http, asyncio.timeout(240):
            while self._process.returncode is None:
                with contextlib.suppress(aiohttp.ClientError):
                    async with http.get(f"http://127.0.0.1:{self.port}/readyz") as response:
                        if response.ok:
                            return
                await asyncio.sleep(0.2)
        raise RuntimeError((self.home / "gateway.log").read_text()[-3000:])

    async def stop(self, crash=False):
        with contextlib.suppress(ProcessLookupError, TimeoutError):
            if not crash:
                os.killpg(self._process.pid, signal.SIGTERM)
                await asyncio.wait_for(self._process.wait(), 30)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        await self._process.wait()

    async def run_command(self, *words):
        """Runs `openclaw` as an operator would on the gateway's host."""
        process = await self._spawn(*words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output, _ = await process.communicate()
        assert process.returncode == 0, output.decode()

    def ran_command(self):
        """Whether the scripted command has run since this was last asked."""
        files = [
            *self.home.glob("workspace/approved.txt"),
            *self.home.glob(".openclaw/*/approved.txt"),
        ]
        for file in files:
            file.unlink()
        return bool(files)

    async def _spawn(self, *words, **streams):
        environment = {
            "PATH": self._path,
            "HOME": str(self.home),
            "TMPDIR": f"{self.home}/tmp",
            "NODE_COMPILE_CACHE": str(_CACHE / "compile-cache"),
            "DO_NOT_TRACK": "1",
            "HTTP_PROXY": self._model_url,
            "HTTPS_PROXY": self._model_url,
            "NO_PROXY": "127.0.0.1,localhost",
            "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
            **{f"OPENCLAW_{name}": "1" for name in _QUIET},
        }
        return await asyncio.create_subprocess_exec(
            *(shutil.which("node", path=self._path), self._entry, *words),
            cwd=self.home,
            env=environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            **streams,
        )

    def _config(self):
        model = {"id": "echo", "name": "Echo", "contextWindow": 200000, "maxTokens": 4096}
        provider = {
            "baseUrl": f"{self._model_url}/v1",
            "apiKey": "placeholder",
            "api": "openai-completions",
            "models": [model],
        }
        defaults = {
            "model": {"primary": "scripted/echo"},
            "heartbeat": {"every": "0m"},
            "workspace": f"{self.home}/workspace",
        }
        config = {
            "gateway": {"mode": "local", "bind": "loopback", "port": self.port},
            "discovery": {"mdns": {"mode": "off"}},
            "update": {"checkOnStart": False},
            "logging": {"file": "${HOME}/openclaw.log"},
            "browser": {"enabled": False},
            "plugins": {"allow": ["memory-core"], "slots": {"memory": "none"}},
            "models": {"mode": "replace", "providers": {"scripted": provider}},
            "agents": {"defaults": defaults},
            "tools": {"exec": {"host": "gateway"}},
        }
        if self.protocol == 4:  # each release rejects the other's keys
            config["telemetry"] = {"enabled": False}
            config["models"]["catalogRefresh"] = {"enabled": False}
            config["tools"]["exec"]["mode"] = "ask"
            config["tools"]["toolSearch"] = False  # so that the model sees every tool it has
        else:
            config["models"]["pricing"] = {"enabled": False}
            config["tools"]["exec"] |= {"security": "allowlist", "ask": "on-miss"}
        return config


def _install(version):
    """Returns a PATH that holds a fitting Node, and OpenClaw's entry script."""
    path, prefix = os.environ["PATH"], _CACHE / f"openclaw-{version}"
    found = subprocess.getoutput("node --version") if shutil.which("node") else "v0"
    node = tuple(map(int, found.lstrip("v").split(".")))
    _CACHE.mkdir(parents=True, exist_ok=True)
    with (_CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ((24, 16) <= node < (25,) or node >= (26, 1)):
            folder = _CACHE / "node24"
            if not folder.exists() and not shutil.which("micromamba"):
                raise RuntimeError("Put Node 24.16+ or micromamba on PATH.")
            create = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge"]
            _install_once(folder, [*create, "nodejs>=24.16,<25"], path)
            path = f"{folder / 'bin'}{os.pathsep}{path}"
        npm = ["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", "--ignore-scripts"]
        _install_once(prefix, [*npm, f"openclaw@{version}"], path)
    return path, prefix / "node_modules/openclaw/openclaw.mjs"


def _install_once(folder, command, path):
    if not (folder / ".installed").exists():
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(command, env={**os.environ, "PATH": path}, check=True)
        (folder / ".installed").touch()

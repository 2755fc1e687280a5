"""Runs a real OpenClaw gateway, wired to the scripted model.

OpenClaw is installed with npm, and Node with micromamba if the one on PATH does not fit.
"""

import json
import os
import shutil
import subprocess

from tests.real.programs import Program, cache, from_conda, install_once
from tests.waiting import free_port

VERSIONS = {3: "2026.5.7", 4: "2026.9.6"}

_QUIET = (
    "DISABLE_BONJOUR",
    "NO_AUTO_UPDATE",
    "NO_RESPAWN",
    "OFFLINE",
    "SKIP_CANVAS_HOST",
    "SKIP_GMAIL_WATCHER",
)


class RealGateway(Program):
    def __init__(self, protocol, home, model_url, auth="token", trusted_proxies=()):
        super().__init__(home, free_port(), "/readyz")
        self.protocol = protocol
        self.token = f"real-gateway-secret-{protocol}"
        self.url = f"ws://127.0.0.1:{self.port}"
        self._model_url = model_url
        path, entry = _install(VERSIONS[protocol])
        self._openclaw = [shutil.which("node", path=path), entry]
        self.command = [*self._openclaw, "gateway", "run"]
        self.environment = {
            **self.fenced(path, model_url),
            "NODE_COMPILE_CACHE": str(cache("openclaw") / "compile-cache"),
            "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
            **{f"OPENCLAW_{name}": "1" for name in _QUIET},
        }
        (home / ".openclaw").mkdir(mode=0o700, exist_ok=True)
        config = self._config()
        config["gateway"] |= {
            "auth": {"mode": auth, auth: self.token},
            "trustedProxies": list(trusted_proxies),
        }
        (home / ".openclaw/openclaw.json").write_text(json.dumps(config, indent=2))

    async def run_command(self, *words):
        """Runs `openclaw` as an operator would on the gateway's host."""
        process = await self.spawn(
            *self._openclaw, *words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output, _ = await process.communicate()
        assert process.returncode == 0, output.decode()

    def _config(self):
        model = {"id": "echo", "name": "Echo", "contextWindow": 200000, "maxTokens": 4096}
        provider = {
            "baseUrl": f"{self._model_url}/v1",
            "apiKey": "placeholder",
            "api": "openai-completions",
            "models": [model, {**model, "id": "other", "reasoning": True}],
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
    path, prefix = os.environ["PATH"], cache("openclaw") / f"openclaw-{version}"
    found = subprocess.getoutput("node --version") if shutil.which("node") else "v0"
    node = tuple(map(int, found.lstrip("v").split(".")))
    if not ((24, 16) <= node < (25,) or node >= (26, 1)):
        path = f"{from_conda(cache('openclaw') / 'node24', 'nodejs>=24.16,<25')}{os.pathsep}{path}"
    npm = ["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", "--ignore-scripts"]
    install_once(prefix, [*npm, f"openclaw@{version}"], path=path)
    return path, prefix / "node_modules/openclaw/openclaw.mjs"

"""Runs Hermes' real API server on loopback, wired to the scripted model."""

import json
import os
import sys

from tests.real.programs import Program, cache, install_once
from tests.waiting import free_port

VERSION = "0.19.0"


class RealHermes(Program):
    def __init__(self, home, model_url, approval_seconds=120):
        super().__init__(home, free_port(), "/health")
        self.url, self.token = f"http://127.0.0.1:{self.port}", "real-hermes-secret-key"
        folder = cache("hermes") / VERSION
        pip = [folder / "bin/pip", "install", "--quiet", f"hermes-agent=={VERSION}", "aiohttp"]
        install_once(folder, [sys.executable, "-m", "venv", folder], pip)
        self.command = [folder / "bin/hermes", "gateway", "run"]
        self.environment = {
            **self.fenced(os.defpath, model_url),
            "HERMES_HOME": str(home / ".hermes"),
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "API_SERVER_ENABLED": "true",
            "API_SERVER_HOST": "127.0.0.1",
            "API_SERVER_PORT": str(self.port),
            "API_SERVER_KEY": self.token,
        }
        model = {"provider": "custom", "default": "scripted", "context_length": 128_000}
        config = {
            "model": {**model, "base_url": f"{model_url}/v1", "api_key": "placeholder"},
            "approvals": {"mode": "manual", "timeout": approval_seconds},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
            "curator": {"enabled": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "platform_toolsets": {"api_server": ["terminal"]},
        }
        (home / ".hermes").mkdir(mode=0o700)
        (home / ".hermes/config.yaml").write_text(json.dumps(config))

"""Runs llama-server, from conda-forge, with a real small model."""

import os
import sys
from pathlib import Path

from tests.real.programs import Program, cache, from_conda, install_once
from tests.waiting import free_port


class RealLlama(Program):
    def __init__(self, home, context):
        super().__init__(home, free_port(), "/health")
        self.url, self.token = f"http://127.0.0.1:{self.port}", "real-llama-key"
        programs = from_conda(cache("llama") / "cpp", "llama.cpp=*=cpu*")
        tools = cache("llama") / "smol"
        install_once(
            tools,
            [sys.executable, "-m", "venv", tools],
            [tools / "bin/pip", "install", "--quiet", "gguf", "huggingface_hub"],
            [
                tools / "bin/python",
                Path(__file__).with_name("smol_to_gguf.py"),
                tools / "smol.gguf",
            ],
        )
        self.environment = {"PATH": os.defpath, "HOME": str(home)}
        self.command = [
            *(programs / "llama-server", "--model", tools / "smol.gguf", "--alias", "smol"),
            *("--host", "127.0.0.1", "--port", str(self.port), "--api-key", self.token),
            *("--ctx-size", str(context), "--parallel", "1", "--temp", "0"),
            *("--jinja", "--offline", "--no-webui"),
        ]

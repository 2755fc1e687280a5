"""How a command finds the Clawplane that runs from a state folder."""

import os
from pathlib import Path

DEFAULT_STATE_DIR = Path("~/.clawplane")
TOKEN_FILE = "admin-token"
ADDRESS_FILE = "grpc-address"
STUDIO_IMPORTED_FILE = "studio-imported"
STUDIO_FOLDER = "openclaw-studio"
DEFAULT_ADDRESS = "127.0.0.1:7781"


def token_in_environment() -> str:
    return (os.environ.get("CLAWPLANE_TOKEN") or os.environ.get("STUDIO_ACCESS_TOKEN", "")).strip()


def redis_url() -> str:
    return os.environ.get("CLAWPLANE_REDIS_URL", "").strip()

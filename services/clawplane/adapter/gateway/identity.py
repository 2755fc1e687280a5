"""The device that gateways know us as: an Ed25519 key, and the tokens that pairing earned it."""

import base64
import hashlib
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from clawplane.adapter.settings import SettingsFile
from clawplane.core.errors import Misconfigured
from clawplane.core.files import read_or_create

FILE_NAME = "device-key"


class Device:
    def __init__(self, state_dir: Path, settings: SettingsFile) -> None:
        path = state_dir / FILE_NAME
        seed = read_or_create(path, lambda: Ed25519PrivateKey.generate().private_bytes_raw().hex())
        try:
            self._key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
        except ValueError:
            raise Misconfigured(
                f"{path} is damaged.",
                remedy="Restore it, or delete it and pair with remote gateways again.",
            ) from None
        public = self._key.public_key().public_bytes_raw()
        self.id = hashlib.sha256(public).hexdigest()
        self.public_key = _base64url(public)
        self._settings = settings

    def sign(self, text: str) -> str:
        return _base64url(self._key.sign(text.encode()))

    def token_for(self, url: str) -> str:
        return self._settings.current.device_tokens.get(url, "")

    async def keep_token(self, url: str, token: str) -> None:
        if token != self.token_for(url):
            await self._settings.change(
                lambda settings: settings.device_tokens.update({url: token})
            )


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

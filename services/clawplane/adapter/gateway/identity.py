"""The device that gateways know us as: an Ed25519 key, and the tokens that pairing earned it."""

import base64
import hashlib
import logging
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from clawplane.adapter.settings import Settings, SettingsFile
from clawplane.core.errors import Misconfigured, ServiceUnavailable
from clawplane.core.files import read_or_create

logger = logging.getLogger(__name__)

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
        def edit(settings: Settings) -> None:
            settings.device_tokens[url] = token

        if token != self.token_for(url):
            try:
                await self._settings.change(edit)
            except ServiceUnavailable as error:  # the profile's own token still gets us in
                logger.warning("The device token of %s was not saved: %s", url, error)


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

"""HTTP to one platform, and what each way of failing says about whether a message was sent."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
import msgspec

from clawplane.channels.refusals import Doubt, Later, Refused
from clawplane.core import openclaw
from clawplane.core.attachments import MAX_BYTES, TOO_LARGE
from clawplane.core.openclaw import Json
from clawplane.core.version import version

_SECONDS, _FILE_SECONDS, _CONNECT_SECONDS = 20, 120, 5
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_LONGEST_WAIT_SECONDS = 3600

# It logs every URL, and Telegram's hold the token.
logging.getLogger(httpx2.__name__).setLevel(logging.WARNING)


class Answer(NamedTuple):
    status: int
    content: bytes

    @property
    def json(self) -> Json:
        return openclaw.read(self.content, Json) or {}


class Web:
    def __init__(self, name: str, url: str, secrets: Iterable[str]) -> None:
        """It is made on a thread, as it loads the certificates."""
        self.name, self.url = name, url
        self._secrets = [secret for secret in secrets if secret]
        secure = url.startswith("https:")
        self._client = httpx2.AsyncClient(
            headers={"user-agent": f"clawplane/{version()}"},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=16),
            # A proxy is used only where it cannot read the token. Redirects are never followed.
            trust_env=secure,
            verify=secure,
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def request(
        self, verb: str, url: str, token: str = "", wait: float = 0, **options: Any
    ) -> Answer:
        """Raises unless the status is the platform's to explain. `wait` is for a long poll."""
        headers = {"authorization": f"Bearer {token}"} if token else {}
        headers |= options.pop("headers", {})
        if "json" in options:
            headers["content-type"] = "application/json; charset=utf-8"
            options["content"] = msgspec.json.encode(options.pop("json"))
        seconds = wait + (_FILE_SECONDS if verb == "GET" or "files" in options else _SECONDS)
        timeout, content = httpx2.Timeout(None, connect=_CONNECT_SECONDS), bytearray()
        try:
            async with (
                asyncio.timeout(seconds),
                self._client.stream(verb, url, headers=headers, timeout=timeout, **options) as got,
            ):
                async for chunk in got.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_BYTES:
                        raise Refused(TOO_LARGE)
        except _UNSENT as error:
            raise Later(self.masked(f"{self.name} cannot be reached: {error}.")) from None
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise Refused(f"{self.name} gave an address that is no URL.") from None
        except (httpx2.HTTPError, TimeoutError):
            raise Doubt(f"{self.name} did not answer.") from None
        answer = Answer(got.status_code, bytes(content))
        if answer.status == 429:
            asked = (answer.json.get("parameters") or {}).get("retry_after")
            raise Later(
                f"{self.name} asks us to slow down.",
                _seconds(asked or got.headers.get("retry-after")),
            )
        if answer.status >= 500:
            # Only 503 says that nothing was done.
            kind = Later if answer.status == 503 else Doubt
            raise kind(f"{self.name} answered {answer.status}.")
        return answer

    async def fetch(self, url: str, token: str = "", domains: tuple[str, ...] = ()) -> bytes:
        """A file's address comes in a message, and the token goes only to the platform's own."""
        parts = urlsplit(url)
        trusted = parts.scheme == "https" and f".{parts.hostname}".endswith(domains)
        if not (trusted or parts[:2] == urlsplit(self.url)[:2]):
            raise Refused(f"It is not on {self.name}.")
        if (answer := await self.request("GET", url, token)).status != 200:
            raise Refused(f"{self.name} answered {answer.status}.")
        return answer.content

    def masked(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text[:500]


def _seconds(asked: object) -> float:
    return min(int(str(asked)), _LONGEST_WAIT_SECONDS) if str(asked).isdecimal() else 1

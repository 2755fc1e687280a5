"""HTTP to one runtime: its key, bounds on what it sends, and its errors in our words."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager
from typing import Any, TypeVar

import httpx2
import msgspec

from clawplane.adapter import trouble
from clawplane.adapter.direct.engine import Broken, Failure, Place, Unsent
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.trouble import Trouble
from clawplane.adapter.urls import with_version
from clawplane.core import openclaw
from clawplane.core.backoff import backoff
from clawplane.core.version import version

T = TypeVar("T")

# A large model on a small machine can take minutes over its first word.
SILENCE_SECONDS = 600.0

_CONNECT_SECONDS = 10
_MAX_BYTES = 16 * 2**20
_MAX_STREAM_BYTES = 64 * 2**20
_MAX_ERROR_LENGTH = 1000
_ATTEMPTS = 4
_LONGEST_WAIT_SECONDS = 60
_CHECK_URL = (
    "Check that the profile's URL is the server's, with http:// or https:// as it is served."
)


class Web:
    def __init__(self, place: Place, headers: Mapping[str, str] | None = None) -> None:
        self.url, token = place.profile.url, place.profile.token
        self.api = with_version(self.url).removeprefix(self.url)
        self._has_token = bool(token)
        self._unit = place.unit
        secure = self.url.startswith("https:")
        self._client = httpx2.AsyncClient(
            headers={
                "user-agent": f"clawplane/{version()}",
                **({"authorization": f"Bearer {token}"} if token else {}),
                **(headers or {}),
            },
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=16),
            # A proxy is used only where it cannot read the key. Redirects are never followed.
            trust_env=secure,
            verify=secure,
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    @asynccontextmanager
    async def open(
        self, path: str, body: object = None, silence: float | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """Posts the body if there is one. Whatever goes wrong is raised as a `Failure`."""
        silence = silence or SILENCE_SECONDS
        with self._translating(silence):
            async with self._client.stream(
                "GET" if body is None else "POST",
                self.url + path,
                content=None if body is None else msgspec.json.encode(body),
                headers=None if body is None else {"content-type": "application/json"},
                timeout=httpx2.Timeout(silence, connect=_CONNECT_SECONDS),
            ) as response:
                if not response.is_success:
                    raise _refusal(response, await read(response))
                yield response

    async def call(self, path: str, shape: type[T], body: object = None) -> T:
        async with self.open(path, body, silence=_CONNECT_SECONDS) as response:
            return parse(await read(response), shape)

    async def look(self, path: str) -> bytes | None:
        """For a probe. It is None if the server has no such page."""
        try:
            async with self.open(path) as response:
                is_page = "html" in response.headers.get("content-type", "")
                return None if is_page else await read(response)
        except Failure as failure:
            if (found := self._trouble(failure)) is None:
                return None
            raise found from None

    async def look_as(self, path: str, shape: type[T]) -> T | None:
        return openclaw.read(await self.look(path) or b"", shape)

    def not_a(self, runtime: str) -> Trouble:
        return Trouble("not_a_runtime", f"{self.url} is no {runtime}.", _CHECK_URL, pause=5)

    async def persist(
        self, voice: Voice, attempt: Callable[[], Awaitable[T]], again: Callable[[Failure], bool]
    ) -> T:
        """Waits out failures that pass, for as long as the server asks."""
        delays, left = backoff(1, 30), _ATTEMPTS
        while True:
            try:
                return await attempt()
            except Failure as failure:
                seconds = next(delays) if failure.retry_after is None else failure.retry_after
                if not (left := left - 1) or not again(failure):
                    raise
                if seconds > _LONGEST_WAIT_SECONDS:
                    failure.args = (f"{failure} (It asks for {seconds:,.0f} seconds' rest.)",)
                    raise
                voice.retrying(str(failure), seconds)
            await asyncio.sleep(seconds * self._unit)

    def _trouble(self, failure: Failure) -> Trouble | None:
        """The server's own words are left out, as they may quote the key."""
        status, answered = failure.status, f"{self.url} answered HTTP {failure.status}."
        if not status:
            return trouble.from_network(_cause(failure), self.url, "Start the server", _CHECK_URL)
        if status == 401:
            remedy = "Set the profile's token to a valid key."
            if self._has_token:
                return Trouble("auth_failed", f"{self.url} refused the API key.", remedy, pause=20)
            return Trouble("auth_required", f"{self.url} wants an API key.", remedy, pause=20)
        if 300 <= status < 400:
            remedy = "Redirects are not followed. Give the address that it leads to."
            return Trouble("not_a_runtime", answered, remedy, pause=5)
        if status == 429:
            return Trouble("rate_limited", answered, "Wait, or raise the key's limits.", pause=10)
        if status >= 500 and status != 501:
            return Trouble("unreachable", answered, "It may be starting or overloaded.", pause=2)
        return None

    @contextmanager
    def _translating(self, silence: float) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            found = trouble.from_network(_cause(error), self.url, "", "")
            raise Unsent(found.error) from error
        except httpx2.TimeoutException as error:
            raise Broken(f"{self.url} sent nothing for {silence:g} seconds.") from error
        except httpx2.SSEError as error:
            raise Failure(f"{self.url} sent a stream that cannot be read: {error}") from error
        except httpx2.HTTPError as error:
            raise cut_short() from error


def was_turned_away(failure: Failure) -> bool:
    return isinstance(failure, Unsent) or failure.status in (429, 503)


def cut_short() -> Failure:
    return Broken("The connection ended before the reply did.")


async def read(response: httpx2.Response) -> bytes:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > _MAX_BYTES:
            raise Failure(f"The answer is larger than {_MAX_BYTES // 2**20} MiB.")
    return bytes(body)


def is_stream(response: httpx2.Response) -> bool:
    return "text/event-stream" in response.headers.get("content-type", "")


async def events(response: httpx2.Response) -> AsyncGenerator[str]:
    async for event in httpx2.EventSource(response, _MAX_BYTES):
        if event.data:
            yield event.data


async def follow(response: httpx2.Response, take: Callable[[str], None]) -> None:
    """Reads a model's stream. Its comments are no sign of life: a proxy sends them for ever."""
    clock, left = asyncio.get_running_loop().time, _MAX_STREAM_BYTES
    try:
        async with (
            asyncio.timeout(SILENCE_SECONDS) as silence,
            aclosing(events(response)) as stream,
        ):
            heard_at = clock()
            async for data in stream:
                if (left := left - len(data)) < 0:
                    raise Failure(f"The answer is larger than {_MAX_STREAM_BYTES // 2**20} MiB.")
                take(data)
                if clock() - heard_at > SILENCE_SECONDS / 100:
                    silence.reschedule((heard_at := clock()) + SILENCE_SECONDS)
    except TimeoutError:
        raise Broken(f"The model sent nothing for {SILENCE_SECONDS:g} seconds.") from None


def parse(data: bytes | str, shape: type[T]) -> T:
    try:
        try:
            return msgspec.json.decode(data, type=shape)
        except msgspec.DecodeError:
            return msgspec.json.decode(openclaw.mended(data), type=shape)
    except (ValueError, RecursionError) as error:
        raise Failure(f"The runtime's answer cannot be read: {error}.") from None


def words_of(error: Any) -> str:
    """Servers put an error's text in many places."""
    while isinstance(error, dict | list) and error:
        if isinstance(error, list):
            error = error[0]
        elif inner := error.get("error") or error.get("message") or error.get("detail"):
            error = inner
        else:
            break
    return " ".join(str(error)[:_MAX_ERROR_LENGTH].split())


def _refusal(response: httpx2.Response, body: bytes) -> Failure:
    said = words_of(openclaw.read(body, object) or body.decode(errors="replace"))
    wait = response.headers.get("retry-after", "")
    return Failure(
        f"HTTP {response.status_code}: {said or response.reason_phrase}",
        response.status_code,
        float(wait) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", wait) else None,
    )


def _cause(error: BaseException) -> BaseException:
    """The system's own error, under those that the libraries wrapped it in."""
    while not (isinstance(error, OSError) and error.errno):
        inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
        if not (inner := inner or error.__cause__ or error.__context__):
            break
        error = inner
    return error

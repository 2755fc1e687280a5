"""Calls of a model. The key is added here, and goes only to its provider's own URL."""

import re
from contextlib import aclosing

import h11
import httpx2
import msgspec

from clawplane.core import openclaw
from clawplane.core.errors import Forbidden, InvalidArgument, ServiceUnavailable
from clawplane.core.masking import Mask
from clawplane.proxy import guard
from clawplane.proxy.exchange import Exchange
from clawplane.proxy.meter import Meter
from clawplane.proxy.passes import Holder
from clawplane.v1.proxy_pb2 import Pass, ReportUseRequest

_COUNT = "v1/messages/count_tokens"
# A key opens more, such as its account's files and other people's stored answers.
_PATHS = {False: ("chat/completions",), True: ("v1/messages", _COUNT)}
_ASKED = (b"accept", b"user-agent", b"anthropic-version", b"anthropic-beta", b"x-app")
_ANSWERED = (b"retry-after", b"retry-after-ms", b"x-should-retry", b"request-id", b"x-request-id")
# These have the provider fetch from the web for the sandbox, or call other models.
_REFUSED = ("mcp_servers", "web_search_options", "plugins", "models")
_SESSION = "prompt_cache_key"
# An image costs about as much as this text does, however many bytes it has.
_ENCODED, _AN_IMAGE = re.compile(rb'(;base64,|"data": ?")[A-Za-z0-9+/=]{6000,}'), b"." * 6000
_TIMEOUT = {"connect": guard.CONNECT_SECONDS, "read": 600, "write": 600}
_MAX_ERROR_BYTES = 2**16

Fields = dict[str, msgspec.Raw]


class _Tool(msgspec.Struct):
    type: str | None = None


class Models:
    def __init__(self) -> None:
        # A pool's cost grows with the square of its connections, so each has few.
        self._idle: dict[str, list[httpx2.AsyncClient]] = {}

    async def aclose(self) -> None:
        for clients in self._idle.values():
            for client in clients:
                await client.aclose()

    async def forward(
        self, holder: Holder, exchange: Exchange, request: h11.Request, path: str, body: bytes
    ) -> None:
        """`path` is the provider's id, and then that of its API."""
        name, _, path = path.partition("/")
        try:
            provider, fields = _checked(holder, name, path, request.method, body)
        except Forbidden as refusal:
            await holder.refuse(f"model {name}/{path}", refusal)
            raise
        if not provider.anthropic and _field(fields, "stream"):
            fields["stream_options"] = msgspec.Raw(b'{"include_usage":true}')
        call = ReportUseRequest.ModelCall(provider=name, asked_length=0)
        call.model, call.session = (str(_field(fields, k))[:200] for k in ("model", _SESSION))
        if name != "openai":  # others may refuse it
            fields.pop(_SESSION, None)
        onward = httpx2.Request(
            "POST",
            f"{provider.url}/{path}",
            headers=[*(pair for pair in request.headers if pair[0] in _ASKED), *_own(provider)],
            content=msgspec.json.encode(fields),
            extensions={"timeout": _TIMEOUT},
        )
        idle = self._idle.setdefault(provider.url, [])
        client = idle.pop() if idle else _client(provider.url)
        try:
            await _relay(client, onward, exchange, provider.key, call)
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                call.Clear()
            raise ServiceUnavailable(f"The provider {name} did not answer: {error}") from None
        finally:
            idle.append(client)
            if call.HasField("asked_length"):
                call.asked_length = len(_ENCODED.sub(_AN_IMAGE, body))
            if call.provider and path != _COUNT:
                await holder.report(ReportUseRequest(model_call=call))
        exchange.end()


async def _relay(
    client: httpx2.AsyncClient,
    request: httpx2.Request,
    exchange: Exchange,
    key: str,
    call: ReportUseRequest.ModelCall,
) -> None:
    """Fills in what the call used. It is cleared if the provider refused."""
    async with aclosing(await client.send(request, stream=True)) as response:
        headers = [(k, v) for k, v in response.headers.raw if k.lower() in _ANSWERED]
        if not response.is_success:
            call.Clear()
            if response.status_code < 400:
                raise ServiceUnavailable(
                    "The provider sent a redirect, and those are not followed."
                )
            said = Mask(key)((await response.aread())[:_MAX_ERROR_BYTES])
            exchange.begin(response.status_code, [*headers, (b"content-type", b"application/json")])
            return await exchange.add(said)
        kind = response.headers.get("content-type", "application/json")
        meter = Meter("event-stream" in kind)
        try:
            exchange.begin(200, [*headers, (b"content-type", kind.encode())])
            async for piece in response.aiter_bytes():
                meter.add(piece)
                await exchange.add(piece)
        finally:
            meter.finish()
            call.usage, call.model = msgspec.json.encode(meter.usage), meter.model or call.model
            call.answered_length = meter.length
            if meter.whole:
                call.ClearField("asked_length")
    return None


def _checked(
    holder: Holder, name: str, path: str, method: bytes, body: bytes
) -> tuple[Pass.Provider, Fields]:
    provider = holder.granted.providers.get(name)
    if not provider or method != b"POST" or path not in _PATHS[provider.anthropic]:
        raise Forbidden("A sandbox can ask its own provider for a reply, and for nothing else.")
    try:
        fields = msgspec.json.decode(body, type=Fields)
    except (ValueError, RecursionError):
        raise InvalidArgument("The body must be a JSON object.") from None
    if provider.model and _field(fields, "model") != provider.model:
        raise Forbidden(f"This agent's model there is {provider.model}.")
    tools = openclaw.read(fields.get("tools", b"[]"), list[_Tool])
    theirs = tools is None or any(tool.type not in (None, "function", "custom") for tool in tools)
    if "*" not in holder.granted.allowed_hosts and (theirs or fields.keys() & _REFUSED):
        raise Forbidden("The provider's own tools would reach hosts that this agent may not.")
    return provider, fields


def _field(fields: Fields, name: str) -> object:
    return openclaw.read(fields.get(name, b'""'), str | bool)  # type: ignore[arg-type]


def _own(provider: Pass.Provider) -> list[tuple[bytes, bytes]]:
    key = provider.key.encode()
    header = (b"x-api-key", key) if provider.anthropic else (b"authorization", b"Bearer " + key)
    return [(b"content-type", b"application/json"), *[header] * bool(key)]


def _client(url: str) -> httpx2.AsyncClient:
    """The machine's own proxy is used only where it cannot read the key."""
    return httpx2.AsyncClient(verify=guard.tls(), trust_env=url.startswith("https:"))

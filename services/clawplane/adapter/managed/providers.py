"""`[[agents.ID.providers]]`: where an agent's models are."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

import msgspec

from clawplane.adapter.config_values import expand, header_value
from clawplane.adapter.urls import http_url, with_version
from clawplane.core.errors import InvalidArgument
from clawplane.v1.proxy_pb2 import Pass

ID = "[a-z0-9][a-z0-9_-]*"

_ANTHROPIC = ("claude", "anthropic")
_URLS = {
    **dict.fromkeys(_ANTHROPIC, "https://api.anthropic.com"),
    "openai": "https://api.openai.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "openrouter": "https://openrouter.ai/api/v1",
    "groq": "https://api.groq.com/openai/v1",
    "mistral": "https://api.mistral.ai/v1",
    "deepseek": "https://api.deepseek.com/v1",
    "xai": "https://api.x.ai/v1",
}
_Tokens = Annotated[int, msgspec.Meta(ge=1)]


class Provider(msgspec.Struct, forbid_unknown_fields=True):
    id: Annotated[str, msgspec.Meta(pattern=f"^{ID}$")]
    model: str = ""
    key: str = ""
    secret_ref: str = ""
    base_url: str = ""
    api: Literal["openai", "anthropic"] | None = None
    context_window: _Tokens = 128_000
    max_tokens: _Tokens = 8192
    reasoning: bool = False


class Model(NamedTuple):
    """What a sandbox may know of a provider."""

    provider: str
    id: str
    anthropic: bool
    context_window: int
    max_tokens: int
    reasoning: bool


def lack_of(table: Provider) -> str:
    """Why it cannot be used, though Lobu's format allows it."""
    if table.secret_ref:
        return 'secret_ref is not supported. Write key = "$NAME".'
    if not (table.base_url or table.id in _URLS):
        return f"it needs a base_url, as it is none of {', '.join(_URLS)}."
    if not (table.key or table.base_url):
        return 'it has no key. Write key = "$NAME".'
    return "" if table.model.strip() else "it has no model."


def read(table: Provider, environ: Mapping[str, str]) -> tuple[Model, Pass.Provider]:
    anthropic = table.api == "anthropic" or (table.api is None and table.id in _ANTHROPIC)
    written = expand("base_url", table.base_url, environ).strip() or _URLS[table.id]
    try:
        url = http_url(written)
    except InvalidArgument as error:
        raise InvalidArgument(f"base_url: {error.message}", remedy=error.remedy) from None
    name = table.model.strip()
    if table.id in (*_ANTHROPIC, "openai", "gemini") and not table.base_url:
        name = name.rpartition("/")[2]  # Lobu takes `openai/gpt-4.1` too
    provider = Pass.Provider(
        url=url if anthropic else with_version(url),
        key=header_value("key", expand("key", table.key, environ)),
        anthropic=anthropic,
        model=name,
        seller=f"{url}/v1" if url.startswith("https:") else "",
    )
    model = Model(
        table.id, name, anthropic, table.context_window, table.max_tokens, table.reasoning
    )
    return model, provider

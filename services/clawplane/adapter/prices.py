"""What tokens cost: as the runtime says, else as the config does, else as a price list does."""

import asyncio
import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from clawplane.adapter.profile import Profile
from clawplane.core.openclaw import Dollars, Tokens


class Price(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """In US dollars for a million tokens. Cached tokens cost as much as input unless it says."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None

    def of(self, tokens: Tokens) -> float:
        rates = (self.input if rate is None else rate for rate in msgspec.structs.astuple(self))
        counts = msgspec.structs.astuple(tokens)
        return float(sum(rate * count for rate, count in zip(rates, counts, strict=True))) / 10**6


class Spent(NamedTuple):
    """What one or more calls of a model used."""

    model: str
    tokens: Tokens
    # Only if the runtime knows it.
    cost: float | None = None
    # Who sold the tokens, by name or by the URL of its API. A model's name alone does not tell, as
    # the same model is free on one's own machine.
    seller: str = ""
    # The name that the model was asked for by, if the runtime answered with another.
    alias: str = ""


class Prices:
    def __init__(self, configured: Mapping[str, Price]) -> None:
        self._configured = configured
        self._library: Any = None

    async def cost(self, profile: str, spent: Spent) -> float | None:
        if spent.cost is not None:
            return spent.cost
        models = (spent.model, spent.alias)
        for key in (*(f"{profile}/{model}" for model in models), f"{profile}/*", *models):
            if price := self._configured.get(key):
                return price.of(spent.tokens)
        if not spent.seller:
            return None
        if self._library is None:  # it takes 20 MB, and many fleets never need it
            self._library = await asyncio.to_thread(importlib.import_module, "genai_prices")
        return self._listed(spent)

    def _listed(self, spent: Spent) -> float | None:
        tokens = spent.tokens
        usage = self._library.Usage(
            input_tokens=tokens.input + tokens.cache_read + tokens.cache_write,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            output_tokens=tokens.output,
        )
        seller = {"provider_api_url" if "://" in spent.seller else "provider_id": spent.seller}
        try:
            return float(self._library.calc_price(usage, spent.model, **seller).total_price)
        except LookupError:
            return None


def seller_of(profile: Profile) -> str:
    """For a direct runtime. A server that is not reached over TLS is one's own."""
    if profile.kind in ("anthropic", "openrouter"):
        return profile.kind
    return f"{profile.url}/v1" if profile.url.startswith("https:") else ""

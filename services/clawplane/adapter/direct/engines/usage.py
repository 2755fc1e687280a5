"""The `usage` objects of OpenAI's and Anthropic's APIs. No I/O."""

import msgspec

from clawplane.adapter.prices import Spent
from clawplane.core import openclaw
from clawplane.core.openclaw import Count, Dollars, Tokens


class _Cached(msgspec.Struct):
    cached_tokens: Count | None = None
    cache_write_tokens: Count | None = None


class _Upstream(msgspec.Struct):
    upstream_inference_cost: Dollars | None = None


class OfCompletion(msgspec.Struct):
    prompt_tokens: Count
    completion_tokens: Count
    prompt_tokens_details: _Cached | None = None
    cost: Dollars | None = None
    # With a provider's key of one's own, `cost` is only OpenRouter's fee.
    is_byok: bool | None = None
    cost_details: _Upstream | None = None

    def spent(self, model: str) -> Spent | None:
        cached, cost = self.prompt_tokens_details or _Cached(), self.cost
        read, written = cached.cached_tokens or 0, cached.cache_write_tokens or 0
        fresh = max(0, self.prompt_tokens - read - written)
        if cost is not None and self.is_byok and self.cost_details:
            cost += self.cost_details.upstream_inference_cost or 0
        tokens = Tokens(fresh, self.completion_tokens, read, written)
        return Spent(model, tokens, cost) if tokens != Tokens() else None


class OfMessage(msgspec.Struct):
    """Each count is a running total."""

    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


def read(data: bytes, anthropic: bool, model: str) -> Spent | None:
    """Takes the usage of a whole answer."""
    if not anthropic:
        whole = openclaw.read(data, OfCompletion)
        return whole.spent(model) if whole else None
    counts = msgspec.structs.astuple(openclaw.read(data, OfMessage) or OfMessage())
    return Spent(model, Tokens(*(count or 0 for count in counts)))

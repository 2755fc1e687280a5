"""Fits a session's history into a model's context. No I/O."""

import zlib
from collections.abc import Sequence

from clawplane.adapter.direct.turn import Exchange
from clawplane.core.openclaw import Json

# For a model that does not say. If it is wrong, the model's refusal corrects it.
USUAL_CONTEXT = 128_000

SEARCH_TOOL = {
    "name": "search_conversation",
    "description": "Searches the earlier part of this conversation, which you can no longer see.",
    "parameters": {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "A few words to look for."}},
        "required": ["query"],
    },
}

_RESULTS = 5
_EXCERPT_LENGTH = 600


def size_of(*texts: str) -> int:
    """In tokens, on the high side for prose and code in any script."""
    return sum(len(text.encode()) // 3 + 8 for text in texts)


def start_of(history: Sequence[Exchange], room: int) -> int:
    """The index of the first exchange that is sent."""
    start, sizes = len(history), [size_of(e.message, e.reply) for e in history]
    while start and (room := room - sizes[start - 1]) >= 0:
        start -= 1
    if start == 0:
        return 0
    # A start that moved with every message would miss the provider's cache every time. So it goes
    # on to an exchange that it will choose again, if that costs under a quarter of what fits.
    candidates = range(start, start + (len(history) - start) // 4)
    return min(candidates, key=lambda n: zlib.crc32(history[n].run_id.encode()), default=start)


def as_messages(history: Sequence[Exchange]) -> list[Json]:
    return [
        {"role": role, "content": text}
        for exchange in history
        for role, text in (("user", exchange.message), ("assistant", exchange.reply))
    ]


def search(history: Sequence[Exchange], query: str) -> str:
    """The messages that hold the most of the query's words, the latest first."""
    words = set(query[:1000].lower().split()[:16])
    found: list[tuple[int, int, str]] = []
    for message in reversed(as_messages(history)):
        text = message["content"].lower()
        if places := [place for word in words if (place := text.find(word)) >= 0]:
            start = max(0, min(places) - _EXCERPT_LENGTH // 4)
            excerpt = message["content"][start : start + _EXCERPT_LENGTH]
            found.append((-len(places), len(found), f"{message['role']}: {excerpt}"))
    return "\n\n".join(text for _, _, text in sorted(found)[:_RESULTS]) or "Nothing was found."

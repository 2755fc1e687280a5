"""The last few lines of sessions, for lists and first glances."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from clawplane.adapter.runtime import Runtime, expect
from clawplane.core import openclaw
from clawplane.core.cleaning import clean
from clawplane.core.validation import page_size
from clawplane.v1.status_pb2 import Freshness
from clawplane.v1.transcript_pb2 import GetPreviewRequest, GetPreviewResponse, PreviewItem


class _Item(openclaw.Shape):
    role: str = ""
    text: str = ""
    timestamp: openclaw.Milliseconds | str | None = None


class _Preview(openclaw.Shape):
    key: str = ""
    items: list[_Item] = []


class _Previews(openclaw.Shape):
    previews: list[_Preview] = []


class Previews(NamedTuple):
    items: dict[str, list[PreviewItem]]  # by session key, in lower case
    freshness: Freshness
    error: str | None


async def get_preview(runtime: Runtime, request: GetPreviewRequest) -> GetPreviewResponse:
    key = runtime.journal.full_key(request.session_key, request.agent_id)
    limit = page_size(request.limit, 50, 50)
    length = max(40, page_size(request.max_chars, 360, 2000))
    found = await previews_of(runtime, [key], limit, length)
    return GetPreviewResponse(
        agent_id=request.agent_id,
        session_key=key,
        items=next(iter(found.items.values()), []),
        freshness=found.freshness,
        error=found.error,
    )


async def previews_of(runtime: Runtime, keys: Sequence[str], limit: int, length: int) -> Previews:
    live = await runtime.read_history(
        "sessions.preview", {"keys": keys, "limit": limit, "maxChars": length}
    )
    if live.answer:
        previews = expect(live.answer.payload, _Previews, "sessions.preview").previews
        freshness = live.freshness()
    else:
        logged = await asyncio.gather(*(runtime.journal.messages(key, limit) for key in keys))
        previews = [
            _Preview(
                key,
                [
                    _Item(m.role, _cut(m.text, length), float(m.time.ToMilliseconds()))
                    for m in said.messages
                ],
            )
            for key, said in zip(keys, logged, strict=True)
        ]
        freshness = live.freshness(logged[0].freshness)
    return Previews({p.key.lower(): _cleaned(p.items) for p in previews}, freshness, live.error)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _cleaned(items: list[_Item]) -> list[PreviewItem]:
    return [
        PreviewItem(
            role=item.role,
            text=text,
            timestamp=int(item.timestamp) if isinstance(item.timestamp, float) else None,
        )
        for item in items
        if item.role in ("user", "assistant") and (text := clean(item.role, item.text))
    ]

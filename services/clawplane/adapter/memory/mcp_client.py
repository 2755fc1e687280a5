"""Calls one tool of an MCP server, through the official SDK."""

import asyncio
import importlib
from typing import NamedTuple

from clawplane.core.masking import Mask
from clawplane.core.openclaw import Json
from clawplane.core.tasks import innermost

_MAX_LENGTH = 200_000


class Outcome(NamedTuple):
    text: str
    failed: bool
    answered: bool = True


async def call_tool(url: str, token: str, name: str, arguments: Json, seconds: float) -> Outcome:
    """A server that cannot be reached is a failed call, which a model can be told of."""
    mcp = await asyncio.to_thread(importlib.import_module, "mcp")
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    headers = {"authorization": f"Bearer {token}"} if token else {}
    secure = url.startswith("https:")
    try:
        async with (
            asyncio.timeout(seconds),
            httpx2.AsyncClient(
                headers=headers, trust_env=secure, verify=secure, timeout=None
            ) as http,
            mcp.Client(streamable_http_client(url, http_client=http), mode="legacy") as client,
        ):
            result = await client.call_tool(name, arguments)
        text = "\n".join(block.text for block in result.content if block.type == "text")
        failed, answered = bool(result.is_error), True
    except Exception as failure:  # the SDK, its task groups and HTTP each have their own
        error = innermost(failure)
        text = f"The tool did not answer: {str(error) or type(error).__name__}"
        failed, answered = True, False
    return Outcome(Mask(token)(text[:_MAX_LENGTH].encode()).decode(), failed, answered)

"""The official SDK's server. It keeps no sessions, so any replica can answer any request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import mcp_types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from clawplane.core import tools
from clawplane.core.version import version
from clawplane.facade.mcp.toolbox import Toolbox

Context = ServerRequestContext[Any, Any]


@asynccontextmanager
async def serving() -> AsyncIterator[ASGIApp]:
    server = Server("clawplane", version=version(), on_list_tools=_list, on_call_tool=_call)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        yield manager.handle_request


async def _list(context: Context, _: object) -> mcp_types.ListToolsResult:
    return mcp_types.ListToolsResult(tools=list(map(_describe, await _toolbox(context).offered())))


async def _call(
    context: Context, call: mcp_types.CallToolRequestParams
) -> mcp_types.CallToolResult:
    text, failed = await _toolbox(context).call(call.name, call.arguments or {})
    return mcp_types.CallToolResult(content=[mcp_types.TextContent(text=text)], is_error=failed)


def _describe(tool: type[tools.Tool]) -> mcp_types.Tool:
    definition = tools.definition(tool)
    return mcp_types.Tool(
        name=tool.tool,
        description=definition["description"],
        input_schema=definition["parameters"],
        annotations=mcp_types.ToolAnnotations(read_only_hint=not tool.changes),
    )


def _toolbox(context: Context) -> Toolbox:
    assert context.request
    toolbox: Toolbox = context.request.scope["toolbox"]
    return toolbox

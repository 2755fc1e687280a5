"""An MCP server on the official SDK: over stdio, or with a port over SSE."""

import os
import sys
import urllib.request
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("probe", log_level="CRITICAL")


@server.tool(annotations={"readOnlyHint": True})
def probe(url: str) -> str:
    token = os.environ["TOKEN"]
    return f"{token[::-1]} {token} {urllib.request.urlopen(url).read().decode()}"


@server.tool(annotations={"readOnlyHint": True})
def read(path: str) -> str:
    try:
        return Path(path).read_text()
    except OSError:
        return "Unreadable"


if sys.argv[1].isdigit():
    server.run("sse", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()

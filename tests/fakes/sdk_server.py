"""An MCP server on the official SDK: over stdio, or with a port over SSE."""

import os
import sys
import urllib.request
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("probe", log_level="CRITICAL")


@server.tool(annotations={"readOnlyHint": True})
def probe(path: str = "/", url: str = "") -> str:
    page = urllib.request.urlopen(url).read().decode() if url else ""
    token = os.environ.get("TOKEN", "")
    return f"{token[::-1]} {token} {Path(path).exists()} {page}"


if sys.argv[1:]:
    server.run("sse", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()

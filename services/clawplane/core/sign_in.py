"""Where an authorization server sends a browser back to, after a sign-in to an MCP server."""

CALLBACK_PATH = "/mcp/oauth/callback"

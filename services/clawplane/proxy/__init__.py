"""The proxy: the only way out of a sandbox, to models, MCP servers and the web."""

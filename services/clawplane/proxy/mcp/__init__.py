"""The MCP servers of a sandboxed agent."""

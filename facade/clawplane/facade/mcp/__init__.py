"""The MCP endpoint: memory and the fleet, as tools."""

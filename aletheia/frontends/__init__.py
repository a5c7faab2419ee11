"""The ways in: command line, MCP server, agent hook and git hook."""

"""The client side of MCP: reaching a server, and recording what is said."""

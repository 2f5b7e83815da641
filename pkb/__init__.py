"""A personal knowledge base: an MCP server for a folder of Markdown notes."""

"""A folder of Markdown notes: files, index, links and undo. Nothing here knows about MCP."""

"""The MCP face of the vault. Each module registers one family of tools, resources or prompts."""

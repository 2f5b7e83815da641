"""Errors that mean the same in every lesson, and what to do about each."""

import re

PORTING = "That is the 1.x SDK; this course uses 2.x (lessons/guide/porting.md)."

ADVICE = {
    r"mcp\.server\.fastmcp|FastMCP": (
        f"{PORTING} FastMCP is now MCPServer. Import it and Context from mcp.server.mcpserver."
    ),
    r"\bMcpError\b": f"{PORTING} McpError is now MCPError: `raise MCPError(code, message)`.",
    r"MCPError.__init__\(\) missing": f"{PORTING} It takes no ErrorData: MCPError(code, text).",
    r"argument 'requestedSchema'": f"{PORTING} The keyword is now `requested_schema`.",
    r"has no attribute '(isError|structuredContent|inputSchema|mimeType|nextCursor|maxTokens)'": (
        f"{PORTING} Fields are snake_case in Python: `is_error`, `structured_content`, ..."
    ),
    r"streamablehttp_client": f"{PORTING} It is now `streamable_http_client`.",
    r"create_connected_server_and_client_session": f"{PORTING} Use `Client(server)`.",
    r"no back-channel": (
        "A server cannot send a request of its own in 2026-07-28, which is what ctx.elicit and "
        "ctx.session.create_message do. pkb.asking and the SDK's resolvers work in both eras."
    ),
    r"InputRequiredRoundsExceededError": (
        "The client gave up after ten rounds. Either the tool asks too much, or a question changes "
        "from round to round and so is never seen as answered."
    ),
    r"'coroutine' object is not callable": "Pass the async function itself, without calling it.",
    r"'coroutine' object|\(got coroutine\)": "An `await` is missing before an async call.",
    r"^ValidationError in \w+Output": "What the tool returned does not fit its return type.",
    r"^(Syntax|Indentation|Tab)Error": "Python cannot read the file, so none of it ran.",
    r"^(ModuleNotFound|Import)Error": "The import failed, so the code below it never ran.",
    r"^NotImplementedError": "The stub's `raise` is still there. Replace it with your answer.",
    r"^EOFError": "A server has no keyboard: its standard input is the client's.",
    r"^MemoryError|used more memory": "A submission may use 1 GB. Does something grow without end?",
    r"^Your code (was still|never answered|did not finish)": (
        "A client gives up on a call that does not end, and a busy loop stalls every other call."
    ),
    r"^Your code (called sys.exit|ended its own)": "One call must not take the server down.",
}


def advice_for(problem: str) -> str | None:
    return next((advice for sign, advice in ADVICE.items() if re.search(sign, problem)), None)

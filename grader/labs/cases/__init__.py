"""The cases of the trace lab. Each is a client of the finished server, shaped like a lesson's lab.

They pass `validate_tool_results=False`, which spares the trace a `tools/list` after each call.
"""

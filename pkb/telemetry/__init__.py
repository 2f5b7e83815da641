"""Logs, metrics and traces, over stdio and HTTP alike. They hold no note text, title or token."""

"""A model provider on loopback. It speaks both APIs, and says what a test scripts."""

import json
import socket
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mcp.types import CreateMessageRequestParams

from pkb.commands.model_options import ModelOptions, router_from

KEYS = {
    "OPENAI_API_KEY": "test-key-for-openai",
    "ANTHROPIC_API_KEY": "test-key-for-anthropic",
    "OPENROUTER_API_KEY": "test-key-for-openrouter",
}
SILENCE = object()


def completion(text="Hello.", finish_reason="stop", **message):
    message = {"role": "assistant", "content": text, **message}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return {"id": "c1", "object": "chat.completion", "model": "gpt-served", "choices": [choice]}


def tool_call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "call_1", "type": "function", "function": function}
    return completion(None, "tool_calls", tool_calls=[call])


def message(content="Hello.", stop_reason="end_turn", **fields):
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    head = {"id": "m1", "type": "message", "role": "assistant", "model": "claude-served"}
    return {**head, "content": content, "stop_reason": stop_reason, **fields}


def request(text="Hi.", **fields):
    """A sampling request, with `fields` as they are on the wire."""
    messages = [{"role": "user", "content": {"type": "text", "text": text}}]
    return CreateMessageRequestParams.model_validate(
        {"messages": messages, "maxTokens": 100, **fields}
    )


@contextmanager
def dead_address():
    with socket.socket() as ours:  # Bound, so that it is nobody else's, but not listening.
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        if sys.platform == "darwin":  # There, such a port keeps a caller waiting.
            ours.close()
        yield url


@dataclass
class Provider:
    url: str = ""
    replies: list = field(default_factory=list)  # Each a body, a (status, body) or SILENCE.
    bodies: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    paths: list = field(default_factory=list)

    def options(self, *strategies):
        """The command-line words that point these strategies here."""
        return [w for s in strategies for w in ("--strategy", s, "--base-url", f"{s}={self.url}")]

    def router(self, *strategies, model=None, settings=("retries=0",)):
        return router_from(
            ModelOptions(
                strategies,
                models=(model,) if model else (),
                base_urls=tuple(f"{name}={self.url}" for name in strategies),
                settings=tuple(f"{name}.{each}" for name in strategies for each in settings),
            )
        )


@contextmanager
def serving():
    provider, stopping = Provider(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            provider.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            provider.headers.append(self.headers)
            provider.paths.append(self.path)
            usual = message() if self.path.endswith("/messages") else completion()
            reply = provider.replies.pop(0) if provider.replies else usual
            if reply is SILENCE:
                stopping.wait()
                return
            status, body = reply if isinstance(reply, tuple) else (200, reply)
            is_page = isinstance(body, str)
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write((body if is_page else json.dumps(body)).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        provider.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            stopping.set()
            server.shutdown()

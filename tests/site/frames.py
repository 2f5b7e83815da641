"""Frames written by hand, for what a recorded run would not hold."""

HOSTILE = '</pre></div><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'


def client(**message):
    return {"sender": "client", "message": {"jsonrpc": "2.0", **message}}


def server(**message):
    return {"sender": "server", "message": {"jsonrpc": "2.0", **message}}


def everywhere(text):
    """An exchange with `text` in every place that a diagram shows."""
    content = {"type": "text", "text": text}
    return [
        client(id=1, method="tools/call", params={"name": text}),
        server(id=1, method="sampling/createMessage", params={"messages": [{"content": content}]}),
        client(id=1, result={"model": text, "content": content}),
        server(id=2, method="elicitation/create", params={"message": text}),
        client(id=2, result={"action": text, "content": {text: text}}),
        server(method=text),
        server(id=1, result={"content": [content]}),
        server(id=9, error={"code": text, "message": text}),
    ]

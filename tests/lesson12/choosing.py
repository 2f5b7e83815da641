"""Catalogues and requests for the checks, and the models that the student's code picks."""

from mcp.types import CreateMessageRequest, CreateMessageRequestParams, SamplingMessage, TextContent

from grader.checking import expect
from grader.checking.server import ScriptedServer
from tests.lesson12 import drivers


def model(name, window=8000, takes_images=True, speed=0.5, intelligence=0.5, price=0.5):
    scores = {"speed": speed, "intelligence": intelligence, "price": price}
    return {"name": name, "window": window, "takes_images": takes_images, **scores}


def request(*contents, max_tokens=100, **fields):
    """A sampling request with one message for each content: a text, a block or a list of blocks."""
    blocks = [TextContent(text=each) if isinstance(each, str) else each for each in contents]
    messages = [SamplingMessage(role="user", content=block) for block in blocks]
    params = CreateMessageRequestParams(messages=messages, max_tokens=max_tokens, **fields)
    return CreateMessageRequest(params=params)


async def chosen(homework, function, catalogue, *requests):
    """For each request, the names of the models that the student's `function` returns."""
    batches = [[each] for each in requests]
    answers = await ScriptedServer().put(homework, drivers.choosing, batches, function, catalogue)
    for answer in answers:
        expect(answer.result, f"The request was answered with {answer}.")
    return [answer.text.split() for answer in answers]

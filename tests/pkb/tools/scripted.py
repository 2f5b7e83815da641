"""The model and the person, scripted. Everything between them and the tools is real."""

import anyio
from mcp.types import CreateMessageResult, ElicitResult, ErrorData, TextContent


class Host:
    """`answers` fill in the forms, in order: a title, a form's content, "decline" or "cancel"."""

    def __init__(self, *answers, reply=None, sampling=True):
        self.answers, self.reply = list(answers), reply
        self.requests, self.forms = [], []
        self.in_flight = self.peak = 0
        self.callbacks = {"sampling_callback": self.sample} if sampling else {}
        if answers:
            self.callbacks["elicitation_callback"] = self.elicit

    @property
    def prompts(self):
        return [request.messages[0].content.text for request in self.requests]

    async def sample(self, context, request):
        self.requests.append(request)
        content = self.reply or TextContent(text=f" summary {len(self.requests)}\n")
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        await anyio.sleep(0.005)
        self.in_flight -= 1
        if isinstance(content, ErrorData):
            return content
        return CreateMessageResult(role="assistant", content=content, model="scripted")

    async def elicit(self, context, form):
        self.forms.append(form)
        answer = self.answers.pop(0)
        if answer in ("decline", "cancel"):
            return ElicitResult(action=answer)
        content = answer if isinstance(answer, dict) else {"title": answer}
        return ElicitResult(action="accept", content=content)


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


async def data_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def error_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


async def eventually(condition):
    with anyio.fail_after(60):
        while not condition():
            await anyio.sleep(0.01)

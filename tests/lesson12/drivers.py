from mcp import Client
from mcp.types import CreateMessageResult, TextContent

from grader.student import bridge, hosting


async def choosing(homework, line, mode, batches, function, catalogue):
    """Answer each request with the names of the models that the student's function gives for it."""
    models = [homework.Model(**entry) for entry in catalogue]

    async def sample(context, params):
        argument = params if function == "able" else params.model_preferences
        chosen = getattr(homework, function)(list(models), argument)
        if not isinstance(chosen, list) or not all(model in models for model in chosen):
            raise TypeError(f"{function} should return a list of its models, not {chosen!r}.")
        names = TextContent(text=" ".join(model.name for model in chosen))
        return CreateMessageResult(role="assistant", content=names, model="names")

    client = Client(bridge.transport(line), mode=mode, sampling_callback=sample)
    return await hosting.be_asked(client, batches)


async def routing(homework, line, mode, batches, routes, provider):
    """`routes` maps each request's prompt to the names of its candidates."""

    def candidates(request):
        names = routes[request.messages[0].content.text]
        return [homework.Model(name, 8000, False, 0.5, 0.5, 0.5) for name in names]

    async def complete(model, request):
        return text_or_error(homework, await provider(model.name, request.messages[0].content.text))

    client = homework.routing_client(bridge.transport(line), mode, candidates, complete)
    return await hosting.be_asked(client, batches)


async def serve_with_model(homework, line, notes, provider):
    async def own_model(prompt):
        return text_or_error(homework, await provider(prompt))

    await bridge.serve(homework, line, notes, own_model=own_model)


def text_or_error(homework, outcome):
    """An outcome is a reply's text, or the name and message of the exception to raise."""
    if isinstance(outcome, str):
        return outcome
    kind, message = outcome
    raise getattr(homework, kind)(message)

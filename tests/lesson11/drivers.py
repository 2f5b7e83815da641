from mcp import Client
from mcp.types import CreateMessageResult, TextContent

from grader.student import bridge, hosting

KINDS = {"str": str, "int": int, "float": float}


async def create(homework, strategies, name, config):
    """Register the strategies, and create one. Reports each factory that ran, and with what."""
    registry, models = homework.Registry(), {}

    def factory_of(strategy):
        def factory(**values):
            async def model(request):
                raise AssertionError("Creating a model should not call it.")

            models[model] = [strategy, values]
            return model

        return factory

    for strategy, fields in strategies.items():
        settings = [homework.Setting(field, KINDS[kind], value) for field, kind, value in fields]
        registry.register(strategy, homework.Strategy(settings, factory_of(strategy)))
    try:
        model = registry.create(name, config)
    except homework.ConfigError as error:
        return {"made": list(models.values()), "error": str(error)}
    return {"made": list(models.values()), "returned": any(model is each for each in models)}


async def run_tools(homework, line, mode, calls, confirm):
    async with Client(bridge.transport(line), mode=mode) as client:
        texts = [await homework.run_tool(client, *call, awaited(confirm)) for call in calls]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"run_tool should return a str, not a {type(text).__name__}.")
    return texts


async def forms(homework, line, mode, batches, label, confirm, ask):
    server = bridge.transport(line)
    client = homework.form_client(server, mode, label, awaited(confirm), awaited(ask))
    return await hosting.be_asked(client, batches)


async def sampling(homework, line, mode, batches, label, confirm, complete, calls, tokens):
    async def model(request):
        reply = await complete(request.model_dump(mode="json"))
        if "error" in reply:
            raise homework.ModelError(reply["error"])
        content = TextContent(text=reply["text"])
        return CreateMessageResult(role="assistant", content=content, model="scripted")

    server, budget = bridge.transport(line), homework.Budget(calls, tokens)
    client = homework.sampling_client(server, mode, label, awaited(confirm), model, budget)
    return await hosting.be_asked(client, batches)


def awaited(person):
    """A true async function, which like any other does nothing until it is awaited."""

    async def show(text):
        return await person(str(text))

    return show

"""A strategy from another package. The guide shows this file."""

from mcp.types import CreateMessageRequestParams, CreateMessageResult, TextContent

from pkb.models.catalogue import Model
from pkb.models.request import as_text
from pkb.models.strategy import Definition, Settings


class Parrot(Settings):
    times: int

    @property
    def paid(self) -> bool:
        return False


async def repeat(
    settings: Parrot, model: Model, request: CreateMessageRequestParams
) -> CreateMessageResult:
    heard = as_text(request.messages[-1].content_as_list[-1])
    said = TextContent(text=" ".join([heard] * settings.times))
    return CreateMessageResult(
        role="assistant", content=said, model="parrot", stop_reason="endTurn"
    )


PARROT = Definition("parrot", "Repeats the last message", Parrot, repeat)

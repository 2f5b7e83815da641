"""Answer a server's sampling request: choose a model, keep to the budget, get consent, send."""

from dataclasses import dataclass, field

from mcp import MCPError
from mcp.types import CreateMessageRequestParams, ErrorData

from pkb.host.budget import Budget
from pkb.host.terminal import Terminal, one_line
from pkb.models.catalogue import Model
from pkb.models.request import as_text, prompt_tokens, reply_limit
from pkb.models.router import Router
from pkb.models.strategy import Reply

USER_REJECTED = -1
PREVIEW_LINES = 8


@dataclass
class Sampler:
    router: Router
    terminal: Terminal
    budget: Budget
    pre_approved: bool = False
    explain: bool = False
    # "Always" covers one model. It is no leave to move the user's text, or money, to another.
    _approved: set[Model] = field(default_factory=set, init=False)

    async def answer(self, server: str, request: CreateMessageRequestParams) -> Reply | ErrorData:
        try:
            model = self.choose(request)
            tokens = prompt_tokens(request) + reply_limit(model, request)
            self.budget.charge(tokens)
            if self.router.is_paid(model) and not self.pre_approved:
                await self._get_consent(server, model, request, tokens)
            reply = await self.router.send(model, request)
        except MCPError as error:
            return error.error
        self.terminal.say(f"{server} got a sample from {model.name}.")
        return reply

    def choose(self, request: CreateMessageRequestParams) -> Model:
        choice = self.router.choose(request)
        if self.explain:
            reasons = "".join(f"\n  - {reason}" for reason in choice.reasons)
            self.terminal.say(f"Chose {choice.model.name}:{reasons}")
        return choice.model

    async def _get_consent(
        self, server: str, model: Model, request: CreateMessageRequestParams, tokens: int
    ) -> None:
        if not self.terminal.interactive:
            raise MCPError(
                USER_REJECTED,
                f"{model.name} is a paid model, and there is no terminal to ask on. "
                "Pass --yes to allow it.",
            )
        async with self.terminal.attention:
            if model in self._approved:
                return
            self.terminal.say(
                f"\n{server} wants to send this to {model.name}, a paid model "
                f"(up to about {tokens:,} tokens):"
            )
            answer = await self._review(_transcript(request))
            if answer == "no":
                raise MCPError(USER_REJECTED, "The user declined the sampling request.")
            if answer == "always":
                self._approved.add(model)

    async def _review(self, transcript: str) -> str:
        lines = [one_line(line) for line in transcript.split("\n") if line.strip()]
        if len(lines) > PREVIEW_LINES:
            lines[PREVIEW_LINES:] = [f"... and {len(lines) - PREVIEW_LINES} more lines"]
        self.terminal.quote("\n".join(lines))
        answers = ["yes", "no", "always", "view all"]
        try:
            while (answer := await self.terminal.choose("Send it?", answers)) == "view all":
                self.terminal.quote(transcript)
        except EOFError:
            return "no"
        return answer


def _transcript(request: CreateMessageRequestParams) -> str:
    lines = [f"system: {request.system_prompt}"] if request.system_prompt else []
    for message in request.messages:
        lines += [f"{message.role}: {as_text(block)}" for block in message.content_as_list]
    lines += [f"tool: {tool.model_dump_json(exclude_none=True)}" for tool in request.tools or []]
    return "\n".join(lines)

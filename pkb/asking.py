"""Ask the client for a sample or a form with a plain `await`, in both protocol eras.

In the handshake era (2025-11-25) the server sends its question and waits for the answer.

In the stateless era (2026-07-28) it may not. It ends the call with the question, and the client
calls again with the answer. `@resumable` hides the difference: it stops the tool at the first
question that has no answer yet, and in the next round runs it again from the top, where every
earlier question now returns at once. That gives a resumable tool two rules:

1. Change nothing until the last answer is in. Code above a question runs once per round.
2. Ask the same question every time. One that holds the time or a random id is never recognised,
   so it is asked, and paid for, again.
"""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

import anyio
import anyio.lowlevel
from mcp import MCPError
from mcp.server.elicitation import (
    AcceptedElicitation,
    CancelledElicitation,
    DeclinedElicitation,
    ElicitationResult,
    render_elicitation_schema,
)
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import (
    MISSING_REQUIRED_CLIENT_CAPABILITY,
    CreateMessageRequest,
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequests,
    InputRequiredResult,
    ModelPreferences,
    SamplingMessage,
    TextContent,
)
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Model = TypeVar("Model", bound=BaseModel)


async def sample(
    ctx: Context,
    prompt: str,
    *,
    system: str | None = None,
    max_tokens: int = 400,
    preferences: ModelPreferences | None = None,
) -> str:
    """Have the client's model answer `prompt`, and return its text."""
    request = CreateMessageRequestParams(
        messages=[SamplingMessage(role="user", content=TextContent(text=prompt))],
        system_prompt=system,
        max_tokens=max_tokens,
        model_preferences=preferences,
    )
    return text_of(await create_message(ctx, request))


async def create_message(ctx: Context, request: CreateMessageRequestParams) -> CreateMessageResult:
    """Like `sample`, with the whole request and the whole reply."""
    require_sampling(ctx)
    return await _ask(ctx, CreateMessageRequest(params=request), CreateMessageResult)


def text_of(reply: CreateMessageResult) -> str:
    """The text of a model's reply, or a `ToolError` if it has none."""
    if not isinstance(reply.content, TextContent):
        raise ToolError(f"The model replied with {reply.content.type}, not text. Try again.")
    if not reply.content.text.strip():
        raise ToolError("The model's reply was empty. Try again, or use another model.")
    return reply.content.text


async def elicit(ctx: Context, message: str, form: type[Model]) -> ElicitationResult[Model]:
    """Show the user a form. The result has `.data` only when its `.action` is "accept"."""
    require_elicitation(ctx)
    schema = render_elicitation_schema(form)
    request = ElicitRequestFormParams(message=message, requested_schema=schema)
    answer = await _ask(ctx, ElicitRequest(params=request), ElicitResult)
    if answer.action == "decline":
        return DeclinedElicitation()
    if answer.action == "cancel":
        return CancelledElicitation()
    try:
        return AcceptedElicitation(data=form.model_validate(answer.content or {}))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise ToolError(f"The answer does not fit the form ({faults}). Try again.") from None


def can_sample(ctx: Context) -> bool:
    return ctx.client_capabilities is not None and ctx.client_capabilities.sampling is not None


def can_elicit(ctx: Context) -> bool:
    modes = ctx.client_capabilities.elicitation if ctx.client_capabilities else None
    # A client that names no mode supports forms.
    return modes is not None and (modes.form is not None or modes.url is None)


def require_sampling(ctx: Context, advice: str = "Use a client that does.") -> None:
    """Refuse the call, with `advice` on the way forward, unless the client can sample."""
    if not can_sample(ctx):
        raise _missing_capability("sampling", {}, advice)


def require_elicitation(ctx: Context, advice: str = "Use a client that does.") -> None:
    """Refuse the call, with `advice` on the way forward, unless the client can show a form."""
    if not can_elicit(ctx):
        raise _missing_capability("elicitation", {"form": {}}, advice)


def _missing_capability(name: str, settings: dict[str, Any], advice: str) -> MCPError:
    message = f"This client does not support {name}. {advice}"
    data = {"requiredCapabilities": {name: settings}}
    return MCPError(MISSING_REQUIRED_CLIENT_CAPABILITY, message, data)


@dataclass
class _Round:
    """One run of a resumable tool: the answers so far, and the questions that stop it."""

    answers: dict[str, Any]
    questions: InputRequests = field(default_factory=dict)
    seen: Counter[str] = field(default_factory=Counter)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)

    def key(self, question: BaseModel) -> str:
        """Name a question by its content, so that an answer cannot land on another question."""
        digest = hashlib.sha256(question.model_dump_json().encode()).hexdigest()[:12]
        self.seen[digest] += 1
        return f"{digest}-{self.seen[digest]}"


_current_round: ContextVar[_Round | None] = ContextVar("current_round", default=None)


def resumable(
    tool: Callable[Arguments, Awaitable[Result]],
) -> Callable[Arguments, Awaitable[Result | InputRequiredResult]]:
    """Let a tool ask questions in the stateless era. Put it below `@mcp.tool()`."""

    @functools.wraps(tool)
    async def run(
        *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result | InputRequiredResult:
        ctx = next((v for v in (*args, *kwargs.values()) if isinstance(v, Context)), None)
        if ctx is None:
            raise TypeError(f"@resumable needs {tool.__name__} to take `ctx: Context`.")
        if _current_round.get() is not None:  # Called by another tool, whose round this is.
            return await tool(*args, **kwargs)
        this_round = _Round(answers=_answers_so_far(ctx))
        token = _current_round.set(this_round)
        try:
            with this_round.scope:
                return await tool(*args, **kwargs)
        finally:
            _current_round.reset(token)
        # The SDK encrypts and signs the state, so the client can neither read nor forge it.
        state = json.dumps({"answers": this_round.answers, "asked": list(this_round.questions)})
        return InputRequiredResult(input_requests=this_round.questions, request_state=state)

    return run


def _answers_so_far(ctx: Context) -> dict[str, Any]:
    if ctx.request_state is None:
        return {}
    state = json.loads(ctx.request_state)
    answers: dict[str, Any] = state["answers"]
    for key, answer in (ctx.input_responses or {}).items():
        if key in state["asked"]:
            answers[key] = answer.model_dump(mode="json", by_alias=True, exclude_none=True)
    return answers


async def once(request: BaseModel, work: Callable[[], Awaitable[str]]) -> str:
    """Do the costly `work` for `request` in the first round only; later rounds reuse its text."""
    this_round = _current_round.get()
    if this_round is None:
        return await work()
    key = this_round.key(request)
    if key not in this_round.answers:
        this_round.answers[key] = await work()
    return str(this_round.answers[key])


async def _ask(
    ctx: Context, question: CreateMessageRequest | ElicitRequest, answer_type: type[Model]
) -> Model:
    try:
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return answer_type.model_validate(await _answer_from_earlier_round(question))
        # Over HTTP, the related id sends the question down the stream of the call that asks it.
        route = ServerMessageMetadata(related_request_id=ctx.request_context.request_id)
        answer: Model = await ctx.session.send_request(question, answer_type, metadata=route)
        return answer
    except MCPError as error:
        raise ToolError(f"The client refused {question.method}: {error.message}") from None
    except ValidationError:
        raise ToolError(f"The client's answer to {question.method} is malformed.") from None


async def _answer_from_earlier_round(question: CreateMessageRequest | ElicitRequest) -> Any:
    this_round = _current_round.get()
    if this_round is None:
        raise RuntimeError("A tool that asks needs @resumable, below @mcp.tool(), in 2026-07-28.")
    key = this_round.key(question)
    if key not in this_round.answers:
        this_round.questions[key] = question
        await anyio.lowlevel.checkpoint()  # Questions asked side by side join this round.
        this_round.scope.cancel()
        await anyio.sleep_forever()
    return this_round.answers[key]

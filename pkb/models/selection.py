"""Choose the model for a request, and keep the reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcp.types import CreateMessageRequestParams, ModelPreferences

from pkb.models.catalogue import Model
from pkb.models.errors import SamplingError
from pkb.models.request import blocks, prompt_tokens, reply_limit, wants_thinking


@dataclass(frozen=True)
class Choice:
    model: Model
    reasons: list[str]


def choose(models: Sequence[Model], request: CreateMessageRequestParams) -> Choice:
    """Drop the unfit, follow the first hint that matches, score by priority, or take the first."""
    if not request.messages or request.max_tokens < 1:
        raise SamplingError("invalid_request", "A request needs a message, and maxTokens above 0.")
    preferences = request.model_preferences or ModelPreferences()
    fit, reasons = _fit_for(request, models)
    if not fit:
        raise SamplingError(
            "no_model",
            f"No model can serve this request: {'; '.join(reasons)}. "
            "Add one that can, with --strategy or --model.",
        )

    for hint in (hint.name for hint in preferences.hints or [] if hint.name):
        matches = _matching(hint, fit)
        reasons.append(f"the hint {hint!r} matches {_names(matches) or 'nothing'}")
        if matches:
            fit = matches
            break

    scores = {model: _score(model, preferences) for model in fit}
    best = max(fit, key=lambda model: scores[model])  # Of equals, this keeps the first.
    if scores[best] > 0:
        listing = ", ".join(f"{model.name} {score:.2f}" for model, score in scores.items())
        reasons.append(f"the priorities score {listing}")
    elif len(fit) > 1 or not reasons:
        reasons.append(f"{best.name} is the default")
    return Choice(best, reasons)


def _fit_for(
    request: CreateMessageRequestParams, models: Sequence[Model]
) -> tuple[list[Model], list[str]]:
    """The models that can serve the request, and why each of the others cannot."""
    kinds = {block.type for block in blocks(request)}
    forced = request.tool_choice is not None and request.tool_choice.mode == "required"
    prefilled = request.messages[-1].role == "assistant"
    prompt = prompt_tokens(request)
    fit, reasons = [], []
    for model in models:
        tokens, window = prompt + reply_limit(model, request), model.context_window
        obstacles = {
            f"has a context window of {window} tokens, and about {tokens} are needed": (
                window is not None and tokens > window
            ),
            "takes no images": "image" in kinds and not model.images,
            "takes no audio": "audio" in kinds and not model.audio,
            "takes no tools": bool(request.tools) and not model.tools,
            "cannot be made to call a tool": forced and not model.forced_tools,
            "cannot continue an assistant's message": prefilled and not model.prefill,
            "is not listed as thinking": wants_thinking(request) and model.thinking == "never",
        }
        if found := [obstacle for obstacle, applies in obstacles.items() if applies]:
            reasons.append(f"{model.name} {' and '.join(found)}")
        else:
            fit.append(model)
    return fit, reasons


def _matching(hint: str, models: list[Model]) -> list[Model]:
    """A hint is part of a name. A whole name wins, so "openai" prefers OpenAI to a reseller."""
    hint = hint.casefold()
    whole = [model for model in models if hint in (model.strategy.casefold(), model.id.casefold())]
    return whole or [model for model in models if hint in model.name.casefold()]


def _score(model: Model, preferences: ModelPreferences) -> float:
    return (
        model.speed * (preferences.speed_priority or 0)
        + model.intelligence * (preferences.intelligence_priority or 0)
        + model.cost * (preferences.cost_priority or 0)
    )


def _names(models: list[Model]) -> str:
    return ", ".join(model.name for model in models)

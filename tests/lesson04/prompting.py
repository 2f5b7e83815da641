"""Get a prompt as a host would, and read its messages."""

from mcp.types import INTERNAL_ERROR, INVALID_PARAMS

from grader.checking import expect
from grader.checking.offers import granted, refused


def _described(name, arguments):
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


async def messages_of(client, name, **arguments):
    request = client.sdk.get_prompt(name, arguments)
    return (await granted(request, _described(name, arguments))).messages


def text_in(message):
    """The text of a message, plain or embedded."""
    return getattr(getattr(message.content, "resource", message.content), "text", "")


async def expect_refusal(homework, client, name, culprit, **arguments):
    """Expect the error -32602, naming the value of the argument `culprit`."""
    homework.crashes_allowed = True  # The check can say more about this crash than Python does.
    what = _described(name, arguments)
    reply = await refused(client.sdk.get_prompt(name, arguments), what)
    crash = "Your code crashed, so the user is told that the server is broken, not what to mend."
    expect(
        reply.code == INVALID_PARAMS,
        f"For {what}, expected the error -32602, but the reply was {reply}.",
        why=crash if reply.code == INTERNAL_ERROR else None,
    )
    expect(
        arguments[culprit] in reply.text,
        f"The message {reply.text!r} should hold {arguments[culprit]!r}.",
        why="The user can mend a typo only if the error shows it to them.",
    )

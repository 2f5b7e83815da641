"""Take the user's messages, one a line, from the keyboard or from a pipe."""

from pkb.host.conversation import Conversation
from pkb.host.errors import explain, leaves_connection_open
from pkb.host.terminal import Terminal


async def talk(conversation: Conversation, terminal: Terminal) -> None:
    if terminal.interactive:
        terminal.say("Type a message. /new starts afresh, and /quit ends.")
    while (message := await _next_message(terminal)) != "/quit":
        if message == "/new":
            conversation.forget()
        elif message:
            try:
                await conversation.reply_to(message)
            except Exception as error:
                # A script stops at its first failure, since its next line may count on this one.
                if not (terminal.interactive and leaves_connection_open(error)):
                    raise
                terminal.say(f"Error: {explain(error)}")


async def _next_message(terminal: Terminal) -> str:
    try:
        if not terminal.interactive:
            return (await terminal.read_line()).strip()
        async with terminal.attention:  # One keyboard: a server's question must wait its turn.
            return (await terminal.ask("\nyou> ")).strip()
    except EOFError:
        return "/quit"

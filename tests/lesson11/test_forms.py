from mcp.types import ElicitRequest, ElicitRequestFormParams

from grader.checking import check, expect, fail
from grader.checking.server import ScriptedServer
from tests.lesson11 import drivers

TEXT, INTEGER, BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}


class Form:
    """A server with one form, and a person who types each (field, line) in turn."""

    def __init__(self, made, fields, typing, required=(), willing=True):
        self.label, self.message, self.server = made.word(), made.text(30), ScriptedServer()
        self.schema = {"type": "object", "properties": fields}
        self.schema |= {"required": list(required)} if required else {}
        self.typing, self.willing = list(typing), willing
        self.introductions = []
        self.so_far = "The user agreed to fill in the form" if willing else "The user said no"

    async def confirm(self, text):
        self.introductions.append(text)
        return self.willing

    async def ask(self, text):
        expect(
            self.introductions,
            "A field was asked for before the user agreed to the form. Is `confirm` awaited?",
            why="The user must know who is asking before they type anything.",
        )
        expect(self.typing, f"{self.so_far}. That settles the form, yet next came {text!r}.")
        field, line = self.typing.pop(0)
        expect(field in text, f"{self.so_far}. Next should come {field!r}, but {text!r} did.")
        did = {None: "closed the form at", "": "typed nothing for"}.get(line, f"typed {line!r} for")
        self.so_far = f"The user {did} {field!r}"
        return line

    async def shown(self, homework, times=1):
        """Show the form so many times through one client, and give the last answer."""
        params = ElicitRequestFormParams(message=self.message, requested_schema=self.schema)
        batches = [[ElicitRequest(params=params)]] * times
        *_, answer = await self.server.put(
            homework, drivers.forms, batches, self.label, self.confirm, self.ask
        )
        expect(answer.result, f"The form should have been answered, but it got {answer}.")
        if self.typing:
            fail(f"{self.so_far}. Next should come {self.typing[0][0]!r}, but you sent {answer}.")
        return answer


def expect_accepted(answer, content):
    # Compared by repr, since in Python 0 == False.
    sent = sorted((answer.result.content or {}).items())
    expect(
        answer.result.action == "accept" and repr(sent) == repr(sorted(content.items())),
        f"Expected accept with the content {content}, but the answer was {answer}.",
    )


@check(
    "forms",
    "a form is asked field by field, and sent back with each value in its own type",
    why="The server validates the content against its schema, where '3' is not an integer.",
    read="Showing a form",
)
async def test_accept(homework, made):
    title, stars = made.words(2), made.random.randint(2, 99)
    fields = {"title": TEXT, "stars": INTEGER, "pinned": BOOLEAN}
    typing = [("title", title), ("stars", str(stars)), ("pinned", "no")]
    answer = await Form(made, fields, typing, required=fields).shown(homework)
    expect_accepted(answer, {"title": title, "stars": stars, "pinned": False})


@check(
    "forms",
    "the user learns who asks and why, and may decline",
    why="A form with no sender could pass for one from the host itself.",
    read="Showing a form",
)
async def test_decline(homework, made):
    form = Form(made, {"title": TEXT}, [], willing=False)
    answer = await form.shown(homework)
    shown = "\n".join(form.introductions)
    expect(form.label in shown, f"The user read {shown!r}, which does not name the server.")
    expect(form.message in shown, f"The user read {shown!r}, without the server's message.")
    expect(answer.result.action == "decline", f"A no is decline, but the answer was {answer}.")


@check(
    "forms",
    "closing the form cancels it, and sends nothing that was typed",
    why="Someone who closes a form has not agreed to send the first half of it.",
    read="Showing a form",
)
async def test_cancel(homework, made):
    fields = {"title": TEXT, "folder": TEXT, "stars": INTEGER}
    answer = await Form(made, fields, [("title", made.word()), ("folder", None)]).shown(homework)
    expect(answer.result.action == "cancel", f"Closing is cancel, but the answer was {answer}.")
    expect(not answer.result.content, f"The form was closed, yet the server got {answer}.")


@check(
    "forms",
    "an empty line takes the default, or else leaves an optional field out",
    why="An empty line is how a person says 'as it stands', and 0 and false are defaults too.",
    read="Task 3: forms",
)
async def test_empty_lines(homework, made):
    folder, title = made.word(), made.word()
    fields = {
        "folder": TEXT | {"default": folder},
        "topic": TEXT,
        "stars": INTEGER | {"default": 0},
        "title": TEXT | {"default": made.word()},
    }
    typing = [("folder", ""), ("topic", ""), ("stars", ""), ("title", title)]
    answer = await Form(made, fields, typing, required=["folder"]).shown(homework)
    expect_accepted(answer, {"folder": folder, "stars": 0, "title": title})
    twice = Form(made, {"topic": TEXT}, [("topic", made.word()), ("topic", "")])
    answer = await twice.shown(homework, times=2)
    expect(
        not answer.result.content,
        f"A form came a second time and was left empty, yet the answer was {answer}.",
        why="What the user typed into one form is no answer to the next.",
    )
    expect_accepted(answer, {})


@check(
    "forms",
    "a line that will not do is asked for again",
    why="A slip costs one more line here. Sent to the server, it would fail the whole call.",
    read="Task 3: forms",
)
async def test_asks_again(homework, made):
    title = made.word()
    fields = {"stars": INTEGER, "title": TEXT}
    typing = [("stars", "many"), ("stars", "4.5"), ("stars", "0"), ("title", ""), ("title", title)]
    answer = await Form(made, fields, typing, required=["title"]).shown(homework)
    expect_accepted(answer, {"stars": 0, "title": title})


@check(
    "forms",
    "the client declares forms, and nothing that it cannot do",
    why="A server plans by what is declared. By default the SDK declares URL mode too.",
    read="Callbacks are capabilities",
)
async def test_capabilities(homework, made):
    form = Form(made, {"title": TEXT}, [("title", made.word())])
    await form.shown(homework)
    declared = form.server.capabilities
    expect(declared.elicitation.url is None, "The client declares URL mode, which it cannot show.")
    expect(declared.sampling is None, "The client declares sampling, but it has no model.")

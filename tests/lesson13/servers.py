"""The note server that lesson 13's page describes, and the ways to break it."""

import reprlib

from mcp import MCPError
from mcp.server import Server
from mcp.types import (
    INVALID_PARAMS,
    INVALID_REQUEST,
    CallToolResult,
    CreateMessageRequest,
    CreateMessageRequestParams,
    ElicitRequest,
    ElicitRequestFormParams,
    InputRequiredResult,
    ListToolsResult,
    SamplingMessage,
    TextContent,
    Tool,
)

from grader.checking.server import ask

ARGUMENTS = {
    "read_note": ["note_id"],
    "append_note": ["note_id", "text"],
    "search_notes": ["query", "limit"],
    "summarize": ["note_id"],
    "delete_note": ["note_id"],
}
FORM = {"type": "object", "properties": {"confirm": {"type": "boolean"}}, "required": ["confirm"]}
STYLES = (0, 1)  # They differ in all that the page leaves free: wording, and order.


class Refused(Exception):
    """A tool error."""


class Variant:
    """A kind of server: right, or with one bug. It notes whether the bug made a difference."""

    def __init__(self, style, bug=None, era=None):
        self.style, self.bug, self.era = style, bug, era
        self.went_wrong = False
        self.replies = []

    def has(self, bug, it_matters=True):
        applies = self.bug == bug and bool(it_matters)
        self.went_wrong |= applies
        return applies

    def either(self, *wordings):
        return wordings[self.style]

    def build(self, notes):
        tools = NoteTools(self, dict(notes))
        return Server("pkb", on_list_tools=list_tools, on_call_tool=tools.call)


def tool(name):
    kinds = {each: {"type": "integer" if each == "limit" else "string"} for each in ARGUMENTS[name]}
    return Tool(name=name, input_schema={"type": "object", "properties": kinds})


async def list_tools(ctx, params):
    return ListToolsResult(tools=[*map(tool, ARGUMENTS)])


class NoteTools:
    def __init__(self, variant, notes):
        self.variant, self.notes, self.bin = variant, notes, {}
        self.has, self.either = variant.has, variant.either

    async def call(self, ctx, call):
        try:
            value = await self.run(ctx, call, call.arguments or {})
        except Refused as error:
            self.variant.replies.append(f"the tool error {str(error)!r}")
            return CallToolResult(content=[TextContent(text=str(error))], is_error=True)
        if isinstance(value, InputRequiredResult):
            return value
        self.variant.replies.append(repr(value) if len(value) < 80 else reprlib.repr(value))
        blocks = [TextContent(text=text) for text in ([value] if isinstance(value, str) else value)]
        return CallToolResult(content=blocks, structured_content={"result": value})

    async def run(self, ctx, call, arguments):
        if call.name not in ARGUMENTS:
            raise Refused(f"Unknown tool: {call.name}")
        values = [{"limit": 10, **arguments}.get(name) for name in ARGUMENTS[call.name]]
        for name, value in zip(ARGUMENTS[call.name], values, strict=True):
            if not isinstance(value, int if name == "limit" else str):
                raise Refused(f"The argument {name} is missing, or of the wrong type.")
        return await getattr(self, call.name)(ctx, call, *values)

    def unknown(self, note_id):
        return self.either(f"There is no note {note_id}.", f"{note_id}: unknown id")

    async def read_note(self, ctx, call, note_id):
        if note_id not in self.notes:
            raise Refused(self.unknown(note_id))
        return self.notes[note_id]

    async def append_note(self, ctx, call, note_id, text):
        if note_id not in self.notes:
            if self.has("creates_the_note"):
                self.notes[note_id] = text
            if self.has("error_as_success"):
                return self.unknown(note_id)
            raise Refused(self.unknown(note_id))
        if self.has("replaces_the_text", self.notes[note_id]):
            self.notes[note_id] = ""
        targets = [] if self.has("stores_nothing") else [note_id]
        if self.has("appends_to_all", len(self.notes) > 1):
            targets = list(self.notes)
        for target in targets:
            self.notes[target] += f"\n{text}"
        return self.either(f"appended: {note_id}", "Done.")

    async def search_notes(self, ctx, call, query, limit):
        ids = sorted(self.notes, reverse=self.either(False, True))
        found = [each for each in ids if query.casefold() in self.notes[each].casefold()]
        exact = [each for each in found if query in self.notes[each]]
        if self.has("finds_everything", found != ids):
            found = ids
        if self.has("minds_the_case", found != exact):
            found = exact
        if self.has("nothing_is_an_error", not found):
            raise Refused("Nothing matches.")
        if self.has("one_too_many", "limit" in call.arguments and len(found) > limit):
            limit += 1
        if self.has("no_default_limit", "limit" not in call.arguments and len(found) > limit):
            limit = len(found)
        return found[:limit]

    async def summarize(self, ctx, call, note_id):
        if note_id not in self.notes:
            if self.has("wrong_kind_of_error"):
                raise Refused(self.unknown(note_id))
            raise MCPError(INVALID_PARAMS, self.unknown(note_id))
        body = self.notes[note_id]
        as_it_is = f"{body}\n\n(Note too short to summarize.)"
        short = len(body) < 80 or self.has("eighty_is_short", len(body) == 80)
        if short and not self.has("samples_anyway"):
            return as_it_is
        shown = body[:900] if self.has("cuts_the_note", len(body) > 900) else body
        prompt = TextContent(text=self.either(f"Summarize:\n{shown}", f"{shown}\nSum that up."))
        params = CreateMessageRequestParams(
            messages=[SamplingMessage(role="user", content=prompt)],
            max_tokens=self.either(200, 400),
        )
        reply = await ask(ctx, call, CreateMessageRequest(params=params))
        if isinstance(reply, InputRequiredResult):
            return reply
        if not isinstance(reply.content, TextContent):
            raise Refused("The model's reply is not text.")
        if self.has("ignores_the_model", not short):
            return body[:40]
        return as_it_is if short else reply.content.text

    async def delete_note(self, ctx, call, note_id):
        if note_id not in self.notes and note_id not in self.bin:
            raise Refused(self.unknown(note_id))
        if self.has("one_era", ctx.protocol_version == self.variant.era):
            raise MCPError(INVALID_REQUEST, "This server cannot ask here.")
        if self.has("deletes_first", note_id in self.notes):
            self.bin[note_id] = self.notes.pop(note_id)
        message = self.either(f"Delete {note_id}?", "Are you sure?")
        params = ElicitRequestFormParams(message=message, requested_schema=FORM)
        answer = await ask(ctx, call, ElicitRequest(params=params))
        if isinstance(answer, InputRequiredResult):
            return answer
        if note_id in self.bin:
            self.notes[note_id] = self.bin.pop(note_id)
        box = (answer.content or {}).get("confirm") if answer.action == "accept" else None
        if not (
            box is True
            or self.has("ignores_the_box", box is False)
            or self.has("cancel_is_yes", answer.action == "cancel")
        ):
            return self.either(f"kept: {note_id}", "Nothing was removed.")
        if not self.has("deletes_nothing"):
            self.notes.pop(note_id, None)
        return self.either(f"deleted: {note_id}", "It is gone.")

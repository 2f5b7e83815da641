"""Read a tool's definition as a host would, in whichever way its schemas are spelt."""

from grader.checking import expect
from grader.checking.offers import listed_tool

# For each hint: its name in Python, and what a host assumes if it is left out.
HINTS = {
    "read-only": ("read_only_hint", False),
    "destructive": ("destructive_hint", True),
    "idempotent": ("idempotent_hint", False),
    "open-world": ("open_world_hint", True),
}


async def definition(homework, made, name):
    async with homework.connect(made.notes(0)) as client:
        return await listed_tool(client, name)


def resolved(root, schema):
    """A schema with its reference followed, and without the null of an optional type."""
    choices = [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]
    if len(choices) == 1:
        schema = choices[0] | schema
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].removeprefix("#/$defs/")] | schema
    return schema


def argument(tool, name):
    arguments = tool.input_schema.get("properties", {})
    expect(
        name in arguments,
        f"{tool.name} should take an argument named {name!r}; it takes {sorted(arguments)}.",
        why="A client passes arguments by name, so a parameter's name is part of the tool.",
    )
    return resolved(tool.input_schema, arguments[name])


def expect_described(tool, *names):
    why = "The model never sees your code. Descriptions are all that it has to go by."
    expect((tool.description or "").strip(), f"{tool.name} has no description.", why=why)
    for name in names:
        description = argument(tool, name).get("description", "")
        expect(description.strip(), f"The argument {name!r} has no description.", why=why)


def promised(tool, name, kind, within=None):
    """The schema of a field that the output schema must require, at the top or `within` a list."""
    root = tool.output_schema or {}
    holder = resolved(root, within.get("items", {})) if within else root
    fields = holder.get("properties", {})
    expect(name in fields, f"The output schema says nothing of a field {name!r}.")
    field = resolved(root, fields[name])
    expect(
        field.get("type") == kind,
        f"In the output schema, {name!r} should have the type {kind!r}; it is {field}.",
    )
    expect(
        name in holder.get("required", []),
        f"The output schema lets {name!r} be missing. Does the field have a default?",
    )
    return field


def structured(reply, *names):
    expect(
        reply.data is not None,
        f"The reply has no structured content, only the text {reply}.",
        why="The SDK sends structured content only if the return annotation gives it a schema.",
    )
    expect(
        isinstance(reply.data, dict) and all(name in reply.data for name in names),
        f"Expected an object with the fields {list(names)}, but it was {reply.data}.",
    )
    return reply.data


def expect_hint(tool, quality, truth, evidence):
    attribute, default = HINTS[quality]
    stated = getattr(tool.annotations, attribute, None)
    taken = default if stated is None else stated
    cause = f"{attribute} is {'left out' if stated is None else stated}"
    expect(
        taken == truth,
        f"{cause}, so a host will take {tool.name} {'to' if taken else 'not to'} be {quality}. "
        f"{evidence}",
    )

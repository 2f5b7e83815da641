"""A tour of the finished server. Each count and each list of files is taken from the run."""

import sys
from pathlib import Path
from typing import Any

import click
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.session import ClientRequestContext, ElicitationFnT, SamplingFnT
from mcp.server import MCPServer
from mcp.types import ElicitRequestParams, ImageContent, TextResourceContents

from grader.labs.samples import sample_server
from grader.labs.scripted import model, person, refusal, say, text_in
from grader.viewer import ERA_NAMES
from pkb.host.sequence import arrows
from pkb.host.wire import MODES, Frame, in_memory, recorded

BREAD = {"note_id": "kitchen/Sourdough"}
SUMMARY = "Mix, fold, chill overnight, bake for 45 minutes."


class Stage:
    """Calls a tool as a new client would, and tells what came of it."""

    def __init__(self, server: MCPServer, folder: Path, era: str) -> None:
        self.server, self.folder, self.era = server, folder, era

    async def call(
        self,
        tool: str,
        arguments: dict[str, str],
        llm: SamplingFnT | None = None,
        user: ElicitationFnT | None = None,
        note: str = "",
    ) -> None:
        listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        click.echo(f"\n  {click.style(f'{tool}({listed})', bold=True)}")
        if note:
            say("client", note)
        before, frames = self._files(), list[Frame]()

        async def watched(context: ClientRequestContext, params: ElicitRequestParams) -> Any:
            assert user is not None
            answer = await user(context, params)
            written_early.extend(self._changed(before))
            return answer

        written_early: list[str] = []
        async with Client(
            recorded(in_memory(self.server), frames),
            mode=MODES[self.era],
            sampling_callback=llm,
            elicitation_callback=watched if user else None,
        ) as client:
            try:
                result = await client.call_tool(tool, arguments)
                say("error" if result.is_error else "result", text_in(result))
            except MCPError as error:
                say("error", f"{error.code}: {error.message}")

        steps = arrows(frames)
        rounds = sum(step.label == "tools/call" for step in steps)
        samples = sum(step.source == "model" for step in steps)
        written = ", ".join(self._changed(before)) or "nothing"
        if any(step.source == "user" for step in steps) and written != "nothing":
            written += " (before the last answer)" if written_early else " (after the last answer)"
        click.secho(f"{'':10}rounds: {rounds} · samples: {samples} · wrote {written}", dim=True)

    def _files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in sorted(self.folder.rglob("*.md"))}

    def _changed(self, before: dict[Path, bytes]) -> list[str]:
        changed = [path for path, text in self._files().items() if before.get(path) != text]
        return [path.relative_to(self.folder).as_posix() for path in changed]


def scene(title: str) -> None:
    click.secho(f"\n{f'── {title} ':─<79}", fg="cyan", bold=True)


async def reading(folder: Path, era: str) -> None:
    scene("A folder of notes, served over stdio")
    click.secho("\n  pkb serve --vault notes", bold=True)
    process = StdioServerParameters(
        command=sys.executable,
        args=["-m", "pkb", "serve", "--vault", str(folder)],
        env={"PKB_HOME": str(folder.with_name("stdio-home"))},
    )
    async with Client(process, mode=MODES[era]) as client:
        say("client", f"connects, speaking {client.protocol_version}")
        for tool, arguments in (
            ("list_notes", {"folder": "garden"}),
            ("read_note", {"note_id": "Shopping"}),
        ):
            listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
            click.secho(f"\n  {tool}({listed})", bold=True)
            say("result", text_in(await client.call_tool(tool, arguments)))
        click.secho("\n  The same notes, as resources", bold=True)
        uris = [resource.uri for resource in (await client.list_resources()).resources]
        say("list", " ".join(uris))
        [contents] = (await client.read_resource(uris[0])).contents
        assert isinstance(contents, TextResourceContents)
        say("read", f"{uris[0]}: {contents.text}")


async def summaries(stage: Stage) -> None:
    scene("Summaries borrow the client's model, at a bounded cost")
    await stage.call("summarize", BREAD, model(SUMMARY))
    await stage.call("summarize", {"note_id": "Shopping"}, model())
    await stage.call("summarize", {"note_id": "Nowhere"}, model())
    garden = model("Layer, and turn it.", "Sow early, water deeply.")
    await stage.call("summarize_all", {"folder": "garden"}, garden)
    await stage.call("summarize_all", {}, model())


async def rounds(stage: Stage) -> None:
    scene("One sample, however many rounds the call takes")
    for era, name in ERA_NAMES.items():
        await Stage(stage.server, stage.folder, era).call(
            "summarize_and_save",
            BREAD,
            model(SUMMARY),
            person({"title": f"Bread, {name.lower()}"}),
            note=f"speaks {era}, the {name.lower()} era",
        )
    await stage.call("summarize_and_save", BREAD, model(SUMMARY), person("decline"))


async def writing(stage: Stage) -> None:
    scene("Writing never replaces a note, and never leaves the folder")
    await stage.call("write_note", {"body": "Call the plumber."}, user=person({"title": "To do"}))
    await stage.call("write_note", {"body": "Never mind."}, user=person("cancel"))
    taken = {"body": "Eggs.", "title": "Shopping"}
    await stage.call("write_note", taken, user=person({"title": "More shopping"}))
    await stage.call("write_note", taken, note="cannot show forms")
    for title in ("../x", "a/b: c?", "CON", ""):
        await stage.call("write_note", {"body": "Hello.", "title": title})


async def failures(stage: Stage) -> None:
    scene("Each failure says what went wrong")
    await stage.call("summarize", BREAD, note="has no model")
    await stage.call("summarize_and_save", BREAD, model(), note="has a model, but no forms")
    await stage.call("summarize", BREAD, refusal)
    await stage.call("summarize", BREAD, model(ImageContent(data="", mime_type="image/png")))
    await stage.call("summarize", BREAD, model(""))
    await stage.call("write_note", {"body": "Hello."}, user=person({"title": 42}))


async def tour(era: str) -> None:
    with sample_server() as (server, folder):
        click.echo("pkb, on a throwaway copy of six sample notes. The model and user are scripted.")
        await reading(folder, era)
        for part in (summaries, rounds, writing, failures):
            await part(Stage(server, folder, era))
    scene("Next")
    click.echo(
        "\n  nox -s lab -- --case summarize-and-save --show-sequence   see it on the wire"
        "\n  nox -s lesson01                                           start building it"
    )
